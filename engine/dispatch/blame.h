/* Who is to blame when a job's workers keep dying. A task is blamed only for what happened while it
 * ran alone, unless time ran out; until then the suspects are run apart. */
#ifndef ENGINE_DISPATCH_BLAME_H
#define ENGINE_DISPATCH_BLAME_H

#include "engine/dispatch/claims.h"
#include "engine/dispatch/ledger.h"
#include "engine/rundir/journal.h"

enum verdict {
    BLAME_NONE,
    BLAME_FOR_MEMORY, /* the one that the last round cut short, which gets more or fails */
    FAIL_LAST,        /* that one */
    FAIL_ALL_CUT,     /* all that any round cut short */
    FAIL_FIRST, /* that could run; workers that die before any start must not go on for ever */
};

/* What earlier rounds of a job come to. Zeroes for the first round. */
struct blame {
    enum verdict verdict;
    uint32_t stalls;   /* rounds in a row that were lost without finishing a task */
    uint32_t runner;   /* of the last round */
    int64_t memory;    /* that it had */
    uint8_t suspicion; /* of each task that was cut short */
    bool was_starved;  /* some round was, so suspicion also grows with each cut */
};

/* How a job stands. */
struct standing {
    uint32_t unfinished, cut_short;
};

/* For an open job that has had a round, whose journals are in the ledger. `last` is that round's
 * ticket. */
struct blame blame_find(const struct claims *claims, const struct ledger *ledger, uint32_t job,
                        const struct ticket *last, struct standing now);

struct accused {
    const struct sheaf_workflow *flow;
    uint32_t job, task, number;
    uint32_t attempts; /* so far */
    struct ledger_entry entry;
};
/* Call for each of the job's tasks that could start now. Records any verdict on it. */
int blame_apply(struct blame *blame, const struct claims *claims, struct journal *journal,
                const struct accused *accused);
uint8_t blame_suspicion(const struct blame *blame, struct ledger_entry entry);

#endif
