/* What a run's attempts show of the memory that its tasks need. */
#ifndef ENGINE_LEARN_PAST_H
#define ENGINE_LEARN_PAST_H

#include "engine/resources/need.h"
#include "engine/rundir/run.h"

/* A run's attempts, by task, as they were when it was opened. */
struct past {
    const struct run *run;
    uint32_t *order; /* places in run->earlier */
    size_t count;
};
/* Free `order` even if this fails. */
int past_open(struct past *past, const struct run *run);
struct evidence past_evidence(const struct past *past, uint32_t task);

#endif
