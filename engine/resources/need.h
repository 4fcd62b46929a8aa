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

/* A task's latest kill for memory, and those before it under the same plan. */
struct kill {
    int64_t starved, most_before; /* the bytes that it had */
    uint32_t count;               /* with this one */
};
/* The memory with which to try it again; 0 if it can have no more. */
int64_t grown_memory(const struct need_settings *settings, const struct offer *offer,
                     const struct sheaf_workflow *flow, uint32_t task, struct kill kill);
/* Says what comes of that, for people. */
void explain_growth(int64_t starved, int64_t grown, struct sheaf_text *text);

#endif
