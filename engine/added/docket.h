/* The docket: the one series of records, in RUN/added/, that says which tasks have been added to a
 * run, who holds them and how they ended. Everyone replays it, and adds a record only on top of all
 * the others. So no two decisions can cross, and nothing needs an owner or a lock. */
#ifndef ENGINE_ADDED_DOCKET_H
#define ENGINE_ADDED_DOCKET_H

#include "engine/added/entry.h"
#include "engine/added/pages.h"

/* Followed by its number from 1, this names any added task. */
#define ADDED_ID_PREFIX "added."

/* What follows from the records, apart from single tasks. */
struct tally {
    uint32_t tasks, unfinished;
    uint64_t last_id;     /* the highest that is a number */
    uint32_t next_worker; /* the number for one to be requested */
    uint32_t barren;      /* submissions since a task was last added or claimed */
    bool is_cancelled;
    int64_t looked_at;      /* on the wall clock of whoever did */
    int64_t pace, overhead; /* moving means for a task and for starting a worker; 0 if unknown */
    struct charter charter;
    struct sheaf_text about;       /* that the charter points to */
    struct sheaf_text environment; /* of the first adder; each variable ends with a NUL */
    struct member *members;
    size_t member_count, member_capacity;
};

struct added_task {
    uint32_t addition;
    uint32_t id; /* 1 + its code among the docket's; 0 if it has none there */
    uint32_t losses, gate_basis, claimed_at;
    bool is_gated, is_withdrawn, is_handed_back;
    uint64_t member; /* that holds it, or that ran it */
    /* SHEAF_RUNNING means that it is held. Until it ends, only `state` and `attempt` are set. */
    struct result result;
};

struct kept_addition {
    struct addition addition;
    char *storage;               /* that its bytes point into */
    struct sheaf_text variables; /* in place of its first ones, once it was added again */
    struct sheaf_workflow *flow; /* once it has been needed */
    uint32_t unfinished;
    bool is_forgotten;
};

enum docket_depth {
    DOCKET_RECENT, /* it skips the packs, and so knows only of recent tasks. That costs the same at
                      any size */
    DOCKET_WORK,   /* all, less the commands of what is done */
    DOCKET_WHOLE,
};

struct docket {
    struct sheaf_ctx *ctx;
    char *run_path, *path; /* absolute */
    enum docket_depth depth;
    struct pages pages;
    struct tally tally;

    uint32_t first_task;   /* the lowest that it knows */
    uint64_t first_record; /* likewise */
    struct added_task *tasks;
    size_t task_capacity;
    struct kept_addition *additions;
    size_t addition_count, addition_capacity;
    struct sheaf_names *ids;
    uint32_t *task_of_id;
    size_t id_capacity;
    uint32_t gated; /* tasks that are pending behind a closed gate */

    uint64_t withdrawn_plan;       /* the id of the plan of these tasks */
    struct sheaf_names *withdrawn; /* their numbers; NULL if there are none */

    /* Loans and requests that were made of runners which have yet to join. */
    struct entry *loans;
    size_t loan_count, loan_capacity;

    /* Of this process. */
    bool has_told_of_hindrance; /* why a worker does not start */
    size_t log_seen;            /* 1 + the size of the runners' log when it last started one */

    /* Optional. Hears each entry once it has taken effect. */
    int (*hear)(void *listener, const struct entry *entry);
    void *listener;

    struct sheaf_text page_ids; /* of the page being read */
    struct page unfolded;       /* the last that was read as single records, if it has any */
};

/* Returns 1 with a docket that has been read to its end, or 0 if nothing was ever added. */
int docket_open(struct sheaf_ctx *ctx, const char *run_path, enum docket_depth depth,
                struct docket **docket);
/* Makes one, unless another process is first. */
int docket_create(struct sheaf_ctx *ctx, const char *run_path, const struct charter *charter,
                  struct bytes environment);
/* Removes it with all else that belongs to added tasks. It must have no members. */
int docket_erase(struct sheaf_ctx *ctx, const char *run_path);
/* Accepts NULL. */
void docket_close(struct docket *docket);
/* Fails unless it is this user's. */
int docket_check_user(const struct docket *docket);
/* Fails if it has been removed since it was opened. */
int docket_check_presence(const struct docket *docket);
/* Whether the run is a copy, whose members belong to the original. */
bool docket_is_copy(const struct docket *docket);

/* Reads what is new. Returns 1 if anything was. */
int docket_read(struct docket *docket);
/* Fills in a record for the docket as it stands; an empty one if there is nothing to say. It is
 * called again if another record gets in first. */
typedef int compose_fn(struct docket *docket, void *data, struct sheaf_text *record);
/* Returns 1 once the record has taken effect, and is the last that was read; or 0 if it was empty.
 */
int docket_write(struct docket *docket, compose_fn *compose, void *data);
/* The same for an entry that holds whatever else has happened. */
int docket_note(struct docket *docket, struct entry entry);

/* NULL if it is older than the docket knows. */
struct added_task *docket_task(const struct docket *docket, uint32_t task);
struct kept_addition *docket_addition(const struct docket *docket, uint32_t task);
/* The workflow of a task's addition, and its place there. NULL on failure. */
const struct sheaf_workflow *docket_flow(struct docket *docket, uint32_t task, uint32_t *place);
struct member *docket_member(const struct docket *docket, uint64_t key);
/* `buffer` may hold it. */
const char *docket_id(const struct docket *docket, uint32_t task, struct sheaf_shown *buffer);
/* Gives SHEAF_NONE if no added task has that id. */
int docket_find(struct docket *docket, const char *id, uint32_t *task);
bool docket_withdraws(const struct docket *docket, uint64_t plan_id, uint32_t task);
bool task_has_ended(const struct added_task *task);
/* Adds the entry that ends a task without running it: as blocked, or else as failed. */
void record_end_unrun(struct sheaf_text *record, const struct docket *docket, uint32_t task,
                      enum sheaf_task_state state, enum sheaf_ending ending);

/* A run for the journals and output of added tasks, with no results. */
struct run *docket_run(const struct docket *docket);

/* replay.c */
int docket_apply(struct docket *docket, struct bytes record);
/* What is read is copied. */
int code_tally(struct sheaf_ctx *ctx, struct coder *coder, struct tally *tally);

#endif
