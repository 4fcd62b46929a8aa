/* SystemML's task lines: SET.i.{1,2,3} and RANGE.i.{FROM,TO,STEP}. */
#ifndef PLUGINS_SPLIT_COMMON_PARFOR_TASK_H
#define PLUGINS_SPLIT_COMMON_PARFOR_TASK_H

#include <sheaf/context.h>

/* Start from zeroes, and free `numbers`. */
struct parfor_task {
    bool is_range;
    int32_t *numbers; /* a set's iterations, or a range's three in the order below */
    size_t count, capacity;
};
enum { RANGE_FROM, RANGE_TO, RANGE_STEP, RANGE_NUMBERS };

/* Reads a trimmed line, replacing the task's content. */
int parfor_task_parse(struct sheaf_ctx *ctx, struct parfor_task *task, const char *line);

#endif
