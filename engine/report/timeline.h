/* What the files of this folder share. Times are microseconds since 1970. */
#ifndef ENGINE_REPORT_TIMELINE_H
#define ENGINE_REPORT_TIMELINE_H

#include "core/base/system.h"
#include "engine/report/trace.h"

enum { TICKS = 1000 }; /* of a trace's nanoseconds, in one microsecond */

/* The time that a runner spent, and its place among the ranks. */
struct stay {
    int64_t queued; /* since when it waited with work to do; `begin` if it did not */
    int64_t begin, end;
    uint32_t cores;
    uint32_t width;      /* slots drawn; 0 if the runner is left out */
    uint32_t first_rank; /* of slot 0 */
};

struct timeline {
    struct sheaf_ctx *ctx;
    const struct run *run;
    int64_t now;
    bool is_going;
    /* After idleness come the tasks' latest attempts, the earlier ones, then retired tasks. */
    uint32_t contexts;
    struct stay *stays; /* one for each runner */

    struct sheaf_figures figures;
    /* What the figures point to. */
    int64_t *sittings;
    uint32_t *critical_path, *cores, *blocker;
    float *expected, *cpu_time, *peak_memory, *memory, *timeout;
    uint8_t *ending;
    struct sheaf_text advice, directory;
};

/* One context. */
struct episode {
    const struct result *result; /* NULL if it never started */
    uint32_t task;               /* SHEAF_NONE if the input no longer has it */
    int64_t begin, end;
    enum { EPISODE_DONE, EPISODE_RUNNING, EPISODE_CUT_SHORT, EPISODE_FAILED } outcome;
};
struct episode episode_of(const struct timeline *timeline, uint32_t context);
uint32_t episode_cores(const struct timeline *timeline, const struct episode *episode);

/* timeline.c: fills in `contexts`, and the stays but for their ranks. */
int timeline_init(struct timeline *timeline);
void timeline_free(struct timeline *timeline);
/* The numbers below `count`, least key first. The caller frees them. */
uint32_t *order_by(struct sheaf_ctx *ctx, const int64_t *key, size_t count);

/* slot_time.c: the sittings, and what the slots did in them. */
int account_slot_time(struct timeline *timeline);
/* figures.c: all of the figures. */
int work_out_figures(struct timeline *timeline, const struct sheaf_counts *counts);
/* Of the pending tasks, those that the latest plan does not hold. */
uint32_t count_left_out(const struct run *run);
/* advice.c: from the other figures. */
int give_advice(struct timeline *timeline);
/* budget.c: the seconds in which all of the workers that were allowed could run the latest plan's
 * tasks, if it used fewer or queued them job by job. 0 if it did not or there is no telling, and -1
 * on failure. */
double time_at_any_cost(const struct timeline *timeline);
/* labels.c */
int label_contexts(const struct timeline *timeline, struct sheaf_legend *legend);

static inline double in_seconds(int64_t microseconds)
{
    return (double)microseconds / SHEAF_SECOND;
}

#endif
