/* The scheduler's side of a run, for commands that only look. */
#ifndef CLI_OVERVIEW_H
#define CLI_OVERVIEW_H

#include "cli/cli.h"
#include "engine/dispatch/census.h"

/* Start from zeroes. */
struct overview {
    struct campaign *campaign; /* NULL if the plan was not given to a scheduler */
    struct census census;      /* empty if the campaign is over, or the scheduler did not answer */
    bool unanswered;
};

/* Asks the scheduler if need be, and closes the runners of workers that have gone. */
int overview_take(struct overview *overview, struct run *run);
void overview_free(struct overview *overview);

/* Lines for people, safe for a terminal: workers, holds, faults and the overhead. */
int overview_describe(const struct overview *overview, const struct run *run,
                      struct sheaf_text *text);
/* Members to follow others in a JSON object. */
int overview_write_json(const struct overview *overview, const struct run *run,
                        struct sheaf_output *out);

#endif
