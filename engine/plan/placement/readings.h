/* What each task of a workflow reads: its split's extents, or else its inputs. */
#ifndef ENGINE_PLAN_PLACEMENT_READINGS_H
#define ENGINE_PLAN_PLACEMENT_READINGS_H

#include "core/model/workflow.h"

struct reading {
    int64_t start, end; /* start < end */
    uint32_t file;
};

struct readings {
    size_t *first; /* task t has the readings from first[t] up to first[t + 1] */
    struct reading *at;
    size_t count, capacity;

    const char **paths; /* of the distinct files; some are borrowed from the workflow */
    uint32_t files;
    size_t path_capacity;
    struct sheaf_names *names; /* the same paths, where splits make a lookup necessary */
};

/* Leaves out files that the workflow itself writes, which are nowhere yet. Free the readings even
 * on failure. */
int readings_gather(struct sheaf_ctx *ctx, struct readings *readings,
                    const struct sheaf_workflow *flow);
void readings_free(struct readings *readings);

#endif
