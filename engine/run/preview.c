#include "engine/run/preview.h"
#include "core/base/printable.h"
#include "engine/dispatch/forecast.h"
#include <string.h>

static void write_lines(struct sheaf_output *out, char *text)
{
    for (const char *line; (line = strsep(&text, "\n")) && (text || *line);) {
        sheaf_output_printable(out, line);
        sheaf_output_text(out, "\n");
    }
}

static void write_totals(struct sheaf_output *out, const struct planner *planner,
                         const struct sheaf_plan *plan, const struct forecast *forecast)
{
    const struct sheaf_prediction *prediction = sheaf_plan_prediction(plan);
    if (planner->reason.length > 0)
        sheaf_output_printf(out, "\n# dispatch: %s", planner->reason.data);
    sheaf_output_printf(out, "\n# %s worker%s at first, for %s bundle%s",
                        sheaf_show_count(forecast->workers).text, plural(forecast->workers),
                        sheaf_show_count(sheaf_job_count(plan)).text,
                        plural(sheaf_job_count(plan)));
    if (forecast->core_seconds > 0)
        sheaf_output_printf(out, "; %.2f core-hours requested", forecast->core_seconds / 3600);
    if (prediction)
        sheaf_output_printf(out, "; %.2f core-hours predicted, ending in %s",
                            prediction->core_seconds / 3600,
                            sheaf_show_duration(prediction->makespan).text);
    sheaf_output_text(out, "\n");
}

/* Where files count, each task gets a comment. Elsewhere scripts may read the commands, so the
 * first few of a run that has begun get notes instead. */
static int write_reason(struct sheaf_output *out, const struct reasons *reasons, uint32_t task,
                        uint32_t *count)
{
    enum { MOST_NOTES = 20 };
    const struct run *run = reasons->run;
    bool as_comment = run->flow->number[SHEAF_TASK_FILES];
    if (!as_comment && (run->runner_count == 0 || ++*count > MOST_NOTES))
        return 0;
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    if (reasons_explain(reasons, task, &text) < 0 || !sheaf_text_get(run->ctx, &text))
        return -1;
    if (!as_comment) {
        sheaf_note(run->ctx, "task %s%s", text.data,
                   *count == MOST_NOTES ? "; any more go unexplained" : "");
        return 0;
    }
    sheaf_output_text(out, "# ");
    sheaf_output_printable(out, text.data);
    sheaf_output_text(out, "\n");
    return 0;
}

static int write_tasks(struct sheaf_output *out, const struct sheaf_plan *plan,
                       const struct reasons *reasons, bool with_commands)
{
    struct sheaf_span jobs = sheaf_plan_order(plan);
    for (uint32_t j = 0, notes = 0; j < jobs.count; j++) {
        struct sheaf_span tasks = sheaf_job_tasks(plan, jobs.at[j]);
        for (uint32_t i = 0; i < tasks.count; i++) {
            if (write_reason(out, reasons, tasks.at[i], &notes) < 0)
                return -1;
            if (!with_commands)
                continue;
            sheaf_output_printable(out,
                                   sheaf_task_text(plan->flow, tasks.at[i], SHEAF_TASK_COMMAND));
            sheaf_output_text(out, "\n");
        }
    }
    return 0;
}

int write_preview(struct sheaf_output *out, const struct planner *planner,
                  const struct sheaf_plan *plan, const struct reasons *reasons)
{
    bool is_local = !executor_has_workers(planner->executor);
    if (write_tasks(out, plan, reasons, is_local) < 0)
        return -1;
    if (is_local)
        return 0;
    struct campaign *campaign = campaign_imagine(
        planner->ctx, reasons->run->path, sheaf_name(planner->executor), planner->site.allocation);
    struct forecast forecast = {0};
    struct job_table *table = campaign ? job_table_make(campaign, plan, &planner->offers) : NULL;
    int result = table ? forecast_make(&forecast, campaign, table) : -1;
    if (result == 0) {
        write_lines(out, forecast.text.data);
        write_totals(out, planner, plan, &forecast);
    }
    sheaf_text_free(&forecast.text);
    job_table_free(table);
    campaign_free(campaign);
    return result;
}
