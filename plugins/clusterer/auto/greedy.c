/* Building a plan in the order of time, for graphs whose levels mean little. Whenever a slot is
 * free, a job is made of the most urgent ready task and of as many more as it can take without
 * holding up the end: other ready tasks, and those that wait only for the job's own. */
#include "search.h"
#include <math.h>

struct greedy {
    struct problem *p;
    const struct temper *temper;
    struct draft draft;
    int64_t toll;              /* what an edge between jobs is taken to cost */
    int64_t *urgency;          /* the longest path from each task's start to the end, with tolls */
    uint32_t *waiting;         /* each task's parents that have not ended */
    uint32_t *inside;          /* those of them in the job in hand */
    uint32_t *members, *first; /* job j holds members[first[j]] up to members[first[j + 1]] */
    int64_t ready_work;
    double slot_time; /* all the work, and the overhead and idleness so far */

    struct sheaf_heap running; /* jobs, by their ends */

    /* Tasks, most urgent first. */
    struct sheaf_heap ready;
    struct sheaf_heap enabled;  /* tasks that wait only for the job in hand */
    struct sheaf_heap awaiting; /* all tasks that wait for it */
};

static struct sheaf_span before(const struct greedy *g, uint32_t task)
{
    if (g->temper->backward)
        return sheaf_task_children(g->p->flow, task);
    return sheaf_task_parents(g->p->flow, task);
}

static struct sheaf_span after(const struct greedy *g, uint32_t task)
{
    if (g->temper->backward)
        return sheaf_task_parents(g->p->flow, task);
    return sheaf_task_children(g->p->flow, task);
}

static int push(struct greedy *g, struct sheaf_heap *heap, uint32_t task)
{
    g->p->steps += 6;
    return sheaf_heap_push(g->p->ctx, heap, -g->urgency[task], task);
}

static int make_ready(struct greedy *g, uint32_t task)
{
    g->ready_work += g->p->runtime[task];
    return push(g, &g->ready, task);
}

static int prepare(struct greedy *g)
{
    struct sheaf_span order = sheaf_workflow_order(g->p->flow);
    for (uint32_t i = 0; i < order.count; i++) {
        uint32_t task = order.at[g->temper->backward ? i : order.count - 1 - i];
        struct sheaf_span next = after(g, task);
        for (uint32_t j = 0; j < next.count; j++)
            g->urgency[task] = max(g->urgency[task], g->toll + g->urgency[next.at[j]]);
        g->urgency[task] += g->p->runtime[task];
        g->slot_time += (double)g->p->runtime[task];
        g->draft.job_of[task] = SHEAF_NONE;
        if ((g->waiting[task] = before(g, task).count) == 0 && make_ready(g, task) < 0)
            return -1;
    }
    g->p->steps += 8 * (int64_t)g->p->tasks + 4 * (int64_t)g->p->edges;
    return 0;
}

/* Adds the first task of `from` to the job in hand. */
static int take(struct greedy *g, struct sheaf_heap *from)
{
    uint32_t task = sheaf_heap_pop(from).item, job = g->draft.jobs;
    g->ready_work -= from == &g->ready ? g->p->runtime[task] : 0;
    g->members[g->first[job + 1]++] = task;
    g->draft.job_of[task] = job;
    struct sheaf_span next = after(g, task);
    for (uint32_t i = 0; i < next.count; i++) {
        uint32_t child = next.at[i];
        if (g->inside[child]++ == 0 && push(g, &g->awaiting, child) < 0)
            return -1;
        if (g->inside[child] == g->waiting[child] && push(g, &g->enabled, child) < 0)
            return -1;
    }
    return 0;
}

/* What must follow the job in hand if it takes `task` too, which may be SHEAF_NONE. */
static int64_t tail_with(struct greedy *g, uint32_t task)
{
    struct sheaf_heap *heap = &g->awaiting;
    while (heap->count && g->draft.job_of[heap->entries[0].item] != SHEAF_NONE)
        sheaf_heap_pop(heap);
    int64_t tail = task == SHEAF_NONE ? 0 : g->urgency[task] - g->p->runtime[task];
    /* If the task is the heap's first, the next is one of the two below it. */
    size_t look = heap->count && heap->entries[0].item == task ? 3 : 1;
    for (size_t i = 0; i < look && i < heap->count; i++)
        if (heap->entries[i].item != task)
            tail = max(tail, g->toll - heap->entries[i].key);
    return tail;
}

/* Whether the job in hand, now `work` long, should take the first task of `from`. It must end by
 * `horizon` with all that follows it, or no later than it would anyway. */
static bool wants(struct greedy *g, const struct sheaf_heap *from, int64_t work, int64_t horizon,
                  int64_t longest)
{
    if (!from->count)
        return false;
    const struct problem *p = g->p;
    uint32_t task = from->entries[0].item;
    int64_t more = work + p->runtime[task], path = more + tail_with(g, task);
    if (more > p->capacity || class_of(p, task) != class_of(p, g->members[g->first[g->draft.jobs]]))
        return false;
    if (from == &g->enabled && path <= work + tail_with(g, SHEAF_NONE))
        return true;
    return path <= horizon && more - p->runtime[task] / 2 <= longest;
}

static int start_job(struct greedy *g, int64_t now)
{
    struct problem *p = g->p;
    const struct temper *temper = g->temper;
    uint32_t job = g->draft.jobs, first = g->ready.entries[0].item;
    double idle = p->slots - (double)g->running.count, rivals = temper->rivals * p->slots;
    int64_t grain = (int64_t)(temper->grain * (double)p->overhead);
    int64_t share = min(grain, (int64_t)((double)g->ready_work / fmax(idle, rivals)));
    int64_t left = max(g->urgency[first], (int64_t)(g->slot_time / p->slots) - now - p->overhead);
    int64_t horizon = left + (int64_t)(temper->leeway * (double)p->overhead), work = 0;

    g->first[job + 1] = g->first[job];
    for (struct sheaf_heap *from = &g->ready;;) {
        work += p->runtime[from->entries[0].item];
        if (take(g, from) < 0)
            return -1;
        if (wants(g, &g->enabled, work, horizon, grain))
            from = &g->enabled;
        else if (wants(g, &g->ready, work, horizon, share))
            from = &g->ready;
        else
            break;
    }
    for (size_t i = 0; i < g->awaiting.count; i++)
        g->inside[g->awaiting.entries[i].item] = 0;
    g->awaiting.count = g->enabled.count = 0;
    g->slot_time += (double)p->overhead;
    return sheaf_heap_push(p->ctx, &g->running, now + p->overhead + work, g->draft.jobs++);
}

static int end_job(struct greedy *g, uint32_t job)
{
    for (uint32_t i = g->first[job]; i < g->first[job + 1]; i++) {
        struct sheaf_span next = after(g, g->members[i]);
        for (uint32_t j = 0; j < next.count; j++) {
            uint32_t child = next.at[j];
            if (--g->waiting[child] == 0 && g->draft.job_of[child] == SHEAF_NONE &&
                make_ready(g, child) < 0)
                return -1;
        }
    }
    return 0;
}

static int run(struct greedy *g)
{
    struct problem *p = g->p;
    for (int64_t now = 0;;) {
        while (g->ready.count && g->running.count < p->slots)
            if (start_job(g, now) < 0)
                return -1;
        if (!g->running.count)
            break;

        int64_t next = g->running.entries[0].key;
        g->slot_time += (double)(next - now) * (double)(p->slots - g->running.count);
        now = next;
        while (g->running.count && g->running.entries[0].key == now)
            if (end_job(g, sheaf_heap_pop(&g->running).item) < 0)
                return -1;
    }
    for (uint32_t task = 0; g->temper->backward && task < p->tasks; task++)
        g->draft.job_of[task] = g->draft.jobs - 1 - g->draft.job_of[task];
    return 0;
}

int greedy_build(struct problem *p, const struct temper *temper, struct schedule *schedule)
{
    SHEAF_AUTOFREE int64_t *urgency = sheaf_alloc(p->ctx, p->tasks, sizeof *urgency);
    SHEAF_AUTOFREE uint32_t *room = sheaf_alloc(p->ctx, 5 * (size_t)p->tasks + 1, sizeof *room);
    if (!urgency || !room)
        return -1;
    struct greedy g = {.p = p,
                       .temper = temper,
                       .toll = (int64_t)(temper->toll * (double)p->overhead),
                       .urgency = urgency,
                       .draft.job_of = room,
                       .waiting = room + p->tasks,
                       .inside = room + 2 * (size_t)p->tasks,
                       .members = room + 3 * (size_t)p->tasks,
                       .first = room + 4 * (size_t)p->tasks};
    int result = prepare(&g) < 0 || run(&g) < 0 ? -1 : 0;
    free(g.ready.entries);
    free(g.running.entries);
    free(g.enabled.entries);
    free(g.awaiting.entries);
    return result < 0 ? -1 : schedule_load(p, schedule, &g.draft);
}

struct temper temper_first(bool backward)
{
    return (struct temper){backward, .toll = 0.5, .grain = 16, .leeway = 0.5, .rivals = 0.25};
}

static double vary(struct problem *p, double value, double least, double most)
{
    if (random_below(p, 2))
        value *= pow(3, 2 * random_share(p) - 1);
    return fmax(least, fmin(most, value));
}

struct temper temper_near(struct problem *p, struct temper temper)
{
    temper.toll = vary(p, temper.toll, 0.05, 2);
    temper.grain = vary(p, temper.grain, 0.5, 1000);
    temper.leeway = vary(p, temper.leeway, 0.05, 100);
    temper.rivals = vary(p, temper.rivals, 0.02, 2);
    return temper;
}
