/* Planning what is left of a run, in the light of what it has done. */
#include "engine/run/state.h"
#include "engine/rundir/checkpoint.h"
#include <math.h>
#include <stdio.h>

/* As a flag takes it. */
static struct sheaf_shown show_as_flag(double seconds)
{
    struct sheaf_shown shown;
    if (seconds >= 3600 && fmod(seconds, 3600) == 0)
        snprintf(shown.text, sizeof shown.text, "%gh", seconds / 3600);
    else
        snprintf(shown.text, sizeof shown.text, seconds >= 10 ? "%.0fs" : "%.2gs", seconds);
    return shown;
}

/* Says which settings were chosen for the user. */
static void announce_goal(const struct planner *planner)
{
    const struct plan_settings *given = &planner->settings;
    const struct sheaf_goal *goal = &planner->goal;
    SHEAF_AUTOTEXT struct sheaf_text chosen = {0};
    if (given->slots.count == 0)
        sheaf_text_printf(&chosen, " -j %u", goal->slots);
    if (given->job_cores < 0 && goal->job_cores > 1)
        sheaf_text_printf(&chosen, " --job-cores %u", goal->job_cores);
    if (given->overhead < 0)
        sheaf_text_printf(&chosen, " --overhead %s", show_as_flag(goal->overhead).text);
    if (given->job_time < 0 && goal->job_time > 0)
        sheaf_text_printf(&chosen, " --job-time %s", show_as_flag(goal->job_time).text);
    if (chosen.length > 0 && !chosen.failed)
        sheaf_note(planner->ctx, "chose%s", chosen.data);
    if (planner->site.time_limit > 0 && goal->job_time > planner->site.time_limit)
        sheaf_warn(planner->ctx, "--job-time is above the limit of %s that %s gives",
                   sheaf_show_duration(planner->site.time_limit).text,
                   sheaf_name(planner->executor));
}

/* Marks the tasks to plan, and returns how many there are. */
static int64_t choose_tasks(struct planning *planning, const struct sheaf_run *self,
                            bool may_sample, bool *wanted)
{
    const struct run *run = self->run;
    uint32_t count = 0, sample = may_sample ? learn_settings(run->ctx).sample : 0;
    for (uint32_t task = 0; task < run->count; task++) {
        wanted[task] =
            !result_is_final(&run->results[task]) && !(self->left_out && self->left_out[task]);
        count += wanted[task];
    }
    planning->is_sample = sample > 0 && sample < count;
    return planning->is_sample ? choose_sample(run->ctx, run->flow, sample, wanted) : count;
}

int planning_open(struct planning *planning, const struct sheaf_run *self, bool may_sample)
{
    struct sheaf_ctx *ctx = self->ctx;
    struct learner *learner = &planning->learner;
    struct planner *planner = &planning->planner;
    *planning = (struct planning){0};
    SHEAF_AUTOFREE bool *wanted = sheaf_alloc(ctx, self->run->count, sizeof *wanted);
    int64_t count = wanted ? choose_tasks(planning, self, may_sample, wanted) : -1;
    if (count < 0 || (count > 0 && learner_open(learner, ctx, self->input, self->run) < 0))
        return -1;
    const struct sheaf_workflow *flow = count > 0 ? learner->flow : self->input;
    if (planner_open(ctx, planner, flow, learner_experience(learner, wanted)) < 0 ||
        learner_inform(learner, planner) < 0)
        return -1;
    if (planner_submits(planner) && misfits_find(&planning->misfits, planner, wanted) < 0)
        return -1;
    bool has_workers = executor_has_workers(planner->executor);
    if (self->detach && !has_workers)
        return sheaf_fail(ctx, "--detach needs a scheduler, such as --executor slurm");
    if (has_workers && count > 0)
        announce_goal(planner);
    if (planning->is_sample)
        sheaf_note(ctx, "running a sample of %s first", sheaf_show_count((uint64_t)count).text);
    bool wants_all = count == self->run->count && planning->misfits.count == 0;
    planning->plan = planner_choose(planner, wants_all ? NULL : wanted, true);
    return planning->plan ? 0 : -1;
}

void planning_close(struct planning *planning)
{
    sheaf_plan_free(planning->plan);
    misfits_free(&planning->misfits);
    planner_close(&planning->planner);
    learner_close(&planning->learner);
}

/* The back end comes first, so that a slip which it refuses leaves the stored run as it was. */
static int put_in_force(struct sheaf_run *self, struct planning *planning)
{
    const struct planner *planner = &planning->planner;
    bool has_jobs = sheaf_job_count(planning->plan) > 0 || planning->misfits.count > 0;
    bool has_workers = has_jobs && executor_has_workers(planner->executor);
    if (has_jobs) {
        int opened = has_workers ? remote_open(self, planner, &planning->misfits)
                                 : local_open(self, planner);
        if (opened < 0)
            return -1;
    }
    if (charter_draw_up(&self->charter, planner, true) < 0 ||
        campaign_erase(self->ctx, self->path) < 0)
        return -1;
    struct sheaf_plan *plan = planning->plan;
    planning->plan = NULL;
    self->sampling = planning->is_sample;
    if (run_set_plan(self->run, plan) < 0)
        return -1;
    /* A scheduler may yet refuse it. */
    return has_workers ? 0 : run_confirm_plan(self->run);
}

int plan_stage(struct sheaf_run *self, bool may_sample)
{
    struct planning planning;
    int result = planning_open(&planning, self, may_sample);
    /* Otherwise they are reported as they fail. */
    if (result == 0 && self->detach)
        misfits_warn(self->ctx, &planning.misfits, self->input);
    if (result == 0 && planning.planner.reason.length > 0)
        sheaf_note(self->ctx, "dispatch: %s", planning.planner.reason.data);
    if (result == 0)
        result = put_in_force(self, &planning);
    planning_close(&planning);
    return result;
}
