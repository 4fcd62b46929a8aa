#include "origin.h"
#include <string.h>

#define KEY ORIGIN_KEYS "origin"

static const char *const pairs[ORIGINS] = {
    [FROM_JOB] = KEY "=job",
    [FROM_JOB_WITHOUT_PROGRAM] = KEY "=job without program",
    [FROM_JOB_WITHOUT_SITE] = KEY "=job without site",
    [FROM_PEGASUS_WORKFLOW] = KEY "=pegasusWorkflow",
    [FROM_CONDOR_WORKFLOW] = KEY "=condorWorkflow",
};

int set_origin(struct sheaf_workflow *flow, uint32_t task, enum origin origin)
{
    return sheaf_task_append(flow, task, SHEAF_TASK_PROPERTIES, pairs[origin]);
}

enum origin origin_of(const struct sheaf_workflow *flow, uint32_t task)
{
    const char *value = sheaf_task_property(flow, task, KEY);
    for (enum origin origin = FROM_JOB; value && origin < ORIGINS; origin++)
        if (strcmp(value, pairs[origin] + strlen(KEY "=")) == 0)
            return origin;
    return FROM_ELSEWHERE;
}
