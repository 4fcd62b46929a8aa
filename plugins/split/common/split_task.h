/* For formats: a task that works on parts of files. */
#ifndef PLUGINS_SPLIT_COMMON_SPLIT_TASK_H
#define PLUGINS_SPLIT_COMMON_SPLIT_TASK_H

#include <sheaf/split.h>
#include <sheaf/workflow.h>

/* What split_task_add() reads, for the format's table of options. */
#define SPLIT_TASK_OPTIONS                                                                         \
    {"header", SHEAF_INTEGER, "0", "Lines at the top of each file that every task gets first"},    \
    {                                                                                              \
        "feed", SHEAF_BOOL, "yes", "Give each task its lines on standard input"                    \
    }

/* Adds the task and binds {path}, {start} and {length}. Takes the split, even on failure. */
int split_task_add(struct sheaf_ctx *ctx, struct sheaf_workflow *flow, const char *id,
                   struct sheaf_split *split);

#endif
