#include "cli/overview.h"
#include "engine/learn/learner.h"
#include <string.h>

enum { REASONS_SHOWN = 5 };

/* Of the first `count` runners, only the latest under the id of a running worker is alive. */
static int close_dead_runners(const struct overview *overview, struct run *run, size_t count)
{
    const struct census *census = &overview->census;
    bool ids_are_shared = overview->campaign && overview->campaign->view.allocation;
    struct sheaf_names *running = sheaf_names_new(run->ctx);
    SHEAF_AUTOFREE int64_t *latest = sheaf_alloc(run->ctx, census->count, sizeof *latest);
    int result = running && latest ? 0 : -1;
    for (size_t i = 0; result == 0 && i < census->count; i++) {
        const char *id = census->workers[i].id;
        if (census->workers[i].state == SHEAF_WORKER_RUNNING &&
            sheaf_names_add(running, id, strlen(id)) == SHEAF_NONE)
            result = -1;
    }
    for (int closing = 0; result == 0 && closing <= 1; closing++)
        for (uint32_t i = 0; i < count; i++) {
            const struct runner_record *runner = &run->runners[i];
            uint32_t code = sheaf_names_find(running, runner->job, strlen(runner->job));
            if (code != SHEAF_NONE && runner->started >= latest[code])
                latest[code] = runner->started;
            else if (closing && *runner->job && (code == SHEAF_NONE || !ids_are_shared))
                run_close_runner(run, i);
        }
    sheaf_names_free(running);
    return result;
}

int overview_take(struct overview *overview, struct run *run)
{
    struct sheaf_ctx *ctx = run->ctx;
    size_t known = run->runner_count;
    int found = campaign_find(ctx, run->path, &overview->campaign);
    if (found > 0 && !campaign_closed(overview->campaign)) {
        overview->campaign->view.hurried = true;
        if (campaign_visit(overview->campaign) < 0 ||
            census_take(overview->campaign, &overview->census) < 0) {
            sheaf_warn(ctx, "going by the journals alone: %s", sheaf_error(ctx));
            sheaf_recover(ctx);
            census_free(&overview->census);
            overview->unanswered = true;
            return 0;
        }
        /* What those that have just gone wrote last. */
        if (run_read_journals(run) < 0)
            return -1;
    }
    return found < 0 ? -1 : close_dead_runners(overview, run, known);
}

void overview_free(struct overview *overview)
{
    census_free(&overview->census);
    campaign_free(overview->campaign);
    overview->campaign = NULL;
}

static void add_line(struct sheaf_text *text, const struct sheaf_text *line)
{
    text->failed |= line->failed;
    if (line->length == 0)
        return;
    sheaf_text_add_printable(text, line->data, line->length);
    sheaf_text_add(text, "\n");
}

/* The first job with each reason for being held or having failed. */
static void describe_troubles(const struct census *census, struct sheaf_text *text)
{
    const char *shown[REASONS_SHOWN];
    size_t count = 0;
    for (size_t i = 0; i < census->count && count < REASONS_SHOWN; i++) {
        const struct sheaf_worker *worker = &census->workers[i];
        bool died = worker->state == SHEAF_WORKER_ENDED &&
                    !roster_has_departed(&census->roster, worker) &&
                    census->roster.workers[worker->number].arrivals > 0;
        bool tell = died || worker->state == SHEAF_WORKER_HELD;
        for (size_t s = 0; s < count; s++)
            tell &= strcmp(shown[s], worker->reason) != 0;
        if (!tell)
            continue;
        shown[count++] = worker->reason;
        SHEAF_AUTOTEXT struct sheaf_text line = {0};
        sheaf_text_printf(&line, "job %s %s: %s", *worker->id ? worker->id : "to come",
                          died ? "was cut short" : "is held", worker->reason);
        add_line(text, &line);
    }
}

int overview_describe(const struct overview *overview, const struct run *run,
                      struct sheaf_text *text)
{
    const struct census *census = &overview->census;
    if (!overview->campaign)
        return 0;
    if (census_live(census) > 0) {
        sheaf_text_printf(text, "workers: %u running, %u queued", census->running, census->queued);
        if (census->held > 0)
            sheaf_text_printf(text, ", %u held", census->held);
        sheaf_text_add(text, "\n");
    }
    describe_troubles(census, text);

    SHEAF_AUTOTEXT struct sheaf_text fault = {0};
    int stopped = campaign_stopped(overview->campaign, &fault);
    if (stopped < 0 ||
        (stopped == STOP_NONE && census_explain(overview->campaign, census, &fault) < 0))
        return -1;
    add_line(text, &fault);

    uint32_t measured;
    double seen = overhead_seen(run, &measured);
    if (seen > 0)
        sheaf_text_printf(text, "overhead per job: %s seen (the median of %u), %s assumed\n",
                          sheaf_show_duration(seen).text, measured,
                          sheaf_show_duration(run->plan->goal.overhead).text);
    return seen < 0 ? -1 : 0;
}

int overview_write_json(const struct overview *overview, const struct run *run,
                        struct sheaf_output *out)
{
    const struct census *census = &overview->census;
    double seen = overview->campaign ? overhead_seen(run, NULL) : 0;
    if (!overview->campaign || seen < 0)
        return seen < 0 ? -1 : 0;
    if (overview->unanswered)
        sheaf_output_text(out, ", \"workers\": null");
    else
        sheaf_output_printf(out, ", \"workers\": {\"running\": %u, \"queued\": %u, \"held\": %u}",
                            census->running, census->queued, census->held);
    sheaf_output_text(out, ", \"overhead\": {\"assumed\": ");
    sheaf_output_seconds(out, run->plan->goal.overhead);
    sheaf_output_text(out, ", \"seen\": ");
    if (seen > 0)
        sheaf_output_seconds(out, seen);
    else
        sheaf_output_text(out, "null");
    sheaf_output_text(out, "}");
    return 0;
}
