/* Simulated annealing.
 *
 * The makespan alone is a poor guide: most changes leave it as it is. So the cost also counts each
 * job's pressure, which is 1 on the critical path and falls away with slack. That rewards relieving
 * one of many critical jobs, and leaves slack where an estimate may turn out wrong. */
#include "anneal.h"
#include <math.h>

#define PRESSURE_WEIGHT 0.5
/* As shares of the makespan. */
#define SOFTEST 0.04
#define HARDEST 0.02
/* As shares of the makespan per job. */
#define HOTTEST 0.05
#define COLDEST 0.0005
/* What a job's overhead costs even off the critical path, as a share of its slot time. */
#define THRIFT 0.05

enum { STAGES = 32 };

static double pressure_at(const struct annealer *a, int64_t slack)
{
    return exp(-(double)slack / a->softness);
}

static double total_pressure(const struct annealer *a, const struct timing *t)
{
    double sum = 0;
    for (uint32_t i = 0; i < t->count; i++) {
        uint32_t job = t->order[i];
        int64_t path = t->start[job] + a->p->overhead + a->s->job[job].work + t->tail[job];
        sum += pressure_at(a, t->makespan - path);
    }
    a->p->steps += 2 * (int64_t)t->count;
    return sum;
}

static double cost_of(const struct annealer *a, const struct timing *t, double pressure)
{
    return (double)t->makespan + PRESSURE_WEIGHT * a->softness * log(pressure) +
           THRIFT * (double)a->p->overhead * t->count / a->p->slots;
}

bool promising(const struct annealer *a, uint32_t one, int64_t one_path, uint32_t other,
               int64_t other_path)
{
    int64_t makespan = a->now.makespan;
    if ((double)(max(one_path, other_path) - makespan) > a->allowance)
        return false;
    double more = pressure_at(a, makespan - one_path) + pressure_at(a, makespan - other_path) -
                  pressure_at(a, makespan - path_through(a, one)) -
                  pressure_at(a, makespan - path_through(a, other));
    a->p->steps += 8;
    return PRESSURE_WEIGHT * a->softness * more / a->pressure <= a->allowance;
}

static void adopt_timing(struct annealer *a)
{
    struct timing old = a->now;
    a->now = a->s->timing;
    a->s->timing = old;
}

/* The best plan so far. It may take longer than the first only if that was no plan to keep. */
struct record {
    struct draft *draft;
    int64_t ceiling;
    double cost;
};

/* Judges the record by the coldest measure, since the cost itself changes as the search cools. */
static int keep_if_best(struct annealer *a, struct record *record)
{
    const struct timing *t = &a->s->timing;
    if (t->makespan > record->ceiling || (double)t->makespan >= record->cost)
        return 0;
    double softness = a->softness;
    a->softness = HARDEST * (double)record->ceiling;
    double cost = cost_of(a, t, total_pressure(a, t));
    a->softness = softness;
    if (cost >= record->cost)
        return 0;
    record->cost = cost;
    return schedule_save(a->p, a->s, record->draft);
}

static int try_change(struct annealer *a, double temperature, struct record *record)
{
    a->allowance = -temperature * log(random_share(a->p));
    a->p->steps += 10;
    int changed = make_change(a);
    if (changed <= 0)
        return changed < 0 ? -1 : undo_change(a);

    double most = cost_of(a, &a->now, a->pressure) + a->allowance;
    if (simulate(a->p, a->s, (int64_t)most) < 0)
        return -1;
    if (a->s->timing.makespan == UNLIMITED)
        return undo_change(a);
    find_tails(a->p, a->s);
    double pressure = total_pressure(a, &a->s->timing);
    if (cost_of(a, &a->s->timing, pressure) > most)
        return undo_change(a);

    if (keep_if_best(a, record) < 0)
        return -1;
    adopt_timing(a);
    a->pressure = pressure;
    return 0;
}

static double between(double low, double high, double heat)
{
    return low * pow(high / low, heat);
}

static int cool(struct annealer *a, struct draft *draft, int64_t steps, double hot, double cold)
{
    struct record record = {draft, draft->makespan, INFINITY};
    find_tails(a->p, a->s);
    if (keep_if_best(a, &record) < 0)
        return -1;
    adopt_timing(a);
    int64_t first = a->p->steps;
    for (int stage = 0; stage < STAGES; stage++) {
        double heat = hot + (cold - hot) * stage / (STAGES - 1);
        double makespan = (double)draft->makespan;
        double temperature = between(COLDEST, HOTTEST, heat) * makespan / a->now.count;
        a->softness = between(HARDEST, SOFTEST, heat) * makespan;
        a->pressure = total_pressure(a, &a->now);
        while (a->p->steps < first + steps / STAGES * (stage + 1))
            if (try_change(a, temperature, &record) < 0)
                return -1;
    }
    return 0;
}

int anneal(struct problem *p, struct draft *draft, int64_t steps, double hot, double cold)
{
    struct schedule s = {0};
    struct annealer a = {.p = p, .s = &s};
    int result = -1;
    if (schedule_load(p, &s, draft) == 0 && timing_init(p, &a.now, s.room) == 0 &&
        (a.piece.tasks = sheaf_alloc(p->ctx, p->tasks, sizeof *a.piece.tasks)) &&
        (a.other.tasks = sheaf_alloc(p->ctx, p->tasks, sizeof *a.other.tasks)) &&
        (a.seen = sheaf_alloc(p->ctx, p->tasks, sizeof *a.seen)) &&
        (a.ranks = sheaf_alloc(p->ctx, s.room, sizeof *a.ranks)))
        result = cool(&a, draft, steps, hot, cold);
    schedule_free(&s);
    timing_free(&a.now);
    free(a.piece.tasks);
    free(a.other.tasks);
    free(a.seen);
    free(a.moved);
    free(a.ranks);
    return result;
}
