/* The part of sheaf compare that shows --dispatch best, and what a larger budget would buy. */
#ifndef CLI_COMPARE_BEST_H
#define CLI_COMPARE_BEST_H

#include "engine/plan/best.h"

enum { MOST_BUDGETS = 8 };

/* The first is for the budget in force, and each other ends sooner than the one before. There are
 * none if nothing could be predicted. */
struct best_ways {
    const char *clusterer;
    bool is_too_long; /* a job of the first outlasts the time limit */
    size_t count;
    double budgets[MOST_BUDGETS];
    struct way ways[MOST_BUDGETS];
};

/* Every task must have a runtime. */
int find_best_ways(const struct planner *planner, struct best_ways *best);
void write_best_rows(struct sheaf_output *out, const struct best_ways *best);
/* Adds the last of the strategies, closes their list, and adds that of the budgets. */
void write_best_json(struct sheaf_output *out, const struct best_ways *best);

#endif
