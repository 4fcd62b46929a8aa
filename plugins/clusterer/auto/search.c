/* How the effort is spent: on seeds, on a race in which annealing improves them, and
 * on keeping tasks near their data. */
#include "search.h"
#include "anneal.h"
#include <math.h>

/* The steps for an effort of 1. Small graphs need fewer: this many for each pair of tasks. */
#define MOST_STEPS 2e8
#define STEPS_PER_PAIR 1e4
/* The shares of them that go to the first part of the search, and to the last. */
#define SEED_SHARE 0.2
#define POLISH_SHARE 0.08

/* Annealing gets nowhere on fewer steps than this for each task and edge. */
enum { LEAST_STEPS_EACH = 1000 };
/* The most rounds of jobs into which a phase is cut to reach more hosts. */
enum { MOST_ROUNDS = 64 };

/* Annealing moves tasks between jobs of one core, on the strength of their runtimes. */
static bool can_anneal(const struct problem *p, int64_t steps)
{
    return p->timed && !p->pull && p->cores == 1 &&
           steps / ((int64_t)p->tasks + p->edges) >= LEAST_STEPS_EACH;
}

static int shorter_first(const void *a, const void *b)
{
    const struct draft *x = a, *y = b;
    if (x->makespan != y->makespan)
        return x->makespan < y->makespan ? -1 : 1;
    return (x->jobs > y->jobs) - (x->jobs < y->jobs);
}

/* All drafts are annealed briefly, the better half for longer, and so on down to one. */
static int race(struct problem *p, struct pool *pool, int64_t steps)
{
    int64_t last = (int64_t)((double)steps * POLISH_SHARE);
    int heats = 1 + (int)ceil(log2(pool->count));
    int64_t share = (steps - last) / heats;
    for (uint32_t count = pool->count; heats > 0; heats--, count = (count + 1) / 2) {
        if (pool->drafts[0].makespan <= p->bound)
            return 0;
        for (uint32_t i = 0; i < count; i++)
            if (anneal(p, &pool->drafts[i], share / count) < 0)
                return -1;
        qsort(pool->drafts, count, sizeof *pool->drafts, shorter_first);
    }
    return polish(p, &pool->drafts[0], last);
}

/* Builds the recipe again by host. While there are more hosts than jobs, further rounds of smaller
 * jobs reach more data, until their overhead takes the plan past `limit`. */
static int build_local(struct problem *p, const struct layers *layers, struct recipe *recipe,
                       int64_t limit, struct draft *local)
{
    uint32_t hosts = sheaf_list_code_limit(p->flow, SHEAF_TASK_HOSTS);
    struct schedule schedule = {0};
    double best = -1;
    int result = 0;
    recipe->local = true;
    for (int64_t rounds = 1; rounds <= MOST_ROUNDS && best < 0.99; rounds += 1 + rounds / 4) {
        int64_t jobs = p->pull ? max(p->slots, hosts) : min(p->slots * rounds, p->tasks);
        for (uint32_t level = 0; level < layers->count; level++)
            recipe->steps[level] =
                (struct step){(uint32_t)jobs, recipe->steps[level].begins, false};
        if ((result = recipe_build(p, layers, recipe, &schedule)) <= 0)
            break;
        double share = local_share(p, &schedule);
        if (rounds == 1 || (schedule.timing.makespan <= limit && share > best)) {
            best = share;
            if ((result = schedule_save(p, &schedule, local)) < 0)
                break;
        }
        if (p->pull || jobs >= 2 * (int64_t)hosts || jobs == p->tasks)
            break;
    }
    schedule_free(&schedule);
    return result < 0 ? -1 : 0;
}

/* Swaps the plan for one that is bundled by host, if that costs no more than `delay`. */
static int prefer_local(struct problem *p, const struct layers *layers, struct recipe *recipe,
                        int64_t steps, double delay, struct draft *plan)
{
    int64_t limit = (int64_t)fmin((double)plan->makespan * (1 + delay), 0x1p62);
    struct draft local = {0};
    int result = build_local(p, layers, recipe, limit, &local);
    if (result == 0 && local.jobs && can_anneal(p, steps))
        result = anneal(p, &local, steps);
    if (result == 0 && local.jobs && (local.makespan <= limit || p->pull)) {
        draft_free(plan);
        *plan = local;
        return 0;
    }
    if (result == 0)
        sheaf_note(p->ctx,
                   "tasks are not bundled by host, which would take over %g%% longer; "
                   "the option locality_delay allows more",
                   100 * delay);
    draft_free(&local);
    return result;
}

int search(struct problem *p, double effort, double delay, struct draft *plan)
{
    bool hosts = sheaf_list_code_limit(p->flow, SHEAF_TASK_HOSTS) > 0 && delay > 0;
    double all = effort * fmin(MOST_STEPS, STEPS_PER_PAIR * p->tasks * p->tasks);
    int64_t steps = (int64_t)fmin(hosts ? all / 2 : all, 0x1p60);
    bool annealing = can_anneal(p, steps);
    int64_t seed_steps = (int64_t)((double)steps * (annealing ? SEED_SHARE : 0.5));

    struct layers layers;
    struct pool pool = {.size = annealing ? POOL_SIZE : 1};
    struct recipe recipe = {0};
    int result = -1;
    if (layers_init(p, &layers) == 0 &&
        (recipe.steps = sheaf_alloc(p->ctx, layers.count, sizeof *recipe.steps)) &&
        find_seeds(p, &layers, seed_steps, &pool, &recipe) == 0 &&
        (!annealing || race(p, &pool, steps - min(p->steps, seed_steps)) == 0)) {
        *plan = pool.drafts[0];
        pool.drafts[0] = (struct draft){0};
        result = hosts ? prefer_local(p, &layers, &recipe, steps, delay, plan) : 0;
    }
    pool_free(&pool);
    layers_free(&layers);
    free(recipe.steps);
    return result;
}
