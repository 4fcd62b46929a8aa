/* What a task remembers of the Pegasus file that it came from, so that it can be written in the
 * same form. It is kept in properties whose keys start with ORIGIN_KEYS. */
#ifndef PEGASUS_COMMON_ORIGIN_H
#define PEGASUS_COMMON_ORIGIN_H

#include <sheaf/workflow.h>

#define ORIGIN_KEYS "sheaf."
/* A sub-workflow's file, or the URL of a program. */
#define LOCATION_KEY ORIGIN_KEYS "location"
/* "LFN\nSITE\nPFN", from the workflow's own replica catalog. The first task holds them all. */
#define REPLICA_KEY ORIGIN_KEYS "replica"

enum origin {
    FROM_ELSEWHERE,
    FROM_JOB,
    FROM_JOB_WITHOUT_PROGRAM, /* on this machine */
    FROM_JOB_WITHOUT_SITE,    /* nor a program */
    FROM_PEGASUS_WORKFLOW,
    FROM_CONDOR_WORKFLOW,
    ORIGINS,
};

static inline bool is_subworkflow(enum origin origin)
{
    return origin == FROM_PEGASUS_WORKFLOW || origin == FROM_CONDOR_WORKFLOW;
}

static inline bool needs_pegasus(enum origin origin)
{
    return origin != FROM_ELSEWHERE && origin != FROM_JOB;
}

int set_origin(struct sheaf_workflow *flow, uint32_t task, enum origin origin);
enum origin origin_of(const struct sheaf_workflow *flow, uint32_t task);

#endif
