/* Each limit is taken from the first that has it: the partition's QOS, the job's QOS, the
 * association. A job's QOS with OverPartQOS comes first. See Slurm's "Resource Limits". */
#include "accounting.h"
#include <math.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { DEEPEST_ACCOUNT = 16 };

/* Both sorts of record begin with three fields of text. */
enum { QOS_NAME, QOS_FLAGS };
enum { ASSOCIATION_PLACE, ASSOCIATION_DEFAULT_QOS, ASSOCIATION_QOS };
enum limit {
    WALL = 3,
    CPU_MINUTES,
    JOB_MEMORY,
    USER_JOBS,
    USER_QUEUED,
    GROUP_JOBS, /* the limits of a group are not inherited, and all of them hold */
    GROUP_QUEUED,
    GROUP_CPUS,
    USER_CPUS, /* only a QOS has these */
    ACCOUNT_JOBS,
    ACCOUNT_QUEUED,
    ACCOUNT_CPUS,
};
#define QOS_FORMAT                                                                                 \
    "format=Name,Flags,Priority,MaxWall,MaxTRESMins,MaxTRES,MaxJobsPU,MaxSubmitPU,GrpJobs,"        \
    "GrpSubmit,GrpTRES,MaxTRESPU,MaxJobsPA,MaxSubmitPA,MaxTRESPA"
#define ASSOCIATION_FORMAT(place)                                                                  \
    "format=" place ",DefaultQOS,QOS,MaxWall,MaxTRESMins,MaxTRES,MaxJobs,MaxSubmit,GrpJobs,"       \
    "GrpSubmit,GrpTRES"

struct field {
    char text[1024];
};

/* Empty if the record is NULL or too short. */
static struct field field_of(const char *record, unsigned index)
{
    struct field field = {""};
    for (; record && index > 0; index--) {
        record += strcspn(record, "|\n");
        record = *record == '|' ? record + 1 : NULL;
    }
    if (record)
        snprintf(field.text, sizeof field.text, "%.*s", (int)strcspn(record, "|\n"), record);
    return field;
}

/* Give NULL for the first. */
static const char *next_record(const struct sheaf_text *table, const char *record)
{
    if (!record)
        return table->length > 0 ? table->data : NULL;
    record = strchr(record, '\n');
    return record && record[1] ? record + 1 : NULL;
}

static const char *find_record(const struct sheaf_text *table, const char *first_field)
{
    const char *record = next_record(table, NULL);
    while (record && strcasecmp(field_of(record, 0).text, first_field) != 0)
        record = next_record(table, record);
    return record;
}

static int add_output(struct sheaf_ctx *ctx, struct sheaf_command *tool, struct sheaf_text *table)
{
    if (slurm_ask(ctx, tool, HURRIED) < 0) /* a run can do without the limits */
        return -1;
    sheaf_text_add(table, tool->output.data);
    return sheaf_text_get(ctx, table) ? 0 : -1;
}

static void begin_sacctmgr(struct sheaf_command *tool, const char *entity, const char *format)
{
    SHEAF_COMMAND_ADD(tool, "sacctmgr", "--noheader", "--parsable2", "show", entity, format);
}

/* A user of "" stands for the account itself. */
static int add_associations(struct sheaf_ctx *ctx, const char *account, const char *user,
                            struct sheaf_text *table)
{
    SHEAF_AUTOCOMMAND struct sheaf_command tool = {0};
    begin_sacctmgr(&tool, "association",
                   *user ? ASSOCIATION_FORMAT("Partition") : ASSOCIATION_FORMAT("ParentName"));
    SHEAF_COMMAND_ADD(&tool, "where");
    sheaf_command_addf(&tool, "cluster=%s", slurm_setting(ctx, "ClusterName").text);
    sheaf_command_addf(&tool, "account=%s", account);
    sheaf_command_addf(&tool, "user=%s", user);
    return add_output(ctx, &tool, table);
}

static int choose_account(struct sheaf_ctx *ctx, const char *user, char account[NAME_SIZE])
{
    const char *chosen = slurm_choice(ctx, CHOICE_ACCOUNT);
    SHEAF_AUTOTEXT struct sheaf_text answer = {0};
    if (!chosen) {
        SHEAF_AUTOCOMMAND struct sheaf_command tool = {0};
        begin_sacctmgr(&tool, "user", "format=DefaultAccount");
        SHEAF_COMMAND_ADD(&tool, "where");
        sheaf_command_addf(&tool, "name=%s", user);
        if (add_output(ctx, &tool, &answer) < 0)
            return -1;
        chosen = sheaf_text_get(ctx, &answer);
    }
    snprintf(account, NAME_SIZE, "%.*s", (int)strcspn(chosen, "\n"), chosen);
    return 0;
}

static int read_ancestors(struct sheaf_ctx *ctx, struct accounting *accounting)
{
    struct sheaf_text *table = &accounting->ancestors;
    struct field account = field_of(accounting->account, 0);
    for (int depth = 0; *account.text && depth < DEEPEST_ACCOUNT; depth++) {
        size_t known = table->length;
        if (add_associations(ctx, account.text, "", table) < 0)
            return -1;
        account = field_of(table->length > known ? table->data + known : NULL, ASSOCIATION_PLACE);
    }
    return 0;
}

int accounting_read(struct sheaf_ctx *ctx, struct accounting *accounting)
{
    const struct passwd *user = getpwuid(getuid());
    if (!user || !strstr(slurm_setting(ctx, "AccountingStorageEnforce").text, "limits"))
        return 0;
    SHEAF_AUTOCOMMAND struct sheaf_command qos = {0};
    SHEAF_AUTOCOMMAND struct sheaf_command partitions = {0};
    begin_sacctmgr(&qos, "qos", QOS_FORMAT);
    SHEAF_COMMAND_ADD(&partitions, "scontrol", "--all", "--oneliner", "show", "partition");
    if (add_output(ctx, &qos, &accounting->qos) < 0 ||
        add_output(ctx, &partitions, &accounting->partitions) < 0 ||
        choose_account(ctx, user->pw_name, accounting->account) < 0)
        return -1;
    if (!*accounting->account)
        return 0;
    if (add_associations(ctx, accounting->account, user->pw_name, &accounting->own) < 0)
        return -1;
    return read_ancestors(ctx, accounting);
}

void accounting_free(struct accounting *accounting)
{
    sheaf_text_free(&accounting->own);
    sheaf_text_free(&accounting->ancestors);
    sheaf_text_free(&accounting->qos);
    sheaf_text_free(&accounting->partitions);
    *accounting = (struct accounting){0};
}

static bool has_flag(const char *qos, const char *flag)
{
    return strstr(field_of(qos, QOS_FLAGS).text, flag);
}

/* INFINITY if the record sets none. A limit on resources reads like "cpu=8,mem=4G". */
static double limit_in(const char *record, enum limit limit)
{
    struct field field = field_of(record, limit);
    if (!strchr(field.text, '=')) {
        if (!*field.text)
            return INFINITY;
        return limit == WALL ? slurm_seconds(field.text) : leading_number(field.text);
    }
    if (has_flag(record, "Relative")) /* then they are percentages */
        return INFINITY;
    const char *key = limit == JOB_MEMORY ? "mem=" : "cpu=";
    for (char *items = field.text, *item; (item = strsep(&items, ","));)
        if (strncmp(item, key, strlen(key)) == 0)
            return limit == JOB_MEMORY ? (double)slurm_bytes(item + strlen(key))
                                       : leading_number(item + strlen(key));
    return INFINITY;
}

/* The records that bear on a job. Any may be NULL. */
struct sources {
    const char *qos[2]; /* the stronger first */
    const char *association;
    const struct sheaf_text *ancestors;
};

static double in_force(const struct sources *sources, enum limit limit)
{
    double value = limit_in(sources->qos[0], limit);
    if (isinf(value))
        value = limit_in(sources->qos[1], limit);
    if (!isinf(value))
        return value;
    value = limit_in(sources->association, limit);
    for (const char *above = NULL;
         limit >= GROUP_JOBS && (above = next_record(sources->ancestors, above));)
        value = fmin(value, limit_in(above, limit));
    return value;
}

static double tightest(const struct sources *sources, enum limit user, enum limit group,
                       enum limit account)
{
    return fmin(in_force(sources, user),
                fmin(in_force(sources, group), in_force(sources, account)));
}

static const char *qos_of_partition(const struct accounting *accounting, const char *partition)
{
    char name[NAME_SIZE], qos[NAME_SIZE];
    for (const char *line = NULL; (line = next_record(&accounting->partitions, line));) {
        const char *label = strstr(line, " QoS=");
        if (label && sscanf(line, "PartitionName=%127s", name) == 1 &&
            strcmp(name, partition) == 0 && sscanf(label, " QoS=%127s", qos) == 1)
            return find_record(&accounting->qos, qos);
    }
    return NULL;
}

/* Without a choice or a default, a job gets the only QOS that it may have, or else "normal". */
static void choose_qos(struct sheaf_ctx *ctx, const char *association, char name[NAME_SIZE])
{
    struct field preferred = field_of(association, ASSOCIATION_DEFAULT_QOS);
    struct field allowed = field_of(association, ASSOCIATION_QOS);
    const char *chosen = slurm_choice(ctx, CHOICE_QOS);
    if (!chosen && *preferred.text)
        chosen = preferred.text;
    if (!chosen)
        chosen = strchr(allowed.text, ',') ? "normal" : allowed.text;
    snprintf(name, NAME_SIZE, "%.*s", (int)strcspn(chosen, ","), chosen);
}

struct rules accounting_rules(struct sheaf_ctx *ctx, const struct accounting *accounting,
                              const char *partition)
{
    struct rules rules = {0};
    const char *association = find_record(&accounting->own, partition);
    if (!association)
        association = find_record(&accounting->own, "");
    choose_qos(ctx, association, rules.qos);
    const char *of_job = find_record(&accounting->qos, rules.qos);
    const char *of_partition = qos_of_partition(accounting, partition);
    struct sources sources = {{of_partition, of_job}, association, &accounting->ancestors};
    if (has_flag(of_job, "OverPartQOS")) {
        sources.qos[0] = of_job;
        sources.qos[1] = of_partition;
    }
    rules.allowance = (struct allowance){
        .time = in_force(&sources, WALL),
        .core_time = 60 * in_force(&sources, CPU_MINUTES),
        .memory = in_force(&sources, JOB_MEMORY),
        .cpus = tightest(&sources, USER_CPUS, GROUP_CPUS, ACCOUNT_CPUS),
        .jobs = tightest(&sources, USER_JOBS, GROUP_JOBS, ACCOUNT_JOBS),
        .queued = tightest(&sources, USER_QUEUED, GROUP_QUEUED, ACCOUNT_QUEUED),
    };
    rules.denies = has_flag(of_job, "DenyOnLimit") || has_flag(of_partition, "DenyOnLimit");
    rules.lifts_time = has_flag(of_job, "PartitionTimeLimit");
    return rules;
}
