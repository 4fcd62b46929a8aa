/* What the cluster has, and what it allows. */
#include "slurm.h"
#include <stdio.h>
#include <string.h>

/* Modest, since others share the cluster and short jobs start sooner. */
enum { USUAL_SLOTS = 64, USUAL_OVERHEAD = 30, USUAL_JOB_TIME = 4 * 3600 };
/* A batch this small is not worth counting the whole queue for. */
enum { SMALL_SHARE_OF_QUEUE = 100 };

static const char *partition(struct sheaf_ctx *ctx)
{
    const char *name = sheaf_option_text(ctx, "partition");
    return name ? name : getenv("SBATCH_PARTITION");
}

/* Each line of the output starts with a partition's name, which ends in * for the default one. */
static int ask_sinfo(struct sheaf_ctx *ctx, struct tool *tool, bool by_node, const char *format)
{
    TOOL_ADD(tool, "sinfo", "--noheader", by_node ? "--Node" : "--summarize");
    tool_addf(tool, "--format=%%P %s", format);
    if (partition(ctx))
        tool_addf(tool, "--partition=%s", partition(ctx));
    return slurm_ask(ctx, tool);
}

/* The rest of the next line that is about a partition we use, or NULL. */
static char *next_line(struct sheaf_ctx *ctx, char **lines)
{
    for (char *line; (line = strsep(lines, "\n"));) {
        const char *name = strsep(&line, " ");
        if (line && (partition(ctx) || strchr(name, '*')))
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

int slurm_describe(struct sheaf_ctx *ctx, struct sheaf_site *site)
{
    if (getenv("SLURM_JOB_ID") && strcmp(sheaf_option_text(ctx, "allocation"), "use") == 0)
        return step_describe(ctx, site);

    site->slots = USUAL_SLOTS;
    site->overhead = USUAL_OVERHEAD;
    site->job_time = USUAL_JOB_TIME;
    AUTOTOOL struct tool sinfo = {0};
    if (ask_sinfo(ctx, &sinfo, false, "%l %C") < 0) {
        if (sinfo.status == 0 || slurm_failed_for_now(&sinfo))
            return -1;
        /* One can plan for Slurm without having it. */
        if (sinfo.status != TOOL_MISSING)
            sheaf_warn(ctx, "the partition's limits are unknown: %s", sheaf_error(ctx));
        sheaf_recover(ctx);
        return 0;
    }
    uint32_t total = 0;
    for (char *lines = sinfo.output.data, *line; (line = next_line(ctx, &lines));) {
        double limit = slurm_seconds(strsep(&line, " "));
        if (limit > 0 && (site->time_limit == 0 || limit < site->time_limit))
            site->time_limit = limit;
        total += cpus(line, CPUS_TOTAL);
    }
    if (total > 0 && total < site->slots)
        site->slots = total;
    if (site->time_limit > 0 && site->time_limit < site->job_time)
        site->job_time = site->time_limit;
    return 0;
}

int slurm_nodes(struct sheaf_ctx *ctx, struct sheaf_names *hosts, uint32_t **idle)
{
    AUTOTOOL struct tool sinfo = {0};
    if (ask_sinfo(ctx, &sinfo, true, "%N %C") < 0)
        return -1;
    size_t capacity = 0;
    for (char *lines = sinfo.output.data, *line; (line = next_line(ctx, &lines));) {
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

static uint32_t config_value(const char *config, const char *key, uint32_t otherwise)
{
    const char *at = strstr(config, key);
    return at && (at = strchr(at, '=')) ? leading_number(at + 1) : otherwise;
}

static uint32_t least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* MaxJobCount includes everyone's jobs, every element of an array, and jobs that lately ended. */
static int64_t count_jobs(struct sheaf_ctx *ctx)
{
    AUTOTOOL struct tool squeue = {0};
    TOOL_ADD(&squeue, "squeue", "--noheader", "--all", "--array", "--states=all", "--format=%t");
    if (slurm_ask(ctx, &squeue) < 0)
        return -1;
    int64_t count = 0;
    for (size_t i = 0; i < squeue.output.length; i++)
        count += squeue.output.data[i] == '\n';
    return count;
}

int slurm_limits(struct sheaf_ctx *ctx, uint32_t wanted, struct slurm_limits *limits)
{
    AUTOTOOL struct tool scontrol = {0};
    TOOL_ADD(&scontrol, "scontrol", "show", "config");
    if (slurm_ask(ctx, &scontrol) < 0)
        return -1;
    const char *config = scontrol.output.data;
    uint32_t array_size = least(config_value(config, "\nMaxArraySize ", UINT32_MAX),
                                config_value(config, "max_array_tasks", UINT32_MAX));
    limits->array_size = array_size ? array_size : 1;

    uint32_t most = config_value(config, "\nMaxJobCount ", UINT32_MAX);
    int64_t present = wanted > most / SMALL_SHARE_OF_QUEUE ? count_jobs(ctx) : 0;
    if (present < 0)
        return -1;
    int64_t vacant = most - most / 10 - present; /* leaves some for other people */
    limits->room = vacant > 0 ? (uint32_t)vacant : 0;
    if (sheaf_option_given(ctx, "max_queued"))
        limits->room = least(limits->room, (uint32_t)sheaf_option_integer(ctx, "max_queued"));
    return 0;
}
