/* `sheaf status --tasks`. */
#ifndef CLI_TASK_TABLE_H
#define CLI_TASK_TABLE_H

#include "engine/rundir/run.h"

/* A TSV of every task's result and resources. Scripts rely on the columns: add only at the end. */
void write_task_table(struct sheaf_output *out, const struct run *run);

#endif
