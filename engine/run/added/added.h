/* What the files that look after added tasks share. */
#ifndef ENGINE_RUN_ADDED_ADDED_H
#define ENGINE_RUN_ADDED_ADDED_H

#include "engine/run/added/charter.h"
#include "engine/run/state.h"

/* opening.c */
/* The run's docket, for writing to. It is made if need be, and so is the run. */
struct docket *docket_ensure(struct sheaf_ctx *ctx, const char *run_path, enum docket_depth depth);
/* From this process's settings, for a run that has an input. */
int charter_for_added(struct sheaf_ctx *ctx, struct stored_charter *stored);
int fail_as_cancelled(struct sheaf_ctx *ctx, const char *path);
/* Puts a charter in force, and lifts a cancelling. Returns 1; or 0 if workers are busy under
 * another, which then stays. With NULL that stays anyway. */
int docket_set_charter(struct docket *docket, const struct charter *charter, bool has_input);

/* members.c */
/* Who works on a run. Start from zeroes. */
struct census {
    struct member *members; /* as the docket had them before anyone was asked */
    enum presence { PRESENT, GONE, TAKEN_AWAY, UNACCOUNTED } * presence;
    size_t count;
    struct worker_list listed; /* of the pool */
    struct workers plans;      /* the workers of the run's own plan */
    bool has_owner;            /* who will take added tasks, or see to those who do */
};
/* It changes nothing. `pool` is the charter's campaign, visited or joined. */
int census_count(struct census *census, struct docket *docket, struct campaign *pool);
void census_free(struct census *census);
/* Frees what those who have gone were holding. Returns how many there were. */
int census_bury(const struct census *census, struct docket *docket);
/* Both of those. */
int members_survey(struct census *census, struct docket *docket);
/* The same for a caller with no use for the census. Without members it asks nobody. */
int members_check(struct docket *docket);
/* Ends all members but guests, and waits until they have gone. */
int members_dismiss(struct docket *docket);
/* Strikes off those of the run that this is a copy of. */
int members_disown(struct docket *docket);
/* For --take-over: strikes off the local runners of other hosts. */
int members_give_up(struct sheaf_ctx *ctx, const char *run_path);

/* staffing.c */
enum vantage { FROM_OUTSIDE, FROM_WORKER };
/* Does all that added tasks need of someone: it frees those of dead members, opens gates, and
 * starts a runner or workers. Nothing happens if the run has no docket. */
int added_tend(struct sheaf_ctx *ctx, const char *run_path, enum vantage vantage);
/* The same for a member's tender, which mostly has only gates to look at. */
int added_tend_lightly(struct sheaf_ctx *ctx, const char *run_path, enum vantage vantage);
/* For one that has just stopped taking added tasks, or letting adders rely on it. A failure is a
 * warning. */
void added_hand_over(struct sheaf_ctx *ctx, const char *run_path, enum vantage vantage);
/* For an adder or a waiter: tends only if the tally shows a need, or the members were last checked
 * more than `patience` ago. `shape` is that of a new task, or NULL. */
int added_see_to(struct docket *docket, const struct shape *shape, int64_t patience);
/* The same for one that waits. While any member is left, a failure is only a warning. */
int added_keep_going(struct docket *docket, int64_t patience);

/* pool.c */
/* While nothing is known of how long tasks take, no more than these are asked for. */
enum { FIRST_WORKERS = 4 };
/* Whether a task can count on a member. A larger one may be in the queue for far longer. */
bool member_serves(const struct charter *charter, const struct member *member, struct shape task);
/* Submits the workers that are missing, and withdraws those that nothing is left for. */
int pool_adjust(struct docket *docket, struct campaign *pool, const struct census *census,
                enum vantage vantage);

/* gates.c */
/* Opens the gates whose tasks are done, and blocks what waits for a failure. If the run's plan
 * `is_unattended`, it also takes on the tasks that are waited for. Returns 1 if anything changed.
 */
int gates_check(struct docket *docket, bool is_unattended);

/* view.c */
/* Gives a run that is only looked at its added tasks too. The docket must be whole. */
int view_extend(struct run *run, struct docket *docket);
/* The run, with its plan, journals and added tasks, settled. */
struct run *view_open(struct sheaf_ctx *ctx, const char *run_path);
/* The docket's tasks as a run of their own, with their results. */
struct run *view_of_docket(struct docket *docket);
/* Calls `visit` with each task that is also the input's, and has not been handed back. */
typedef int keyed_fn(void *data, uint32_t task, struct key key);
int docket_visit_keyed(const struct docket *docket, keyed_fn *visit, void *data);

/* lineage.c */
/* Completes the `addings` of a run that has its added tasks' results. */
int lineage_trace(struct run *view);
/* Has failures run again, unless they were withdrawn, answered, or are their adding task's affair.
 */
int lineage_retry(struct docket *docket);
/* Whether it is a failure that was neither withdrawn nor answered. */
bool may_be_retried(const struct docket *docket, uint32_t task);

/* draft.c */
/* An addition on its way into the docket. Start from zeroes. */
struct draft {
    struct addition addition;
    struct sheaf_text ids, keys, after, gates, variables, flow;
    char *directory;
    struct shape shape; /* of its first task */
};
/* Takes in tasks as this process would run them. `pool` must be joined. */
int draft_tasks(struct draft *draft, struct docket *docket, struct campaign *pool,
                const struct sheaf_workflow *flow);
/* Takes in only this process's directory and environment. */
int draft_place(struct draft *draft, struct docket *docket, const struct campaign *pool,
                const struct sheaf_workflow *flow);
/* Takes in only those tasks of an input that are `wanted`. Its other tasks become gates. */
int draft_input_tasks(struct draft *draft, struct docket *docket, struct campaign *pool,
                      const struct sheaf_workflow *flow, const struct key *keys,
                      const bool *wanted);
/* Call once its texts are complete. */
int draft_seal(struct draft *draft, struct sheaf_ctx *ctx);
void draft_free(struct draft *draft);

/* loan.c */
/* If this process is part of one of the run's tasks, lends that task's slot. Returns 1 if it did.
 */
int loan_begin(struct sheaf_ctx *ctx, const char *run_path);
/* Waits until the slot is back, or `stop_fd` is readable. */
int loan_end(struct sheaf_ctx *ctx, const char *run_path, int stop_fd);

/* withdrawal.c */
/* Adds what ends a task, or has its holder do so. */
void record_withdrawal(struct sheaf_text *record, const struct docket *docket, uint32_t task);
/* The first and the last step of cancelling a run. The former returns 1 if anything was at work. */
int added_cancel(struct sheaf_ctx *ctx, const char *run_path);
int added_finish_cancelling(struct sheaf_ctx *ctx, const char *run_path, bool was_stopped);
/* For an owner that will forget the run: fails if added tasks are at work, and ends idle members.
 */
int added_clear_out(struct sheaf_ctx *ctx, const char *run_path);
/* Whether a worker of the run's plan is serving added tasks, as far as the docket says. */
bool added_has_guests(struct sheaf_ctx *ctx, const char *run_path);

/* resuming.c. All are for the owner, though a preview may import. */
/* Takes back the input's tasks that wait in the docket. Returns 1, and takes none, if any is
 * running.
 */
int added_take_back(struct sheaf_run *handle);
/* Gives the run the results that the input's tasks got as added ones. */
int added_import(struct sheaf_run *handle);
/* Once the plan is stored: has failures tried again. `redone` are the coded origins of tasks whose
 * additions are not to be reused. */
int added_resume(struct sheaf_run *handle, const struct sheaf_text *redone, bool is_fresh);

/* Keeps those that have ended from being reported as news. */
int note_ended_before(struct sheaf_run *handle, const struct docket *docket);

/* growth.c */
/* If the input has only grown, adds its new tasks to a live run and follows that. `owner` is the
 * process that runs it here, or NULL if this one is the owner. With `must_attach` an input that is
 * the same will do too. Returns 1, or 0 if it does not apply. */
int attach_by_adding(struct sheaf_run *handle, const struct key *keys, const struct owner *owner,
                     bool must_attach);

#endif
