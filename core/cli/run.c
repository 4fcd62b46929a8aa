/* sheaf run: plan what is left to do, do it, and wait. */
#include "core/cli/directory.h"
#include "core/cli/local.h"
#include "core/cli/signals.h"
#include "core/run/checkpoint.h"
#include "core/run/keys.h"

/* Everything that one `sheaf run` holds. */
struct invocation {
    struct sheaf_ctx *ctx;
    const struct call *call;
    struct sheaf_workflow *flow; /* until the run takes it and its keys */
    struct key *keys;
    char *path;
    struct ownership *ownership;
    struct run *run;
    struct planner planner;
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

/* Takes the directory, and brings its results over to the input. Returns 1 if what is stored must
 * be written anew even if no task is left. */
static int resume(struct invocation *self)
{
    struct sheaf_ctx *ctx = self->ctx;
    if (!(self->ownership = owner_claim(ctx, self->path, flag_value(self->call, "take-over"))) ||
        (flag_value(self->call, "fresh") && run_erase(ctx, self->path) < 0) ||
        !(self->run = run_recover(ctx, self->path)))
        return -1;
    int changed = run_adopt(self->run, self->flow, self->keys);
    self->flow = NULL;
    self->keys = NULL;
    return changed < 0 || mark_reruns(self, self->run->flow, self->run) < 0 ? -1 : changed;
}

static int plan_the_rest(struct invocation *self, const struct tally *tally)
{
    struct run *run = self->run;
    SHEAF_AUTOFREE bool *wanted = NULL;
    if (tally->done && !(wanted = sheaf_alloc(self->ctx, run->count, sizeof *wanted)))
        return -1;
    for (uint32_t task = 0; wanted && task < run->count; task++)
        wanted[task] = run->results[task].state != TASK_DONE;
    if (planner_open(self->ctx, &self->planner, run->flow) < 0)
        return -1;
    struct sheaf_plan *plan = planner_plan(&self->planner, NULL, wanted);
    return plan ? run_set_plan(run, plan) : -1;
}

static bool has_open_journals(const struct run *run)
{
    for (size_t i = 0; i < run->runner_count; i++)
        if (!run->runners[i].folded)
            return true;
    return false;
}

static int carry_out(struct invocation *self)
{
    if (read_tasks(self) < 0)
        return -1;
    if (self->flow->count == 0) {
        say("%s holds no tasks: nothing to do", self->flow->source);
        return EXIT_SUCCESS;
    }
    int changed = stop_signals_catch(self->ctx) < 0 ? -1 : resume(self);
    if (changed < 0)
        return -1;
    struct run *run = self->run;
    struct tally tally = run_settle(run);
    bool finished = tally.done == tally.total;
    if (changed || !finished ? plan_the_rest(self, &tally) < 0
                             : has_open_journals(run) && run_checkpoint(run, NULL) < 0)
        return -1;
    directory_remember(self->call, self->path);
    if (finished) {
        say("nothing to do: %s done; sheaf logs shows the output, and --fresh starts over",
            tally.total == 1 ? "the task is" : "all tasks are");
        return EXIT_SUCCESS;
    }
    if (!(self->watch = watch_new(run, flag_value(self->call, "quiet"))) ||
        run_locally(run, &self->planner, self->ownership, self->watch) < 0)
        return -1;
    return watch_finish(self->watch);
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    struct invocation self = {.ctx = ctx, .call = call};
    int status = carry_out(&self);
    watch_free(self.watch);
    planner_close(&self.planner);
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
                "sheaf run commands.txt --executor slurm\n",
    .least_operands = 1,
    .most_operands = 1,
    .takes = TAKES_INPUT | TAKES_SETTINGS | TAKES_DIRECTORY,
    .flags = flags,
    .run = run,
};
