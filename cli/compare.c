/* sheaf compare: every clusterer under both kinds of dispatch, side by side. */
#include "cli/cli.h"
#include "cli/comparison.h"
#include "engine/learn/learner.h"
#include "engine/plan/cluster.h"
#include "engine/plan/cost/cost.h"
#include <math.h>
#include <string.h>

/* A clusterer that takes a number of jobs, and that the user has not set up, gets one per slot. */
static bool wants_num(struct sheaf_ctx *clusterer)
{
    bool has_num = false;
    for (const struct sheaf_option *o = plugin_entry(clusterer)->options; o && o->key; o++) {
        if (sheaf_option_given(clusterer, o->key))
            return false;
        has_num |= strcmp(o->key, "num") == 0 && o->type == SHEAF_COUNT && !o->preset;
    }
    return has_num;
}

static int add_clusterer(struct comparison *table, const char *choice)
{
    return choice && sheaf_names_add(table->clusterers, choice, strlen(choice)) != SHEAF_NONE ? 0
                                                                                              : -1;
}

static int add_installed(struct sheaf_ctx *ctx, struct comparison *table, const char *name)
{
    SHEAF_AUTOCLOSE struct sheaf_ctx *clusterer = sheaf_open_named(ctx, SHEAF_KIND_CLUSTERER, name);
    if (sheaf_fault(ctx) == SHEAF_FAULT_SYSTEM)
        return -1;
    sheaf_recover(ctx); /* its row will say what is wrong with it */
    if (!clusterer || !wants_num(clusterer))
        return add_clusterer(table, name);
    SHEAF_AUTOFREE char *choice = sheaf_asprintf(ctx, "%s,num=%u", name, table->goal.slots);
    return add_clusterer(table, choice);
}

/* A mistake in what the user chose is an error, not a row. Planning no tasks brings it out. */
static int add_chosen(struct sheaf_ctx *ctx, struct comparison *table, const char *chain)
{
    struct sheaf_workflow *nothing = workflow_new(ctx, "");
    struct sheaf_plan *plan = nothing && workflow_finish(nothing) == 0
                                  ? plan_cluster(ctx, nothing, &table->goal, chain)
                                  : NULL;
    int result = plan ? add_clusterer(table, chain) : -1;
    sheaf_plan_free(plan);
    sheaf_workflow_free(nothing);
    return result;
}

/* The configured one, those asked for, and all that are installed. */
static int list_clusterers(struct sheaf_ctx *ctx, const struct call *call, struct comparison *table)
{
    SHEAF_AUTOFREE const char **also = flag_values(ctx, call, "also");
    if (!also || !(table->clusterers = sheaf_names_new(ctx)) ||
        add_chosen(ctx, table, sheaf_option_text(settings(ctx, SECTION_PLUGINS), "clusterer")) < 0)
        return -1;
    for (const char **choice = also; *choice; choice++)
        if (add_chosen(ctx, table, *choice) < 0)
            return -1;
    struct sheaf_names *installed = plugins_installed(ctx, SHEAF_KIND_CLUSTERER);
    int result = installed ? 0 : -1;
    for (uint32_t i = 0; result == 0 && i < sheaf_names_count(installed); i++)
        result = add_installed(ctx, table, sheaf_names_text(installed, i));
    sheaf_names_free(installed);
    return result;
}

/* A clusterer that refuses the workflow is a result too. Each one's warnings are shown once. */
static int try_clusterer(struct planner planner, const char *clusterer,
                         enum sheaf_dispatch dispatch, struct outcome *outcome)
{
    struct sheaf_ctx *ctx = planner.ctx;
    struct isolated attempt;
    planner.ctx = context_isolate(&attempt, ctx);
    if (dispatch != planner.goal.dispatch)
        attempt.diagnostics.listener = NULL;
    planner.goal.dispatch = dispatch;

    struct sheaf_plan *plan = planner_plan(&planner, clusterer, NULL);
    if (!plan && sheaf_fault(planner.ctx) == SHEAF_FAULT_SYSTEM)
        return context_adopt_failure(ctx, planner.ctx);
    if (!plan)
        return (outcome->error = sheaf_strdup(ctx, sheaf_error(planner.ctx))) ? 0 : -1;
    outcome->jobs = sheaf_job_count(plan);
    outcome->predicted = plan->predicted;
    outcome->prediction = plan->prediction;
    for (uint32_t job = 0; plan->goal.job_time > 0 && job < outcome->jobs; job++)
        outcome->too_long |= sheaf_job_runtime(plan, job) > plan->goal.job_time;
    sheaf_plan_free(plan);
    return 0;
}

static int soonest_first(const void *a, const void *b)
{
    const struct row *x = a, *y = b;
    if (x->rank != y->rank)
        return x->rank < y->rank ? -1 : 1;
    return strcmp(x->clusterer, y->clusterer);
}

static int fill_table(struct sheaf_ctx *ctx, const struct planner *planner,
                      struct comparison *table)
{
    uint32_t count = sheaf_names_count(table->clusterers);
    if (!(table->rows = sheaf_alloc(ctx, count, sizeof *table->rows)))
        return -1;
    while (table->count < count) {
        struct row *row = &table->rows[table->count];
        row->clusterer = sheaf_names_text(table->clusterers, table->count++);
        for (enum sheaf_dispatch dispatch = 0; (int)dispatch < DISPATCHES; dispatch++)
            if (try_clusterer(*planner, row->clusterer, dispatch, &row->under[dispatch]) < 0)
                return -1;
        const struct outcome *in_force = &row->under[table->goal.dispatch];
        row->rank = in_force->error ? INFINITY : in_force->prediction.makespan;
    }
    qsort(table->rows, count, sizeof *table->rows, soonest_first);
    return 0;
}

static int write_out(struct sheaf_ctx *ctx, const struct call *call, const struct comparison *table)
{
    struct sheaf_output *out = sheaf_output_open(ctx, "-");
    if (!out)
        return -1;
    (flag_value(call, "json") ? comparison_write_json : comparison_write_table)(out, table);
    return sheaf_output_close(out);
}

static int compare(struct sheaf_ctx *ctx, const struct call *call, const struct planner *planner)
{
    uint32_t unknown = planner->flow->count - sheaf_runtimes_known(planner->flow);
    if (unknown)
        say("times are unknown: no runtime for %s of the tasks; try --runtime or --history",
            sheaf_show_count(unknown).text);
    struct comparison table = {.goal = planner->goal};
    int result = list_clusterers(ctx, call, &table) == 0 && fill_table(ctx, planner, &table) == 0
                     ? write_out(ctx, call, &table)
                     : -1;
    for (uint32_t i = 0; i < table.count * DISPATCHES; i++)
        free(table.rows[i / DISPATCHES].under[i % DISPATCHES].error);
    free(table.rows);
    sheaf_names_free(table.clusterers);
    return result;
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    struct planner planner = {0};
    struct learner learner = {0};
    struct sheaf_workflow *flow = read_input(ctx, call);
    int result = flow && planner_open_informed(ctx, &planner, &learner, flow) == 0
                     ? compare(ctx, call, &planner)
                     : -1;
    planner_close(&planner);
    learner_close(&learner);
    sheaf_workflow_free(flow);
    return result;
}

static const struct flag flags[] = {
    {"also", 0, "CLUSTERER", "Add a row, such as horizontal,size=20; may repeat"},
    {"json", 0, NULL, "Write the table as JSON"},
    {0},
};

const struct command compare_command = {
    .name = "compare",
    .operands = "INPUT",
    .summary = "Show every strategy side by side: jobs, time, core-hours, distance to the bound",
    .examples = "sheaf compare tasks.csv -j 64 --overhead 60s\n"
                "sheaf compare workflow.json -j 16 --overhead 5m --also label+horizontal,size=8\n",
    .least_operands = 1,
    .most_operands = 1,
    .takes = TAKES_INPUT | TAKES_SETTINGS,
    .flags = flags,
    .run = run,
};
