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
