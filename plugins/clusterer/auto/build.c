/* From a recipe to a schedule. */
#include "recipe.h"

struct builder {
    struct problem *p;
    const struct layers *layers;
    const struct recipe *recipe;
    struct units units;
    struct draft draft;
    int64_t capacity;
    uint32_t *roots; /* of every unit, phase by phase */

    /* By root, and only where units differ in class or home. */
    int64_t *kind;
    uint32_t *reader, *home;

    /* The phase in hand, divided by kind. */
    struct batch *batches;
    uint32_t *share;
    size_t batch_capacity, share_capacity;
};

/* Lists the roots phase by phase, and leaves in `end` where each phase's roots end. */
static void list_roots(struct builder *b, const uint32_t *phase_of, uint32_t *end)
{
    const uint32_t *level = b->layers->levels[b->recipe->leveling].of;
    for (uint32_t task = 0; task < b->p->tasks; task++)
        end[phase_of[level[task]]] += b->units.above[task] == task;
    for (uint32_t phase = 0, sum = 0; phase < b->layers->count; phase++) {
        sum += end[phase];
        end[phase] = sum - end[phase];
    }
    for (uint32_t i = 0; i < b->p->tasks; i++) {
        uint32_t task = b->layers->nearby ? b->layers->nearby[i] : i;
        if (b->units.above[task] == task)
            b->roots[end[phase_of[level[task]]]++] = task;
    }
}

/* A unit follows the data of its heaviest task that has any. */
static void find_readers(struct builder *b)
{
    const struct problem *p = b->p;
    for (uint32_t task = 0; task < p->tasks; task++)
        b->reader[task] = task;
    for (uint32_t task = 0; task < p->tasks; task++) {
        uint32_t *reader = &b->reader[unit_of(&b->units, task)];
        if (sheaf_task_list(p->flow, task, SHEAF_TASK_HOSTS).count &&
            (!sheaf_task_list(p->flow, *reader, SHEAF_TASK_HOSTS).count ||
             p->weight[task] > p->weight[*reader]))
            *reader = task;
    }
}

/* Divides the phase into `batches` of units that may share a job. Returns how many, or -1. */
static int64_t divide_phase(struct builder *b, struct batch phase, uint32_t jobs)
{
    struct problem *p = b->p;
    if (b->home && choose_homes(p, phase, b->units.weight, b->reader, jobs, b->home) < 0)
        return -1;
    for (uint32_t i = 0; b->kind && i < phase.count; i++) {
        uint32_t root = phase.roots[i];
        b->kind[root] = (int64_t)class_of(p, root) << 32 | (b->home ? b->home[root] : 0);
    }
    if (b->kind && sheaf_sort(p->ctx, phase.roots, phase.count, b->kind, SHEAF_ASCENDING) < 0)
        return -1;

    size_t count = 0;
    for (uint32_t i = 0; i < phase.count; i++) {
        if (i == 0 || (b->kind && b->kind[phase.roots[i]] != b->kind[phase.roots[i - 1]])) {
            if (SHEAF_RESERVE(p->ctx, b->batches, b->batch_capacity, count + 1) < 0)
                return -1;
            b->batches[count++] = (struct batch){.roots = phase.roots + i};
        }
        b->batches[count - 1].count++;
        b->batches[count - 1].weight += b->units.weight[phase.roots[i]];
    }
    return (int64_t)count;
}

static int pack_phase(struct builder *b, struct batch phase, struct step step)
{
    struct problem *p = b->p;
    for (uint32_t i = 0; i < phase.count; i++)
        phase.weight += b->units.weight[phase.roots[i]];
    /* Work that the time limit spreads over more jobs goes in whole rounds. */
    int64_t rounds = p->pull ? 1 : (phase.weight / step.jobs - 1) / b->capacity + 1;
    uint32_t jobs = (uint32_t)min(min(max(rounds, 1), phase.count) * step.jobs, phase.count);

    int64_t count = divide_phase(b, phase, jobs);
    if (count < 0 || SHEAF_RESERVE(p->ctx, b->share, b->share_capacity, (size_t)count) < 0 ||
        share_jobs(p, b->batches, (uint32_t)count, jobs, 1, b->share) < 0)
        return -1;
    struct packing packing = {p, &b->draft, b->units.weight, b->capacity};
    int (*pack)(const struct packing *, struct batch, uint32_t) = pack_balanced;
    if (p->pull)
        pack = pack_shrinking;
    else if (step.nearby)
        pack = pack_in_order;
    for (int64_t i = 0; i < count; i++)
        if (pack(&packing, b->batches[i], b->share[i]) < 0)
            return -1;
    return 0;
}

static int pack_phases(struct builder *b)
{
    struct problem *p = b->p;
    uint32_t levels = b->layers->count;
    const struct step *steps = b->recipe->steps;
    /* A phase goes by its first level. */
    SHEAF_AUTOFREE uint32_t *phase_of = sheaf_alloc(p->ctx, levels, sizeof *phase_of);
    SHEAF_AUTOFREE uint32_t *end = sheaf_alloc(p->ctx, levels, sizeof *end);
    if (!phase_of || !end)
        return -1;
    for (uint32_t level = 1; level < levels; level++)
        phase_of[level] = steps[level].begins ? level : phase_of[level - 1];
    list_roots(b, phase_of, end);

    b->draft.jobs = 0;
    for (uint32_t phase = 0, first = 0; phase < levels; first = end[phase++])
        if (end[phase] > first &&
            pack_phase(b, (struct batch){b->roots + first, end[phase] - first, 0}, steps[phase]) <
                0)
            return -1;
    for (uint32_t task = 0; task < p->tasks; task++)
        b->draft.job_of[task] = b->draft.job_of[unit_of(&b->units, task)];
    p->steps += 3 * (int64_t)p->tasks;
    return 0;
}

/* The longest job of several tasks. */
static int64_t longest_bundle(const struct schedule *schedule)
{
    int64_t longest = 0;
    for (uint32_t job = 0; job < schedule->jobs; job++)
        if (schedule->job[job].tasks.count > 1)
            longest = max(longest, schedule->job[job].work);
    return longest;
}

/* Weights assume that a job keeps all its cores busy. Where it cannot, and so runs past the limit,
 * the units are packed again more loosely. */
static int pack_within_limit(struct builder *b, struct schedule *schedule)
{
    struct problem *p = b->p;
    for (int tries = 0;; tries++) {
        if (pack_phases(b) < 0 || schedule_load(p, schedule, &b->draft) < 0)
            return -1;
        if (longest_bundle(schedule) <= p->capacity)
            break;
        if (b->capacity == 1)
            return 0;
        b->capacity = max(1, (int64_t)((double)b->capacity / (1 + 0.05 * (1 << tries))));
    }
    for (uint32_t task = 0; b->home && task < p->tasks; task++)
        schedule->job[b->draft.job_of[task]].home = b->home[unit_of(&b->units, task)];
    return 1;
}

static int build(struct builder *b, struct schedule *schedule)
{
    struct problem *p = b->p;
    if (units_init(p, &b->units) < 0)
        return -1;
    if (!units_form(p, b->layers, b->recipe, &b->units))
        return 0;
    if (!(b->roots = sheaf_alloc(p->ctx, p->tasks, sizeof *b->roots)) ||
        !(b->draft.job_of = sheaf_alloc(p->ctx, p->tasks, sizeof *b->draft.job_of)))
        return -1;
    if ((p->class || b->recipe->local) &&
        !(b->kind = sheaf_alloc(p->ctx, p->tasks, sizeof *b->kind)))
        return -1;
    if (b->recipe->local) {
        if (!(b->reader = sheaf_alloc(p->ctx, p->tasks, sizeof *b->reader)) ||
            !(b->home = sheaf_alloc(p->ctx, p->tasks, sizeof *b->home)))
            return -1;
        find_readers(b);
    }
    return pack_within_limit(b, schedule);
}

int recipe_build(struct problem *p, const struct layers *layers, const struct recipe *recipe,
                 struct schedule *schedule)
{
    struct builder b = {.p = p, .layers = layers, .recipe = recipe, .capacity = p->capacity};
    int result = build(&b, schedule);
    units_free(&b.units);
    draft_free(&b.draft);
    free(b.roots);
    free(b.kind);
    free(b.reader);
    free(b.home);
    free(b.batches);
    free(b.share);
    return result;
}
