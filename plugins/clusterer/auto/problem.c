/* From the workflow and the goal to the problem that the search solves. */
#include "problem.h"
#include <string.h>

/* The share of the time limit that a job may be predicted to use. */
#define MARGIN 0.9

enum {
    /* With no runtimes at all, a task counts as this many overheads. Too low a guess would run
     * hours of work in series; too high a one only pays for a few more jobs. */
    BLIND_OVERHEADS = 4,
    /* A claim is priced at this fraction of a slot's work, which keeps their number in proportion
     * to the slots, but at no less than its file operations take. */
    CLAIMS_PER_SLOT = 2000,
    LEAST_CLAIM = SHEAF_SECOND / 100,
    /* A plan within this fraction of a lower bound leaves nothing worth searching for. */
    CLOSE_ENOUGH = 1000000,
};

void add_longest_paths(const struct sheaf_workflow *flow, int64_t *runtime)
{
    struct sheaf_span order = sheaf_workflow_order(flow);
    for (uint32_t i = order.count; i-- > 0;) {
        struct sheaf_span children = sheaf_task_children(flow, order.at[i]);
        int64_t longest = 0;
        for (uint32_t j = 0; j < children.count; j++)
            longest = max(longest, runtime[children.at[j]]);
        runtime[order.at[i]] += longest;
    }
}

/* The overhead counts against the limit, but one above half of it must be mostly time in a queue.
 */
static int64_t capacity_for(const struct sheaf_goal *goal)
{
    int64_t limit = sheaf_microseconds(goal->job_time);
    return sheaf_microseconds(goal->job_time * MARGIN) -
           min(sheaf_microseconds(goal->overhead), limit / 2);
}

/* Tasks that share cores start with the longest path, which also keeps parents first. */
static int share_cores(struct problem *p, const int64_t *path)
{
    p->weight = sheaf_alloc(p->ctx, p->tasks, sizeof *p->weight);
    p->running = sheaf_alloc(p->ctx, p->tasks, sizeof *p->running);
    if (!p->weight || !p->running)
        return -1;
    for (uint32_t task = 0; task < p->tasks; task++) {
        /* A task that is over the capacity by itself must keep its job to itself. */
        int64_t runtime = p->runtime[task];
        p->weight[task] = runtime > p->capacity
                              ? runtime
                              : runtime / p->cores * sheaf_task_width(p->flow, task, p->cores);
    }
    memcpy(p->running, sheaf_workflow_order(p->flow).at, p->tasks * sizeof *p->running);
    return sheaf_sort(p->ctx, p->running, p->tasks, path, SHEAF_DESCENDING);
}

static void set_costs(struct problem *p, const struct sheaf_goal *goal, const int64_t *path)
{
    int64_t total = 0, longest = 0, shortest = UNLIMITED;
    for (uint32_t task = 0; task < p->tasks; task++) {
        total += p->weight[task];
        longest = max(longest, path[task]);
        shortest = min(shortest, p->runtime[task]);
    }
    if (p->pull)
        p->overhead = max(total / p->slots / CLAIMS_PER_SLOT, LEAST_CLAIM);
    else if (p->timed)
        p->overhead = min(sheaf_microseconds(goal->overhead), UNLIMITED / 4 / (p->tasks + 1));
    else
        p->overhead = SHEAF_SECOND / BLIND_OVERHEADS;

    int64_t lanes = (int64_t)p->slots * p->cores, most_on_a_lane = (p->tasks + lanes - 1) / lanes;
    p->bound = p->overhead + max(max(longest, total / p->slots), most_on_a_lane * shortest);
    p->bound += p->bound / CLOSE_ENOUGH;
}

int problem_init(struct problem *p, struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                 const struct sheaf_goal *goal)
{
    *p = (struct problem){.ctx = ctx,
                          .flow = flow,
                          .tasks = sheaf_task_count(flow),
                          .edges = sheaf_edge_count(flow),
                          .slots = (uint32_t)min(goal->slots, sheaf_task_count(flow)),
                          .cores = goal->job_cores,
                          .timed = sheaf_runtimes_known(flow) > 0};
    p->pull =
        goal->dispatch == SHEAF_DISPATCH_PULL || (!p->timed && goal->overhead < NEXT_TO_NOTHING);
    p->capacity = p->timed && goal->job_time > 0 ? max(capacity_for(goal), 1) : UNLIMITED;
    p->weight = p->runtime = sheaf_estimate_tasks(ctx, flow);
    SHEAF_AUTOFREE int64_t *path = sheaf_alloc(ctx, p->tasks, sizeof *path);
    if (!p->runtime || !path)
        return -1;
    memcpy(path, p->runtime, p->tasks * sizeof *path);
    add_longest_paths(flow, path);
    if (p->cores > 1 && share_cores(p, path) < 0)
        return -1;
    set_costs(p, goal, path);
    return find_classes(p);
}

void problem_free(struct problem *p)
{
    if (p->weight != p->runtime)
        free(p->weight);
    free(p->runtime);
    free(p->class);
    free(p->running);
}
