/* Plans to start from: a few recipes that are worked out, the greedy builder, and random variations
 * on the best of each. */
#include "search.h"
#include <math.h>
#include <string.h>

/* Under pull dispatch every job takes a file, so one task to a job is only for this many a slot. */
enum { MOST_CLAIMS_PER_SLOT = 200 };

/* The shapes of plans that come from no recipe. */
enum { SHAPE_SINGLES, SHAPE_FORWARD, SHAPE_BACKWARD };

/* The best recipe so far with one leveling. */
struct leader {
    struct recipe recipe;
    int64_t makespan;
};

struct seeder {
    struct problem *p;
    const struct layers *layers;
    struct pool *pool;
    struct schedule schedule;
    struct recipe trial;
    struct leader leaders[LEVELINGS];
};

void pool_free(struct pool *pool)
{
    for (size_t i = 0; i < POOL_SIZE; i++)
        draft_free(&pool->drafts[i]);
}

/* Only the best plan of each shape stays, so that annealing starts from different places. */
static int offer(struct seeder *s, uint64_t shape)
{
    struct pool *pool = s->pool;
    int64_t makespan = s->schedule.timing.makespan;
    uint32_t place = 0;
    while (place < pool->count && pool->shapes[place] != shape)
        place++;
    place = (uint32_t)min(place, pool->size - 1);
    if (place == pool->count)
        pool->count++;
    else if (makespan > pool->drafts[place].makespan ||
             (makespan == pool->drafts[place].makespan &&
              s->schedule.jobs >= pool->drafts[place].jobs))
        return 0;
    if (schedule_save(s->p, &s->schedule, &pool->drafts[place]) < 0)
        return -1;
    struct draft draft = pool->drafts[place];
    for (; place > 0 && pool->drafts[place - 1].makespan > makespan; place--) {
        pool->drafts[place] = pool->drafts[place - 1];
        pool->shapes[place] = pool->shapes[place - 1];
    }
    pool->drafts[place] = draft;
    pool->shapes[place] = shape;
    return 0;
}

static uint64_t shape_of(const struct seeder *s)
{
    uint64_t shape = s->trial.leveling;
    for (uint32_t level = 0; level < s->layers->count; level++) {
        shape += s->trial.steps[level].begins;
        shape = sheaf_random(&shape);
    }
    return shape;
}

static void copy_recipe(const struct seeder *s, struct recipe *to, const struct recipe *from)
{
    to->leveling = from->leveling;
    memcpy(to->steps, from->steps, s->layers->count * sizeof *to->steps);
}

static int try_recipe(struct seeder *s)
{
    int built = recipe_build(s->p, s->layers, &s->trial, &s->schedule);
    if (built <= 0)
        return built;
    struct leader *leader = &s->leaders[s->trial.leveling];
    if (s->schedule.timing.makespan <= leader->makespan) {
        leader->makespan = s->schedule.timing.makespan;
        copy_recipe(s, &leader->recipe, &s->trial);
    }
    return offer(s, shape_of(s));
}

/* Each level a phase of its own, on all the slots. This breaks no constraint. */
static void set_level_by_level(struct seeder *s, struct recipe *recipe, enum leveling leveling)
{
    recipe->leveling = leveling;
    for (uint32_t level = 0; level < s->layers->count; level++)
        recipe->steps[level] = (struct step){.jobs = s->p->slots, .begins = true};
}

static int try_phases(struct seeder *s, enum leveling leveling, int64_t overhead, int64_t steps)
{
    set_level_by_level(s, &s->trial, leveling);
    return choose_phases(s->p, s->layers, &s->trial, overhead, steps) < 0 ? -1 : try_recipe(s);
}

static int try_singles(struct seeder *s)
{
    struct problem *p = s->p;
    SHEAF_AUTOFREE uint32_t *job_of = sheaf_alloc(p->ctx, p->tasks, sizeof *job_of);
    if (!job_of)
        return -1;
    struct sheaf_span order = sheaf_workflow_order(p->flow);
    for (uint32_t i = 0; i < order.count; i++)
        job_of[order.at[i]] = i;
    struct draft draft = {.job_of = job_of, .jobs = p->tasks};
    return schedule_load(p, &s->schedule, &draft) < 0 ? -1 : offer(s, SHAPE_SINGLES);
}

/* Whether one task to a job could beat the best so far, or lead to something that does. */
static bool singles_have_a_chance(const struct seeder *s)
{
    const struct problem *p = s->p;
    if (p->pull && (!p->edges || p->tasks / p->slots > MOST_CLAIMS_PER_SLOT))
        return false;
    return !s->pool->count || p->tasks / p->slots * p->overhead < 2 * s->pool->drafts[0].makespan;
}

static void vary_jobs(struct problem *p, struct step *step)
{
    double jobs = step->jobs;
    switch (random_below(p, 3)) {
    case 0:
        jobs = (double)p->slots * (1 + random_below(p, 4));
        break;
    case 1:
        jobs *= pow(4, 2 * random_share(p) - 1);
        break;
    default:
        jobs += (random_below(p, 2) ? 1.0 : -1.0) * (1 + random_below(p, 1 + step->jobs / 8));
    }
    step->jobs = (uint32_t)fmax(1, fmin(round(jobs), p->tasks));
}

static void vary(struct seeder *s)
{
    struct problem *p = s->p;
    struct step *steps = s->trial.steps;
    uint32_t levels = s->layers->count, level = random_below(p, levels), first = level;
    while (!steps[first].begins)
        first--;
    uint32_t choice = levels > 1 ? random_below(p, 10) : 9;
    if (choice < 3 && level > 0) {
        steps[level].begins = !steps[level].begins;
    } else if (choice < 5 && first > 0) {
        steps[first].begins = false;
        uint32_t moved = first + 1 < levels && random_below(p, 2) ? first + 1 : first - 1;
        steps[moved] = steps[first];
        steps[moved].begins = true;
    } else if (choice == 5) {
        steps[first].nearby = !steps[first].nearby;
    } else if (choice == 6) {
        struct step all = {p->slots, false, random_below(p, 2)};
        vary_jobs(p, &all);
        for (uint32_t i = 0; i < levels; i++)
            steps[i] = (struct step){all.jobs, steps[i].begins, all.nearby};
    } else {
        vary_jobs(p, &steps[first]);
    }
}

static int try_variations(struct seeder *s, int64_t end)
{
    struct problem *p = s->p;
    /* A few levels allow only so many recipes. */
    int64_t tries = 100 * (int64_t)s->layers->count;
    while (p->steps < end && tries-- > 0 && s->pool->drafts[0].makespan > p->bound) {
        enum leveling leveling = p->edges ? (enum leveling)random_below(p, LEVELINGS) : EARLIEST;
        copy_recipe(s, &s->trial, &s->leaders[leveling].recipe);
        do
            vary(s);
        while (random_below(p, 2));
        p->steps += s->layers->count;
        if (try_recipe(s) < 0)
            return -1;
    }
    return 0;
}

static int try_greedy(struct seeder *s, bool backward, int64_t steps)
{
    struct problem *p = s->p;
    uint64_t shape = backward ? SHAPE_BACKWARD : SHAPE_FORWARD;
    struct temper best = temper_first(backward), trial = best;
    int64_t shortest = UNLIMITED, end = p->steps + steps;
    do {
        if (greedy_build(p, &trial, &s->schedule) < 0 || offer(s, shape) < 0)
            return -1;
        if (s->schedule.timing.makespan <= shortest) {
            shortest = s->schedule.timing.makespan;
            best = trial;
        }
        trial = temper_near(p, best);
    } while (p->steps < end && s->pool->drafts[0].makespan > p->bound);
    return 0;
}

static int try_all(struct seeder *s, int64_t steps)
{
    struct problem *p = s->p;
    int64_t end = p->steps + steps;
    set_level_by_level(s, &s->trial, EARLIEST);
    if (try_recipe(s) < 0)
        return -1;
    if (p->edges && (try_phases(s, EARLIEST, p->overhead, steps / 8) < 0 ||
                     try_phases(s, LATEST, p->overhead, steps / 8) < 0))
        return -1;
    if (!s->pool->count || (p->edges && singles_have_a_chance(s)))
        if (try_singles(s) < 0)
            return -1;
    if (p->pull || !p->timed)
        return 0;
    if (p->edges && p->cores == 1 &&
        (try_greedy(s, false, steps / 5) < 0 || try_greedy(s, true, steps / 5) < 0))
        return -1;
    return try_variations(s, end);
}

int find_seeds(struct problem *p, const struct layers *layers, int64_t steps, struct pool *pool,
               struct recipe *best)
{
    uint32_t levels = layers->count;
    SHEAF_AUTOFREE struct step *room =
        sheaf_alloc(p->ctx, (size_t)levels * (LEVELINGS + 1), sizeof *room);
    if (!room)
        return -1;
    struct seeder s = {.p = p, .layers = layers, .pool = pool, .trial.steps = room};
    for (enum leveling leveling = EARLIEST; leveling < LEVELINGS; leveling++) {
        s.leaders[leveling] = (struct leader){
            .recipe.steps = room + (size_t)levels * (leveling + 1), .makespan = UNLIMITED};
        set_level_by_level(&s, &s.leaders[leveling].recipe, leveling);
    }
    int result = try_all(&s, steps);
    schedule_free(&s.schedule);
    bool late = s.leaders[LATEST].makespan < s.leaders[EARLIEST].makespan;
    copy_recipe(&s, best, &s.leaders[late ? LATEST : EARLIEST].recipe);
    return result;
}
