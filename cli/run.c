/* sheaf run: plan what is left to do, do it, and wait. */
#include "cli/directory.h"
#include "cli/follow.h"
#include "cli/local.h"
#include "cli/signals.h"
#include "cli/submit.h"
#include "engine/exec/runner.h"
#include "engine/learn/learner.h"
#include "engine/rundir/checkpoint.h"
#include "engine/rundir/keys.h"
#include "engine/rundir/layout.h"
#include "engine/settings/settings.h"

/* Everything that one `sheaf run` holds. */
struct invocation {
    struct sheaf_ctx *ctx;
    const struct call *call;
    struct sheaf_workflow *flow; /* until the run takes it and its keys */
    struct key *keys;
    char *path;
    struct ownership *ownership;
    struct run *run;
    struct learner learner;
    struct planner planner;
    struct campaign *campaign;
    struct watch *watch;
};

static int check_runnable(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow)
{
    for (uint32_t task = 0; task < flow->count; task++) {
        const char *obstacle = sheaf_task_text(flow, task, SHEAF_TASK_OBSTACLE);
        if (!obstacle && !sheaf_task_text_code(flow, task, SHEAF_TASK_COMMAND))
            obstacle = "it has no command; give one with --command";
        if (obstacle)
            return sheaf_task_fail(ctx, flow, task, "cannot run: %s", obstacle);
    }
    return 0;
}

/* Checks the ids of --rerun and, given a run, makes those tasks pending. Their descendants follow
 * when the run is settled. */
static int mark_reruns(struct invocation *self, const struct sheaf_workflow *flow, struct run *run)
{
    SHEAF_AUTOFREE const char **ids = flag_values(self->ctx, self->call, "rerun");
    for (const char **id = ids; id && *id; id++) {
        uint32_t task = sheaf_task_find(flow, *id);
        if (task == SHEAF_NONE)
            return sheaf_fail(self->ctx, "--rerun: %s has no task \"%s\"", flow->source, *id);
        if (run && run->results[task].state == TASK_DONE)
            run->results[task].state = TASK_PENDING;
    }
    return ids ? 0 : -1;
}

static int read_tasks(struct invocation *self)
{
    if (!(self->flow = read_input(self->ctx, self->call)) ||
        check_runnable(self->ctx, self->flow) < 0 || mark_reruns(self, self->flow, NULL) < 0 ||
        !(self->keys = workflow_keys(self->ctx, self->flow)))
        return -1;
    self->path = directory_for_input(self->ctx, self->call, self->keys, self->flow->count);
    return self->path ? 0 : -1;
}

/* Brings the run's results over to the input. Returns 1 if what is stored must be written anew even
 * if no task is left. */
static int adopt_input(struct invocation *self)
{
    int changed = run_adopt(self->run, self->flow, self->keys);
    self->flow = NULL;
    self->keys = NULL;
    return changed < 0 || mark_reruns(self, self->run->flow, self->run) < 0 ? -1 : changed;
}

static int open_planner(struct invocation *self, bool finished)
{
    struct run *run = self->run;
    if (!finished && (learner_open(&self->learner, self->ctx, run->flow, run->keys) < 0 ||
                      learner_study(&self->learner, run) < 0))
        return -1;
    if (planner_open(self->ctx, &self->planner, run->flow) < 0)
        return -1;
    if (flag_value(self->call, "detach") && !self->planner.remote)
        return sheaf_fail(self->ctx, "--detach needs a scheduler, such as --executor slurm");
    /* Before the plan is stored, so that a slip costs no results. */
    return self->planner.remote ? 0 : check_shell(self->ctx);
}

/* Plans the tasks that have not ended, or only a sample of them if `sample` is above 0. */
static struct sheaf_plan *make_plan(struct invocation *self, uint32_t sample)
{
    const struct run *run = self->run;
    SHEAF_AUTOFREE bool *wanted = sheaf_alloc(self->ctx, run->count, sizeof *wanted);
    uint32_t count = 0;
    for (uint32_t task = 0; wanted && task < run->count; task++)
        count += wanted[task] =
            run->results[task].state != TASK_DONE && run->results[task].state != TASK_FAILED;
    int64_t chosen = wanted && sample ? choose_sample(self->ctx, run->flow, sample, wanted) : count;
    if (!wanted || chosen < 0)
        return NULL;
    learner_advise(&self->learner, &self->planner, wanted);
    if (self->planner.remote && chosen > 0)
        announce_goal(&self->planner);
    if (sample)
        say("running a sample of %s first", sheaf_show_count((uint64_t)chosen).text);
    return planner_plan(&self->planner, NULL, chosen == run->count ? NULL : wanted);
}

static int store_plan(struct invocation *self, uint32_t sample)
{
    struct sheaf_plan *plan = make_plan(self, sample);
    if (plan && campaign_erase(self->ctx, self->path) == 0)
        return run_set_plan(self->run, plan);
    sheaf_plan_free(plan);
    return -1;
}

static uint32_t sample_size(const struct invocation *self, const struct tally *tally)
{
    int64_t size = sheaf_option_integer(settings(self->ctx, SECTION_RUN), "sample");
    return size < tally->total - tally->done ? (uint32_t)size : 0;
}

static int dry_run(struct invocation *self)
{
    struct sheaf_ctx *ctx = self->ctx;
    int64_t epoch = highest_numbered(ctx, self->path, SNAPSHOT_PREFIX, UINT64_MAX);
    bool resumes = epoch != 0 && !flag_value(self->call, "fresh");
    self->run = resumes ? run_open(ctx, self->path, RUN_JOURNALS) : run_new(ctx, self->path);
    if (epoch < 0 || !self->run || adopt_input(self) < 0)
        return -1;
    struct tally tally = run_settle(self->run);
    if (tally.done == tally.total) {
        say("nothing to do");
        return EXIT_SUCCESS;
    }
    struct sheaf_plan *plan =
        open_planner(self, false) < 0 ? NULL : make_plan(self, sample_size(self, &tally));
    int result = plan ? show_dry_run(&self->planner, plan, self->path) : -1;
    sheaf_plan_free(plan);
    return result;
}

static int start_watching(struct invocation *self)
{
    if (!self->watch)
        self->watch = watch_new(self->run, flag_value(self->call, "quiet"));
    return self->watch ? 0 : -1;
}

/* Folds the journals of a campaign that has ended into a snapshot. If another process has the
 * directory, or anything else is in the way, the next `sheaf run` does it. */
static void tidy_up(const struct invocation *self)
{
    struct isolated attempt;
    struct sheaf_ctx *quiet = context_isolate(&attempt, self->ctx);
    struct ownership *ownership = owner_claim(quiet, self->path, false);
    struct campaign *campaign = NULL;
    bool ended =
        ownership && campaign_find(quiet, self->path, &campaign) > 0 && campaign_closed(campaign);
    struct run *run = ended ? run_recover(quiet, self->path) : NULL;
    if (run && run->plan_id == self->run->plan_id)
        run_checkpoint(run, NULL);
    run_free(run);
    campaign_free(campaign);
    owner_release(ownership);
}

/* Workers need no owner, and another `sheaf run` may want to attach. */
static int wait_for_workers(struct invocation *self)
{
    owner_release(self->ownership);
    self->ownership = NULL;
    if (flag_value(self->call, "detach")) {
        say("sheaf status shows the progress; the same command without --detach waits");
        return EXIT_SUCCESS;
    }
    int end = start_watching(self) < 0
                  ? -1
                  : follow_campaign(self->campaign, self->run, self->watch, NULL);
    if (end == RUNNER_FINISHED)
        tidy_up(self);
    return end < 0 ? -1 : watch_finish(self->watch);
}

/* Runs the stored plan of a sample, or follows the campaign that does, and then stores a plan for
 * the rest. Returns a runner_end or -1.
 */
static int run_sample(struct invocation *self)
{
    int end = start_watching(self);
    if (end == 0 && (self->campaign || self->planner.remote)) {
        struct campaign *campaign =
            self->campaign ? self->campaign : submit_plan(self->run, &self->planner);
        end = campaign ? follow_campaign(campaign, self->run, self->watch, self->ownership) : -1;
        campaign_free(campaign);
        self->campaign = NULL;
    } else if (end == 0) {
        end = run_locally(self->run, &self->planner, self->ownership, self->watch);
    }
    if (end != RUNNER_FINISHED)
        return end;
    return learner_study(&self->learner, self->run) < 0 || store_plan(self, 0) < 0 ? -1 : end;
}

static int execute(struct invocation *self, bool sampling)
{
    int end = sampling ? run_sample(self) : RUNNER_FINISHED;
    if (end != RUNNER_FINISHED)
        return end < 0 ? -1 : watch_finish(self->watch);
    if (self->planner.remote)
        return (self->campaign = submit_plan(self->run, &self->planner)) ? wait_for_workers(self)
                                                                         : -1;
    if (start_watching(self) < 0 ||
        run_locally(self->run, &self->planner, self->ownership, self->watch) < 0)
        return -1;
    return watch_finish(self->watch);
}

static bool has_open_journals(const struct run *run)
{
    for (size_t i = 0; i < run->runner_count; i++)
        if (!run->runners[i].folded)
            return true;
    return false;
}

static int resume(struct invocation *self)
{
    bool fresh = flag_value(self->call, "fresh");
    if (!(self->run = (fresh ? run_start_over : run_recover)(self->ctx, self->path)))
        return -1;
    int changed = adopt_input(self);
    if (changed < 0)
        return -1;
    struct tally tally = run_settle(self->run);
    bool finished = tally.done == tally.total;
    uint32_t sample = sample_size(self, &tally);
    if (changed || !finished ? open_planner(self, finished) < 0 || store_plan(self, sample) < 0
                             : has_open_journals(self->run) && run_checkpoint(self->run, NULL) < 0)
        return -1;
    directory_remember(self->call, self->path);
    if (!finished)
        return execute(self, sample > 0);
    say("nothing to do: %s done; sheaf logs shows the output, and --fresh starts over",
        tally.total == 1 ? "the task is" : "all tasks are");
    return EXIT_SUCCESS;
}

/* Whether the plan leaves out tasks that are not done. */
static bool is_sample(const struct run *run)
{
    for (uint32_t task = 0; task < run->count; task++)
        if (run->results[task].state == TASK_PENDING && sheaf_job_of(run->plan, task) == SHEAF_NONE)
            return true;
    return false;
}

static int attach(struct invocation *self)
{
    if (flag_value(self->call, "fresh") || flag_value(self->call, "rerun"))
        return sheaf_fail_system(self->ctx, 0,
                                 "%s still has jobs on %s; wait for them, or stop them with sheaf "
                                 "cancel",
                                 self->path, self->campaign->executor_name);
    self->run = attach_to_campaign(self->campaign, self->path, self->keys, self->flow->count);
    if (!self->run)
        return -1;
    directory_remember(self->call, self->path);
    if (!is_sample(self->run))
        return wait_for_workers(self);
    return open_planner(self, false) < 0 ? -1 : execute(self, true);
}

static int carry_out(struct invocation *self)
{
    if (read_tasks(self) < 0)
        return -1;
    if (self->flow->count == 0) {
        say("%s holds no tasks: nothing to do", self->flow->source);
        return EXIT_SUCCESS;
    }
    if (flag_value(self->call, "dry-run"))
        return dry_run(self);
    bool take_over = flag_value(self->call, "take-over");
    if (stop_signals_catch(self->ctx) < 0 ||
        !(self->ownership = owner_claim(self->ctx, self->path, take_over)))
        return -1;
    int live = find_live_campaign(self->ctx, self->path, take_over, &self->campaign);
    return live < 0 ? -1 : live ? attach(self) : resume(self);
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    struct invocation self = {.ctx = ctx, .call = call};
    int status = carry_out(&self);
    /* A signal can cut a call to the scheduler short. */
    if (status < 0 && stop_signal()) {
        say("%s", sheaf_error(ctx));
        status = EXIT_SIGNAL_BASE + stop_signal();
    }
    watch_free(self.watch);
    campaign_free(self.campaign);
    planner_close(&self.planner);
    learner_close(&self.learner);
    owner_release(self.ownership);
    run_free(self.run);
    sheaf_workflow_free(self.flow);
    free(self.keys);
    free(self.path);
    return status;
}

static const struct flag flags[] = {
    {"quiet", 'q', NULL, "Send task output only to the log"},
    {"keep-going", 0, NULL, "After a failure, run all that does not depend on it (the default)"},
    {"rerun", 0, "ID", "Run this task and its descendants again; may repeat"},
    {"fresh", 0, NULL, "Forget earlier results and start over"},
    {"detach", 0, NULL, "Return once the jobs are submitted"},
    {"dry-run", 0, NULL, "Show what would be submitted or run, and change nothing"},
    {"take-over", 0, NULL, "Take the run from an owner on another host that has gone"},
    {0},
};

const struct command run_command = {
    .name = "run",
    .operands = "INPUT",
    .summary = "Plan, run and wait; the same command again resumes",
    .examples = "sheaf run commands.txt -j 8\n"
                "sheaf run files.txt --command 'gzip -9 {}' --retries 2\n"
                "sheaf run 1:1000 --from range --command './simulate {i} {rate}' --with rate=1,5\n"
                "sheaf run commands.txt --executor slurm,partition=short --detach\n",
    .least_operands = 1,
    .most_operands = 1,
    .takes = TAKES_INPUT | TAKES_SETTINGS | TAKES_DIRECTORY,
    .flags = flags,
    .run = run,
};
