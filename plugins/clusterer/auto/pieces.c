/* The tasks that a change moves, and what they would do to the job that takes them. These
 * estimates are far cheaper than a simulation, and spare most of them. */
#include "anneal.h"
#include "recipe.h"

static void note_time(struct latest *latest, uint32_t job, int64_t time)
{
    if (job == latest->job)
        return;
    if (time > latest->first)
        *latest = (struct latest){time, latest->first, job};
    else
        latest->second = max(latest->second, time);
}

static int64_t latest_but(const struct latest *latest, uint32_t job)
{
    return job == latest->job ? latest->second : latest->first;
}

static void note_neighbours(struct annealer *a, const struct piece *piece, struct sheaf_span tasks,
                            const int64_t *beyond, struct latest *latest)
{
    for (uint32_t i = 0; i < tasks.count; i++) {
        if (a->seen[tasks.at[i]] == a->stamp)
            continue;
        uint32_t job = a->s->job_of[tasks.at[i]];
        int64_t work = a->s->job[job].work - (job == piece->job ? piece->work : 0);
        note_time(latest, job, beyond[job] + a->p->overhead + work);
    }
    a->p->steps += 2 + tasks.count;
}

static void find_limits(struct annealer *a, struct piece *piece)
{
    piece->head = piece->tail = (struct latest){.job = SHEAF_NONE};
    for (uint32_t i = 0; i < piece->count; i++) {
        uint32_t task = piece->tasks[i];
        note_neighbours(a, piece, sheaf_task_parents(a->p->flow, task), a->now.start, &piece->head);
        note_neighbours(a, piece, sheaf_task_children(a->p->flow, task), a->now.tail, &piece->tail);
    }
}

static void begin(struct annealer *a, struct piece *piece, uint32_t job)
{
    *piece = (struct piece){.tasks = piece->tasks, .job = job};
    a->stamp++;
}

static void take(struct annealer *a, struct piece *piece, struct sheaf_span tasks)
{
    for (uint32_t i = 0; i < tasks.count; i++) {
        uint32_t task = tasks.at[i];
        if (a->s->job_of[task] == piece->job && a->seen[task] != a->stamp) {
            a->seen[task] = a->stamp;
            piece->tasks[piece->count++] = task;
            piece->work += a->p->runtime[task];
        }
    }
    a->p->steps += 2 + tasks.count / 2;
}

void piece_around(struct annealer *a, struct piece *piece, uint32_t task, enum reach reach)
{
    begin(a, piece, a->s->job_of[task]);
    take(a, piece, (struct sheaf_span){&task, 1});
    for (uint32_t i = 0; i < piece->count; i++) {
        if (reach & ANCESTORS)
            take(a, piece, sheaf_task_parents(a->p->flow, piece->tasks[i]));
        if (reach & DESCENDANTS)
            take(a, piece, sheaf_task_children(a->p->flow, piece->tasks[i]));
    }
    find_limits(a, piece);
}

void piece_of_job(struct annealer *a, struct piece *piece, uint32_t job)
{
    begin(a, piece, job);
    take(a, piece, (struct sheaf_span){tasks_of(a->s, job), a->s->job[job].tasks.count});
    find_limits(a, piece);
}

bool piece_fits(const struct annealer *a, const struct piece *piece, uint32_t job, int64_t less)
{
    const struct problem *p = a->p;
    const struct job *to = &a->s->job[job];
    if (job == piece->job || !to->tasks.count || to->work - less + piece->work > p->capacity ||
        class_of(p, piece->tasks[0]) != class_of(p, tasks_of(a->s, job)[0]))
        return false;
    /* No task gives up being near its data. */
    uint32_t home = a->s->job[piece->job].home;
    for (uint32_t i = 0; home != SHEAF_NONE && home != to->home && i < piece->count; i++)
        if (is_local(p, piece->tasks[i], home) && !is_local(p, piece->tasks[i], to->home))
            return false;
    return true;
}

int64_t path_with(const struct annealer *a, const struct piece *piece, uint32_t job, int64_t less)
{
    return max(a->now.start[job], latest_but(&piece->head, job)) + a->p->overhead +
           a->s->job[job].work - less + piece->work +
           max(a->now.tail[job], latest_but(&piece->tail, job));
}

uint32_t best_job_for(struct annealer *a, const struct piece *piece)
{
    uint32_t best = SHEAF_NONE;
    int64_t shortest = UNLIMITED;
    for (uint32_t i = 0; i < a->now.count; i++) {
        uint32_t job = a->now.order[i];
        int64_t path = path_with(a, piece, job, 0);
        if (path < shortest && piece_fits(a, piece, job, 0)) {
            shortest = path;
            best = job;
        }
    }
    a->p->steps += a->now.count;
    return best;
}

int piece_move(struct annealer *a, const struct piece *piece, uint32_t to)
{
    if (SHEAF_RESERVE(a->p->ctx, a->moved, a->moved_capacity, a->moved_count + piece->count) < 0)
        return -1;
    for (uint32_t i = 0; i < piece->count; i++) {
        a->moved[a->moved_count++] = (struct moved){piece->tasks[i], piece->job};
        if (schedule_move(a->p, a->s, piece->tasks[i], to) < 0)
            return -1;
    }
    return 1;
}
