/* Starting a run: beginning it, resuming it, or attaching to its workers; or only previewing that.
 */
#include "core/base/printable.h"
#include "engine/plan/prepare.h"
#include "engine/run/added/added.h"
#include "engine/run/preview.h"
#include "engine/run/selection.h"
#include "engine/rundir/adopt.h"
#include "engine/rundir/checkpoint.h"
#include "engine/rundir/keys.h"
#include "engine/rundir/layout.h"
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

struct start {
    struct sheaf_run *handle;
    struct sheaf_run_options options;
    struct key *keys; /* of the input, until the run takes them */
    bool *rerun;
    struct sheaf_text redone; /* as added_resume() takes it */
    struct file_index files;
    struct survey survey;
};

static void start_free(struct start *start)
{
    free(start->keys);
    free(start->rerun);
    sheaf_text_free(&start->redone);
    survey_free(&start->survey);
    file_index_free(&start->files);
}

int check_runnable(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow)
{
    if (!flow->finished || flow->failed)
        return sheaf_fail(ctx, "%s cannot run: sheaf_workflow_finish() has not accepted it",
                          flow->source);
    for (uint32_t task = 0; task < flow->count; task++) {
        const char *obstacle = sheaf_task_text(flow, task, SHEAF_TASK_OBSTACLE);
        if (!obstacle && !sheaf_task_text_code(flow, task, SHEAF_TASK_COMMAND))
            obstacle = "it has no command; give one with --command";
        if (obstacle)
            return sheaf_task_fail(ctx, flow, task, "cannot run: %s", obstacle);
    }
    return 0;
}

/* Everything up to the first look at the directory. */
static int prepare(struct start *start, struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                   const struct sheaf_run_options *options)
{
    *start = (struct start){0};
    if (options && options->size == 0) {
        sheaf_fail(ctx, "the size of struct sheaf_run_options must be set");
        return -1;
    }
    if (options)
        memcpy(&start->options, options, MIN(options->size, sizeof *options));
    if (check_runnable(ctx, flow) < 0)
        return -1;
    struct sheaf_workflow *input = workflow_prepare(ctx, flow, &start->files);
    const char *given = start->options.directory;
    if (input && (start->keys = workflow_keys(ctx, input)))
        start->handle = handle_new(ctx, given ? sheaf_strdup(ctx, given)
                                              : default_directory(ctx, input, start->keys));
    if (!start->handle) {
        sheaf_workflow_free(input);
        return -1;
    }
    start->handle->input = input;
    for (struct sheaf_workflow *held = input; held; held = held->base)
        held->runs++;
    start->handle->detach = start->options.detach;
    struct selection selection;
    int result = selection_make(ctx, &selection, input, &start->options);
    start->rerun = selection.rerun;
    start->handle->left_out = selection.left_out;
    start->survey = (struct survey){.ctx = ctx, .index = &start->files};
    return result < 0 ? -1 : survey_check_inputs(&start->survey, selection.left_out);
}

/* Parents come first, so that the files of a task which runs anyway need no look. */
static int redo_stale(struct start *start)
{
    struct run *run = start->handle->run;
    const bool *left_out = start->handle->left_out;
    struct sheaf_span order = sheaf_workflow_order(run->flow);
    for (uint32_t i = 0; (start->rerun || start->files.paths) && i < order.count; i++) {
        uint32_t task = order.at[i];
        struct staleness stale = {0};
        bool is_due = (start->rerun && start->rerun[task]) || !run_parents_done(run, task);
        if (!is_due && run->results[task].state == SHEAF_DONE &&
            survey_judge(&start->survey, run, task, &stale) < 0)
            return -1;
        /* It may be left out because its data is out of reach for now. */
        bool is_excused = stale.cause == INPUT_MISSING && left_out && left_out[task];
        if (!is_due && (stale.cause == IS_CURRENT || is_excused))
            continue;
        uint64_t origin = origin_of_id(sheaf_task_id(run->flow, task));
        if (run->results[task].attempt > 0 && (!is_due || (start->rerun && start->rerun[task])))
            CODE(&(struct coder){.out = &start->redone}, origin);
        run_redo(run, task);
    }
    return 0;
}

/* Brings the run's results over to the input, and settles them. Returns 1 if what is stored must be
 * written anew even if no task is left. */
static int adopt_input(struct start *start)
{
    struct run *run = start->handle->run;
    int changed = run_adopt(run, workflow_keep(start->handle->input), start->keys);
    start->keys = NULL;
    if (changed < 0 || (!start->options.fresh && run->count > 0 && added_import(start->handle) < 0))
        return -1;
    const char *template = run->flow->template;
    free(run->template);
    run->origin = input_origin(run->flow);
    run->template = template ? sheaf_strdup(run->ctx, template) : NULL;
    if ((template && !run->template) || redo_stale(start) < 0)
        return -1;
    run_settle(run);
    sheaf_run_counts(start->handle);
    return changed;
}

static bool all_are_done(const struct sheaf_run *self)
{
    return self->counts.done + self->counts.left_out == self->counts.total;
}

static void give_hints(const struct start *start, bool is_new)
{
    if (start->options.directory || start->options.fresh)
        return;
    if (is_new)
        hint_at_shorter_run(start->handle);
    else if (all_are_done(start->handle))
        hint_at_later_command(start->handle);
}

static int store_what_is_new(struct sheaf_run *self, bool changed)
{
    if (changed || !all_are_done(self))
        return plan_stage(self, true);
    return self->run->has_news ? run_checkpoint(self->run, NULL) : 0;
}

static int resume(struct start *start)
{
    struct sheaf_run *self = start->handle;
    if (start->options.fresh)
        self->run = run_start_over(self->ctx, self->path);
    else
        self->run = run_recover(self->ctx, self->path);
    if (!self->run)
        return -1;
    bool is_new = self->run->runner_count == 0;
    uint32_t unprinted = count_unprinted(self);
    int changed = adopt_input(start);
    if (changed < 0 || store_what_is_new(self, changed) < 0 ||
        added_resume(self, &start->redone, start->options.fresh) < 0)
        return -1;
    if (unprinted)
        sheaf_note(self->ctx,
                   "the last run ended before it printed the output of %s finished task%s; sheaf "
                   "logs shows it",
                   sheaf_show_count(unprinted).text, plural(unprinted));
    give_hints(start, is_new);
    return 0;
}

/* Whether the plan leaves out tasks that are not done. */
static bool is_sample(const struct sheaf_run *self)
{
    const struct run *run = self->run;
    for (uint32_t task = 0; task < run->count; task++)
        if (run->results[task].state == SHEAF_PENDING && !is_left_out(self, task) &&
            sheaf_job_of(run->plan, task) == SHEAF_NONE)
            return true;
    return false;
}

static bool asks_to_redo(const struct sheaf_run_options *options)
{
    return options->fresh || (options->rerun && *options->rerun);
}

/* Returns 1 if the input has grown, and all is seen to. */
static int check_attachable(struct start *start, const struct campaign *campaign)
{
    struct sheaf_run *self = start->handle;
    const struct sheaf_run_options *options = &start->options;
    if (asks_to_redo(options))
        return sheaf_fail_system(
            self->ctx, 0, "%s still has jobs on %s; wait for them, or stop them with sheaf cancel",
            self->path, campaign->executor_name);
    /* Joining would run their setup line and load their plugins. */
    struct stat status;
    if (fstat(campaign->fd, &status) < 0 || status.st_uid != geteuid())
        return sheaf_fail_system(self->ctx, 0, "%s is being run by another user", self->path);
    if (!(self->run = run_open(self->ctx, self->path, RUN_PLAN)))
        return -1;
    int same = run_has_tasks(self->run, self->input, start->keys);
    int grown = same == 0 ? attach_by_adding(self, start->keys, NULL, false) : 0;
    if (grown != 0)
        return grown;
    if (same == 0)
        return sheaf_fail_system(self->ctx, 0,
                                 "the input has changed, but %s still has jobs on %s; wait for "
                                 "them, or stop them with sheaf cancel",
                                 self->path, campaign->executor_name);
    return same < 0 ? -1 : 0;
}

/* Takes the campaign. */
static int attach(struct start *start, struct campaign *campaign)
{
    struct sheaf_run *self = start->handle;
    int has_grown = check_attachable(start, campaign);
    if (has_grown != 0 || campaign_join(campaign) < 0) {
        campaign_free(campaign);
        return has_grown > 0 ? 0 : -1;
    }
    sheaf_note(self->ctx,
               "attached to this run's jobs on %s, which keep the settings that they were given",
               campaign->executor_name);
    self->sampling = is_sample(self);
    return remote_attach(self, campaign);
}

/* Returns 1 if another process is running the input, and this one has added what is new in it. */
static int grow_local_run(struct start *start)
{
    struct sheaf_run *self = start->handle;
    struct owner owner;
    if (asks_to_redo(&start->options) || start->options.take_over || access(self->path, F_OK) < 0)
        return 0;
    if (owner_find(self->ctx, self->path, &owner) < 0)
        return -1;
    return owner.state == OWNER_NONE || owner.is_brief
               ? 0
               : attach_by_adding(self, start->keys, &owner, false);
}

/* As the owner, when the plan has no workers. */
static int resume_or_attach(struct start *start)
{
    struct sheaf_run *self = start->handle;
    if (start->options.take_over && members_give_up(self->ctx, self->path) < 0)
        return -1;
    int is_busy =
        start->options.fresh ? added_clear_out(self->ctx, self->path) : added_take_back(self);
    if (is_busy <= 0)
        return is_busy < 0 ? -1 : resume(start);
    int attached =
        asks_to_redo(&start->options) ? 0 : attach_by_adding(self, start->keys, NULL, true);
    if (attached == 0)
        return sheaf_fail_system(
            self->ctx, 0,
            "%s is still running tasks of its input; wait for them, or stop them with sheaf cancel",
            self->path);
    return attached < 0 ? -1 : 0;
}

static int take_in_hand(struct start *start)
{
    struct sheaf_run *self = start->handle;
    if (self->input->count == 0) {
        self->run = run_new(self->ctx, self->path);
        return self->run && adopt_input(start) >= 0 ? 0 : -1;
    }
    int has_grown = grow_local_run(start);
    if (has_grown != 0)
        return has_grown < 0 ? -1 : 0;
    if (!(self->ownership = owner_claim(self->ctx, self->path, start->options.take_over)))
        return -1;
    struct campaign *campaign;
    int live = find_live_campaign(self->ctx, self->path, start->options.take_over, &campaign);
    if (live < 0)
        return -1;
    int result = live ? attach(start, campaign) : resume_or_attach(start);
    if (result < 0)
        return -1;
    remember_directory(self->path, !start->options.directory);
    forget_printed(self);
    self->first_reporter = self->run->first_runner;
    return 0;
}

struct sheaf_run *sheaf_run_start(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                                  const struct sheaf_run_options *options)
{
    struct start start;
    bool started = prepare(&start, ctx, flow, options) == 0 && take_in_hand(&start) == 0;
    struct sheaf_run *self = start.handle;
    start_free(&start);
    if (!started) {
        if (self)
            handle_release(self, true);
        sheaf_run_close(self);
        return NULL;
    }
    self->run->keeps_ended = true;
    if (self->backend.state || self->outcome == SHEAF_RUN_DETACHED)
        return self;
    self->outcome = SHEAF_RUN_UP_TO_DATE;
    handle_release(self, true);
    if (!self->has_added_left)
        return self;
    self->outcome = SHEAF_RUN_DETACHED;
    if (self->detach || follow_added(self) == 0)
        return self;
    sheaf_run_close(self);
    return NULL;
}

static int preview_with(struct start *start, struct reasons *reasons, struct sheaf_output *out)
{
    struct sheaf_run *self = start->handle;
    if (reasons_remember(reasons) < 0 || adopt_input(start) < 0)
        return -1;
    give_hints(start, self->run->runner_count == 0);
    if (all_are_done(self))
        return 0;
    struct planning planning;
    int result = planning_open(&planning, self, true);
    if (result == 0) {
        misfits_warn(self->ctx, &planning.misfits, self->input);
        result = write_preview(out, &planning.planner, planning.plan, reasons);
    }
    planning_close(&planning);
    return result < 0 ? -1 : 1;
}

static int preview(struct start *start, struct sheaf_output *out)
{
    struct sheaf_run *self = start->handle;
    int64_t epoch = highest_numbered(self->ctx, self->path, SNAPSHOT_PREFIX, UINT64_MAX);
    if (epoch < 0)
        return -1;
    if (epoch > 0 && !start->options.fresh)
        self->run = run_open(self->ctx, self->path, RUN_JOURNALS);
    else
        self->run = run_new(self->ctx, self->path);
    if (!self->run || run_load_old_plan(self->run) < 0)
        return -1;
    struct reasons reasons = {.run = self->run, .survey = &start->survey, .rerun = start->rerun};
    int result = preview_with(start, &reasons, out);
    reasons_free(&reasons);
    return result;
}

int sheaf_run_preview(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                      const struct sheaf_run_options *options, struct sheaf_output *out)
{
    struct start start;
    int result = prepare(&start, ctx, flow, options) < 0 ? -1 : preview(&start, out);
    start_free(&start);
    sheaf_run_close(start.handle);
    return result;
}
