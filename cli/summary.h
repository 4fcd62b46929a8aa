/* A run's state in words, for the end of `run` and for `status`. */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include <sheaf/run.h>

/* "9 tasks: 5 done, 1 failed, 3 blocked" */
void describe_counts(const struct sheaf_counts *counts, struct sheaf_text *text);
/* The first few failed tasks, each with its command and last lines, safe for a terminal. Each
 * starts with `prefix`. */
int describe_failures(struct sheaf_ctx *ctx, struct sheaf_run *run, const char *prefix,
                      struct sheaf_text *text);

/* Work to do, by which time left is judged: runtimes if all are known, else a count of tasks. */
struct workload {
    double finished, left;
};
double task_weight(const struct sheaf_run *run, uint32_t task);
/* Seconds left at the pace so far; negative if it is too early to say. */
double time_left(const struct workload *work, double seconds_so_far);

#endif
