/* Members ask the scheduler, and read the run's own results, through a process of their own: the
 * tender. So a slow answer holds up no task, and its memory is given back. */
#ifndef ENGINE_ADDED_TENDER_H
#define ENGINE_ADDED_TENDER_H

#include "engine/added/docket.h"

/* What `sheaf exec RUN/added ROLE` takes. */
#define ROLE_RUNNER "runner"
#define ROLE_TENDER "tender"
#define ROLE_WORKERS_TENDER "workers-tender"

/* Set `program` and `looked_at`, and zero the rest. Times are steady_clock()'s. */
struct tender {
    const char *program;
    pid_t pid;
    int64_t looked_at;     /* when anyone last checked the members */
    int64_t started_at;    /* its last one */
    int64_t backlog_since; /* 0 while there is none */
};

/* Starts one if that is due, and falls to this member. `has_backlog`: tasks are waiting for a slot.
 * `has_misfits`: it has met some that it could not take. */
void tender_tick(struct tender *tender, const struct docket *docket, uint64_t member,
                 bool has_backlog, bool has_misfits);
/* Lets one that is at work finish, since it may be submitting. */
void tender_wait(struct tender *tender);

#endif
