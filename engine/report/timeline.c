/* When each attempt and each runner began and ended. */
#include "engine/report/timeline.h"
#include "engine/rundir/measures.h"
#include <sys/param.h>

/* Slots that never ran a task are drawn only up to this many for one runner. */
enum { MAX_IDLE_SLOTS = 1024 };

/* Keeps a stored time where it cannot overflow, even as nanoseconds. */
static int64_t bounded(int64_t time)
{
    return MIN(MAX(time, 0), INT64_MAX / TICKS / 2);
}

static bool is_failure(const struct result *result)
{
    switch (result->ending) {
    case SHEAF_ENDING_EXIT:
        return result->status != 0;
    case SHEAF_ENDING_NONE:
    case SHEAF_ENDING_INTERRUPTED:
    case SHEAF_ENDING_LOST:
        return result->state == SHEAF_FAILED;
    default:
        return true;
    }
}

struct episode episode_of(const struct timeline *timeline, uint32_t context)
{
    const struct run *run = timeline->run;
    size_t index = context - 1;
    struct episode episode = {.task = (uint32_t)index};
    const struct result *result;
    if (index < run->count) {
        result = &run->results[index];
    } else if ((index -= run->count) < run->earlier_count) {
        result = &run->earlier[index].result;
        episode.task =
            run->earlier[index].task < run->count ? run->earlier[index].task : SHEAF_NONE;
    } else {
        result = &run->retired[index - run->earlier_count].result;
        episode.task = SHEAF_NONE;
    }
    if (!result->attempt || result->runner >= run->runner_count)
        return episode;
    episode.result = result;
    episode.begin = bounded(result->start ? result->start : run->runners[result->runner].started);
    episode.end = episode.begin + bounded(result->wall);
    if (result->state == SHEAF_RUNNING && context <= run->count) {
        episode.outcome = EPISODE_RUNNING;
        episode.end = MAX(episode.end, timeline->now);
    } else if (is_failure(result)) {
        episode.outcome = EPISODE_FAILED;
    } else {
        episode.outcome = result->ending == SHEAF_ENDING_EXIT ? EPISODE_DONE : EPISODE_CUT_SHORT;
    }
    return episode;
}

uint32_t episode_cores(const struct timeline *timeline, const struct episode *episode)
{
    return attempt_cores(timeline->run, episode->task, episode->result);
}

/* When the last of the task's parents ended, as far as that came before this attempt. */
static int64_t ready_time(const struct timeline *timeline, const struct episode *episode)
{
    int64_t ready = 0;
    if (episode->task == SHEAF_NONE)
        return ready;
    struct sheaf_span parents = sheaf_task_parents(timeline->run->flow, episode->task);
    for (uint32_t i = 0; i < parents.count; i++) {
        int64_t end = episode_of(timeline, parents.at[i] + 1).end;
        ready = MAX(ready, MIN(end, episode->begin));
    }
    return ready;
}

/* What a runner's attempts say of it. */
struct seen {
    int64_t first_ready;
    bool any;
};

int timeline_init(struct timeline *timeline)
{
    const struct run *run = timeline->run;
    size_t contexts = 1 + run->count + run->earlier_count + run->retired_count;
    if (contexts > INT32_MAX)
        return sheaf_fail(timeline->ctx, "%s has too many attempts to trace", run->path);
    timeline->contexts = (uint32_t)contexts;
    SHEAF_AUTOFREE struct seen *seen = sheaf_alloc(timeline->ctx, run->runner_count, sizeof *seen);
    timeline->stays = sheaf_alloc(timeline->ctx, run->runner_count, sizeof *timeline->stays);
    if (!seen || !timeline->stays)
        return -1;
    for (size_t i = 0; i < run->runner_count; i++) {
        const struct runner_record *runner = &run->runners[i];
        int64_t end = MAX(runner->ended, runner->closed ? runner->started : timeline->now);
        timeline->stays[i] = (struct stay){.begin = bounded(runner->started),
                                           .end = bounded(MAX(end, runner->started)),
                                           .cores = MAX(runner->cores, 1),
                                           .width = 1};
        seen[i].first_ready = INT64_MAX;
    }
    for (uint32_t context = 1; context < contexts; context++) {
        struct episode episode = episode_of(timeline, context);
        if (!episode.result)
            continue;
        uint32_t runner = episode.result->runner;
        struct stay *stay = &timeline->stays[runner];
        stay->begin = MIN(stay->begin, episode.begin);
        stay->end = MAX(stay->end, episode.end);
        stay->width = MAX(stay->width, episode.result->slot + 1u);
        seen[runner].any = true;
        if (run->runners[runner].queued) {
            int64_t ready = ready_time(timeline, &episode);
            seen[runner].first_ready = MIN(seen[runner].first_ready, ready);
        }
    }
    for (size_t i = 0; i < run->runner_count; i++) {
        struct stay *stay = &timeline->stays[i];
        /* Waiting for parents is not the scheduler's doing. */
        stay->queued = MIN(MAX(bounded(run->runners[i].queued), seen[i].first_ready), stay->begin);
        stay->width = MAX(stay->width, MIN(stay->cores, MAX_IDLE_SLOTS));
        /* It had nothing to do, or its tasks have since been edited and forgotten. */
        if (!seen[i].any && run->runners[i].closed)
            stay->width = 0;
    }
    return 0;
}

void timeline_free(struct timeline *timeline)
{
    free(timeline->stays);
    free(timeline->sittings);
    free(timeline->critical_path);
    free(timeline->expected);
    free(timeline->cpu_time);
    free(timeline->peak_memory);
    free(timeline->memory);
    free(timeline->timeout);
    free(timeline->cores);
    free(timeline->blocker);
    free(timeline->ending);
    sheaf_text_free(&timeline->advice);
    sheaf_text_free(&timeline->directory);
}

uint32_t *order_by(struct sheaf_ctx *ctx, const int64_t *key, size_t count)
{
    uint32_t *order = sheaf_alloc(ctx, count, sizeof *order);
    for (uint32_t i = 0; order && i < count; i++)
        order[i] = i;
    if (!order || sheaf_sort(ctx, order, count, key, SHEAF_ASCENDING) == 0)
        return order;
    free(order);
    return NULL;
}
