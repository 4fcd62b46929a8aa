/* What a worker knows of tasks' attempts under its plan. It holds only the tasks of the journals
 * that it has had to read, so a worker's memory need not grow with the run. */
#ifndef ENGINE_DISPATCH_LEDGER_H
#define ENGINE_DISPATCH_LEDGER_H

#include "engine/dispatch/job_table.h"
#include "engine/resources/need.h"

/* A task's latest attempt. All zeroes if none is known. */
struct ledger_entry {
    uint32_t task;
    uint32_t attempt;
    union {
        uint32_t completion; /* if it is done, as completion_hash() gives it */
        uint32_t runner;     /* otherwise */
    };
    uint32_t kib;  /* with `kills`, the most that it had at one; else its greatest peak */
    uint8_t kills; /* for memory */
    uint8_t cuts;  /* earlier attempts that were cut short */
    uint8_t state;
    bool is_cut_short : 1; /* its job ended before it did, unless that job is still going */
    bool is_own : 1;
};

struct ledger {
    struct run *run; /* which has runners, but no tasks */
    uint32_t own_kills, own_done;
    size_t most; /* if not 0, it takes in no more tasks than this */

    struct ledger_entry *entries; /* a hash table, or by task once that is no larger */
    size_t count, capacity;
    bool keeps_own;      /* only a graph has any use for what this worker has run itself */
    uint32_t *in_flight; /* by runner */
    size_t runner_count, runner_capacity;
};

/* The ledger must not move. Call ledger_free() even if this fails. */
int ledger_init(struct ledger *ledger, const struct campaign *campaign,
                const struct job_table *table);
void ledger_free(struct ledger *ledger);

struct ledger_entry ledger_find(const struct ledger *ledger, uint32_t task);
bool entry_is_final(struct ledger_entry entry);
struct evidence entry_evidence(struct ledger_entry entry);
/* How many tasks a runner had started, and not seen to their end, at its last record. */
uint32_t ledger_in_flight(const struct ledger *ledger, uint32_t runner);

#endif
