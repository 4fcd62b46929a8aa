/* What a shepherd does for a task's files, before and after each attempt. It tells of trouble on
 * its stderr, which is the task's. */
#ifndef ENGINE_EXEC_TASK_FILES_H
#define ENGINE_EXEC_TASK_FILES_H

#include "engine/exec/protocol.h"
#include "engine/rundir/stamp.h"
#include <sheaf/text.h>

/* Set `ctx` and the stamper's descriptor, and zero the rest. It serves for task after task. */
struct task_files {
    struct sheaf_ctx *ctx;
    struct stamper stamper;
    struct file_order order;
    const char *list, *directory, *first_input, *first_output; /* in the order's strings */
    uint64_t *stamps;                                          /* by input */
    size_t stamp_capacity;
    struct sheaf_text path, other, plain;
};

/* Returns whether the task can start. `strings` must last until it is finished. */
bool task_files_prepare(struct task_files *files, struct file_order order, const char *strings);
/* Returns whether it succeeded, which takes all of its outputs too. */
bool task_files_finish(struct task_files *files, bool exited_well);
void task_files_free(struct task_files *files);

#endif
