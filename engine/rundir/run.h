/* A run directory in memory: its plan, and what has happened to each task.
 * doc/internals/run-files.md describes the files. */
#ifndef ENGINE_RUNDIR_RUN_H
#define ENGINE_RUNDIR_RUN_H

#include "core/model/plan.h"
#include "engine/settings/run_names.h"
#include <sheaf/run.h>

/* A task's latest attempt. All zeroes if there has been none. */
struct result {
    int64_t start;     /* microseconds since 1970, on the runner's host */
    int64_t wall, cpu; /* microseconds */
    uint64_t output;   /* its last chunk in the runner's output file; 0 if it wrote nothing */
    uint32_t peak_kib; /* of its largest process */
    uint32_t basis;    /* which completions of its parents it ran against */
    uint32_t attempt;  /* from 1, over the life of the run */
    uint32_t runner;   /* index in `runners` */
    uint32_t stamps;   /* 1 + where those of its inputs are among the run's; 0 if it has none */
    uint16_t slot;     /* from 0, within the runner */
    uint8_t state, ending, status;
};

struct attempt {
    uint32_t task;
    struct result result;
};

/* A task's identity. */
struct key {
    uint64_t low, high;
};

/* How much of a task's traits is known. The values are stored. */
enum known {
    KNOWN_KEY, /* none: it left under format version 1, or its plan was lost */
    KNOWN_ID,  /* its base and id, from a plan of version 1 */
    KNOWN_ALL,
};

/* What tells a task from others that have the same content. Each hash is 0 if it has none. */
struct traits {
    struct key base;     /* its key if it had no twins */
    uint64_t id;         /* if the input gave it one */
    uint64_t parameters; /* its line of a list of values, and its --with values */
    uint64_t cells;      /* its other values */
    uint8_t known;
};

/* Hashes of a whole input. */
struct digests {
    uint64_t ids;
    uint64_t content; /* of its keys and values; 0 in format version 1 */
};

/* A task that has started, and that the input no longer has. They are in the order that they left.
 */
struct retired {
    struct key key;
    struct traits traits;
    uint64_t form;    /* as task_form() gives it; 0 if no later task can be an edit of it */
    uint64_t outputs; /* as stamp_of_outputs() gave it when it left */
    uint32_t left;    /* how many runners there had been by then */
    bool was_edited;  /* into a task that has just entered the input; this is not stored */
    uint32_t id;      /* 1 + its code in `retired_ids`; 0 if unknown */
    struct result result;
};

enum { RUNNER_TEXT_SIZE = 128 };

/* A process that ran tasks: a local run, or a worker. Its journal and output file bear its name. */
struct runner_record {
    char name[RUNNER_NAME_SIZE];
    char host[RUNNER_TEXT_SIZE];
    char worker_id[RUNNER_TEXT_SIZE]; /* the scheduler's; "" for a local run */
    uint32_t cores;
    /* Microseconds since 1970. `queued` is 0 if it was not; `ended` is the last sign of life. */
    int64_t queued, started, ended;
    bool is_added;     /* its files are among those of added tasks; this is not stored */
    bool is_double;    /* another record counts its cores; nor is this */
    bool is_own;       /* it is this process */
    bool closed;       /* it is known to have gone, so its journal will not grow */
    bool folded;       /* its journal has been read to the end since then */
    uint64_t consumed; /* bytes of its journal that have been read */
    uint64_t dropped;  /* bytes of its output that have ceased to be wanted */
};

struct adding {
    uint32_t number;       /* in the docket; SHEAF_NONE if it is not there */
    bool is_answered;      /* its adder waited for it */
    bool has_key;          /* it is also the input's */
    uint64_t origin, mark; /* of its adder, if that is a task */
    /* These two are known only once some such task has failed. */
    uint32_t adder;     /* 1 + that task; 0 for none */
    bool is_superseded; /* that has been started again, and has not added this again */
};

enum { MOST_STARVED = 20 };
#define ONLY_STARTED (UINT32_C(1) << 31)

struct run {
    struct sheaf_ctx *ctx;
    char *path;
    uint64_t epoch;                 /* of the snapshot; 0 if there is none */
    uint64_t plan_epoch;            /* of the plan that it goes with */
    uint64_t plan_id;               /* ties journals to that plan */
    int64_t planned_at;             /* when `sheaf run` stored the plan */
    uint32_t first_runner;          /* those from here on follow that plan */
    uint32_t version, plan_version; /* of the formats of the two files */
    uint64_t snapshot_size;         /* of the one last written */
    bool has_news;                  /* it holds more than the newest snapshot */
    bool replaces_plan; /* its plan is not confirmed, and the one before is still stored */
    bool lost_records;  /* a journal was damaged, so more tasks may have started than it knows */
    struct sheaf_names *discarded; /* the runners that --fresh has forgotten, or NULL */
    struct digests digests;
    /* The runs of one input under several templates have the same origin. 0 if it is unknown. */
    uint64_t origin;
    char *template;

    /* Owned by the run. The plan covers the tasks that were not done when it was made. */
    struct sheaf_workflow *flow;
    struct sheaf_plan *plan;

    uint32_t count;
    /* Only in a run that is merely looked at: how many of its tasks, the last ones, were added to
     * it; and a row for every task, if it has a docket. */
    uint32_t added_count;
    struct adding *addings;
    struct key *keys;
    struct result *results;
    struct attempt *earlier; /* those that a later attempt has replaced */
    size_t earlier_count, earlier_capacity;
    struct retired *retired;
    size_t retired_count, retired_capacity;
    struct sheaf_names *retired_ids;
    struct result *dropped; /* attempts whose output is no longer wanted, but not yet tallied */
    size_t dropped_count, dropped_capacity;
    /* For each attempt that has them: how many follow, that of its list of inputs, then each one's.
     */
    uint64_t *stamps;
    size_t stamp_count, stamp_capacity;
    struct runner_record *runners;
    size_t runner_count, runner_capacity;
    struct sheaf_names *runner_names; /* a runner's code is its index */

    /* If `keeps_ended`, each task that becomes done or failed is added, whoever ran it. So is
     * each that starts, with ONLY_STARTED. */
    bool keeps_ended;
    uint32_t *ended;
    size_t ended_count, ended_capacity;
    struct attempt *starved; /* likewise, the first few that were killed for memory but go on */
    size_t starved_count, starved_capacity;

    /* A worker's run has no tasks or results. Each record is passed to this instead. */
    int (*take)(void *taker, uint32_t task, const struct result *result);
    void *taker;
};

/* Reading, for anyone at any time. None of it changes the directory. */

enum {
    RUN_PLAN = 1,     /* load the workflow and plan; without it both are NULL */
    RUN_JOURNALS = 2, /* read every journal; without it results are as of the snapshot */
};
/* Fails if `path` holds no run. */
struct run *run_open(struct sheaf_ctx *ctx, const char *path, unsigned parts);
void run_free(struct run *run);
/* A task's number in the docket; SHEAF_NONE if it is not there. */
uint32_t run_added_number(const struct run *run, uint32_t task);
/* "PATH/name", which the caller frees. */
char *run_path(const struct run *run, const char *format, ...) SHEAF_PRINTF(2, 3);

/* Applies what is new in one journal, up to the first frame that is not whole yet. Journals may be
 * read in any order. Returns 1, or 0 if there is no such journal (yet). */
int run_read_journal(struct run *run, const char *name);
/* The same for every journal in the directory that is not closed. */
int run_read_journals(struct run *run);
/* The same for every journal, going on past damage with a warning. A frame that a live writer on
 * another host has not made visible yet may be missed for good, so this is for a last reading. */
int run_salvage_journals(struct run *run);
/* The same when no runner is alive, so that all are closed, and each whose journal is read is
 * folded. To the `owner`, a journal that is listed but cannot be found is a failure. */
int run_finish_journals(struct run *run, bool owner);
/* Takes in results whose journals another process has meanwhile folded into a snapshot. */
int run_catch_up(struct run *run);
/* Declares that a runner has gone. What it left running becomes pending at run_settle(). */
void run_close_runner(struct run *run, uint32_t runner);
/* The index of the runner with this name, or SHEAF_NONE if its journal has not been read. */
uint32_t run_find_runner(const struct run *run, const char *name);

/* Works out what follows from the records, and counts: a task of a closed runner is not running,
 * one whose parents have run since is not done, and one below a failure is blocked. Call it only
 * after reading every journal. */
struct sheaf_counts run_settle(struct run *run);

/* Counts the states as they stand. */
struct sheaf_counts run_count(const struct run *run);

/* Every attempt has a row: the tasks' latest come first, then the retired tasks', then the earlier.
 */
size_t run_attempt_count(const struct run *run);
struct result *run_row(const struct run *run, size_t row);
/* Whether it is done or failed, so that it will not run again under this plan. */
bool result_is_final(const struct result *result);
/* As a result's peak holds them. */
uint32_t kibibytes(int64_t bytes);
/* A task's basis is the sum of this over its parents. */
uint32_t completion_hash(const struct result *result);
bool run_parents_done(const struct run *run, uint32_t task);
uint32_t run_basis(const struct run *run, uint32_t task);
/* The stamps that an attempt recorded, less their count. Valid until more are added. */
uint64_t *run_stamps_of(const struct run *run, const struct result *result, size_t *count);
/* In the units of the public header. */
struct sheaf_result result_publish(const struct run *run, const struct result *result);

struct run *run_new(struct sheaf_ctx *ctx, const char *path);

/* For the files of this folder. */

/* Returns the new runner's index, or SHEAF_NONE. */
uint32_t run_add_runner(struct run *run, const struct runner_record *record);
void run_forget_plan(struct run *run);
/* Gives up an attempt's output. Its room is freed at a later checkpoint. */
int run_drop_output(struct run *run, struct result *result);
/* Gives a result a copy of these stamps. A worker's run keeps none. */
int run_add_stamps(struct run *run, struct result *result, const uint64_t *stamps, size_t count);
/* Adds to `ended` what a change of the task's result amounts to. */
int run_note_change(struct run *run, uint32_t task, const struct result *before);
/* Takes in a record of an attempt, which may be older than the task's result. */
int run_apply(struct run *run, uint32_t task, const struct result *result);

#endif
