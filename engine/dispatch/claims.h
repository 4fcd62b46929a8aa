/* Claims on a plan's jobs. Round R of job J belongs to whoever links claims/J.R. It ends with a
 * mark beside it, and only then can round R + 1 be claimed. Nothing is ever removed, so what a
 * process knows can be out of date but never wrong, and link() has the last word. */
#ifndef ENGINE_DISPATCH_CLAIMS_H
#define ENGINE_DISPATCH_CLAIMS_H

#include "engine/dispatch/files.h"
#include "engine/rundir/run.h"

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
};

struct claims {
    struct campaign *campaign;
    const struct sheaf_plan *plan;
    uint32_t count;
    struct claim *jobs;
    uint32_t held, done;
    uint32_t entries; /* in the last listing */
};

/* What a claim says. */
struct ticket {
    uint32_t worker, attempt;
    /* After round 0: the job's unfinished tasks, and how many rounds in a row were lost without
     * finishing one. */
    uint32_t unfinished, stalls;
    char runner[RUNNER_NAME_SIZE];
    char id[48]; /* the scheduler's */
};

/* It starts with nothing claimed. Call claims_free() even if this fails. */
int claims_init(struct claims *claims, struct campaign *campaign, const struct sheaf_plan *plan);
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

#endif
