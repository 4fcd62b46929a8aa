/* Where the slots' time went. A sitting is a stretch in which some runner was queued or alive. Its
 * capacity is the most cores that it held or, within the plan's slots, asked for at once; at each
 * moment those are busy, queued for, or idle. */
#include "engine/report/timeline.h"
#include <sys/param.h>

/* A shorter gap, as between two workers on hosts whose clocks differ, is no pause. */
enum { LEAST_PAUSE = SHEAF_SECOND };

enum level { QUEUED, HELD, WORKING, WASTED, LEVELS };

/* Each interval raises one level by its cores. Event 2i is the beginning of interval i, and event
 * 2i + 1 its end. */
struct events {
    int64_t *time;
    struct interval {
        uint32_t cores;
        enum level level;
    } * interval;
    uint32_t *order;
    size_t count;
};

static void add_interval(struct events *events, enum level level, int64_t begin, int64_t end,
                         uint32_t cores)
{
    events->interval[events->count / 2] = (struct interval){cores, level};
    events->time[events->count++] = begin;
    events->time[events->count++] = end;
}

static int gather(const struct timeline *timeline, struct events *events)
{
    const struct run *run = timeline->run;
    size_t intervals = 2 * run->runner_count + timeline->contexts;
    events->time = sheaf_alloc(timeline->ctx, 2 * intervals, sizeof *events->time);
    events->interval = sheaf_alloc(timeline->ctx, intervals, sizeof *events->interval);
    if (!events->time || !events->interval)
        return -1;
    for (size_t i = 0; i < run->runner_count; i++) {
        const struct stay *stay = &timeline->stays[i];
        if (!stay->width)
            continue;
        add_interval(events, QUEUED, stay->queued, stay->begin, stay->cores);
        add_interval(events, HELD, stay->begin, stay->end, stay->cores);
    }
    for (uint32_t context = 1; context < timeline->contexts; context++) {
        struct episode episode = episode_of(timeline, context);
        if (episode.result)
            add_interval(events, episode.outcome <= EPISODE_RUNNING ? WORKING : WASTED,
                         episode.begin, episode.end, episode_cores(timeline, &episode));
    }
    return (events->order = order_by(timeline->ctx, events->time, events->count)) ? 0 : -1;
}

static int64_t time_at(const struct events *events, size_t place)
{
    return events->time[events->order[place]];
}

/* Applies the event at `place`, or with a `direction` of -1 undoes it. */
static void apply(const struct events *events, size_t place, int64_t direction, int64_t *level)
{
    uint32_t event = events->order[place];
    const struct interval *interval = &events->interval[event / 2];
    level[interval->level] += (event % 2 ? -direction : direction) * interval->cores;
}

/* Returns the last event of the sitting that begins at `first`. */
static size_t measure_sitting(const struct timeline *timeline, const struct events *events,
                              size_t first, int64_t *capacity)
{
    const struct sheaf_goal *goal = &timeline->run->plan->goal;
    int64_t level[LEVELS] = {0}, planned = (int64_t)goal->slots * MIN(goal->job_cores, INT32_MAX);
    size_t place = first;
    for (*capacity = 0; place + 1 < events->count; place++) {
        apply(events, place, 1, level);
        int64_t gap = time_at(events, place + 1) - time_at(events, place);
        if (gap >= LEAST_PAUSE && !level[QUEUED] && !level[HELD])
            break;
        int64_t asked = MIN(level[HELD] + level[QUEUED], planned);
        int64_t held = MAX(level[HELD], level[WORKING] + level[WASTED]);
        if (gap)
            *capacity = MAX(*capacity, MAX(held, asked));
    }
    return place;
}

/* Backwards, because the tail is the capacity that is never needed again. */
static void account_sitting(struct sheaf_figures *figures, const struct events *events,
                            size_t first, size_t last, int64_t capacity)
{
    int64_t level[LEVELS] = {0}, needed = 0;
    for (size_t place = last; place > first; place--) {
        apply(events, place, -1, level);
        double seconds = in_seconds(time_at(events, place) - time_at(events, place - 1));
        if (seconds == 0)
            continue;
        int64_t busy = level[WORKING] + level[WASTED];
        int64_t queued = MIN(level[QUEUED], capacity - MAX(level[HELD], busy));
        int64_t idle = capacity - busy - queued;
        needed = MAX(needed, busy);
        int64_t tail = MIN(idle, capacity - needed);
        figures->working += seconds * (double)level[WORKING];
        figures->wasted += seconds * (double)level[WASTED];
        figures->queued += seconds * (double)queued;
        figures->waiting += seconds * (double)(idle - tail);
        figures->tail += seconds * (double)tail;
    }
}

int account_slot_time(struct timeline *timeline)
{
    struct sheaf_figures *figures = &timeline->figures;
    struct events events = {0};
    figures->sittings = timeline->sittings =
        sheaf_alloc(timeline->ctx, 2 * timeline->run->runner_count, sizeof *timeline->sittings);
    int result = timeline->sittings ? gather(timeline, &events) : -1;
    for (size_t first = 0, last; result == 0 && first < events.count; first = last + 1) {
        int64_t capacity;
        last = measure_sitting(timeline, &events, first, &capacity);
        account_sitting(figures, &events, first, last, capacity);
        timeline->sittings[figures->sitting_times++] = time_at(&events, first) * TICKS;
        timeline->sittings[figures->sitting_times++] = time_at(&events, last) * TICKS;
        figures->elapsed += in_seconds(time_at(&events, last) - time_at(&events, first));
    }
    free(events.time);
    free(events.interval);
    free(events.order);
    return result;
}
