/* The changes that annealing tries. Each returns 1 if it made one, 0 if not, or -1. */
#include "anneal.h"
#include <math.h>

static uint32_t any_job(struct annealer *a)
{
    return a->now.order[random_below(a->p, a->now.count)];
}

/* The most critical of a few. */
static uint32_t pressed_job(struct annealer *a)
{
    uint32_t job = any_job(a);
    for (uint32_t draws = (1U << random_below(a->p, 5)) - 1; draws > 0; draws--) {
        uint32_t other = any_job(a);
        job = path_through(a, other) > path_through(a, job) ? other : job;
    }
    a->p->steps += 10;
    return job;
}

static uint32_t any_task(struct annealer *a, uint32_t job)
{
    return tasks_of(a->s, job)[random_below(a->p, a->s->job[job].tasks.count)];
}

static enum reach any_reach(struct annealer *a)
{
    return (enum reach)(ANCESTORS + random_below(a->p, CONNECTED));
}

static bool is_whole(const struct annealer *a, const struct piece *piece)
{
    return piece->count == a->s->job[piece->job].tasks.count;
}

/* Whether a path of this length leaves the change any chance. */
static bool tolerable(const struct annealer *a, int64_t path)
{
    return (double)(path - a->now.makespan) <= a->allowance;
}

/* A piece goes to the job that has most room for it. */
static int shift(struct annealer *a)
{
    struct piece *piece = &a->piece;
    uint32_t from = pressed_job(a);
    piece_around(a, piece, any_task(a, from), any_reach(a));
    uint32_t to = best_job_for(a, piece);
    if (to == SHEAF_NONE)
        return 0;
    int64_t left = is_whole(a, piece) ? 0 : path_through(a, from) - piece->work;
    return appraise(a, from, left, to, path_with(a, piece, to, 0)) ? piece_move(a, piece, to) : 0;
}

/* Two jobs that run at about the same time trade pieces. */
static int swap(struct annealer *a)
{
    struct piece *piece = &a->piece, *other = &a->other;
    uint32_t one = pressed_job(a);
    piece_around(a, piece, any_task(a, one), CONNECTED);
    for (int tries = 0; tries < 12; tries++) {
        uint32_t two = any_job(a);
        a->p->steps += 4;
        if (two == one || !tolerable(a, path_with(a, piece, two, a->s->job[two].work)))
            continue;
        piece_around(a, other, any_task(a, two), CONNECTED);
        if (is_whole(a, piece) && is_whole(a, other))
            continue;
        if (piece_fits(a, piece, two, other->work) && piece_fits(a, other, one, piece->work) &&
            appraise(a, one, path_with(a, other, one, piece->work), two,
                     path_with(a, piece, two, other->work)))
            return piece_move(a, piece, two) < 0 ? -1 : piece_move(a, other, one);
    }
    return 0;
}

/* A piece joins the job of its last parent or its most urgent child, and so does away with a wait.
 */
static int join_neighbour(struct annealer *a, struct piece *piece, bool earlier)
{
    uint32_t to = earlier ? piece->head.job : piece->tail.job;
    if (to == SHEAF_NONE || !piece_fits(a, piece, to, 0))
        return 0;
    /* The estimate counts the piece twice if the path runs through both jobs. */
    int64_t spared = piece->work + (is_whole(a, piece) ? a->p->overhead : 0);
    return tolerable(a, path_with(a, piece, to, spared)) ? piece_move(a, piece, to) : 0;
}

static int slide(struct annealer *a)
{
    bool earlier = random_below(a->p, 2);
    piece_around(a, &a->piece, any_task(a, pressed_job(a)), earlier ? ANCESTORS : DESCENDANTS);
    return join_neighbour(a, &a->piece, earlier);
}

static int merge(struct annealer *a)
{
    piece_of_job(a, &a->piece, pressed_job(a));
    return join_neighbour(a, &a->piece, random_below(a->p, 2));
}

/* A job's pieces go wherever there is room, which saves its overhead. */
static int dissolve(struct annealer *a)
{
    uint32_t job = any_job(a);
    while (a->s->job[job].tasks.count) {
        piece_around(a, &a->piece, any_task(a, job), CONNECTED);
        uint32_t to = best_job_for(a, &a->piece);
        if (to == SHEAF_NONE || !tolerable(a, path_with(a, &a->piece, to, a->p->overhead / 2)))
            return 0;
        if (piece_move(a, &a->piece, to) < 0)
            return -1;
    }
    return 1;
}

/* An empty job that stands where `like` does, or SHEAF_NONE. */
static uint32_t spare_job(struct annealer *a, uint32_t like)
{
    struct schedule *s = a->s;
    uint32_t job = 0;
    while (job < s->jobs && s->job[job].tasks.count)
        job++;
    if (job == s->room)
        return SHEAF_NONE;
    s->jobs += job == s->jobs;
    s->job[job].home = s->job[like].home;
    s->job[job].rank = s->job[random_below(a->p, 4) ? like : any_job(a)].rank + 1;
    a->now.start[job] = a->now.start[like];
    a->now.tail[job] = a->now.tail[like];
    return job;
}

/* Part of a job becomes a new one: a single piece, or pieces up to some share of its work. */
static int split(struct annealer *a)
{
    struct piece *piece = &a->piece;
    uint32_t from = pressed_job(a);
    uint32_t to = a->s->job[from].tasks.count > 1 ? spare_job(a, from) : SHEAF_NONE;
    if (to == SHEAF_NONE)
        return 0;
    enum reach reach = any_reach(a);
    int64_t share = random_below(a->p, 2) ? a->s->job[from].work / 2 : 0;
    do {
        piece_around(a, piece, any_task(a, from), reach);
        if (is_whole(a, piece))
            break;
        if (piece_move(a, piece, to) < 0)
            return -1;
    } while (a->s->job[to].work + piece->work / 2 < share);
    return a->moved_count > 0;
}

/* One job takes another's place in the queue; or, now and then, all go by what must follow them. */
static int rerank(struct annealer *a)
{
    struct job *job = a->s->job;
    uint32_t one = pressed_job(a), two = any_job(a);
    if (a->now.count <= a->p->slots)
        return 0;
    bool all = random_below(a->p, 8) == 0;
    if (!all && (a->now.start[two] >= a->now.start[one] || job[two].rank > job[one].rank))
        return 0;
    for (uint32_t i = 0; i < a->s->jobs; i++)
        a->ranks[i] = job[i].rank;
    a->reranked = true;
    if (all)
        for (uint32_t i = 0; i < a->s->jobs; i++)
            job[i].rank = -(job[i].work + a->now.tail[i]);
    else if (random_below(a->p, 2))
        job[one].rank = job[two].rank - 1;
    else
        job[two].rank = job[one].rank + 1;
    return 1;
}

int make_change(struct annealer *a)
{
    static const struct {
        int (*make)(struct annealer *);
        uint32_t percent;
    } changes[] = {{shift, 30},   {swap, 30}, {slide, 18}, {merge, 6},
                   {dissolve, 6}, {split, 6}, {rerank, 4}};
    a->moved_count = 0;
    a->reranked = false;
    size_t i = 0;
    for (uint32_t draw = random_below(a->p, 100); draw >= changes[i].percent; i++)
        draw -= changes[i].percent;
    return changes[i].make(a);
}

int undo_change(struct annealer *a)
{
    for (uint32_t i = 0; a->reranked && i < a->s->jobs; i++)
        a->s->job[i].rank = a->ranks[i];
    for (size_t i = a->moved_count; i-- > 0;)
        if (schedule_move(a->p, a->s, a->moved[i].task, a->moved[i].from) < 0)
            return -1;
    return 0;
}
