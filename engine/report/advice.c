/* What to change: failures first, then whatever lost most of the slots' time. */
#include "engine/report/timeline.h"
#include <math.h>

/* A smaller share of the slots' time is not worth a change. */
#define NOTABLE 0.15
/* Seconds under which starting a task is much of its cost. */
#define TINY_TASK 0.02

/* What the advice rests on, beside the figures. */
struct findings {
    double slot_time;
    double wall, cpu; /* of the tasks that are done; `wall` times their cores */
    double error;     /* how far those were from their expected runtimes, in all */
    double expected;
    uint32_t timed_out, out_of_memory;
    double mean_queueing; /* of a worker */
};

static struct findings examine(const struct timeline *timeline)
{
    const struct sheaf_figures *run = &timeline->figures;
    struct findings found = {.slot_time = run->working + run->wasted + run->queued + run->waiting +
                                          run->tail};
    for (uint32_t context = 1; context <= run->tasks; context++) {
        struct episode episode = episode_of(timeline, context);
        if (!episode.result)
            continue;
        found.timed_out +=
            episode.result->state == SHEAF_FAILED && episode.result->ending == SHEAF_ENDING_TIMEOUT;
        found.out_of_memory +=
            episode.result->state == SHEAF_FAILED && episode.result->ending == SHEAF_ENDING_MEMORY;
        if (episode.outcome != EPISODE_DONE)
            continue;
        double wall = in_seconds(episode.end - episode.begin);
        found.wall += wall * episode_cores(timeline, &episode);
        found.cpu += in_seconds(episode.result->cpu);
        found.expected += fmax(0, run->expected[context]);
        found.error += fabs(wall - fmax(0, run->expected[context]));
    }
    for (size_t i = 0, count = timeline->run->runner_count; i < count; i++)
        found.mean_queueing +=
            in_seconds(timeline->stays[i].begin - timeline->stays[i].queued) / (double)count;
    return found;
}

static double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

static void on_failures(const struct sheaf_figures *run, const struct findings *found,
                        struct sheaf_text *text)
{
    sheaf_text_printf(text, "%s task%s failed", sheaf_show_count(run->failed).text,
                      run->failed == 1 ? "" : "s");
    if (run->blocked)
        sheaf_text_printf(text, ", blocking %s more", sheaf_show_count(run->blocked).text);
    if (2 * found->timed_out > run->failed)
        sheaf_text_add(text, ". Time-outs are the main cause: raise --timeout");
    else if (2 * found->out_of_memory > run->failed)
        sheaf_text_add(text, ". Lack of memory is the likely cause: ask for more with --memory");
    else
        sheaf_text_add(text, ". Mend what “sheaf logs --failed” shows");
    sheaf_text_add(text, ", then run the same command again; what is done stays done.");
}

static void on_critical_path(const struct timeline *timeline, struct sheaf_text *text)
{
    const struct sheaf_figures *run = &timeline->figures;
    struct episode longest = episode_of(timeline, run->critical_path.at[0]);
    for (uint32_t i = 1; i < run->critical_path.count; i++) {
        struct episode each = episode_of(timeline, run->critical_path.at[i]);
        if (each.end - each.begin > longest.end - longest.begin)
            longest = each;
    }
    const char *id = sheaf_task_id(timeline->run->flow, longest.task);
    double share = fmin(100, percent(run->critical_time, run->elapsed));
    if (run->critical_path.count == 1)
        sheaf_text_printf(
            text,
            "Task “%.200s” alone took %.0f%% of the run, so more slots will not help: "
            "split it or speed it up.",
            id, share);
    else
        sheaf_text_printf(text,
                          "A chain of %s dependent tasks took %.0f%% of the run, so more slots "
                          "will not help: shorten the chain, starting with “%.200s” (%s).",
                          sheaf_show_count(run->critical_path.count).text, share, id,
                          sheaf_show_duration(in_seconds(longest.end - longest.begin)).text);
}

static void on_queueing(const struct timeline *timeline, const struct findings *found,
                        struct sheaf_text *text)
{
    const struct sheaf_goal *goal = &timeline->run->plan->goal;
    sheaf_text_printf(text, "Queueing cost %.0f%% of the slots’ time: ",
                      percent(timeline->figures.queued, found->slot_time));
    if (goal->dispatch == SHEAF_DISPATCH_FIXED && timeline->run->runner_count > goal->slots)
        sheaf_text_add(text, "with --dispatch pull, each slot queues once instead of once a job.");
    else
        sheaf_text_printf(text,
                          "a worker waited %s on average, so try a less busy queue, or fewer "
                          "slots or a shorter --job-time, which are often granted sooner.",
                          sheaf_show_duration(found->mean_queueing).text);
}

static void on_tail(const struct timeline *timeline, const struct findings *found,
                    struct sheaf_text *text)
{
    const struct sheaf_figures *run = &timeline->figures;
    sheaf_text_printf(text, "The idle tail cost %.0f%% of the slots’ time",
                      percent(run->tail, found->slot_time));
    if (found->error > found->expected / 4) {
        sheaf_text_printf(text, ", and the plan had %s runtimes: next time add “--history ",
                          found->expected > 0 ? "poor" : "no");
        sheaf_text_add_word(text, timeline->run->path);
        sheaf_text_add(text, "”, so that long tasks start first.");
    } else if (run->jobs && run->tasks > 2 * run->jobs) {
        sheaf_text_add(text,
                       ": smaller jobs, as from --clusterer factoring, would end closer together.");
    } else {
        sheaf_text_add(text, ": split the tasks that ran last, or use fewer slots.");
    }
}

static void on_waiting(const struct timeline *timeline, const struct findings *found,
                       struct sheaf_text *text)
{
    const struct sheaf_figures *run = &timeline->figures;
    sheaf_text_printf(text, "Slots stood idle between tasks for %.0f%% of their time",
                      percent(run->waiting, found->slot_time));
    if (found->wall < TINY_TASK * run->done)
        sheaf_text_printf(text, ", and a task took only %s on average: give each more to do.",
                          sheaf_show_duration(found->wall / run->done).text);
    else if (sheaf_edge_count(timeline->run->flow))
        sheaf_text_add(text, ": look for tasks that many others wait for, and split them.");
    else
        sheaf_text_add(text,
                       ": check whether requests for memory, cores or GPUs keep tasks waiting.");
}

static void on_full_use(const struct sheaf_figures *run, const struct findings *found,
                        struct sheaf_text *text)
{
    sheaf_text_printf(text, "The slots were busy for %.0f%% of their time",
                      percent(run->working + run->wasted, found->slot_time));
    if (found->cpu < found->wall / 4)
        sheaf_text_add(text, ", but the tasks mostly waited rather than computed: unless they "
                             "compete for a disk or a server, raise -j past the number of cores.");
    else
        sheaf_text_printf(text,
                          ", so to finish sooner, add cores; the critical path alone takes %s.",
                          sheaf_show_duration(run->critical_time).text);
}

static void on_finished_run(const struct timeline *timeline, const struct findings *found,
                            struct sheaf_text *text)
{
    const struct sheaf_figures *run = &timeline->figures;
    double worst = fmax(fmax(run->wasted, run->queued), fmax(run->waiting, run->tail));
    if (run->critical_path.count && run->critical_time > 0.8 * run->elapsed)
        on_critical_path(timeline, text);
    else if (worst <= NOTABLE * found->slot_time)
        on_full_use(run, found, text);
    else if (worst == run->wasted)
        sheaf_text_printf(text,
                          "Attempts that failed or were cut short cost %.0f%% of the slots’ "
                          "time: the timeline says why each ended, and that is what to mend.",
                          percent(run->wasted, found->slot_time));
    else if (worst == run->queued)
        on_queueing(timeline, found, text);
    else if (worst == run->tail)
        on_tail(timeline, found, text);
    else
        on_waiting(timeline, found, text);
}

void give_advice(struct timeline *timeline)
{
    const struct sheaf_figures *run = &timeline->figures;
    struct findings found = examine(timeline);
    struct sheaf_text *text = &timeline->advice;
    if (run->failed)
        on_failures(run, &found, text);
    else if (run->done < run->tasks && run->live)
        sheaf_text_add(text, "The run is still going, so it is too early to say what to change.");
    else if (run->done < run->tasks)
        sheaf_text_add(text, "No task is running. Unless workers are still queued, run the same "
                             "command again to resume.");
    else if (!run->tasks)
        sheaf_text_add(text, "The input holds no tasks.");
    /* A few failures leave the run's shape much as it would have been. */
    if (run->done && !run->running && !run->pending &&
        run->failed + run->blocked <= run->tasks / 20) {
        sheaf_text_add(text, run->failed ? " " : "");
        on_finished_run(timeline, &found, text);
    }
}
