/* The head of the page, and where a run's time went. */
#include "page.h"
#include <time.h>

static double slot_time(const struct sheaf_figures *run)
{
    return run->working + run->wasted + run->queued + run->waiting + run->tail;
}

static void write_state(const struct model *model, struct sheaf_output *out)
{
    const struct sheaf_figures *run = model->legend->run;
    if (run->live)
        PART(out, "state-live");
    else if (run->pending)
        PART(out, run->stopped ? "state-stopped" : "state-unfinished");
    else if (run->done == run->tasks)
        PART(out, "state-done");
    if (run->failed)
        PART(out, "state-failed", {"failed", COUNT(run->failed)});
    struct tm date;
    char began[64];
    if (run->sitting_times && localtime_r(&(time_t){run->sittings[0] / 1000000000}, &date) &&
        strftime(began, sizeof began, "%F %T %Z", &date))
        PART(out, "began", {"date", began});
}

static void write_task_counts(const struct sheaf_figures *run, struct sheaf_output *out)
{
    const struct {
        uint32_t count;
        const char *state;
    } rest[] = {{run->failed, "failed"},
                {run->blocked, "blocked"},
                {run->running, "running"},
                {run->pending, "pending"}};
    PART(out, "tile-tasks", {"done", COUNT(run->done)}, {"tasks", COUNT(run->tasks)});
    for (size_t i = 0; i < SHEAF_COUNT_OF(rest); i++)
        if (rest[i].count)
            PART(out, "task-count", {"count", COUNT(rest[i].count)}, {"state", rest[i].state});
    PART(out, "tile-end");
}

void write_summary(const struct model *model, struct sheaf_output *out)
{
    const struct sheaf_figures *run = model->legend->run;
    if (!run) {
        PART(out, "trace-summary", {"length", DURATION(model->last - model->first)},
             {"ranks", COUNT(model->lanes.count)}, {"spans", COUNT(model->count)},
             {"kinds", COUNT(model->kind_count)});
        return;
    }
    write_state(model, out);
    PART(out, "advice", {"advice", run->advice});
    if (run->cut_off)
        PART(out, "tile-cut-off", {"elapsed", DURATION(run->elapsed)});
    else if (run->sitting_times > 2)
        PART(out, "tile-resumed", {"elapsed", DURATION(run->elapsed)},
             {"sittings", COUNT(run->sitting_times / 2)});
    else
        PART(out, run->predicted >= 0 ? "tile-predicted" : "tile-unpredicted",
             {"elapsed", DURATION(run->elapsed)}, {"predicted", DURATION(run->predicted)});
    write_task_counts(run, out);
    PART(out, "tiles", {"busy", PERCENT(run->working + run->wasted, slot_time(run))},
         {"slot_time", DURATION(slot_time(run))}, {"critical", DURATION(run->critical_time)},
         {"share", PERCENT(run->critical_time, run->elapsed)},
         {"held", sheaf_show_hours(run->held).text}, {"used", sheaf_show_hours(run->used).text});
}

static void write_meter(struct sheaf_output *out, const char *part, double seconds, double most)
{
    PART(out, part, {"time", DURATION(seconds)}, {"share", PERCENT(seconds, most)},
         {"width", WIDTH(seconds, most)});
}

static void write_prediction(const struct sheaf_figures *run, struct sheaf_output *out)
{
    double most = fmax(run->actual, run->predicted);
    PART(out, "prediction");
    write_meter(out, run->done == run->tasks ? "actual" : "actual-so-far", run->actual, most);
    if (run->predicted < 0) {
        PART(out, "no-prediction");
        return;
    }
    write_meter(out, "predicted", run->predicted, most);
    write_meter(out, "bound", run->lower_bound, most);
    PART(out, "prediction-end", {"jobs", COUNT(run->jobs)});
}

void write_losses(const struct model *model, struct sheaf_output *out)
{
    const struct sheaf_figures *run = model->legend->run;
    if (!run)
        return;
    double all = slot_time(run);
    PART(out, "losses");
    write_meter(out, "working", run->working, all);
    write_meter(out, "wasted", run->wasted, all);
    write_meter(out, "queued", run->queued, all);
    write_meter(out, "waiting", run->waiting, all);
    write_meter(out, "tail", run->tail, all);
    PART(out, "losses-end");
    if (run->sitting_times > 2)
        PART(out, "forgotten");
    write_prediction(run, out);
}
