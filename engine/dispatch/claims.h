/* Claims on a plan's jobs. Round R of job J belongs to whoever links claims/J.R. It ends with a
 * mark beside it, and only then can round R + 1 be claimed. Nothing is removed until all are
 * done, so what a process knows can be out of date but never wrong, and link() has the last word.
 */
#ifndef ENGINE_DISPATCH_CLAIMS_H
#define ENGINE_DISPATCH_CLAIMS_H

#include "engine/dispatch/files.h"
#include "engine/dispatch/job_table.h"
#include "engine/resources/poll.h"

/* Within a round, later ones override earlier ones. */
enum claim_state {
    CLAIM_NONE,
    CLAIM_HELD,
    CLAIM_LOST, /* its worker died, or was ended before it had finished any job */
    CLAIM_LEFT, /* handed back, through no fault of the job */
    CLAIM_DONE, /* each task is done, failed or blocked */
};

struct claim {
    uint32_t round;   /* the latest that is known to be claimed */
    uint32_t waiting; /* parents not known to be done */
    enum claim_state state;
    bool read; /* it is done, and this process has its results */

    /* From the notes beside its claims. */
    uint32_t starved_rounds, late_rounds; /* 1 + the latest that had that cause; 0 for none */
    uint32_t grown_mib;
};

struct claims {
    struct campaign *campaign;
    const struct job_table *table;
    uint32_t count;
    struct claim *jobs;
    uint32_t held, done;
    uint32_t entries; /* in the last listing */
    bool any_starved;
    struct raised_kinds raised;
};

/* What a claim says. */
struct ticket {
    uint32_t worker, attempt;
    /* After round 0: the job's unfinished tasks, and how many rounds in a row were lost without
     * finishing one. */
    uint32_t unfinished, stalls;
    char runner[RUNNER_NAME_SIZE];
    char id[48];    /* the scheduler's */
    int64_t memory; /* that its job has; 0 if unknown */
};

/* It starts with nothing claimed. Call claims_free() even if this fails. */
int claims_init(struct claims *claims, struct campaign *campaign, const struct job_table *table);
void claims_free(struct claims *claims);
int claims_refresh(struct claims *claims);

/* Whether nobody is known to hold the job or to have done it; and whether it could also start. */
bool claims_is_open(const struct claims *claims, uint32_t job);
bool claims_is_ready(const struct claims *claims, uint32_t job);
uint32_t claims_next_round(const struct claims *claims, uint32_t job);
/* Takes note if an open job has been claimed since the last listing. */
void claims_probe(struct claims *claims, uint32_t job);

/* Writes the file that a worker's claims are links to. */
int ticket_write(struct campaign *campaign, const struct ticket *ticket);
/* Returns 1, or 0 if the claim cannot be seen from here yet. */
int ticket_read(struct claims *claims, uint32_t job, uint32_t round, struct ticket *ticket);

/* Claims an open job with a ticket that has been written. Returns 1, or 0 if another was first. */
int claims_take(struct claims *claims, uint32_t job, const struct ticket *ticket);
/* Ends a round. */
int claims_mark(struct claims *claims, uint32_t job, uint32_t round, enum claim_state state);
bool claims_was_lost(const struct claims *claims, uint32_t job, uint32_t round);

/* Once all are done, replaces a pool's claims, of which there may be one for each task, by one
 * mark.
 */
int claims_sweep(struct claims *claims);

/* Notes on a round, which come before its mark. One that is seen late costs at most a round. */
enum round_cause {
    ROUND_STARVED, /* the scheduler killed its job for memory */
    ROUND_LATE,    /* its worker ran out of time */
};
int claims_note_cause(struct claims *claims, uint32_t job, uint32_t round, enum round_cause cause);
/* From now on the job needs a worker with this much memory. */
int claims_note_need(struct claims *claims, uint32_t job, uint32_t round, int64_t memory);
/* 0 if there has been no such note. */
int64_t claims_grown_memory(const struct claims *claims, uint32_t job);
/* Unless as much is known already. */
int claims_note_kind(struct claims *claims, uint32_t job, uint32_t round, struct raised_kind kind);

#endif
