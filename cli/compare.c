/* sheaf compare: every clusterer under both kinds of dispatch, side by side. */
#include "cli/cli.h"
#include "cli/compare_best.h"
#include "cli/figures.h"
#include "cli/json.h"
#include "core/host/host.h"
#include "engine/learn/learner.h"
#include "engine/plan/cluster.h"
#include "engine/plan/cost/cost.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { DISPATCHES = SHEAF_DISPATCH_PULL + 1 };

/* What one clusterer makes of the workflow, under one dispatch. */
struct strategy {
    char *error; /* why there is no plan */
    uint32_t jobs;
    bool predicted, too_long;
    struct sheaf_prediction prediction;
};

struct row {
    const char *clusterer;
    struct strategy under[DISPATCHES];
    double rank; /* the least comes first */
};

struct comparison {
    struct sheaf_goal goal;
    struct sheaf_names *clusterers;
    struct row *rows;
    uint32_t count;
    struct best_ways best;
};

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
    if (!choice || sheaf_names_add(table->clusterers, choice, strlen(choice)) == SHEAF_NONE)
        return -1;
    return 0;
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
    struct sheaf_workflow *nothing = sheaf_workflow_new(ctx, "");
    struct sheaf_plan *plan = nothing && sheaf_workflow_finish(nothing) == 0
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
                         enum sheaf_dispatch dispatch, struct strategy *strategy)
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
        return (strategy->error = sheaf_strdup(ctx, sheaf_error(planner.ctx))) ? 0 : -1;
    strategy->jobs = sheaf_job_count(plan);
    strategy->predicted = plan->predicted;
    strategy->prediction = plan->prediction;
    strategy->too_long = outlasts_job_time(plan);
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
        const struct strategy *in_force = &row->under[table->goal.dispatch];
        row->rank = in_force->error ? INFINITY : in_force->prediction.makespan;
    }
    qsort(table->rows, count, sizeof *table->rows, soonest_first);
    return 0;
}

static void write_json_strategy(struct sheaf_output *out, const struct strategy *strategy)
{
    write_figure(out, "jobs", !strategy->error, strategy->jobs);
    write_prediction_json(out, strategy->predicted ? &strategy->prediction : NULL);
    json_key(out, ", ", "outlasts_job_time");
    sheaf_output_text(out, strategy->too_long ? "true" : "false");
    json_text(out, ", ", "error", strategy->error);
}

static void write_json(struct sheaf_output *out, const struct comparison *table)
{
    sheaf_output_printf(out, "{\"format\": \"sheaf-compare\", \"version\": 1, \"slots\": %u",
                        table->goal.slots);
    write_figure(out, "overhead", true, table->goal.overhead);
    sheaf_output_text(out, ",\n \"strategies\": [");
    for (uint32_t i = 0; i < table->count * DISPATCHES; i++) {
        const struct row *row = &table->rows[i / DISPATCHES];
        json_text(out, i ? ",\n  {" : "\n  {", "clusterer", row->clusterer);
        json_text(out, ", ", "dispatch", dispatch_name(i % DISPATCHES));
        write_json_strategy(out, &row->under[i % DISPATCHES]);
        sheaf_output_text(out, "}");
    }
    write_best_json(out, &table->best);
    sheaf_output_text(out, "}\n");
}

/* One dispatch's columns: jobs, time, core-hours and distance to the bound. */
#define COLUMNS "%11s %9s %8s %8s"

static void write_strategy(struct sheaf_output *out, const struct strategy *strategy)
{
    const struct sheaf_prediction *p = &strategy->prediction;
    struct sheaf_shown jobs = {"-"}, time = {"-"}, hours = {"-"}, over = {"-"};
    if (!strategy->error)
        jobs = sheaf_show_count(strategy->jobs);
    if (strategy->predicted) {
        time = sheaf_show_duration(p->makespan);
        snprintf(hours.text, sizeof hours.text, "%.2f", p->core_seconds / SECONDS_PER_HOUR);
        snprintf(over.text, sizeof over.text, "%.2fx", over_bound(p));
    }
    sheaf_output_printf(out, COLUMNS, jobs.text, time.text, hours.text, over.text);
}

static void write_row(struct sheaf_output *out, const struct row *row, int width)
{
    const struct strategy *fixed = &row->under[SHEAF_DISPATCH_FIXED];
    const struct strategy *pull = &row->under[SHEAF_DISPATCH_PULL];
    sheaf_output_printable(out, row->clusterer);
    sheaf_output_printf(out, "%*s", width - (int)strlen(row->clusterer), "");
    if (!fixed->error || !pull->error) {
        write_strategy(out, fixed);
        write_strategy(out, pull);
    }
    if (fixed->error || pull->error)
        sheaf_output_printf(out, "  no plan: %s", fixed->error ? fixed->error : pull->error);
    else if (fixed->too_long || pull->too_long)
        sheaf_output_text(out, "  a job outlasts --job-time");
    sheaf_output_text(out, "\n");
}

static void write_table(struct sheaf_output *out, const struct comparison *table)
{
    int width = (int)strlen("lower bound");
    struct sheaf_shown bound[DISPATCHES] = {{"-"}, {"-"}};
    for (uint32_t i = 0; i < table->count; i++) {
        const struct row *row = &table->rows[i];
        width = (int)strlen(row->clusterer) > width ? (int)strlen(row->clusterer) : width;
        for (int d = 0; d < DISPATCHES; d++)
            if (row->under[d].predicted)
                bound[d] = sheaf_show_duration(row->under[d].prediction.lower_bound);
    }
    sheaf_output_printf(out, "%*s%39s%39s\n%-*s", width, "", "--------- fixed dispatch ---------",
                        "---------- pull dispatch ---------", width, "clusterer");
    for (int d = 0; d < DISPATCHES; d++)
        sheaf_output_printf(out, COLUMNS, "jobs", "time", "core-h", "/ bound");
    sheaf_output_text(out, "\n");
    for (uint32_t i = 0; i < table->count; i++)
        write_row(out, &table->rows[i], width);
    sheaf_output_printf(out, "%-*s%21s%39s\n", width, "lower bound", bound[0].text, bound[1].text);
    write_best_rows(out, &table->best);
}

static int write_out(struct sheaf_ctx *ctx, const struct call *call, const struct comparison *table)
{
    struct sheaf_output *out = sheaf_output_open(ctx, "-");
    if (!out)
        return -1;
    if (flag_value(call, "json"))
        write_json(out, table);
    else
        write_table(out, table);
    return sheaf_output_close(out);
}

static int compare(struct sheaf_ctx *ctx, const struct call *call, const struct planner *planner)
{
    uint32_t unknown = planner->flow->count - sheaf_runtimes_known(planner->flow);
    if (unknown)
        say("times are unknown: no runtime for %s of the tasks; try --runtime or --history",
            sheaf_show_count(unknown).text);
    struct comparison table = {.goal = planner->goal};
    int result = -1;
    if (list_clusterers(ctx, call, &table) == 0 && fill_table(ctx, planner, &table) == 0 &&
        (unknown || find_best_ways(planner, &table.best) == 0))
        result = write_out(ctx, call, &table);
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
    if (result == 0)
        note_idle_storage_flags(ctx);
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
    .summary = "Show every strategy side by side: bundles, time, core-hours, distance to the bound",
    .examples = "sheaf compare tasks.csv -j 64 --overhead 60s\n"
                "sheaf compare workflow.json -j 16 --overhead 5m --also label+horizontal,size=8\n",
    .most_operands = -1,
    .takes = TAKES_INPUT | TAKES_SETTINGS,
    .flags = flags,
    .run = run,
};
