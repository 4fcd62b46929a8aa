/* The tasks that a start is told to run again, or to leave out. */
#ifndef ENGINE_RUN_SELECTION_H
#define ENGINE_RUN_SELECTION_H

#include <sheaf/run.h>

/* Both are by task, and NULL if there are none. The caller frees them. */
struct selection {
    bool *rerun, *left_out;
};

/* A pattern that names no task is refused. */
int selection_make(struct sheaf_ctx *ctx, struct selection *selection,
                   const struct sheaf_workflow *flow, const struct sheaf_run_options *options);

#endif
