#include "cli/compare_best.h"
#include "cli/figures.h"
#include <math.h>
#include <stdio.h>

static int try_budget(struct best_search *search, struct best_ways *best, double budget)
{
    struct way *way = &best->ways[best->count];
    if (best_find(search, budget, way) < 0)
        return -1;
    if (best->count == 0 || way->prediction.makespan < way[-1].prediction.makespan)
        best->budgets[best->count++] = budget;
    return 0;
}

static int try_budgets(struct best_search *search, struct best_ways *best, double in_force)
{
    static const double larger[MOST_BUDGETS - 1] = {1, 1.25, 1.5, 2, 4, 8, INFINITY};
    if (try_budget(search, best, in_force) < 0)
        return -1;
    for (size_t i = 0; i < SHEAF_COUNT_OF(larger); i++)
        if (larger[i] > in_force && try_budget(search, best, larger[i]) < 0)
            return -1;
    struct sheaf_plan *plan = best_take(search, best->ways);
    if (!plan)
        return -1;
    best->ways->prediction = plan->prediction;
    best->is_too_long = outlasts_job_time(plan);
    sheaf_plan_free(plan);
    return 0;
}

/* The clusterer's own row has given its warnings, or why it has no plan. */
int find_best_ways(const struct planner *planner, struct best_ways *best)
{
    *best = (struct best_ways){.clusterer = planner->settings.clusterer};
    if (planner->flow->count == 0 || planner->site.allocation)
        return 0;
    struct isolated attempt;
    struct planner quiet = *planner;
    quiet.ctx = context_isolate(&attempt, planner->ctx);
    attempt.diagnostics.listener = NULL;
    struct best_search *search = best_open(&quiet, best->clusterer, NULL);
    if (!search || try_budgets(search, best, planner->settings.budget) < 0)
        best->count = 0;
    best_close(search);
    bool is_fatal = sheaf_fault(quiet.ctx) == SHEAF_FAULT_SYSTEM;
    return is_fatal ? context_adopt_failure(planner->ctx, quiet.ctx) : 0;
}

#define ROW "%-16s %-8s %8s %9s %9s %8s\n"

void write_best_rows(struct sheaf_output *out, const struct best_ways *best)
{
    if (best->count == 0)
        return;
    sheaf_output_printf(out, "\n" ROW, "--dispatch", "chooses", "workers", "jobs", "time",
                        "core-h");
    for (size_t i = 0; i < best->count; i++) {
        const struct way *way = &best->ways[i];
        struct sheaf_shown name = {"best"}, workers = {"-"};
        if (i > 0)
            snprintf(name.text, sizeof name.text,
                     isinf(best->budgets[i]) ? "  --budget none" : "  --budget %g",
                     best->budgets[i]);
        if (way->dispatch == SHEAF_DISPATCH_PULL)
            workers = sheaf_show_count(way->workers);
        sheaf_output_printf(out, ROW, name.text, dispatch_name(way->dispatch), workers.text,
                            sheaf_show_count(way->jobs).text,
                            sheaf_show_duration(way->prediction.makespan).text,
                            sheaf_show_hours(way->prediction.core_seconds).text);
    }
    if (best->count == 1 && !isinf(*best->budgets))
        sheaf_output_text(out, "  a larger --budget would not end sooner\n");
}

static void write_way(struct sheaf_output *out, const struct best_ways *best, size_t i)
{
    const struct way *way = &best->ways[i];
    json_text(out, ", ", "dispatch", "best");
    write_figure(out, "budget", !isinf(best->budgets[i]), best->budgets[i]);
    json_text(out, ", ", "chosen", dispatch_name(way->dispatch));
    write_figure(out, "workers", way->dispatch == SHEAF_DISPATCH_PULL, way->workers);
    write_figure(out, "jobs", true, way->jobs);
}

void write_best_json(struct sheaf_output *out, const struct best_ways *best)
{
    if (best->count > 0) {
        json_text(out, ",\n  {", "clusterer", best->clusterer);
        write_way(out, best, 0);
        write_prediction_json(out, &best->ways->prediction);
        sheaf_output_text(out, ", \"outlasts_job_time\": ");
        sheaf_output_text(out, best->is_too_long ? "true" : "false");
        sheaf_output_text(out, ", \"error\": null}");
    }
    sheaf_output_text(out, "],\n \"larger_budgets\": [");
    for (size_t i = 1; i < best->count; i++) {
        const struct sheaf_prediction *prediction = &best->ways[i].prediction;
        json_text(out, i > 1 ? ",\n  {" : "\n  {", "clusterer", best->clusterer);
        write_way(out, best, i);
        write_figure(out, "makespan", true, prediction->makespan);
        write_figure(out, "core_hours", true, prediction->core_seconds / SECONDS_PER_HOUR);
        sheaf_output_text(out, "}");
    }
    sheaf_output_text(out, "]");
}
