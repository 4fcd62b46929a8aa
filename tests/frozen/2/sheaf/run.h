/* Running a workflow from a program of your own, and looking at runs. `sheaf run`, `status`,
 * `logs`, `cancel` and `report` are written on this header.
 *
 * The library catches no signals and prints nothing: notes go to the host's listener. Tasks get
 * this process's directory, environment and inheritable descriptors. It waits only for children of
 * its own, so the program must not ignore SIGCHLD or reap those.
 *
 * A run belongs to one thread at a time, but for sheaf_run_stop(). The library owns every struct
 * here but the options, and later releases may add fields and enumerators at the end. */
#ifndef SHEAF_RUN_H
#define SHEAF_RUN_H

#include <sheaf/host.h>
#include <sheaf/trace.h>

SHEAF_BEGIN_DECLS

struct sheaf_run;

/* Starting. */

/* Zero means the default, but `size` must be set. */
struct sheaf_run_options {
    size_t size;           /* sizeof(struct sheaf_run_options), so that it can grow */
    const char *directory; /* by default one under .sheaf/, which goes by the workflow's source */
    /* Each of these three is patterns, as for sheaf_workflow_choose(), and then NULL. */
    const char *const *rerun; /* tasks to run again, with their descendants */
    const char *const *only;  /* to run, with what they need, and no others */
    const char *const *skip;  /* to leave pending, with their descendants */
    bool fresh;               /* forget earlier results */
    bool take_over;           /* from an owner on another host that is known to have gone */
    bool detach;              /* end as soon as workers are submitted */
    /* These two are for sheaf_run_create(). */
    bool retry_failed;  /* try added failures again, as a start does */
    bool keep_settings; /* of a run that is there, rather than give it the host's */
};

/* Begins or resumes a run of a finished workflow under the host's settings, or attaches to one
 * whose workers are still at it. Nothing is run or submitted until sheaf_run_next(). The workflow
 * may be freed at once, but cannot be changed until the run is closed. `options` may be NULL. */
struct sheaf_run *sheaf_run_start(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                                  const struct sheaf_run_options *options);
/* Writes what starting would run here or submit to a scheduler, and why, and changes nothing.
 * Returns 1, or 0 if there is nothing to do. */
int sheaf_run_preview(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                      const struct sheaf_run_options *options, struct sheaf_output *out);
/* For a format that needs a file: copies a pipe, or standard input for "-", into a run's directory.
 * If that is NULL it is one that goes by the bytes and the template. Returns the file's path, which
 * the caller frees. */
char *sheaf_run_keep_input(struct sheaf_ctx *ctx, const char *input, const char *command,
                           const char *directory);
/* Kills any tasks that run in this process; workers go on. Accepts NULL. */
void sheaf_run_close(struct sheaf_run *run);

/* Makes a run without tasks under the host's settings, for tasks to be added to; or gives one that
 * is idle those settings, and lifts a cancelling. The patterns and `detach` do not count, and the
 * default directory is a new one. The caller frees the directory's name. */
char *sheaf_run_create(struct sheaf_ctx *ctx, const struct sheaf_run_options *options);

/* Following. */

enum sheaf_event_type {
    SHEAF_EVENT_IDLE = 1, /* the time passed with nothing to tell */
    SHEAF_EVENT_TASK,     /* a task is done, or has failed with no tries left */
    SHEAF_EVENT_END,      /* the last event, which every later call repeats */
    SHEAF_EVENT_START,    /* an attempt has begun; a short one's start may go untold */
};

enum sheaf_outcome {
    SHEAF_RUN_GOING,
    SHEAF_RUN_ENDED,       /* all that could run has run; some may have failed */
    SHEAF_RUN_UP_TO_DATE,  /* every task was done already, or is left out */
    SHEAF_RUN_DETACHED,    /* workers were submitted, and go on */
    SHEAF_RUN_STOPPED,     /* by sheaf_run_stop(); or, for a run that was opened, by anything */
    SHEAF_RUN_CANCELLED,   /* by this process or another */
    SHEAF_RUN_FAILED_FAST, /* a task failed under the `fail_fast` setting */
};

/* Pass over a type that you do not know. */
struct sheaf_event {
    enum sheaf_event_type type;
    uint32_t task;              /* of SHEAF_EVENT_TASK and SHEAF_EVENT_START */
    enum sheaf_outcome outcome; /* of SHEAF_EVENT_END */
};

/* Moves the run on, and gives the next event, which is valid until the next call. It waits up to
 * `seconds` for one, or for ever if that is negative; a scheduler's commands may take longer. Local
 * tasks are started only within this call. NULL on failure, after which the run can only be looked
 * at and closed. */
const struct sheaf_event *sheaf_run_next(struct sheaf_run *run, double seconds);
/* Passes over events until the end. Returns a sheaf_outcome, or -1. */
int sheaf_run_wait(struct sheaf_run *run);
/* For a program that waits on other things too. After SHEAF_EVENT_IDLE, call sheaf_run_next() again
 * once this descriptor is readable, or at most a tenth of a second later. Ask for it each time. */
int sheaf_run_descriptor(const struct sheaf_run *run);

/* Asks for an early end: local tasks are ended, but workers go on. Starting again resumes. Safe in
 * a signal handler and on any thread. */
void sheaf_run_stop(struct sheaf_run *run);
/* Stops the tasks that run in this process, and their timeouts; or lets them go on. */
void sheaf_run_suspend(struct sheaf_run *run, bool suspended);
/* Ends the run's tasks wherever they are, withdraws its workers, and waits until all have gone.
 * What is done stays done. Returns 1, or 0 if nothing was running. */
int sheaf_run_cancel(struct sheaf_run *run);
/* The same for the tasks that are `chosen`, by task. They fail, and the rest of the run goes on.
 * Returns how many had not ended. */
int64_t sheaf_run_withdraw(struct sheaf_run *run, const bool *chosen);
/* Cancels by directory, even if the run in it cannot be opened. */
int sheaf_run_cancel_at(struct sheaf_ctx *ctx, const char *directory);

/* Looking, at a run that was started or opened. What is handed out is valid until the next call of
 * the same function or of sheaf_run_next(). */

/* The directory of the run last started from the current one. The caller frees it. */
char *sheaf_run_latest(struct sheaf_ctx *ctx);
/* The directory of the latest run here of an input, or of a one-liner's template; or that operand
 * itself, if it is a run's directory. With a `command` it is the default one for that template and
 * input (NULL for a one-liner), whether or not it exists. The caller frees it. */
char *sheaf_run_find(struct sheaf_ctx *ctx, const char *input, const char *command);
/* A run as it stands now, live or not, without changing it. NULL is the latest. Its only event is
 * the end, with the outcome SHEAF_RUN_GOING if something still works on it. */
struct sheaf_run *sheaf_run_open(struct sheaf_ctx *ctx, const char *directory);
/* Makes an opened run keep up with its directory, and give events until nothing works on it. */
int sheaf_run_follow(struct sheaf_run *run);
/* The same for a program that is waiting for it. It sees to it that added tasks have runners; and
 * in one of the run's tasks, it lends that task's slot until the end or until the run is closed. */
int sheaf_run_attend(struct sheaf_run *run);
/* In one of the run's tasks: marks what this attempt at it has added and not waited for, and
 * returns how many. Elsewhere it returns -1, with no failure. */
int64_t sheaf_run_choose_own(const struct sheaf_run *run, bool *chosen);
/* For one that nothing works on: what `sheaf run` exited with, as far as the directory shows. One
 * that was killed or cancelled gives 143. */
int sheaf_run_exit_status(struct sheaf_run *run);

const char *sheaf_run_directory(const struct sheaf_run *run);
/* The tasks in the order that was given, with the runtimes and resources that were planned for.
 * Added tasks follow them: in a run that was started, only once its own have ended. */
const struct sheaf_workflow *sheaf_run_workflow(const struct sheaf_run *run);
/* It leaves out tasks that were done when it was made. NULL if none had to be made. */
const struct sheaf_plan *sheaf_run_plan(const struct sheaf_run *run);

/* Tasks that have started and then left the input keep their results and output. They are numbered
 * after the workflow's tasks, in the order that they left. */
uint32_t sheaf_run_former_count(const struct sheaf_run *run);
/* Of a present or former task; "" if it is no longer known. NULL, with a failure, if there is no
 * such task. */
const char *sheaf_run_task_id(const struct sheaf_run *run, uint32_t task);

/* The values of these two are stored. */
enum sheaf_task_state {
    SHEAF_PENDING, /* to be run, perhaps again */
    SHEAF_RUNNING,
    SHEAF_DONE,
    SHEAF_FAILED,  /* until the run is started again */
    SHEAF_BLOCKED, /* below a failed task; it reads as pending until the run's end */
};
enum sheaf_ending {
    SHEAF_ENDING_NONE,        /* not started, or still running */
    SHEAF_ENDING_EXIT,        /* with `status` */
    SHEAF_ENDING_SIGNAL,      /* by signal `status` */
    SHEAF_ENDING_TIMEOUT,     /* it outlasted the `timeout` setting */
    SHEAF_ENDING_MEMORY,      /* killed, probably for lack of memory */
    SHEAF_ENDING_INTERRUPTED, /* its runner was told to stop, or ran out of time */
    SHEAF_ENDING_LOST,        /* its runner died; the runtime is a lower bound */
    SHEAF_ENDING_UNRUNNABLE,  /* sheaf could not run it, and its output says why */
    SHEAF_ENDING_INCOMPLETE,  /* it exited with 0, but without one of its outputs */
    SHEAF_ENDING_CANCELLED,   /* it was withdrawn, perhaps before it started */
};
/* "done", "failed"... and "exit", "signal"... */
const char *sheaf_state_name(enum sheaf_task_state state);
const char *sheaf_ending_name(enum sheaf_ending ending);

/* A task's state, and its latest attempt. */
struct sheaf_result {
    enum sheaf_task_state state;
    enum sheaf_ending ending;
    int status;
    uint32_t attempts;          /* over the life of the run; if 0, so is the rest */
    double start, runtime, cpu; /* seconds; `start` is since 1970, on its own host */
    int64_t peak_memory;        /* bytes, of its largest process */
    const char *host;
    uint32_t slot;
    bool has_output;
    bool is_left_out; /* it is not done, but `only` or `skip` keeps this start from running it */
    bool is_added;    /* so it is in no job of the plan */
};
/* NULL, with a failure, if there is no such task. */
const struct sheaf_result *sheaf_run_result(struct sheaf_run *run, uint32_t task);
/* Adds "exit status 3", "killed by signal 9 (Killed)", "timed out after 10 s"... */
void sheaf_result_describe(const struct sheaf_result *result, struct sheaf_text *text);

struct sheaf_counts {
    uint32_t total, done, failed, blocked, running, pending;
    uint32_t left_out; /* of those that are pending */
    /* Of the failed and blocked: added tasks that fail no run. Their adders were told; or the task
     * that added them has run again without them; or they were withdrawn before this start. */
    uint32_t excused;
};
/* It looks at every task. */
const struct sheaf_counts *sheaf_run_counts(struct sheaf_run *run);

/* Core-seconds, over the life of the run. */
struct sheaf_core_time {
    double held; /* by workers and local runs, from their start to their end; queueing is free */
    double
        used; /* by attempts at tasks: the time that each took, times the cores that it asked for */
};
/* It looks at every attempt. */
const struct sheaf_core_time *sheaf_run_core_time(struct sheaf_run *run);

/* The host and pid of the process that had an opened run in hand, or NULL if none had. */
const char *sheaf_run_owner(const struct sheaf_run *run, int64_t *pid);

struct sheaf_workers {
    const char *executor;
    bool unanswered;                /* the scheduler could not be asked, so the counts are 0 */
    uint32_t running, queued, held; /* workers, when it was last asked */
    uint32_t standing_by;           /* jobs that start only if those leave work undone */
    uint32_t jobs_running;          /* of the plan; known only to a run that was started */
    double overhead;                /* the median seconds that one took to start; 0 if unknown */
    uint32_t overhead_samples;
    const char *troubles;   /* lines on unusual waits and faults, safe for a terminal */
    const char *worker_ids; /* a line with the scheduler's ids for them, or "" */
};
/* NULL if the plan was not given to a scheduler. */
const struct sheaf_workers *sheaf_run_workers(const struct sheaf_run *run);

/* Gives the listener the run's timelines and figures: a rank is a slot on a host, and a context is
 * an attempt at a task. Only for a run that was opened, or has ended. */
int sheaf_run_trace(struct sheaf_run *run, const struct sheaf_listener *listener);

/* Writes a row for each task that is `chosen`, or for all if that is NULL: its id, values, result
 * and stdout. A NULL `format` means the `results_to` setting. */
int sheaf_run_write_results(struct sheaf_run *run, const bool *chosen, const char *format,
                            struct sheaf_output *out);

/* Output. A log reads one task's at a time, in constant memory. Close it before its run. */

struct sheaf_log;
struct sheaf_log *sheaf_log_open(const struct sheaf_run *run);
/* Accepts NULL. */
void sheaf_log_close(struct sheaf_log *log);
/* Goes to the start of what the task's latest attempt wrote. */
int sheaf_log_seek(struct sheaf_log *log, uint32_t task);
/* Goes to what an attempt, from 1, has written past *position, and moves that to its end. Start it
 * at 0. Returns 1, or 0 if there is no such attempt. Only the last three keep their output. */
int sheaf_log_seek_on(struct sheaf_log *log, uint32_t task, uint32_t attempt, uint64_t *position);
/* Gives the next piece, valid until the next call, and returns its length; or 0 at the end.
 * `stream` is 1 for stdout and 2 for stderr. Damage is a warning, and what follows is still given.
 */
ssize_t sheaf_log_read(struct sheaf_log *log, int *stream, const char **bytes);
/* Adds the last `lines` lines of the task's stderr and then of its stdout, for a person to read:
 * without colours and redrawn text, and with a line in brackets where some were left out. */
int sheaf_log_tail(struct sheaf_log *log, uint32_t task, unsigned lines, struct sheaf_text *text);

/* For a program that prints the output of tasks as they end, so that the next start can say if a
 * kill cut that short. Call it with 0 before the first event; then with the number of tasks that
 * had output and are printed; and with SHEAF_NONE once nothing more is owed. */
void sheaf_run_mark_printed(struct sheaf_run *run, uint32_t tasks);

/* Adding tasks, from any process and host. An adder numbers its own tasks from 0. What it costs
 * does not grow with the run. */

struct sheaf_adder;
/* If there is no run there, one is made as by sheaf_run_create(). */
struct sheaf_adder *sheaf_adder_open(struct sheaf_ctx *ctx, const char *directory);
/* Its tasks go on. Accepts NULL. */
void sheaf_adder_close(struct sheaf_adder *adder);
/* As sheaf_host_get(), of the settings that the run has. */
const char *sheaf_adder_setting(const struct sheaf_adder *adder, const char *section,
                                const char *key);

/* Zero means the default, but `size` must be set. */
struct sheaf_add_options {
    size_t size;              /* sizeof(struct sheaf_add_options), so that it can grow */
    const char *const *after; /* the ids of the run's tasks that all of these wait for; then NULL */
    bool answered; /* the caller will pass on how they end, so a resume does not try them again */
};
/* Adds a finished workflow's tasks, to run in this process's directory and environment, and sees to
 * it that a runner or workers exist. Tasks without ids of their own are given some. Returns the
 * number of the first, after which no kill can lose them; or SHEAF_NONE. `options` may be NULL. */
uint32_t sheaf_adder_add(struct sheaf_adder *adder, const struct sheaf_workflow *flow,
                         const struct sheaf_add_options *options);
/* Valid until the next call. NULL, with a failure, if there is no such task. */
const char *sheaf_adder_id(struct sheaf_adder *adder, uint32_t task);

/* As sheaf_run_next(), for its own tasks, blocked ones included. After the end it can add more. In
 * one of the run's tasks, waiting lends that task's slot until the adder is closed. */
const struct sheaf_event *sheaf_adder_next(struct sheaf_adder *adder, double seconds);
/* Makes waiting end. Safe in a signal handler and on any thread. */
void sheaf_adder_stop(struct sheaf_adder *adder);
/* Withdraws or ends those of its tasks that have not ended. */
int sheaf_adder_withdraw(struct sheaf_adder *adder);

/* Of a task that has ended, as sheaf_run_result(), sheaf_log_seek() and sheaf_log_read(). The host
 * is not known. */
const struct sheaf_result *sheaf_adder_result(struct sheaf_adder *adder, uint32_t task);
int sheaf_adder_seek(struct sheaf_adder *adder, uint32_t task);
ssize_t sheaf_adder_read(struct sheaf_adder *adder, int *stream, const char **bytes);

SHEAF_END_DECLS
#endif
