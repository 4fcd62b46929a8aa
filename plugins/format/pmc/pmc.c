/* The DAGs of pegasus-mpi-cluster: TASK and EDGE lines. */
#include "pmc.h"
#include "../pegasus-common/nodes.h"
#include "../pegasus-common/words.h"
#include <string.h>

static enum sheaf_match match(const char *suffix, const char *head, size_t length)
{
    (void)length;
    const char *first = first_statement(head);
    if (strncmp(first, "TASK ", 5) == 0 || strncmp(first, "TASK\t", 5) == 0)
        return SHEAF_MATCH_CONTENT;
    return strcmp(suffix, "dag") == 0 || strcmp(suffix, "pmc") == 0 ? SHEAF_MATCH_NAME
                                                                    : SHEAF_MATCH_NONE;
}

static const struct sheaf_option options[] = {
    {"variables", SHEAF_BOOL, "yes", "Set PMC_TASK, PMC_CPUS and PMC_MEMORY for each task"},
    NODE_OPTIONS,
    {0},
};
static const struct sheaf_format operations = {
    .match = match, .read = pmc_read, .write = pmc_write};
SHEAF_FORMAT(operations, .name = "pmc", .summary = "DAGs for pegasus-mpi-cluster",
             .options = options);
