/* sheaf plan: a summary for people, or the plan in some format. */
#include "cli/cli.h"
#include "core/base/printable.h"
#include "core/host/host.h"
#include "engine/learn/learner.h"
#include "engine/plan/cluster.h"
#include "engine/plan/cost/cost.h"
#include "engine/plan/planner.h"
#include "engine/settings/choices.h"
#include <math.h>

/* What a plan rests on. */
struct grounds {
    const struct learner *learner;
    const char *reason; /* for its dispatch; NULL if there was no search */
};

static void write_tasks(struct sheaf_output *out, const struct sheaf_workflow *flow)
{
    double work = 0;
    for (uint32_t task = 0; task < flow->count; task++)
        work += sheaf_task_number(flow, task, SHEAF_TASK_RUNTIME, 0);
    sheaf_output_printf(out, "tasks      %s", sheaf_show_count(flow->count).text);
    if (sheaf_edge_count(flow))
        sheaf_output_printf(out, ", with %s edge%s", sheaf_show_count(sheaf_edge_count(flow)).text,
                            plural(sheaf_edge_count(flow)));
    if (workflow_has_runtimes(flow))
        sheaf_output_printf(out, "; %s of work", sheaf_show_duration(work).text);
    sheaf_output_text(out, "\n");
}

static void write_jobs(struct sheaf_output *out, const struct sheaf_plan *plan)
{
    uint32_t jobs = sheaf_job_count(plan), fewest = UINT32_MAX, most = 0;
    double shortest = INFINITY, longest = 0;
    for (uint32_t job = 0; job < jobs; job++) {
        uint32_t size = sheaf_job_tasks(plan, job).count;
        fewest = size < fewest ? size : fewest;
        most = size > most ? size : most;
        shortest = fmin(shortest, sheaf_job_runtime(plan, job));
        longest = fmax(longest, sheaf_job_runtime(plan, job));
    }
    sheaf_output_printf(out, "jobs       %s, by ", sheaf_show_count(jobs).text);
    sheaf_output_printable(out,
                           sheaf_option_text(settings(plan->ctx, SECTION_PLUGINS), "clusterer"));
    sheaf_output_printf(out, "\nsizes      %s", sheaf_show_count(fewest).text);
    if (most > fewest)
        sheaf_output_printf(out, " to %s", sheaf_show_count(most).text);
    sheaf_output_printf(out, " task%s each", plural(most));
    if (shortest >= 0)
        sheaf_output_printf(out, ", taking %s", sheaf_show_duration(shortest).text);
    if (shortest >= 0 && longest > shortest)
        sheaf_output_printf(out, " to %s", sheaf_show_duration(longest).text);
    sheaf_output_text(out, "\n");
}

static void write_goal(struct sheaf_output *out, const struct sheaf_plan *plan,
                       const struct grounds *grounds)
{
    const struct sheaf_goal *goal = &plan->goal;
    sheaf_output_printf(out, "slots      %s", sheaf_show_count(plan->ceiling).text);
    if (goal->job_cores > 1)
        sheaf_output_printf(out, " of %u cores", goal->job_cores);
    sheaf_output_printf(out, ", with %s of overhead per %s",
                        sheaf_show_duration(goal->overhead).text,
                        goal->dispatch == SHEAF_DISPATCH_PULL ? "worker (pull dispatch)" : "job");
    if (goal->job_time > 0)
        sheaf_output_printf(out, ", and at most %s each", sheaf_show_duration(goal->job_time).text);
    sheaf_output_text(out, "\n");
    if (grounds->reason)
        sheaf_output_printf(out, "dispatch   %s\n", grounds->reason);
    if (plan->local_share >= 0)
        sheaf_output_printf(out, "locality   %.1f%% of bytes are read locally\n",
                            100 * plan->local_share);
}

/* The makespan with a job for each task, in input order; negative on failure. */
static double unclustered_makespan(const struct sheaf_plan *plan)
{
    struct sheaf_goal goal = plan->goal;
    goal.dispatch = SHEAF_DISPATCH_FIXED;
    goal.slots = plan->ceiling;
    struct sheaf_plan *plain = plan_unclustered(plan->ctx, plan->flow, &goal, NULL);
    bool predicted = plain && plan_predict(plan->ctx, plain) == 0;
    double makespan = predicted ? plain->prediction.makespan : -1;
    sheaf_plan_free(plain);
    return makespan;
}

static int write_sources(struct sheaf_output *out, const struct learner *learner,
                         const struct sheaf_workflow *planned)
{
    SHEAF_AUTOTEXT struct sheaf_text sources = {0};
    learner_explain(learner, planned, &sources);
    if (!sheaf_text_get(learner->ctx, &sources))
        return -1;
    if (sources.length > 0)
        sheaf_output_printf(out, "runtimes   %s\n", sources.data);
    return 0;
}

static int write_summary(struct sheaf_output *out, const struct sheaf_plan *plan,
                         const struct grounds *grounds)
{
    const struct sheaf_workflow *flow = plan->flow;
    const struct sheaf_prediction *prediction = sheaf_plan_prediction(plan);
    if (flow->count == 0)
        return 0;
    write_tasks(out, flow);
    if (write_sources(out, grounds->learner, flow) < 0)
        return -1;
    write_jobs(out, plan);
    write_goal(out, plan, grounds);
    if (!prediction) {
        uint32_t unknown = flow->count - sheaf_runtimes_known(flow);
        sheaf_output_printf(out,
                            "predicted  unknown: no runtime for %s task%s; try --runtime or "
                            "--history\n",
                            sheaf_show_count(unknown).text, plural(unknown));
        return 0;
    }
    double plain = unclustered_makespan(plan);
    sheaf_output_printf(out, "predicted  %s, against %s with no clustering",
                        sheaf_show_duration(prediction->makespan).text,
                        sheaf_show_duration(plain).text);
    if (plain > 1.05 * prediction->makespan && prediction->makespan > 0)
        sheaf_output_printf(out, " (%.1f times as fast)", plain / prediction->makespan);
    sheaf_output_printf(out, "\nbound      no plan can end in under %s\n",
                        sheaf_show_duration(prediction->lower_bound).text);
    return plain < 0 ? -1 : 0;
}

static int write_plan(struct sheaf_ctx *ctx, const struct call *call, const struct sheaf_plan *plan,
                      const struct grounds *grounds)
{
    const char *format = flag_value(call, "json") ? "json" : flag_value(call, "to");
    bool summary = !format_choice(ctx, "to", "--to", format).text;
    const char *path = flag_value(call, "output");
    if (plan->flow->count == 0)
        say("%s holds no tasks: nothing to do", plan->flow->source);
    if (!summary && grounds->reason)
        say("dispatch: %s", grounds->reason);
    struct sheaf_output *out = sheaf_output_open(ctx, path ? path : "-");
    if (out && (summary ? write_summary(out, plan, grounds)
                        : sheaf_plan_write(ctx, plan, format, out)) == 0)
        return sheaf_output_close(out);
    sheaf_output_discard(out);
    return -1;
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    if (flag_value(call, "json") && flag_value(call, "to"))
        return sheaf_fail(ctx, "give --json or --to, not both");
    struct sheaf_workflow *flow = read_input(ctx, call);
    struct learner learner = {0};
    struct planner planner = {0};
    struct sheaf_plan *plan = flow && planner_open_informed(ctx, &planner, &learner, flow) == 0
                                  ? planner_choose(&planner, NULL, false)
                                  : NULL;
    struct sheaf_text reason = planner.reason;
    struct grounds grounds = {&learner, reason.data};
    planner.reason = (struct sheaf_text){0};
    planner_close(&planner); /* before writing, which takes memory of its own */
    int result = plan ? write_plan(ctx, call, plan, &grounds) : -1;
    sheaf_text_free(&reason);
    if (result == 0)
        note_idle_storage_flags(ctx);
    learner_close(&learner);
    sheaf_plan_free(plan);
    sheaf_workflow_free(flow);
    return result;
}

static const struct flag flags[] = {
    {"json", 0, NULL, "Write the plan as JSON"},
    {"to", 0, "FORMAT", "Write the plan in this format; if empty, the summary"},
    {"output", 'o', "FILE", "Write to a file instead of stdout"},
    {0},
};

const struct command plan_command = {
    .name = "plan",
    .operands = "INPUT",
    .summary = "Show how the tasks would be bundled, or write the plan to a file",
    .examples = "sheaf plan tasks.csv -j 64 --overhead 60s\n"
                "sheaf plan tasks.csv --clusterer horizontal,size=100 --json\n"
                "sheaf plan workflow.yml --to dot -o plan.dot\n",
    .most_operands = -1,
    .takes = TAKES_INPUT | TAKES_SETTINGS,
    .flags = flags,
    .run = run,
};
