#include "cli/comparison.h"
#include "cli/cli.h"
#include <stdio.h>
#include <string.h>

enum { SECONDS_PER_HOUR = 3600 };

static const char *const dispatch_names[DISPATCHES] = {
    [SHEAF_DISPATCH_FIXED] = "fixed",
    [SHEAF_DISPATCH_PULL] = "pull",
};

static double over_bound(const struct sheaf_prediction *prediction)
{
    return prediction->lower_bound > 0 ? prediction->makespan / prediction->lower_bound : 1;
}

static void write_figure(struct sheaf_output *out, const char *key, bool known, double value)
{
    sheaf_output_printf(out, ", \"%s\": ", key);
    if (known)
        sheaf_output_seconds(out, value);
    else
        sheaf_output_text(out, "null");
}

static void write_json_outcome(struct sheaf_output *out, const struct outcome *outcome)
{
    const struct sheaf_prediction *p = &outcome->prediction;
    write_figure(out, "jobs", !outcome->error, outcome->jobs);
    write_figure(out, "makespan", outcome->predicted, p->makespan);
    write_figure(out, "core_hours", outcome->predicted, p->core_seconds / SECONDS_PER_HOUR);
    write_figure(out, "lower_bound", outcome->predicted, p->lower_bound);
    write_figure(out, "over_bound", outcome->predicted, over_bound(p));
    sheaf_output_printf(
        out, ", \"outlasts_job_time\": %s, \"error\": ", outcome->too_long ? "true" : "false");
    if (outcome->error)
        sheaf_output_json(out, outcome->error);
    else
        sheaf_output_text(out, "null");
}

void comparison_write_json(struct sheaf_output *out, const struct comparison *table)
{
    sheaf_output_printf(out, "{\"format\": \"sheaf-compare\", \"version\": 1, \"slots\": %u",
                        table->goal.slots);
    write_figure(out, "overhead", true, table->goal.overhead);
    sheaf_output_text(out, ",\n \"strategies\": [");
    for (uint32_t i = 0; i < table->count * DISPATCHES; i++) {
        const struct row *row = &table->rows[i / DISPATCHES];
        sheaf_output_printf(out, "%s\n  {\"clusterer\": ", i ? "," : "");
        sheaf_output_json(out, row->clusterer);
        sheaf_output_printf(out, ", \"dispatch\": \"%s\"", dispatch_names[i % DISPATCHES]);
        write_json_outcome(out, &row->under[i % DISPATCHES]);
        sheaf_output_text(out, "}");
    }
    sheaf_output_text(out, "]}\n");
}

/* One dispatch's columns: jobs, time, core-hours and distance to the bound. */
#define COLUMNS "%11s %9s %8s %8s"

static void write_outcome(struct sheaf_output *out, const struct outcome *outcome)
{
    const struct sheaf_prediction *p = &outcome->prediction;
    struct sheaf_shown jobs = {"-"}, time = {"-"}, hours = {"-"}, over = {"-"};
    if (!outcome->error)
        jobs = sheaf_show_count(outcome->jobs);
    if (outcome->predicted) {
        time = sheaf_show_duration(p->makespan);
        snprintf(hours.text, sizeof hours.text, "%.2f", p->core_seconds / SECONDS_PER_HOUR);
        snprintf(over.text, sizeof over.text, "%.2fx", over_bound(p));
    }
    sheaf_output_printf(out, COLUMNS, jobs.text, time.text, hours.text, over.text);
}

static void write_row(struct sheaf_output *out, const struct row *row, int width)
{
    const struct outcome *fixed = &row->under[SHEAF_DISPATCH_FIXED];
    const struct outcome *pull = &row->under[SHEAF_DISPATCH_PULL];
    write_printable(out, row->clusterer);
    sheaf_output_printf(out, "%*s", width - (int)strlen(row->clusterer), "");
    if (!fixed->error || !pull->error) {
        write_outcome(out, fixed);
        write_outcome(out, pull);
    }
    if (fixed->error || pull->error)
        sheaf_output_printf(out, "  no plan: %s", fixed->error ? fixed->error : pull->error);
    else if (fixed->too_long || pull->too_long)
        sheaf_output_text(out, "  a job outlasts --job-time");
    sheaf_output_text(out, "\n");
}

void comparison_write_table(struct sheaf_output *out, const struct comparison *table)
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
}
