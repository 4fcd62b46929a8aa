/* What the cluster has, and what it allows. */
#include "accounting.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Modest, since others share the cluster and short jobs start sooner. */
enum { USUAL_SLOTS = 64, USUAL_OVERHEAD = 30, USUAL_JOB_TIME = 4 * 3600 };

static int ask_sinfo(struct sheaf_ctx *ctx, struct sheaf_command *tool, bool by_node,
                     const char *format)
{
    const char *partitions = slurm_choice(ctx, CHOICE_PARTITION);
    SHEAF_COMMAND_ADD(tool, "sinfo", "--noheader", by_node ? "--Node" : "--summarize");
    sheaf_command_addf(tool, "--format=%%P %s", format);
    if (partitions)
        sheaf_command_addf(tool, "--partition=%s", partitions);
    return slurm_ask(ctx, tool, PATIENT);
}

/* Finds the next line that is about a partition we use. Returns what follows the partition's name,
 * which ends in * for the default one, or NULL. */
static char *next_line(struct sheaf_ctx *ctx, char **lines, char **partition)
{
    for (char *line; (line = strsep(lines, "\n"));) {
        *partition = strsep(&line, " ");
        char *star = strchr(*partition, '*');
        if (star)
            *star = '\0';
        bool has_cpus = line && strchr(line, '/'); /* not so a line that names a cluster */
        if (has_cpus && (star || slurm_choice(ctx, CHOICE_PARTITION)))
            return line;
    }
    return NULL;
}

/* From "allocated/idle/other/total". */
enum cpu_state { CPUS_IDLE = 1, CPUS_TOTAL = 3 };
static uint32_t cpus(char *counts, enum cpu_state state)
{
    for (unsigned field = 0; field < state; field++)
        strsep(&counts, "/");
    return leading_number(counts);
}

/* A job that names several partitions needs only one that will have it. But it is refused if it is
 * over a limit that is enforced at submission in any of them. */
static void add_partition(struct sheaf_ctx *ctx, struct survey *survey,
                          const struct accounting *accounting, const char *name, char *line)
{
    struct slurm_setting enforcement = slurm_setting(ctx, "EnforcePartLimits");
    struct rules rules = accounting_rules(ctx, accounting, name);
    double own_time = slurm_seconds(strsep(&line, " "));
    if (own_time == 0 || (rules.lifts_time && strcmp(enforcement.text, "NO") == 0))
        own_time = INFINITY;
    if (strcmp(enforcement.text, "ALL") == 0)
        survey->enforced_time = fmin(survey->enforced_time, own_time);
    if (rules.denies)
        survey->enforced_time = fmin(survey->enforced_time, rules.allowance.time);

    struct allowance *best = &survey->allowance;
    best->time = fmax(best->time, fmin(own_time, rules.allowance.time));
    best->core_time = fmax(best->core_time, rules.allowance.core_time);
    best->memory = fmax(best->memory, rules.allowance.memory);
    best->cpus = fmax(best->cpus, rules.allowance.cpus);
    best->jobs = fmax(best->jobs, rules.allowance.jobs);
    best->queued = fmax(best->queued, rules.allowance.queued);
    survey->total_cpus += cpus(line, CPUS_TOTAL);
    if (!*survey->partition) {
        snprintf(survey->partition, sizeof survey->partition, "%s", name);
        memcpy(survey->account, accounting->account, sizeof survey->account);
        memcpy(survey->qos, rules.qos, sizeof survey->qos);
    }
}

static void survey_partitions(struct sheaf_ctx *ctx, struct survey *survey, char *lines)
{
    struct accounting accounting = {0};
    if (slurm_read_settings(ctx, true) < 0 || accounting_read(ctx, &accounting) < 0) {
        sheaf_warn(ctx, "the limits of your QOS and account are unknown: %s", sheaf_error(ctx));
        sheaf_recover(ctx);
        accounting_free(&accounting);
    }
    for (char *line, *partition; (line = next_line(ctx, &lines, &partition));)
        add_partition(ctx, survey, &accounting, partition, line);
    accounting_free(&accounting);
}

const struct survey *slurm_survey(struct sheaf_ctx *ctx)
{
    struct slurm *slurm = sheaf_state(ctx);
    struct survey *survey = &slurm->survey;
    if (slurm->surveyed)
        return survey;
    *survey = (struct survey){.enforced_time = INFINITY};
    SHEAF_AUTOCOMMAND struct sheaf_command sinfo = {0};
    if (ask_sinfo(ctx, &sinfo, false, "%l %C") == 0) {
        survey_partitions(ctx, survey, sinfo.output.data);
    } else if (sinfo.status == 0 || slurm_failed_for_now(&sinfo)) {
        return NULL;
    } else {
        /* One can plan for Slurm without having it. */
        if (sinfo.status != SHEAF_COMMAND_MISSING)
            sheaf_warn(ctx, "the partition's limits are unknown: %s", sheaf_error(ctx));
        sheaf_recover(ctx);
    }
    if (!*survey->partition)
        survey->allowance =
            (struct allowance){INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY};
    slurm->surveyed = true;
    return survey;
}

static double or_zero(double limit)
{
    return isinf(limit) ? 0 : limit;
}

int slurm_describe(struct sheaf_ctx *ctx, struct sheaf_site *site)
{
    if (getenv("SLURM_JOB_ID") && strcmp(sheaf_option_text(ctx, "allocation"), "use") == 0)
        return step_describe(ctx, site);
    const struct survey *survey = slurm_survey(ctx);
    if (!survey)
        return -1;
    const struct allowance *allowed = &survey->allowance;
    double slots = fmin(USUAL_SLOTS, survey->total_cpus ? (double)survey->total_cpus : INFINITY);
    site->slots = (uint32_t)fmax(1, fmin(slots, allowed->cpus));
    site->job_limit = (uint32_t)or_zero(fmax(1, fmin(allowed->jobs, allowed->queued)));
    site->overhead = USUAL_OVERHEAD;

    /* A time in `extra` replaces that of every request. */
    double chosen = slurm_chosen_time(ctx);
    double limit = fmin(allowed->time, survey->enforced_time);
    site->time_limit = or_zero(chosen > 0 ? fmin(chosen, limit) : limit);
    site->core_time_limit = or_zero(allowed->core_time);
    site->job_time = chosen > 0 ? chosen : USUAL_JOB_TIME;
    if (site->time_limit > 0)
        site->job_time = fmin(site->job_time, site->time_limit);
    return slurm_describe_nodes(ctx, site);
}

int slurm_nodes(struct sheaf_ctx *ctx, struct sheaf_names *hosts, uint32_t **idle)
{
    SHEAF_AUTOCOMMAND struct sheaf_command sinfo = {0};
    if (ask_sinfo(ctx, &sinfo, true, "%N %C") < 0)
        return -1;
    size_t capacity = 0;
    for (char *lines = sinfo.output.data, *line, *partition;
         (line = next_line(ctx, &lines, &partition));) {
        const char *name = strsep(&line, " ");
        uint32_t code = sheaf_names_add(hosts, name, strlen(name));
        if (code == SHEAF_NONE || SHEAF_RESERVE(ctx, *idle, capacity, (size_t)code + 1) < 0)
            return -1;
        (*idle)[code] = cpus(line, CPUS_IDLE);
    }
    return 0;
}

int slurm_hosts(struct sheaf_ctx *ctx, struct sheaf_names *hosts)
{
    SHEAF_AUTOFREE uint32_t *idle = NULL;
    return slurm_nodes(ctx, hosts, &idle);
}
