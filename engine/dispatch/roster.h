/* The workers that have been asked for, and what the run directory shows of each. */
#ifndef ENGINE_DISPATCH_ROSTER_H
#define ENGINE_DISPATCH_ROSTER_H

#include "engine/dispatch/board.h"
#include "engine/dispatch/request.h"

struct recruit {
    uint32_t job;  /* the one that it is for; SHEAF_NONE under pull */
    uint32_t host; /* a code in the plan, or SHEAF_NONE */
    struct shape shape;
    int64_t queued; /* when it was submitted, if it had nothing of ours to wait for; else 0 */

    /* From roster_call(): its latest attempt to have got as far as running sheaf. */
    uint32_t attempt, arrivals, departures;
};

/* Start from zeroes, and free `workers`. Only the holder of a turn writes it. */
struct roster {
    struct recruit *workers; /* by number */
    size_t count, capacity;
    /* The claims and marks there were at the last submission, and how many submissions in a row
     * have been made at that figure. */
    uint32_t progress, submissions;
    /* From roster_call(), over all workers. */
    uint32_t arrivals, departures;
};

int roster_read(struct campaign *campaign, struct roster *roster);
int roster_write(struct campaign *campaign, const struct roster *roster);
int roster_call(struct campaign *campaign, struct roster *roster);

/* A worker's word that it will claim nothing more. */
int roster_depart(struct campaign *campaign, const struct ticket *ticket);
bool roster_has_departed(const struct roster *roster, const struct sheaf_worker *worker);

#endif
