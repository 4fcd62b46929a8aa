/* The cost model, as the host simulates it, on a schedule. This is the search's inner loop. */
#include "schedule.h"

/* What simulating one job costs, in steps. */
enum { JOB_STEPS = 10 };

int timing_init(struct problem *p, struct timing *timing, uint32_t jobs)
{
    timing->start = sheaf_alloc(p->ctx, jobs, sizeof *timing->start);
    timing->tail = sheaf_alloc(p->ctx, jobs, sizeof *timing->tail);
    timing->order = sheaf_alloc(p->ctx, jobs, sizeof *timing->order);
    return timing->start && timing->tail && timing->order ? 0 : -1;
}

void timing_free(struct timing *timing)
{
    free(timing->start);
    free(timing->tail);
    free(timing->order);
}

static int start(struct problem *p, struct schedule *s, uint32_t job, int64_t now)
{
    s->timing.start[job] = now;
    s->timing.order[s->timing.count++] = job;
    int64_t end = now + p->overhead + s->job[job].work;
    s->timing.makespan = max(s->timing.makespan, end);
    return sheaf_heap_push(p->ctx, &s->running, end, job);
}

/* Fills the free slots, now that the first `count` of `released` are ready too. */
static int fill_slots(struct problem *p, struct schedule *s, uint32_t count, int64_t now)
{
    bool contested = s->running.count + s->ready.count + count > p->slots;
    if (contested) {
        for (uint32_t i = 0; i < count; i++)
            if (sheaf_heap_push(p->ctx, &s->ready, s->job[s->released[i]].rank, s->released[i]) < 0)
                return -1;
        p->steps += JOB_STEPS / 2 * (int64_t)count;
    } else {
        for (uint32_t i = 0; i < count; i++)
            if (start(p, s, s->released[i], now) < 0)
                return -1;
    }
    while (s->ready.count && s->running.count < p->slots)
        if (start(p, s, sheaf_heap_pop(&s->ready).item, now) < 0)
            return -1;
    return 0;
}

int simulate(struct problem *p, struct schedule *s, int64_t limit)
{
    uint32_t used = 0, released = 0, ended = 0;
    for (uint32_t job = 0; job < s->jobs; job++) {
        s->waiting[job] = s->job[job].parents;
        used += s->job[job].tasks.count > 0;
        if (s->job[job].tasks.count && !s->job[job].parents)
            s->released[released++] = job;
    }
    s->ready.count = s->running.count = s->timing.count = 0;
    s->timing.makespan = 0;

    int64_t links = 0;
    for (int64_t now = 0;;) {
        if (fill_slots(p, s, released, now) < 0)
            return -1;
        if (s->timing.count == used || !s->running.count || s->timing.makespan > limit)
            break;
        released = 0;
        now = s->running.entries[0].key;
        while (s->running.count && s->running.entries[0].key == now) {
            uint32_t job = s->ended[ended++] = sheaf_heap_pop(&s->running).item;
            const struct link *children = children_of(s, job);
            uint32_t count = s->job[job].children.count;
            for (uint32_t i = 0; i < count; i++)
                if (--s->waiting[children[i].job] == 0)
                    s->released[released++] = children[i].job;
            links += count;
        }
    }
    if (s->timing.count < used || s->timing.makespan > limit)
        s->timing.makespan = UNLIMITED;
    p->steps += s->jobs / 2 + JOB_STEPS * (int64_t)s->timing.count + links / 3;
    return 0;
}

void find_tails(struct problem *p, struct schedule *s)
{
    struct timing *t = &s->timing;
    /* At first each entry holds the job's own time too. */
    for (uint32_t i = 0; i < t->count; i++)
        t->tail[t->order[i]] = 0;
    int64_t links = 0;
    for (uint32_t i = t->count; i-- > 0;) {
        uint32_t job = t->order[i], count = s->job[job].children.count;
        const struct link *children = children_of(s, job);
        int64_t tail = t->tail[job];
        for (uint32_t j = 0; j < count; j++)
            tail = max(tail, t->tail[children[j].job]);
        t->tail[job] = tail + p->overhead + s->job[job].work;
        /* The job took the slot that had been free the longest. */
        if (i >= p->slots)
            t->tail[s->ended[i - p->slots]] = t->tail[job];
        links += count;
    }
    for (uint32_t i = 0; i < t->count; i++)
        t->tail[t->order[i]] -= p->overhead + s->job[t->order[i]].work;
    p->steps += 3 * (int64_t)t->count + links / 3;
}
