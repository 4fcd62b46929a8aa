/* Waiting for added tasks, and passing on their output and how they ended. */
#ifndef CLI_ANSWER_H
#define CLI_ANSWER_H

#include "cli/cli.h"

/* A finished workflow of one command. `id` may be NULL. */
struct sheaf_workflow *lone_task(struct sheaf_ctx *ctx, const char *id, const char *command);
/* The flags that only a plan can heed, and then NULL. */
extern const char *const flags_of_plans[];
int refuse_flags_of_plans(struct sheaf_ctx *ctx, const struct call *call);
/* Warns of flags that only whoever makes a run can set. The others go into each task. */
void warn_of_idle_flags(struct sheaf_ctx *ctx, const struct call *call,
                        const struct sheaf_adder *adder);

/* From now on a signal stops this adder, until close_adder(), which accepts NULL. */
void stop_adder_on_signals(struct sheaf_adder *adder);
void close_adder(struct sheaf_adder *adder);

/* Prints the output of tasks as they end. Set the first three fields, and zero the rest. */
struct answers {
    struct sheaf_ctx *ctx;
    struct sheaf_adder *adder;
    bool quiet;
    bool names_failures; /* even those that have only an exit status to show */

    struct sheaf_heap held; /* under keep_order */
    uint32_t next;
    struct sheaf_counts counts;
    int last_status;
    bool lost_reader;
};
/* Takes the events that come within this time. Returns the outcome, which may be SHEAF_RUN_GOING.
 */
int answers_collect(struct answers *answers, double seconds);
/* Withdraws what is left if the wait was cut short. Returns the exit status that stands for that,
 * or else 0. */
int answers_finish(struct answers *answers, int outcome);

/* Returns the exit status: a lone task's own, and otherwise as `sheaf run` would. */
int add_and_answer(struct sheaf_ctx *ctx, struct sheaf_adder *adder,
                   const struct sheaf_workflow *flow, const struct sheaf_add_options *options);

#endif
