/* What to change: failures first, then whatever lost most of the slots' time. */
#include "core/base/printable.h"
#include "engine/report/timeline.h"
#include <math.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

/* A smaller share of the slots' time is not worth a change. */
#define NOTABLE 0.15
/* Seconds under which starting a task is much of its cost. */
#define TINY_TASK 0.02

/* What the advice rests on, beside the figures. */
struct findings {
    double slot_time;
    double wall, core_time, cpu; /* of the tasks that are done */
    double error;                /* how far those were from their expected runtimes, in all */
    double expected;
    uint32_t timed_out, out_of_memory;
    uint32_t own_timeouts; /* of those that timed out, how many had a limit that beats --timeout */
    uint32_t cut_short, left_out;
    bool spares_slots;    /* the plan has fewer workers than -j allows, so a higher -j adds none */
    double mean_queueing; /* of a worker */
    int processors;       /* of this machine, if the run was a local one here; otherwise 0 */
};

/* A run does not record the size of its machine. */
static int count_processors(const struct run *run)
{
    char host[RUNNER_TEXT_SIZE] = "";
    gethostname(host, sizeof host - 1);
    for (size_t i = 0; i < run->runner_count; i++)
        if (*run->runners[i].worker_id || strcmp(run->runners[i].host, host) != 0)
            return 0;
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 0;
}

static struct findings examine(const struct timeline *timeline)
{
    const struct sheaf_figures *run = &timeline->figures;
    struct findings found = {.slot_time = run->working + run->wasted + run->queued + run->waiting +
                                          run->tail};
    for (uint32_t context = 1; context <= run->tasks; context++) {
        struct episode episode = episode_of(timeline, context);
        if (!episode.result)
            continue;
        bool has_failed = episode.result->state == SHEAF_FAILED;
        bool timed_out = has_failed && run->ending[context] == SHEAF_ENDING_TIMEOUT;
        found.timed_out += timed_out;
        found.own_timeouts += timed_out && run->timeout[context] > 0;
        found.out_of_memory += has_failed && run->ending[context] == SHEAF_ENDING_MEMORY;
        found.cut_short += episode.outcome == EPISODE_CUT_SHORT;
        if (episode.outcome != EPISODE_DONE)
            continue;
        double wall = in_seconds(episode.end - episode.begin);
        found.wall += wall;
        found.core_time += wall * run->cores[context];
        found.cpu += in_seconds(episode.result->cpu);
        found.expected += fmax(0, run->expected[context]);
        found.error += fabs(wall - fmax(0, run->expected[context]));
    }
    for (size_t i = 0, count = timeline->run->runner_count; i < count; i++)
        found.mean_queueing +=
            in_seconds(timeline->stays[i].begin - timeline->stays[i].queued) / (double)count;
    found.left_out = count_left_out(timeline->run);
    found.spares_slots = timeline->run->plan->goal.slots < timeline->run->plan->ceiling;
    found.processors = count_processors(timeline->run);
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
        sheaf_text_printf(text, ". Time-outs are the main cause: raise %s",
                          found->own_timeouts ? "the timeout that their kind or their row gives"
                                              : "--timeout");
    else if (2 * found->out_of_memory > run->failed)
        sheaf_text_add(text, ". Lack of memory is the likely cause: ask for more, as “Requested "
                             "and used” suggests");
    else
        sheaf_text_printf(text, ". Mend what “sheaf logs --failed -d %s” shows", run->directory);
    sheaf_text_add(text, ", then run the same command again; what is done stays done.");
}

static void on_unfinished_run(const struct sheaf_figures *run, const struct findings *found,
                              struct sheaf_text *text)
{
    if (run->live) {
        sheaf_text_printf(text, "The run is still going%s.",
                          run->failed ? "" : ", so it is too early to say what to change");
        return;
    }
    if (found->left_out == run->pending) {
        sheaf_text_printf(text, "The latest plan left out %s task%s, as --only does.",
                          sheaf_show_count(run->pending).text, plural(run->pending));
        return;
    }
    sheaf_text_printf(text, "The run stopped with %s task%s left to run",
                      sheaf_show_count(run->pending).text, plural(run->pending));
    if (found->cut_short)
        sheaf_text_printf(text, ", %s of them cut short", sheaf_show_count(found->cut_short).text);
    sheaf_text_add(text, run->failed ? "." : ": run the same command again to resume.");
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
        sheaf_text_printf(text,
                          ", and the plan had %s runtimes: next time add “--history %s”, so that "
                          "long tasks start first.",
                          found->expected > 0 ? "poor" : "no", run->directory);
    } else if (run->jobs && run->tasks > 2 * run->jobs) {
        sheaf_text_add(
            text, ": smaller bundles, as from --clusterer factoring, would end closer together.");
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

/* A task that waits for a core looks like one that waits for a server. What tells them apart is how
 * many cores the tasks kept busy together. */
static double cores_busy(const struct sheaf_figures *run, const struct findings *found)
{
    return run->elapsed > 0 ? found->cpu / run->elapsed : 0;
}

/* If they kept more busy than there are, then the run had other processors than this process. */
static bool lacked_cores(const struct sheaf_figures *run, const struct findings *found)
{
    double processors = found->processors, busy = cores_busy(run, found);
    return found->core_time > 1.5 * processors * run->elapsed && busy > 0.7 * processors &&
           busy < 1.1 * processors;
}

static void on_lack_of_cores(const struct sheaf_figures *run, const struct findings *found,
                             struct sheaf_text *text)
{
    sheaf_text_printf(text,
                      "On average %.0f busy slots competed for this machine’s %d core%s, so more "
                      "slots will not help: to finish sooner, use more cores.",
                      found->core_time / run->elapsed, found->processors,
                      plural((uint64_t)found->processors));
}

static void on_full_use(const struct sheaf_figures *run, const struct findings *found,
                        struct sheaf_text *text)
{
    sheaf_text_printf(text, "The slots were busy for %.0f%% of their time",
                      percent(run->working + run->wasted, found->slot_time));
    if (found->spares_slots)
        sheaf_text_add(text, ", but the plan used fewer workers than -j allows.");
    else if (found->core_time > 1.5 * found->wall && found->cpu < found->core_time / 2)
        sheaf_text_printf(text,
                          ", but a task held %.1f cores on average and used %.1f: with fewer "
                          "cores each, more would run at once.",
                          found->core_time / found->wall, found->cpu / found->wall);
    else if (found->cpu >= found->core_time / 4)
        sheaf_text_printf(text,
                          ", so to finish sooner, add cores; the critical path alone takes %s.",
                          sheaf_show_duration(run->critical_time).text);
    else if (cores_busy(run, found) < 0.1)
        sheaf_text_add(text, ", but the tasks mostly waited rather than computed: unless they "
                             "compete for a disk or a server, raise -j.");
    else
        sheaf_text_printf(text,
                          ", but together the tasks kept only %.1f cores busy. More slots will "
                          "help only if there were cores to spare, and the tasks do not "
                          "compete for a disk or a server.",
                          cores_busy(run, found));
}

static void on_finished_run(const struct timeline *timeline, const struct findings *found,
                            struct sheaf_text *text)
{
    const struct sheaf_figures *run = &timeline->figures;
    double worst = fmax(fmax(run->wasted, run->queued), fmax(run->waiting, run->tail));
    if (lacked_cores(run, found))
        on_lack_of_cores(run, found, text);
    else if (run->critical_path.count && run->critical_time > 0.8 * run->elapsed)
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

static int on_budget(const struct timeline *timeline, struct sheaf_text *text)
{
    double predicted = timeline->figures.predicted, seconds = time_at_any_cost(timeline);
    if (seconds > 0 && seconds < (1 - NOTABLE) * predicted)
        sheaf_text_printf(text,
                          " If time matters more than core-hours, “--dispatch best --budget none” "
                          "should plan for about %s instead of %s.",
                          sheaf_show_duration(seconds).text, sheaf_show_duration(predicted).text);
    return seconds < 0 ? -1 : 0;
}

int give_advice(struct timeline *timeline)
{
    const struct sheaf_figures *run = &timeline->figures;
    struct findings found = examine(timeline);
    struct sheaf_text *text = &timeline->advice;
    bool is_over = !run->running && !run->pending;
    if (!run->tasks)
        sheaf_text_add(text, "The input holds no tasks.");
    if (!is_over)
        on_unfinished_run(run, &found, text);
    if (run->failed) {
        sheaf_text_add(text, is_over ? "" : " ");
        on_failures(run, &found, text);
    }
    /* A few failures leave the run's shape much as it would have been. */
    if (!is_over || !run->done || run->failed + run->blocked > run->tasks / 20)
        return 0;
    sheaf_text_add(text, run->failed ? " " : "");
    on_finished_run(timeline, &found, text);
    return on_budget(timeline, text);
}
