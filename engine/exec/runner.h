/* The runner: takes bundles from a source, runs their tasks and journals them. A local run and a
 * worker differ only in their source. */
#ifndef ENGINE_EXEC_RUNNER_H
#define ENGINE_EXEC_RUNNER_H

#include "engine/exec/bundle.h"
#include "engine/exec/caller.h"
#include "engine/resources/poll.h"
#include "engine/resources/sites.h"
#include "engine/rundir/journal.h"
#include "engine/settings/settings.h"

enum bundle_offer {
    BUNDLE_GIVEN,
    BUNDLE_LATER, /* ask again when a bundle has finished, or after *wait_ms if that is set */
    BUNDLE_NEVER,
};

struct bundle_source {
    /* Called whenever cores are free and nothing at hand can start, so a runner may hold several
     * bundles. Returns a bundle_offer or -1. The runner frees what it is given. */
    int (*next)(void *state, struct bundle **bundle, int *wait_ms);
    /* Nothing more of the bundle can run here. Its records have been flushed but not synced. */
    int (*finished)(void *state, const struct bundle *bundle);
    /* Optional. A task has failed, the runner's `own`th. Returns how many have in the whole run. */
    int64_t (*count_failures)(void *state, uint32_t own);
    void *state;
    bool in_memory; /* no other process hears of `finished`, so it needs no flush first */
};

struct runner;

/* Where tasks come from that are added while the runner works. They go before any others. Each
 * bundle is one task, with a journal of its own. */
struct added_source {
    /* Returns 1 with a bundle, or 0. `is_last` says that the other source has run out. */
    int (*next)(void *state, bool is_last, struct bundle **bundle);
    /* Called in each step, and by *due at the latest. `was_woken`: as runner_watch() asked. */
    int (*tick)(void *state, struct runner *runner, bool was_woken, int64_t *due);
    /* Asked of any task, once runner_review() has been called. */
    bool (*is_withdrawn)(void *state, const struct bundle *bundle, uint32_t number);
    void *state;
    uint64_t member;
    const char *run_path; /* absolute */
};

/* Tasks get this process's directory and environment. The runner waits only for its own children.
 */
struct runner_setup {
    struct sheaf_ctx *ctx;
    struct exec_settings settings;
    struct journal *journal;
    struct bundle_source source; /* without one, the runner goes on until it is stopped */
    struct added_source added;
    char *const *environment;          /* that tasks start from; it is copied */
    const char *const *core_variables; /* as in sheaf_self */
    /* If there are sites, each one's changes to the environment, as a START's strings give them. */
    const struct sites *sites;
    const struct sheaf_text *site_variables;

    uint32_t most_tasks;    /* that the source can have at once, however many cores are free */
    uint32_t failure_limit; /* at which it stops; 0 for none */
    uint32_t cores;         /* in all */
    uint32_t job_cores;     /* for one bundle's tasks side by side; it can always run one */
    int64_t memory;         /* bytes; 0 for no limit */
    const char *gpus;       /* names separated by commas, or NULL */
    /* How many bundles may wait here for memory or GPUs while later ones are tried. */
    uint32_t lookahead;

    /* In a scheduler's job a task that is killed for memory gets more. Elsewhere leave all zero. */
    bool grows;
    struct offer offer;
    const struct raised_kinds *raised;
    /* Whether a larger job could be had. A task that needs more than `asked_memory`, and more than
     * there is, is then left for one. */
    bool may_leave;
    int64_t asked_memory;

    /* On steady_clock(); 0 for none. Then running tasks are ended. Before it, once the runner has
     * started anything, it starts no task whose runtime would pass it. */
    int64_t deadline;
    int stop_fd; /* the runner stops once this is readable */
    /* Whatever stops the runner may signal its tasks too, as a scheduler does. */
    bool shares_signals;
    int warning_signal; /* as in sheaf_self; the process keeps it blocked */
};

enum runner_state {
    RUNNER_BUSY,
    RUNNER_FINISHED,
    RUNNER_STOPPED,
    RUNNER_OUT_OF_TIME,
    RUNNER_FAILED_FAST,
};

/* Refuses a setup that could not run anything. Nothing is started or written before the first step,
 * so the journal and the source need not be there until then. `setup` is borrowed, but for its
 * `environment`, `gpus` and shell, which are read at once. */
struct runner *runner_new(const struct runner_setup *setup);
/* Waits for something to happen, but not past `until` on steady_clock() nor for more than a fifth
 * of a second, and acts on it. Returns a runner_state or -1, with the journal flushed. Once it is
 * no longer busy no task is alive, and those that it had to end are pending, their retries intact.
 */
int runner_step(struct runner *runner, int64_t until);
/* Readable when a step would not wait. */
int runner_descriptor(const struct runner *runner);
void runner_stop(struct runner *runner);
/* Stops its tasks and their clocks, or lets them go on. */
void runner_suspend(struct runner *runner, bool suspended);
/* Makes a step end when this descriptor is readable. */
int runner_watch(struct runner *runner, int fd);
/* Ends the running tasks that have been withdrawn. Those that wait will not start. */
void runner_review(struct runner *runner);

/* loans.c. While a task waits for others, its cores and memory are free. It may wait for several at
 * once. Both pass over a caller that is no longer running. */
void runner_lend(struct runner *runner, const struct caller *caller);
/* Returns whether the task may go on. If not, nothing starts until the next step. */
bool runner_reclaim(struct runner *runner, const struct caller *caller);
uint32_t runner_lenders(const struct runner *runner);

/* Kills whatever still runs, and frees. Accepts NULL. */
int runner_close(struct runner *runner);

/* The source of a local run: all of its plan's jobs, each when its parents have finished. */
int queue_open(const struct run *run, struct bundle_source *source);
void queue_close(struct bundle_source *source);

#endif
