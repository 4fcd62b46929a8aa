/* Why each task of a previewed run would run. */
#ifndef ENGINE_RUN_REASONS_H
#define ENGINE_RUN_REASONS_H

#include "engine/rundir/survey.h"

struct reasons {
    struct run *run; /* once it has adopted the input */
    struct survey *survey;
    const bool *rerun; /* by task, or NULL */
    /* From reasons_remember(). */
    struct sheaf_workflow *old;
    bool *had_started; /* by its tasks */
};

/* Call before the run adopts the input. Call reasons_free() even if this fails. */
int reasons_remember(struct reasons *reasons);
void reasons_free(struct reasons *reasons);
/* Adds "ID: why", for a task that is pending. */
int reasons_explain(const struct reasons *reasons, uint32_t task, struct sheaf_text *text);

#endif
