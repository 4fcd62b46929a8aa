/* The sizes of the cluster's nodes, and the memory that a job gets unasked. */
#include "slurm.h"
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

/* For planning where there is no Slurm to ask. */
enum { GUESSED_MEMORY = 128 << 20 };

static int64_t bytes_in(const char *mebibytes)
{
    return (int64_t)leading_number(mebibytes) << 20;
}

static bool is_chosen(struct sheaf_ctx *ctx, const char *name, bool is_default)
{
    const char *list = slurm_choice(ctx, CHOICE_PARTITION);
    if (!list)
        return is_default;
    for (size_t length; *list; list += length + (list[length] != '\0')) {
        length = strcspn(list, ",");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
    }
    return false;
}

/* From a list such as "gpu:a100:4(S:0,1),gpu:2,shard:8". */
static uint32_t count_gpus(char *resources)
{
    uint32_t gpus = 0;
    for (char *entry; (entry = strsep(&resources, ","));) {
        entry[strcspn(entry, "(")] = '\0';
        if (strncmp(entry, "gpu:", strlen("gpu:")) == 0)
            gpus += MAX(1, leading_number(strrchr(entry, ':') + 1));
    }
    return gpus;
}

/* What follows `key` in the partition's line from scontrol; "" if nothing does. */
static const char *partition_says(const char *lines, const char *partition, const char *key)
{
    char start[2 * NAME_SIZE];
    snprintf(start, sizeof start, "PartitionName=%s ", partition);
    const char *line = strstr(lines, start);
    const char *at = line ? memmem(line, strcspn(line, "\n"), key, strlen(key)) : NULL;
    return at ? at + strlen(key) : "";
}

static bool is_exclusive(struct sheaf_ctx *ctx, const char *partitions, const char *partition)
{
    const char *sharing = partition_says(partitions, partition, " OverSubscribe=");
    return strncmp(sharing, "EXCLUSIVE", strlen("EXCLUSIVE")) == 0 ||
           strcmp(slurm_setting(ctx, "SelectType").text, "select/linear") == 0 ||
           slurm_chose_exclusive(ctx);
}

/* The partition's setting beats the cluster's. */
static int64_t setting_at(struct sheaf_ctx *ctx, const char *partitions, const char *partition,
                          const char *name)
{
    char key[32];
    snprintf(key, sizeof key, "%s=", name);
    int64_t own = bytes_in(partition_says(partitions, partition, key));
    return own ? own : bytes_in(slurm_setting(ctx, name).text);
}

struct defaults {
    int64_t per_cpu, per_node, per_gpu;
};

/* What `extra` says beats the partition's default, and that the cluster's. */
static struct defaults defaults_at(struct sheaf_ctx *ctx, const char *partitions, const char *name)
{
    struct defaults memory = {slurm_chosen_memory(ctx, CHOICE_MEM_PER_CPU),
                              slurm_chosen_memory(ctx, CHOICE_MEM),
                              slurm_chosen_memory(ctx, CHOICE_MEM_PER_GPU)};
    if (memory.per_cpu || slurm_choice(ctx, CHOICE_MEM))
        return memory;
    if (!memory.per_gpu)
        memory.per_gpu = setting_at(ctx, partitions, name, "DefMemPerGPU");
    memory.per_node = bytes_in(partition_says(partitions, name, "DefMemPerNode="));
    if (!memory.per_node)
        memory.per_cpu = setting_at(ctx, partitions, name, "DefMemPerCPU");
    if (!memory.per_cpu)
        memory.per_node = setting_at(ctx, partitions, name, "DefMemPerNode");
    return memory;
}

/* Without any default a job may use all of its node. `least` is the CPUs that the smallest gets. */
static void add_defaults(struct defaults memory, const struct sheaf_node *node, uint32_t least,
                         struct sheaf_site *site)
{
    int64_t job = memory.per_node ? memory.per_node : node->memory;
    if (memory.per_cpu)
        job = memory.per_cpu * least;
    /* Of unlike nodes, the most generous counts: a request below its default could take away. */
    site->job_memory = MAX(site->job_memory, job);
    site->core_memory = MAX(site->core_memory, memory.per_cpu);
    site->gpu_memory = MAX(site->gpu_memory, memory.per_gpu);
}

/* `layout` is SOCKETS:CORES:THREADS. */
static uint32_t cpus_per_core(uint32_t cpus, char *layout)
{
    uint32_t sockets = leading_number(strsep(&layout, ":")), cores = leading_number(layout);
    return sockets * cores > 0 ? MAX(1, cpus / (sockets * cores)) : 1;
}

/* The number after " KEY=" in a line from scontrol; 0 if there is none. */
static uint32_t number_in(const char *line, const char *key)
{
    const char *at = memmem(line, strcspn(line, "\n"), key, strlen(key));
    return at ? leading_number(at + strlen(key)) : 0;
}

/* sinfo counts what a node keeps for its own system, which no job can have. */
static void leave_out_reserved(struct sheaf_node *node, const char *nodes)
{
    const struct sheaf_node whole = *node;
    for (const char *line = nodes; *line; line += strcspn(line, "\n"), line += *line != '\0') {
        if (number_in(line, " CPUTot=") != whole.cores ||
            (int64_t)number_in(line, " RealMemory=") << 20 != whole.memory)
            continue;
        uint32_t cpus = number_in(line, " CPUEfctv=");
        if (!cpus) /* before 22.05 */
            cpus = whole.cores -
                   number_in(line, " CoreSpecCount=") * number_in(line, " ThreadsPerCore=");
        int64_t reserved = (int64_t)number_in(line, " MemSpecLimit=") << 20;
        node->cores = MIN(node->cores, cpus);
        node->memory = MIN(node->memory, whole.memory - reserved);
    }
}

/* What scontrol says of each, a line for each. */
struct details {
    const char *partitions, *nodes;
};

enum column { PARTITION, CPUS, MEMORY, LAYOUT, NODES, RESOURCES, COLUMNS };
#define NODE_FORMAT "--format=%P|%c|%m|%z|%D|%G"

/* Returns how many nodes a job may get of the line's kind, or -1. */
static int64_t add_node(struct sheaf_ctx *ctx, char *line, struct details details,
                        struct sheaf_site *site)
{
    const char *partitions = details.partitions;
    struct slurm *slurm = sheaf_state(ctx);
    char *column[COLUMNS];
    for (enum column c = 0; c < COLUMNS; c++)
        column[c] = strsep(&line, "|");
    uint32_t cpus = leading_number(column[CPUS]);
    if (!column[RESOURCES] || !cpus)
        return 0;
    if (SHEAF_RESERVE(ctx, slurm->nodes, slurm->node_capacity, site->node_count + 1) < 0)
        return -1;
    site->nodes = slurm->nodes;
    char *name = column[PARTITION], *star = strchr(name, '*');
    if (star)
        *star = '\0';
    uint32_t threads = cpus_per_core(cpus, column[LAYOUT]), usable = slurm_chosen_threads(ctx);
    usable = usable ? MIN(usable, threads) : threads;
    struct sheaf_node *node = &slurm->nodes[site->node_count++];
    *node = (struct sheaf_node){
        .chosen = is_chosen(ctx, name, star != NULL),
        .exclusive = is_exclusive(ctx, partitions, name),
        .cores = cpus,
        .gpus = count_gpus(column[RESOURCES]),
        .memory = bytes_in(column[MEMORY]),
    };
    snprintf(node->partition, sizeof node->partition, "%s", name);
    leave_out_reserved(node, details.nodes);
    node->cores = MAX(1, node->cores / threads * usable);
    struct defaults memory = defaults_at(ctx, partitions, name);
    if (node->chosen) {
        add_defaults(memory, node, node->exclusive ? node->cores : usable, site);
        site->core_multiple = MAX(site->core_multiple, node->exclusive ? cpus : threads);
    }
    if (node->chosen && slurm->survey.allowance.memory > 0)
        node->memory = (int64_t)fmin((double)node->memory, slurm->survey.allowance.memory);
    int64_t most = setting_at(ctx, partitions, name, "MaxMemPerNode");
    if (slurm_choice(ctx, CHOICE_MEM_PER_CPU) && memory.per_cpu > 0)
        most = MIN(most ? most : INT64_MAX, memory.per_cpu * node->cores);
    if (most)
        node->memory = MIN(node->memory, most);
    return node->chosen ? leading_number(column[NODES]) : 0;
}

/* Where every job gets a whole node, a slot is a node. */
static void plan_for_whole_nodes(struct sheaf_site *site, int64_t count)
{
    uint32_t cores = UINT32_MAX;
    for (size_t i = 0; i < site->node_count; i++) {
        if (site->nodes[i].chosen && !site->nodes[i].exclusive)
            return;
        if (site->nodes[i].chosen)
            cores = MIN(cores, site->nodes[i].cores);
    }
    if (count == 0)
        return;
    site->job_cores = cores;
    site->slots = (uint32_t)MAX(1, MIN(count, site->slots / cores));
}

uint32_t slurm_usable_cpus(struct sheaf_ctx *ctx, uint32_t cpus)
{
    uint32_t usable = leading_number(getenv("SLURM_THREADS_PER_CORE"));
    const char *nodes = getenv("SLURMD_NODENAME");
    if (!usable || !(nodes || (nodes = getenv("SLURM_JOB_NODELIST"))))
        return cpus;
    SHEAF_AUTOCOMMAND struct sheaf_command sinfo = {0};
    SHEAF_COMMAND_ADD(&sinfo, "sinfo", "--noheader", "--exact", "--format=%c|%z", "--nodes", nodes);
    if (slurm_ask(ctx, &sinfo, HURRIED) < 0 || !strchr(sinfo.output.data, '|')) {
        sheaf_recover(ctx);
        return cpus;
    }
    uint32_t threads =
        cpus_per_core(leading_number(sinfo.output.data), strchr(sinfo.output.data, '|') + 1);
    /* Slurm counts the idle threads for some requests, but not for others. */
    uint32_t asked = leading_number(getenv("SLURM_CPUS_PER_TASK"));
    return MIN(cpus, MAX(MAX(1, asked), cpus / threads * MIN(usable, threads)));
}

int slurm_describe_nodes(struct sheaf_ctx *ctx, struct sheaf_site *site)
{
    SHEAF_AUTOCOMMAND struct sheaf_command sinfo = {0};
    SHEAF_AUTOCOMMAND struct sheaf_command partitions = {0};
    SHEAF_AUTOCOMMAND struct sheaf_command nodes = {0};
    SHEAF_COMMAND_ADD(&sinfo, "sinfo", "--noheader", "--exact", NODE_FORMAT);
    SHEAF_COMMAND_ADD(&partitions, "scontrol", "--oneliner", "show", "partition");
    SHEAF_COMMAND_ADD(&nodes, "scontrol", "--oneliner", "show", "node");
    if (slurm_try(ctx, &sinfo) < 0)
        return -1;
    if (sinfo.status == SHEAF_COMMAND_MISSING)
        site->job_memory = GUESSED_MEMORY;
    if (sinfo.status != 0)
        return 0;
    if (slurm_try(ctx, &partitions) < 0 || slurm_try(ctx, &nodes) < 0)
        return -1;
    struct details details = {sheaf_text_get(ctx, &partitions.output),
                              sheaf_text_get(ctx, &nodes.output)};
    if (!details.partitions || !details.nodes)
        return -1;
    int64_t count = 0;
    for (char *lines = sinfo.output.data, *line; (line = strsep(&lines, "\n"));) {
        int64_t more = add_node(ctx, line, details, site);
        if (more < 0)
            return -1;
        count += more;
    }
    plan_for_whole_nodes(site, count);
    if (!sheaf_option_bool(ctx, "check_nodes"))
        site->node_count = 0;
    return 0;
}
