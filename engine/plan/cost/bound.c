/* A makespan that no plan can beat.
 *
 * Each task gets a head, before which no plan can start it, and by the same argument on the
 * reversed graph a tail that must follow it. Any set of tasks then needs its least head, its work
 * spread over every core, and its least tail. */
#include "engine/plan/cost/cost.h"
#include <string.h>

/* Up to this many tasks a head rests on all ancestors, which costs quadratic time. Beyond, it
 * rests on the parents alone. */
enum { ANCESTOR_LIMIT = 5000, WORD_BITS = 64 };

struct problem {
    const struct sheaf_plan *plan;
    const int64_t *runtime;
    int64_t overhead;
    int64_t job_cores, all_cores;
};

/* One pass over the graph, forwards or backwards. */
struct pass {
    int64_t *end;        /* each task's head plus its runtime */
    uint32_t *before;    /* the tasks that precede the one in hand, latest end first */
    uint64_t *ancestors; /* a set of `words` words for each task; NULL in a large graph */
    size_t words;
    uint32_t *by_end, seen; /* with `ancestors`: the tasks so far, latest end first */
};

static int64_t max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static bool planned(const struct problem *p, uint32_t task)
{
    return p->plan->job_of[task] != SHEAF_NONE;
}

static int later_end_first(const void *a, const void *b, void *end)
{
    int64_t x = ((int64_t *)end)[*(const uint32_t *)a], y = ((int64_t *)end)[*(const uint32_t *)b];
    return (x < y) - (x > y);
}

static uint32_t list_parents(const struct problem *p, struct pass *pass, struct sheaf_span parents)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < parents.count; i++)
        if (planned(p, parents.at[i]))
            pass->before[count++] = parents.at[i];
    if (count > 1 && !pass->ancestors)
        qsort_r(pass->before, count, sizeof *pass->before, later_end_first, pass->end);
    return count;
}

/* Replaces the `count` parents in `before` by all the task's ancestors. */
static uint32_t list_ancestors(struct pass *pass, uint32_t task, uint32_t count)
{
    uint64_t *set = pass->ancestors + task * pass->words;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = pass->before[i];
        set[parent / WORD_BITS] |= UINT64_C(1) << parent % WORD_BITS;
        for (size_t word = 0; word < pass->words; word++)
            set[word] |= pass->ancestors[parent * pass->words + word];
    }
    uint32_t found = 0;
    for (uint32_t i = 0; count && i < pass->seen; i++) {
        uint32_t other = pass->by_end[i];
        pass->before[found] = other;
        found += set[other / WORD_BITS] >> other % WORD_BITS & 1;
    }
    return found;
}

static void insert_by_end(struct pass *pass, uint32_t task)
{
    uint32_t place = 0;
    while (place < pass->seen && pass->end[pass->by_end[place]] > pass->end[task])
        place++;
    memmove(pass->by_end + place + 1, pass->by_end + place,
            (pass->seen++ - place) * sizeof *pass->by_end);
    pass->by_end[place] = task;
}

/* In any plan, some prefix of `before` shares the task's job and runs on its cores. The next one
 * ends before that job gets a slot, and the rest need a job's overhead and their share of all the
 * cores. The head is the cheapest such prefix. */
static int64_t head_after(const struct problem *p, const struct pass *pass, uint32_t count)
{
    int64_t total = 0, inside = 0;
    for (uint32_t i = 0; i < count; i++)
        total += p->runtime[pass->before[i]];
    int64_t best = total / p->job_cores;
    for (uint32_t i = 0; i < count && inside / p->job_cores < best; i++) {
        int64_t slot =
            max(pass->end[pass->before[i]], p->overhead + (total - inside) / p->all_cores);
        if (slot + inside / p->job_cores < best)
            best = slot + inside / p->job_cores;
        inside += p->runtime[pass->before[i]];
    }
    return max(p->overhead + best, count ? pass->end[pass->before[0]] : 0);
}

static int find_heads(struct sheaf_ctx *ctx, const struct problem *p, bool backwards, int64_t *head)
{
    const struct sheaf_workflow *flow = p->plan->flow;
    size_t small = flow->count <= ANCESTOR_LIMIT ? flow->count : 0, words = small / WORD_BITS + 1;
    SHEAF_AUTOFREE uint32_t *before = sheaf_alloc(ctx, flow->count, sizeof *before);
    SHEAF_AUTOFREE uint32_t *by_end = sheaf_alloc(ctx, small, sizeof *by_end);
    SHEAF_AUTOFREE uint64_t *ancestors = sheaf_alloc(ctx, small * words, sizeof *ancestors);
    if (!before || !by_end || !ancestors)
        return -1;

    struct pass pass = {head, before, small ? ancestors : NULL, words, by_end, 0};
    struct sheaf_span order = sheaf_workflow_order(flow);
    for (uint32_t i = 0; i < order.count; i++) {
        uint32_t task = order.at[backwards ? order.count - 1 - i : i];
        if (!planned(p, task))
            continue;
        uint32_t count = list_parents(
            p, &pass, backwards ? sheaf_task_children(flow, task) : sheaf_task_parents(flow, task));
        if (small)
            count = list_ancestors(&pass, task, count);
        pass.end[task] = head_after(p, &pass, count) + p->runtime[task];
        if (small)
            insert_by_end(&pass, task);
    }
    for (uint32_t task = 0; task < flow->count; task++)
        head[task] = pass.end[task] - p->runtime[task];
    return 0;
}

/* Finds the worst set of tasks by Jackson's rule: on one machine as fast as all the cores, always
 * work on the released task with the longest tail. `left` holds each task's work. */
static int64_t worst_set(struct sheaf_ctx *ctx, const struct problem *p, struct sheaf_span by_head,
                         const int64_t *head, const int64_t *tail, int64_t *left)
{
    struct sheaf_heap pending = {0};
    int64_t bound = 0, now = 0, done = 0; /* `done` is the work since `now` */
    for (uint32_t i = 0; i <= by_head.count && bound >= 0; i++) {
        int64_t release = i < by_head.count ? head[by_head.at[i]] : INT64_MAX;
        while (pending.count && now + done / p->all_cores < release) {
            uint32_t task = pending.entries[0].item;
            int64_t step = left[task];
            if (now + (done + step) / p->all_cores >= release)
                step = (release - now) * p->all_cores - done;
            done += step;
            bound = max(bound, now + done / p->all_cores + tail[task]);
            if ((left[task] -= step) == 0)
                sheaf_heap_pop(&pending);
        }
        now = release;
        done = 0;
        if (i < by_head.count &&
            sheaf_heap_push(ctx, &pending, -tail[by_head.at[i]], by_head.at[i]) < 0)
            bound = -1;
    }
    free(pending.entries);
    return bound;
}

static int64_t graph_bound(struct sheaf_ctx *ctx, const struct problem *p)
{
    uint32_t tasks = p->plan->flow->count, count = 0;
    SHEAF_AUTOFREE int64_t *head = sheaf_alloc(ctx, tasks, sizeof *head);
    SHEAF_AUTOFREE int64_t *tail = sheaf_alloc(ctx, tasks, sizeof *tail);
    SHEAF_AUTOFREE int64_t *left = sheaf_alloc(ctx, tasks, sizeof *left);
    SHEAF_AUTOFREE uint32_t *by_head = sheaf_alloc(ctx, tasks, sizeof *by_head);
    if (!head || !tail || !left || !by_head || find_heads(ctx, p, false, head) < 0 ||
        find_heads(ctx, p, true, tail) < 0)
        return -1;

    int64_t path = 0;
    for (uint32_t task = 0; task < tasks; task++) {
        if (!planned(p, task))
            continue;
        tail[task] -= p->overhead; /* the head has paid for the task's own job */
        left[task] = p->runtime[task];
        path = max(path, head[task] + left[task] + tail[task]);
        by_head[count++] = task;
    }
    if (sheaf_sort(ctx, by_head, count, head, SHEAF_ASCENDING) < 0)
        return -1;
    int64_t work = worst_set(ctx, p, (struct sheaf_span){by_head, count}, head, tail, left);
    return work < 0 ? -1 : max(path, work);
}

/* Without edges every head is one overhead and every tail nothing. */
static int64_t list_bound(const struct problem *p)
{
    int64_t longest = 0, total = 0;
    for (uint32_t task = 0; task < p->plan->flow->count; task++) {
        if (planned(p, task)) {
            longest = max(longest, p->runtime[task]);
            total += p->runtime[task];
        }
    }
    return p->overhead + max(longest, total / p->all_cores);
}

int64_t plan_lower_bound(struct sheaf_ctx *ctx, const struct sheaf_plan *plan,
                         const int64_t *runtime)
{
    const struct sheaf_goal *goal = &plan->goal;
    int64_t slots = goal->slots < plan->flow->count ? goal->slots : plan->flow->count;
    if (slots == 0 || plan->jobs.count == 0)
        return 0;
    struct problem p = {plan, runtime, sheaf_microseconds(goal->overhead), goal->job_cores,
                        slots * goal->job_cores};
    /* Workers that pull need pay the overhead only once, before anything starts. */
    int64_t once = goal->dispatch == SHEAF_DISPATCH_PULL ? p.overhead : 0;
    p.overhead -= once;
    int64_t bound = sheaf_edge_count(plan->flow) ? graph_bound(ctx, &p) : list_bound(&p);
    return bound < 0 ? -1 : once + bound;
}
