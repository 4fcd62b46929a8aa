/* Which tasks may share a job. A job runs at one site and asks for the most that any of its tasks
 * needs, so within a class no request is more than twice another. */
#include "problem.h"
#include <math.h>

/* Below this, a difference in memory wastes nothing that a scheduler would hand to someone else. */
#define LEAST_MEMORY (512.0 * 1024 * 1024)
/* Requests are compared in thousandths, since a task may ask for part of a core or a GPU. */
#define PARTS 1000

enum trait { SITE, CORES, MEMORY, GPUS, TRAITS };

static int64_t trait_of(const struct problem *p, uint32_t task, enum trait trait)
{
    if (trait == SITE)
        return sheaf_task_text_code(p->flow, task, SHEAF_TASK_SITE);
    double request = sheaf_task_number(p->flow, task, SHEAF_TASK_GPUS, 0);
    if (trait == CORES)
        request = fmax(sheaf_task_number(p->flow, task, SHEAF_TASK_CORES, 0), p->cores);
    else if (trait == MEMORY)
        request = fmax(sheaf_task_number(p->flow, task, SHEAF_TASK_MEMORY, 0), LEAST_MEMORY);
    return (int64_t)fmin(ceil(request * PARTS), 0x1p61);
}

static bool varies(const struct problem *p, enum trait trait)
{
    int64_t first = trait_of(p, 0, trait);
    for (uint32_t task = 1; task < p->tasks; task++)
        if (trait_of(p, task, trait) != first)
            return true;
    return false;
}

/* Divides each class where the trait, taken in rising order, outgrows the class's least. */
static int divide(struct problem *p, enum trait trait)
{
    if (!p->class && !(p->class = sheaf_alloc(p->ctx, p->tasks, sizeof *p->class)))
        return -1;
    SHEAF_AUTOFREE uint32_t *tasks = sheaf_alloc(p->ctx, p->tasks, sizeof *tasks);
    SHEAF_AUTOFREE int64_t *key = sheaf_alloc(p->ctx, p->tasks, sizeof *key);
    if (!tasks || !key)
        return -1;
    for (uint32_t task = 0; task < p->tasks; task++) {
        tasks[task] = task;
        key[task] = trait_of(p, task, trait);
    }
    if (sheaf_sort(p->ctx, tasks, p->tasks, key, SHEAF_ASCENDING) < 0)
        return -1;
    for (uint32_t task = 0; task < p->tasks; task++)
        key[task] = p->class[task];
    if (sheaf_sort(p->ctx, tasks, p->tasks, key, SHEAF_ASCENDING) < 0)
        return -1;

    uint32_t classes = 0;
    int64_t most = 0;
    for (uint32_t i = 0; i < p->tasks; i++) {
        int64_t value = trait_of(p, tasks[i], trait);
        if (i == 0 || key[tasks[i]] != key[tasks[i - 1]] || value > most) {
            classes++;
            most = trait == SITE ? value : 2 * value;
        }
        p->class[tasks[i]] = classes - 1;
    }
    return 0;
}

int find_classes(struct problem *p)
{
    for (enum trait trait = SITE; trait < TRAITS; trait++)
        if (varies(p, trait) && divide(p, trait) < 0)
            return -1;
    return 0;
}

static const enum sheaf_number_field requests[] = {SHEAF_TASK_CORES, SHEAF_TASK_MEMORY,
                                                   SHEAF_TASK_GPUS};
enum { REQUESTS = SHEAF_COUNT_OF(requests) };

static double request_of(const struct sheaf_workflow *flow, uint32_t task, size_t request)
{
    return sheaf_task_number(flow, task, requests[request], requests[request] == SHEAF_TASK_CORES);
}

/* Cores, memory and GPUs weigh alike, each as a share of the most that any task asks for. */
int put_largest_first(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow, uint32_t *jobs,
                      uint32_t count, const uint32_t *job_of)
{
    uint32_t tasks = sheaf_task_count(flow);
    double most[REQUESTS] = {0};
    bool differ = false;
    for (size_t r = 0; r < REQUESTS; r++) {
        double first = request_of(flow, 0, r);
        for (uint32_t task = 0; task < tasks; task++) {
            double own = request_of(flow, task, r);
            differ |= own != first;
            most[r] = own > most[r] ? own : most[r];
        }
    }
    if (!differ)
        return 0;
    SHEAF_AUTOFREE int64_t *size = sheaf_alloc(ctx, count, sizeof *size);
    if (!size)
        return -1;
    for (uint32_t task = 0; task < tasks; task++) {
        double shares = 0;
        for (size_t r = 0; r < REQUESTS; r++)
            shares += most[r] > 0 ? request_of(flow, task, r) / most[r] : 0;
        uint32_t job = job_of ? job_of[task] : task;
        size[job] = max(size[job], (int64_t)(shares * 0x1p40));
    }
    return sheaf_sort(ctx, jobs, count, size, SHEAF_DESCENDING);
}
