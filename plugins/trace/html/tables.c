/* The tables: kinds, and the tasks that failed, are blocked, took longest or lie on the critical
 * path. */
#include "page.h"
#include <sheaf/run.h>

enum {
    SLOWEST_SHOWN = 10,
    FAILED_SHOWN = 50,
    FAILED_UNFOLDED = 10,
    BLOCKED_SHOWN = 20,
    CRITICAL_SHOWN = 20
};

static void write_kinds(const struct model *model, struct sheaf_output *out)
{
    uint32_t shown = model->kind_count < KINDS_SHOWN ? model->kind_count : KINDS_SHOWN;
    double most = 0, total = 0;
    for (uint32_t i = 0; i < model->kind_count; i++) {
        most = i < shown ? fmax(most, model->kinds[i].quartile[4]) : most;
        total += model->kinds[i].total;
    }
    PART(out, "kinds", {"most", DURATION(most)}, {"class", model->legend->run ? "" : "plain"});
    for (uint32_t i = 0; i < shown; i++) {
        const struct kind *kind = &model->kinds[i];
        const double *q = kind->quartile;
        PART(out, "kind", {"colour", INDEX(kind_colour(i))}, {"name", cell(kind->name).text},
             {"count", COUNT(kind->bars)}, {"failed", kind->failed ? COUNT(kind->failed) : NULL},
             {"total", DURATION(kind->total)}, {"share", PERCENT(kind->total, total)});
        PART(out, kind->complete ? "kind-spread" : "kind-incomplete", {"least", DURATION(q[0])},
             {"median", DURATION(q[2])}, {"most", DURATION(q[4])}, {"q0", WIDTH(q[0], most)},
             {"q1", WIDTH(q[1], most)}, {"q2", WIDTH(q[2], most)}, {"q3", WIDTH(q[3], most)},
             {"q4", WIDTH(q[4], most)}, {"colour", INDEX(kind_colour(i))});
        if (kind->estimated)
            PART(out, "kind-expected", {"expected", DURATION(kind->expected / kind->estimated)},
                 {"actual", DURATION(kind->actual / kind->estimated)});
        else
            PART(out, "kind-unexpected");
    }
    PART(out, "table-end");
    if (shown < model->kind_count)
        PART(out, "more-kinds", {"count", COUNT(model->kind_count - shown)});
    PART(out, "section-end");
}

static void write_task(const struct model *model, const char *part, uint32_t index,
                       struct sheaf_output *out)
{
    const struct sheaf_legend *legend = model->legend;
    const struct bar *bar = &model->bars[index];
    int64_t rank = model->tracks.at[model->track_of[index]].rank;
    const char *slot = sheaf_label(legend, SHEAF_LABEL_SLOT, rank);
    bool is_lost = legend->run && legend->run->ending[bar->context] == SHEAF_ENDING_LOST;
    struct sheaf_shown name, lane;
    PART(out, part, {"colour", INDEX(kind_colour(bar->kind))},
         {"name", cell(context_name(legend, bar->context, &name)).text},
         {"command", cell(sheaf_label(legend, SHEAF_LABEL_COMMAND, bar->context)).text},
         {"host", cell(sheaf_label(legend, SHEAF_LABEL_HOST, rank)).text},
         {"slot", cell(label_or_number(slot, "rank", rank, &lane)).text},
         {"began", DURATION(bar->begin)}, {"took", DURATION(bar->end - bar->begin)},
         {"at_least", is_lost ? "≥ " : ""}, {"context", INDEX(bar->context)},
         {"result", cell(context_outcome(model, bar->context)).text},
         {"class", bar_failure(model, bar) ? "bad" : ""});
}

/* In a run, the contexts after the tasks' own are attempts that a later one replaced. */
static bool stayed_failed(const struct model *model, const struct bar *bar)
{
    const struct sheaf_figures *run = model->legend->run;
    return bar_failure(model, bar) && (!run || bar->context <= run->tasks);
}

static void write_failed(const struct model *model, struct sheaf_output *out)
{
    uint32_t failed = 0, retried = 0, chosen[FAILED_SHOWN], shown = 0;
    /* Keep the first few in order of context, by insertion. */
    for (uint32_t i = 0; i < model->count; i++) {
        if (!stayed_failed(model, &model->bars[i])) {
            retried += bar_failure(model, &model->bars[i]) != NULL;
            continue;
        }
        failed++;
        uint32_t at = shown < FAILED_SHOWN ? shown++ : shown;
        for (; at && model->bars[chosen[at - 1]].context > model->bars[i].context; at--)
            if (at < FAILED_SHOWN)
                chosen[at] = chosen[at - 1];
        if (at < FAILED_SHOWN)
            chosen[at] = i;
    }
    if (!failed && !retried)
        return;
    PART(out, "failed");
    if (failed) {
        PART(out, "tasks");
        for (uint32_t i = 0; i < shown; i++) {
            const char *output =
                sheaf_label(model->legend, SHEAF_LABEL_OUTPUT, model->bars[chosen[i]].context);
            if (i == FAILED_UNFOLDED) {
                PART(out, "table-end");
                PART(out, "fold", {"count", COUNT(shown - i)});
                PART(out, "tasks");
            }
            write_task(model, "task", chosen[i], out);
            if (output)
                PART(out, "task-output", {"output", output});
        }
        PART(out, "table-end");
    }
    if (shown > FAILED_UNFOLDED)
        PART(out, "fold-end");
    if (failed > shown)
        PART(out, "more-failed", {"count", COUNT(failed - shown)});
    if (failed && model->legend->run)
        PART(out, "failed-logs", {"directory", model->legend->run->directory});
    if (retried)
        PART(out, "retried", {"count", COUNT(retried)});
    PART(out, "section-end");
}

static void write_blocked(const struct sheaf_legend *legend, struct sheaf_output *out)
{
    const struct sheaf_figures *run = legend->run;
    uint32_t shown = 0;
    PART(out, "blocked");
    for (uint32_t context = 1; context <= run->tasks && shown < BLOCKED_SHOWN; context++) {
        uint32_t blocker = run->blocker[context];
        if (!blocker)
            continue;
        PART(out, "blocked-task", {"context", INDEX(context)}, {"blocker_context", INDEX(blocker)},
             {"name", cell(sheaf_label(legend, SHEAF_LABEL_NAME, context)).text},
             {"command", cell(sheaf_label(legend, SHEAF_LABEL_COMMAND, context)).text},
             {"blocker", cell(sheaf_label(legend, SHEAF_LABEL_NAME, blocker)).text});
        shown++;
    }
    PART(out, "table-end");
    if (run->blocked > shown)
        PART(out, "more-blocked", {"count", COUNT(run->blocked - shown)});
    PART(out, "section-end");
}

static void write_slowest(const struct model *model, struct sheaf_output *out)
{
    bool named = sheaf_label_count(model->legend, SHEAF_LABEL_NAME) > 0;
    PART(out, named ? "slowest" : "longest-spans");
    PART(out, "tasks");
    for (size_t i = 0; i < model->count && i < SLOWEST_SHOWN; i++)
        write_task(model, "task", model->longest[i], out);
    PART(out, "table-end");
    PART(out, "section-end");
}

static int write_critical_path(struct sheaf_ctx *ctx, const struct model *model,
                               struct sheaf_output *out)
{
    const struct sheaf_figures *run = model->legend->run;
    struct sheaf_span path = run->critical_path;
    SHEAF_AUTOFREE uint32_t *bar_of = sheaf_alloc(ctx, (size_t)run->tasks + 1, sizeof *bar_of);
    if (!bar_of)
        return -1;
    for (uint32_t i = 0; i < model->count; i++)
        if (model->bars[i].context <= run->tasks)
            bar_of[model->bars[i].context] = i;
    PART(out, path.count > 1 ? "critical" : "critical-single", {"count", COUNT(path.count)},
         {"time", DURATION(run->critical_time)});
    PART(out, "tasks");
    for (uint32_t i = 0; i < path.count; i++) {
        if (path.count > CRITICAL_SHOWN + 1 && i == CRITICAL_SHOWN / 2) {
            PART(out, "critical-gap", {"count", COUNT(path.count - CRITICAL_SHOWN)});
            i = path.count - CRITICAL_SHOWN / 2;
        }
        write_task(model, "task", bar_of[path.at[i]], out);
    }
    PART(out, "table-end");
    PART(out, "section-end");
    return 0;
}

int write_tables(struct sheaf_ctx *ctx, const struct model *model, struct sheaf_output *out)
{
    const struct sheaf_figures *run = model->legend->run;
    write_failed(model, out);
    if (run && run->blocked)
        write_blocked(model->legend, out);
    write_kinds(model, out);
    if (run && write_requests(ctx, model, out) < 0)
        return -1;
    write_slowest(model, out);
    return run && run->critical_path.count ? write_critical_path(ctx, model, out) : 0;
}
