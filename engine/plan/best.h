/* Choosing the dispatch, and the size of the pool, that end soonest within a budget. */
#ifndef ENGINE_PLAN_BEST_H
#define ENGINE_PLAN_BEST_H

#include "engine/plan/planner.h"

/* One way to run the tasks. */
struct way {
    enum sheaf_dispatch dispatch;
    uint32_t workers; /* under pull */
    uint32_t jobs;
    struct sheaf_prediction prediction; /* without a lower bound */
    size_t bundling;                    /* which of the search's plans has those jobs */
};

struct best_search;

/* Makes the fixed plan, which budgets are multiples of. Every wanted task must have a runtime. The
 * arguments are as for planner_plan(), and must outlive the search. */
struct best_search *best_open(const struct planner *planner, const char *chain, const bool *wanted);
/* Accepts NULL. */
void best_close(struct best_search *search);

/* Finds the soonest way within `budget`, which may be infinite; or else the cheapest. */
int best_find(struct best_search *search, double budget, struct way *way);
/* Adds what the way is, and why it was chosen, for people. */
void best_explain(const struct best_search *search, double budget, const struct way *way,
                  struct sheaf_text *text);
/* The way's plan, with its prediction. The search can then only be closed. */
struct sheaf_plan *best_take(struct best_search *search, const struct way *way);

#endif
