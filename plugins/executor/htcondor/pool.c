/* What the pool has. One can plan for a pool without reaching it. */
#include "htcondor.h"
#include <string.h>
#include <sys/param.h>

/* Modest, since others share the pool. The negotiator matches jobs about once a minute. */
enum { USUAL_SLOTS = 64, USUAL_OVERHEAD = 60, USUAL_JOB_TIME = 4 * 3600 };
enum { USUAL_MEMORY = 128 }; /* MiB; what HTCondor's own default comes to for a new job */

uint32_t htcondor_default_memory(struct sheaf_ctx *ctx)
{
    SHEAF_AUTOCOMMAND struct sheaf_command config = {0};
    SHEAF_COMMAND_ADD(&config, "condor_config_val", "JOB_DEFAULT_REQUESTMEMORY");
    uint32_t memory = sheaf_command_run(ctx, &config) == 0 ? leading_number(config.output.data) : 0;
    return memory ? memory : USUAL_MEMORY;
}

static int add_node(struct sheaf_ctx *ctx, struct sheaf_site *site, struct sheaf_node node)
{
    struct htcondor *state = sheaf_state(ctx);
    for (size_t i = 0; i < site->node_count; i++)
        if (state->nodes[i].cores == node.cores && state->nodes[i].gpus == node.gpus &&
            state->nodes[i].memory == node.memory)
            return 0;
    if (SHEAF_RESERVE(ctx, state->nodes, state->node_capacity, site->node_count + 1) < 0)
        return -1;
    site->nodes = state->nodes;
    state->nodes[site->node_count++] = node;
    return 0;
}

int htcondor_describe(struct sheaf_ctx *ctx, struct sheaf_site *site)
{
    site->overhead = USUAL_OVERHEAD;
    site->job_time = USUAL_JOB_TIME;
    site->job_memory = (int64_t)htcondor_default_memory(ctx) << 20;
    SHEAF_AUTOCOMMAND struct sheaf_command status = {0};
    SHEAF_COMMAND_ADD(&status, "condor_status", "-constraint", "DynamicSlot =!= true", "-af",
                      "TotalSlotCpus", "TotalSlotMemory", "TotalSlotGPUs");
    if (sheaf_command_run(ctx, &status) < 0)
        return -1;
    uint64_t total = 0;
    for (char *lines = status.output.data, *line; (line = strsep(&lines, "\n"));) {
        struct sheaf_node node = {.chosen = true, .cores = leading_number(strsep(&line, " "))};
        node.memory = (int64_t)leading_number(strsep(&line, " ")) << 20;
        node.gpus = leading_number(line);
        total += node.cores;
        if (node.cores && node.memory && sheaf_option_bool(ctx, "check_nodes") &&
            add_node(ctx, site, node) < 0)
            return -1;
    }
    site->slots = total > 0 ? (uint32_t)MIN(total, USUAL_SLOTS) : USUAL_SLOTS;
    return 0;
}

int htcondor_hosts(struct sheaf_ctx *ctx, struct sheaf_names *hosts)
{
    SHEAF_AUTOCOMMAND struct sheaf_command status = {0};
    SHEAF_COMMAND_ADD(&status, "condor_status", "-af", "Machine");
    if (sheaf_command_run(ctx, &status) < 0)
        return -1;
    if (status.status != 0)
        return sheaf_command_fail(ctx, &status, SHEAF_FAULT_SYSTEM);
    for (char *lines = status.output.data, *line; (line = strsep(&lines, "\n"));)
        if (*line && sheaf_names_add(hosts, line, strlen(line)) == SHEAF_NONE)
            return -1;
    return 0;
}
