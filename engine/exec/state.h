/* What the parts of the runner share. */
#ifndef ENGINE_EXEC_STATE_H
#define ENGINE_EXEC_STATE_H

#include "core/base/context.h"
#include "engine/exec/runner.h"
#include "engine/exec/shepherd.h"
#include <pthread.h>
#include <sys/types.h>

/* A job that the runner holds. Its tasks are taken in order, passing over those that must wait. */
struct held_job {
    struct held_job *next, *previous; /* in the order they came */
    uint32_t job;
    struct sheaf_span tasks;
    uint32_t cursor;            /* tasks from here on have not been looked at */
    struct sheaf_heap released; /* places that it passed, and whose wait is over */
    uint32_t unsettled;         /* tasks that may yet run, or are running */
    uint32_t busy_cores;
    /* The task last found to have its parents done, which may have to wait for resources. */
    uint32_t cleared, basis;
};

struct need {
    uint32_t cores, gpus;
    int64_t memory;
};

/* Writes a split into a task's stdin. */
struct feeder {
    pthread_t thread;
    struct isolated context;
    const struct sheaf_split *split;
    int fd;
};

/* What epoll reports on. A slot's three come in this order. */
enum channel { CHANNEL_SOCKET, CHANNEL_STDOUT, CHANNEL_STDERR, CHANNELS };

struct slot {
    uint16_t number;
    pid_t shepherd;       /* 0 until one is needed */
    int fds[CHANNELS];    /* -1 while closed */
    struct held_job *job; /* NULL while it is free */

    uint32_t task, failures;
    struct need need;
    struct result result;
    int64_t began; /* on steady_clock() */
    struct feeder *feeder;

    /* Output not yet stored, all from one stream. */
    char *buffer;
    size_t buffered;
    int buffered_stream;
    unsigned eager_stores; /* since the last tick */
};

struct runner {
    struct runner_setup setup;
    struct sheaf_ctx *ctx;
    const struct sheaf_workflow *flow;

    /* Settings. */
    uint32_t retries;
    int64_t timeout;
    bool fail_fast, sets_threads;
    struct sheaf_text shell_words;
    char **shepherd_arguments;

    struct slot *slots;
    struct sheaf_heap free_slots;
    uint32_t slot_count, running, free_cores, free_gpus, gpu_count;
    int64_t free_memory;
    char *gpu_names;      /* each followed by a NUL */
    uint32_t *gpu_holder; /* a slot's number plus 1; 0 if free */

    struct held_job *first_job, *last_job;
    /* If the workflow has edges: each task's place in its job, and its unsettled parents there. */
    uint32_t *place, *waiting;
    bool source_exhausted, has_started;
    int64_t ask_at; /* when the source may be asked again; 0 for now */

    int epoll;
    struct sheaf_text strings; /* of the order being made */
    uint64_t memory_kills;     /* the kernel's count, as far as it has been accounted for */
    bool stopping, draining;
    enum runner_end end;
};

/* jobs.c */
int job_hold(struct runner *self, uint32_t job);
/* The first of a job's tasks that waits for no other, or SHEAF_NONE. */
uint32_t job_peek(struct runner *self, struct held_job *job);
/* Takes that task. Each one taken is later settled. */
void job_take(struct held_job *job);
int job_settle(struct runner *self, struct held_job *job, uint32_t task);
void job_drop(struct runner *self, struct held_job *job);

/* resources.c */
int resources_init(struct runner *self);
struct need need_of(const struct runner *self, uint32_t task);
/* Why a task could never run here, in `reason`; or false. */
bool can_never_fit(const struct runner *self, const struct need *need, struct sheaf_text *reason);
struct slot *slot_acquire(struct runner *self, struct held_job *job, const struct need *need);
void slot_release(struct runner *self, struct slot *slot);
/* Adds the names of a slot's GPUs, separated by commas. */
void slot_list_gpus(const struct runner *self, const struct slot *slot, struct sheaf_text *text);

/* link.c: the runner's side of a shepherd. */
int choose_shell(struct runner *self);
/* Sends self->strings as a START, with `input` unless it is -1. */
int link_start(struct runner *self, struct slot *slot, int input);
void link_stop(const struct slot *slot);
/* Returns false if the shepherd has died. */
bool link_receive(const struct slot *slot, struct outcome *outcome);
void link_close_output(struct runner *self, struct slot *slot);
/* Closes the link, and returns once the shepherd and all below it have gone. */
int link_end(struct runner *self, struct slot *slot);

/* capture.c */
/* Takes in some of what a pipe holds. */
int capture_read(struct runner *self, struct slot *slot, enum channel channel);
/* Stores what is buffered and, if `announce`, journals where the running task's output ends. */
int capture_store(struct runner *self, struct slot *slot, bool announce);
int capture_tick(struct runner *self, struct slot *slot);
/* Stores all that a task which has ended wrote. */
int capture_finish(struct runner *self, struct slot *slot);

/* attempt.c */
int attempt_start(struct runner *self, struct slot *slot);
/* Fills in slot->result from the shepherd's report, as done, failed or, if it was stopped,
 * pending. */
int attempt_conclude(struct runner *self, struct slot *slot);
/* Waits for the slot's feeder, if any, once its task has gone. Returns 1 if it failed. */
int attempt_join_feeder(struct runner *self, struct slot *slot);
uint64_t count_memory_kills(void);

#endif
