/* What the runner's loop shares with its attempts. */
#ifndef ENGINE_EXEC_STATE_H
#define ENGINE_EXEC_STATE_H

#include "engine/exec/capture.h"
#include "engine/exec/refresher.h"
#include "engine/exec/resources.h"

struct slot {
    struct shepherd shepherd;
    struct capture capture;
    struct bundle *bundle; /* NULL while it is free */
    uint32_t place;        /* of its task in the bundle */
    uint32_t failures;
    struct need need;
    uint32_t loans; /* above 0, its cores and memory are lent */
    bool is_withdrawn;

    /* The attempt at hand. Times are steady_clock()'s. */
    struct result result; /* as last recorded */
    int64_t began;
    struct feeder *feeder;
    bool has_ended; /* with this outcome, which is judged at `judge_at` or once a stop comes */
    struct outcome outcome;
    int64_t judge_at;
    uint64_t *stamps; /* that of its list of inputs, then the outcome's */
    size_t stamp_capacity;
};

struct runner {
    const struct runner_setup *setup;
    struct sheaf_ctx *ctx;
    struct resources resources;
    struct shepherds shepherds;
    struct refresher refresher;
    struct slot *slots;
    size_t slot_capacity;
    uint32_t running, unjudged; /* slots */
    uint32_t suspects, crowd;   /* while any of those run, no more than `crowd` tasks may */

    struct bundle *first, *last; /* in the order they came */
    bool source_exhausted, has_started, draining;
    int64_t ask_at, tick_at, start_at; /* 0 for now */
    int64_t born_at, sign_at;          /* the latter for the next sign of life */
    uint32_t failures;

    int64_t added_due;
    uint32_t lenders;
    bool was_woken, has_withdrawals, owes_slot;

    enum runner_state stopping; /* why; RUNNER_BUSY if it is not */
    bool told_to_stop;          /* through `stop_fd` */
    int64_t warned_until;
    int64_t deadline; /* the setup's, put off for as long as the job has been suspended */

    struct sheaf_text core_variables; /* NAME= and a NUL for each that tasks would lack */
    struct sheaf_text strings;        /* of the order being made */
    struct file_order files;          /* likewise */
    char *list_prefix;                /* of the files that list inputs, once one has been needed */
    uint64_t memory_kills;            /* the kernel's count, as far as it has been accounted for */
};

/* Where a bundle's attempts are recorded. */
struct journal *journal_of(const struct runner *self, const struct bundle *bundle);

/* loans.c: call when the slot's task has ended, before its resources are returned. */
void loans_settle(struct runner *self, struct slot *slot);

/* order.c */
int order_prepare(struct runner *self);
/* Leaves in `strings` and `files` what the shepherd needs to start the slot's task. */
int order_compose(struct runner *self, const struct slot *slot);

/* attempt.c */
int attempt_start(struct runner *self, struct slot *slot);
/* Records where the output of a running task ends, if that has moved. */
int attempt_record_output(struct runner *self, struct slot *slot);
/* Takes the shepherd's report, and the rest of the output. */
int attempt_receive(struct runner *self, struct slot *slot);
/* Whether SIGTERM ended it, or SIGKILL. */
bool attempt_was_terminated(const struct slot *slot);
bool attempt_was_killed(const struct slot *slot);
/* Whether what is stopping the runner has, or may have, cut it short. */
bool attempt_was_interrupted(const struct runner *self, const struct slot *slot);
/* Fills in slot->result as done, failed or, if it was interrupted, pending. */
int attempt_judge(struct runner *self, struct slot *slot);
/* Puts slot->result on record as it has ended. */
int attempt_record_end(struct runner *self, struct slot *slot);
/* For one that failed: returns 1 if it was killed for memory, and may be tried with more. */
int attempt_may_grow(struct runner *self, struct slot *slot);
/* Waits for the slot's feeder, if any, once its task has gone. Returns 1 if it failed. */
int attempt_join_feeder(struct runner *self, struct slot *slot);
uint64_t count_memory_kills(void);

#endif
