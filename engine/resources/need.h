/* What a task needs. Requests to a scheduler, the runner and the learner all ask here. */
#ifndef ENGINE_RESOURCES_NEED_H
#define ENGINE_RESOURCES_NEED_H

#include "engine/resources/offer.h"
#include "engine/settings/settings.h"

/* What a task's attempts showed. Zeroes if there were none. */
struct evidence {
    int64_t peak;    /* the most bytes that one is known to have used, however it ended */
    int64_t starved; /* the most with which one was killed for memory in a scheduler's job */
};

struct need {
    uint32_t cores, gpus;
    int64_t memory;
    /* The task states no memory, and is not known to need more than the site's default. Then
     * `memory` only says how much of a job it takes up. */
    bool by_default;
};

/* Evidence, here or in SHEAF_TASK_PEAK_MEMORY, may raise the memory but never lowers it. */
struct need need_for(const struct need_settings *settings, const struct offer *offer,
                     const struct sheaf_workflow *flow, uint32_t task, struct evidence evidence);

/* The memory with which to try a task again, now that it has been killed for the `kills`th time
 * under this plan, with `starved` bytes. 0 if it can have no more. */
int64_t grown_memory(const struct need_settings *settings, const struct offer *offer,
                     const struct sheaf_workflow *flow, uint32_t task, int64_t starved,
                     uint32_t kills);
/* Says what comes of that, for people. */
void explain_growth(int64_t starved, int64_t grown, struct sheaf_text *text);

#endif
