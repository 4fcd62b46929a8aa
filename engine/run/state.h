/* The inside of a run that a program has started or opened. */
#ifndef ENGINE_RUN_STATE_H
#define ENGINE_RUN_STATE_H

#include "engine/dispatch/workers.h"
#include "engine/learn/learner.h"
#include "engine/run/added/charter.h"
#include "engine/run/misfits.h"
#include "engine/rundir/owner.h"
#include <stdatomic.h>

/* What carries out the stored plan: this process, or a campaign. */
struct backend {
    /* Waits no longer than `until`, on steady_clock(). Returns a sheaf_outcome or -1. */
    int (*step)(void *state, int64_t until);
    void (*close)(void *state);
    void (*suspend)(void *state, bool suspended); /* only where tasks run in this process */
    void *state;                                  /* NULL if there is no back end */
    bool only_follows;
    int descriptor; /* readable when a step would not wait */
};

struct sheaf_run {
    struct sheaf_ctx *ctx;
    char *path;
    struct run *run;
    struct sheaf_workflow *input; /* as it was given; NULL if the run was only opened */
    bool *left_out;               /* by task; NULL if none is */
    struct ownership *ownership;
    bool detach;

    /* For added tasks. */
    struct stored_charter charter; /* of the plan that it has made, if any */
    struct sheaf_text old_charter; /* the file that this has replaced */
    bool *ended_before;            /* by their numbers, of as many as there were at the start */
    uint32_t added_before;
    bool has_added_left; /* some have not ended, and the run was not cancelled */

    struct backend backend;
    bool sampling; /* the stored plan is of a sample, and another follows it */
    bool failed;
    enum sheaf_outcome outcome;
    size_t reported; /* of run->ended */
    atomic_bool stop_asked;
    int stop_fd;             /* readable from then on */
    uint32_t first_reporter; /* the first runner whose tasks are reported as events */
    int printed_fd;

    /* What is handed out. */
    struct sheaf_event event;
    struct sheaf_result result;
    struct sheaf_counts counts;
    struct sheaf_core_time core_time;
    struct owner owner;
    struct sheaf_workers workers; /* without an executor if there are none */
    struct sheaf_text troubles, worker_ids;
    char *executor_name;
    bool awaits_finale; /* a worker has yet to finish the `on_finish` command */
};

/* events.c: takes `path`, even on failure. */
struct sheaf_run *handle_new(struct sheaf_ctx *ctx, char *path);
/* Steps the back end until it has ended, keeping the events for later. */
void handle_run_out(struct sheaf_run *self);

/* Lets go of the directory. Adders may have been relying on its owner. */
void handle_release(struct sheaf_run *self, bool hands_over);

/* start.c */
int check_runnable(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow);

/* follow.c: goes on until the run's added tasks have ended, if it has any. */
int follow_added(struct sheaf_run *handle);

/* results.c: NULL, with a failure, if there is no such task. */
const struct result *result_of(const struct run *run, uint32_t task);
/* Whether a task is pending, and is to stay so. */
bool is_left_out(const struct sheaf_run *self, uint32_t task);

/* Whether it counts in `excused`. */
bool is_excused(const struct sheaf_run *self, uint32_t task);
/* A start tells only of what it has been there for, and not of what its adder has had. */
bool is_old_news(const struct sheaf_run *self, const struct run *run, uint32_t task);

/* naming.c */
/* The directory under .sheaf/ that goes with a workflow. The caller frees it. */
char *default_directory(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                        const struct key *keys);
/* The same for an input that has a name, and a template or NULL. */
char *directory_for(struct sheaf_ctx *ctx, const char *input, const char *template);
/* Whether that name changes with the tasks, as a pipe's and a range's do. */
bool input_is_named_by_content(const struct sheaf_workflow *flow);
/* A hash of the input that leaves out its template. */
uint64_t input_origin(const struct sheaf_workflow *flow);
/* The same of an input that has a name. */
uint64_t origin_of(const char *input);
/* Makes it the one that sheaf_run_latest() gives. */
void remember_directory(const char *path, bool is_default);

/* hints.c: for a default directory, once its run has adopted the input. */
void hint_at_shorter_run(const struct sheaf_run *handle);
void hint_at_later_command(const struct sheaf_run *handle);

/* printed.c */
/* Of a run as it was recovered: the ended tasks whose output the last start never printed. */
uint32_t count_unprinted(const struct sheaf_run *self);
void forget_printed(struct sheaf_run *self);

/* planning.c */
struct planning {
    struct learner learner;
    struct planner planner;
    struct sheaf_plan *plan;
    struct misfits misfits; /* the plan leaves them out */
    bool is_sample;
};
/* Plans the tasks that have not ended, or a sample of them if the settings ask for one and
 * `may_sample`. Call planning_close() even if this fails. */
int planning_open(struct planning *planning, const struct sheaf_run *self, bool may_sample);
void planning_close(struct planning *planning);
/* Stores such a plan and, unless it is empty, opens the back end for it. */
int plan_stage(struct sheaf_run *self, bool may_sample);

/* local.c and remote.c. Opening refuses what cannot work, but changes nothing in the directory. */
int local_open(struct sheaf_run *handle, const struct planner *planner);
/* Takes the misfits. */
int remote_open(struct sheaf_run *handle, const struct planner *planner, struct misfits *misfits);
/* Takes a joined campaign, even on failure. */
int remote_attach(struct sheaf_run *handle, struct campaign *campaign);

/* inspect.c: loads the run, and finds out what works on it. */
int handle_inspect(struct sheaf_run *self);
/* Fills in self->workers. `workers` is NULL if the scheduler did not answer. */
int describe_workers(struct sheaf_run *self, struct campaign *campaign,
                     const struct workers *workers);

/* cancel.c. Call as the owner, before touching the run. If its workers are still at it, gives their
 * campaign and returns 1. Otherwise sees to it that none will start. */
int find_live_campaign(struct sheaf_ctx *ctx, const char *path, bool take_over,
                       struct campaign **live);

#endif
