/* Simulated annealing.
 *
 * The makespan alone is a poor guide: most changes leave it as it is. So the cost also counts each
 * job's pressure, which is 1 on the critical path and falls away with slack. That rewards relieving
 * one of many critical jobs, and leaves slack where an estimate may turn out wrong. */
#include "anneal.h"
#include <math.h>

/* How much the pressure counts. Below 1, a shorter plan always costs less. */
#define CAUTION 0.8
#define POLISHING_CAUTION 0.02
/* The slack that takes a job's pressure down to 1/e, as a share of the makespan. */
#define SOFTNESS 0.025
/* The first temperature, as a share of the makespan per job, and the last as a share of that. */
#define HOTTEST 0.2
#define COOLING 0.004
/* What a job's overhead costs even off the critical path, as a share of its slot time. */
#define THRIFT 0.02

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
    return (double)t->makespan + a->caution * a->softness * log(pressure) +
           a->caution * THRIFT * (double)a->p->overhead * t->count / a->p->slots;
}

bool appraise(const struct annealer *a, uint32_t one, int64_t one_path, uint32_t other,
              int64_t other_path)
{
    int64_t makespan = a->now.makespan;
    if ((double)(max(one_path, other_path) - makespan) > a->allowance)
        return false;
    double more = pressure_at(a, makespan - one_path) + pressure_at(a, makespan - other_path) -
                  pressure_at(a, makespan - path_through(a, one)) -
                  pressure_at(a, makespan - path_through(a, other));
    a->p->steps += 8;
    return a->caution * a->softness * more / a->pressure <= a->allowance;
}

/* The best plan so far. */
struct record {
    struct draft *draft;
    int64_t ceiling; /* the first plan's makespan */
    double cost;
};

/* Takes the schedule, just simulated, as the one to change from now on. */
static int accept(struct annealer *a, double pressure, struct record *record)
{
    struct timing timing = a->s->timing;
    double cost = cost_of(a, &timing, pressure);
    if (cost < record->cost && timing.makespan <= record->ceiling) {
        record->cost = cost;
        if (schedule_save(a->p, a->s, record->draft) < 0)
            return -1;
    }
    a->s->timing = a->now;
    a->now = timing;
    a->pressure = pressure;
    return 0;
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
    return accept(a, pressure, record);
}

static int cool(struct annealer *a, struct draft *draft, int64_t steps, double hottest)
{
    struct record record = {draft, draft->makespan, INFINITY};
    a->softness = SOFTNESS * (double)max(draft->makespan, 1);
    find_tails(a->p, a->s);
    if (accept(a, total_pressure(a, &a->s->timing), &record) < 0)
        return -1;
    int64_t first = a->p->steps;
    for (int stage = 1; stage <= STAGES; stage++) {
        double temperature =
            hottest * pow(COOLING, (double)stage / STAGES) * (double)draft->makespan / a->now.count;
        while (a->p->steps < first + steps / STAGES * stage)
            if (try_change(a, temperature, &record) < 0)
                return -1;
    }
    return 0;
}

static int improve(struct problem *p, struct draft *draft, int64_t steps, double hottest,
                   double caution)
{
    struct schedule s = {0};
    struct annealer a = {.p = p, .s = &s, .caution = caution};
    int result = -1;
    if (schedule_load(p, &s, draft) == 0 && timing_init(p, &a.now, s.room) == 0 &&
        (a.piece.tasks = sheaf_alloc(p->ctx, p->tasks, sizeof *a.piece.tasks)) &&
        (a.other.tasks = sheaf_alloc(p->ctx, p->tasks, sizeof *a.other.tasks)) &&
        (a.seen = sheaf_alloc(p->ctx, p->tasks, sizeof *a.seen)) &&
        (a.ranks = sheaf_alloc(p->ctx, s.room, sizeof *a.ranks)))
        result = cool(&a, draft, steps, hottest);
    schedule_free(&s);
    timing_free(&a.now);
    free(a.piece.tasks);
    free(a.other.tasks);
    free(a.seen);
    free(a.moved);
    free(a.ranks);
    return result;
}

int anneal(struct problem *p, struct draft *draft, int64_t steps)
{
    return improve(p, draft, steps, HOTTEST, CAUTION);
}

int polish(struct problem *p, struct draft *draft, int64_t steps)
{
    return improve(p, draft, steps, 0, POLISHING_CAUTION);
}
