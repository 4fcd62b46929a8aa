#include "engine/dispatch/staffing.h"

enum {
    LARGEST_BATCH = 20000, /* the rest is submitted as these drain */
    BACKLOG_PER_SLOT = 4,
};

struct review {
    struct sheaf_ctx *ctx;
    struct staffing *staffing;
    const struct board *board;
    const struct needs *needs;
    const struct census *census;
    uint32_t vacant; /* slots */
};

static int want(struct review *review, uint32_t job)
{
    struct staffing *s = review->staffing;
    if (SHEAF_RESERVE(review->ctx, s->wanted, s->wanted_capacity, s->wanted_count + 1) < 0)
        return -1;
    s->wanted[s->wanted_count++] = job;
    return 0;
}

static int dismiss(struct review *review, const struct sheaf_worker *worker)
{
    struct staffing *s = review->staffing;
    if (worker->state == SHEAF_WORKER_RUNNING || !worker->id[0])
        return 0;
    if (SHEAF_RESERVE(review->ctx, s->surplus, s->surplus_capacity, s->surplus_count + 1) < 0)
        return -1;
    s->surplus[s->surplus_count++] = worker->id;
    return 0;
}

/* With no worker in the way, every job is submitted along with what it waits for. A batch takes
 * the most urgent jobs whose parents are done or in it. */
static int want_all(struct review *review)
{
    const struct board *board = review->board;
    SHEAF_AUTOFREE uint32_t *submitted = sheaf_alloc(review->ctx, board->count, sizeof *submitted);
    struct sheaf_heap ready = {0};
    int result = submitted ? 0 : -1;
    for (uint32_t job = 0; result == 0 && job < board->count; job++)
        if (board_is_ready(board, job))
            result = sheaf_heap_push(review->ctx, &ready, 0, job);
    while (result == 0 && ready.count > 0 && review->staffing->wanted_count < LARGEST_BATCH) {
        uint32_t job = sheaf_heap_pop(&ready).item;
        struct sheaf_span children = sheaf_job_children(board->plan, job);
        result = want(review, job);
        for (uint32_t i = 0; result == 0 && i < children.count; i++) {
            uint32_t child = children.at[i];
            if (++submitted[child] == board->jobs[child].waiting && board_is_open(board, child))
                result = sheaf_heap_push(review->ctx, &ready, 0, child);
        }
    }
    free(ready.entries);
    return result;
}

static int staff_fixed(struct review *review)
{
    const struct board *board = review->board;
    const struct census *census = review->census;
    if (census_live(census) == 0)
        return want_all(review);

    SHEAF_AUTOFREE bool *staffed = sheaf_alloc(review->ctx, board->count, sizeof *staffed);
    if (!staffed)
        return -1;
    for (size_t i = 0; i < census->count; i++) {
        const struct sheaf_worker *worker = &census->workers[i];
        if (!census_is_live(census, worker))
            continue;
        uint32_t job = census->roster.workers[worker->number].job;
        if (job < board->count && board_is_open(board, job))
            staffed[job] = true;
        else if (dismiss(review, worker) < 0)
            return -1;
    }
    /* A scheduler cannot throttle new workers together with earlier ones, so only the vacant slots
     * are filled. A long backlog waits until it can go as one batch. */
    uint64_t backlog = 0;
    for (uint32_t job = 0; job < board->count; job++)
        if (!staffed[job] && board_is_ready(board, job) && backlog++ < review->vacant &&
            want(review, job) < 0)
            return -1;
    if (backlog > (uint64_t)BACKLOG_PER_SLOT * board->plan->goal.slots)
        review->staffing->wanted_count = 0;
    return 0;
}

/* Workers without a claim, as places in the census. */
struct spares {
    uint32_t *at;
    size_t count;
};

/* Removes the last spare worker that could take the job, and returns whether there was one. */
static bool assign_spare(const struct review *review, struct spares *spares, uint32_t job)
{
    const struct census *census = review->census;
    uint32_t round = board_next_round(review->board, job);
    for (size_t i = spares->count; i-- > 0;) {
        const struct recruit *spare =
            &census->roster.workers[census->workers[spares->at[i]].number];
        if (needs_met(review->needs, job, round, &spare->shape, spare->host)) {
            spares->at[i] = spares->at[--spares->count];
            return true;
        }
    }
    return false;
}

static int staff_pull(struct review *review, const bool *busy)
{
    const struct board *board = review->board;
    const struct census *census = review->census;
    SHEAF_AUTOFREE uint32_t *places = sheaf_alloc(review->ctx, census->count, sizeof *places);
    if (!places)
        return -1;
    /* Those that run come last, to be given work first. */
    struct spares spares = {places, 0};
    for (int running = 0; running <= 1; running++)
        for (uint32_t i = 0; i < census->count; i++) {
            const struct sheaf_worker *worker = &census->workers[i];
            if (census_is_live(census, worker) && !busy[worker->number] &&
                (worker->state == SHEAF_WORKER_RUNNING) == running)
                places[spares.count++] = i;
        }

    for (uint32_t job = 0; job < board->count; job++)
        if (board_is_ready(board, job) && !assign_spare(review, &spares, job) &&
            review->staffing->wanted_count < review->vacant && want(review, job) < 0)
            return -1;
    /* A place in the queue is worth keeping for work that is still to come. */
    for (uint32_t job = 0; job < board->count && spares.count > 0; job++)
        if (board_is_open(board, job) && !board_is_ready(board, job))
            assign_spare(review, &spares, job);
    for (size_t i = 0; i < spares.count; i++)
        if (dismiss(review, &census->workers[places[i]]) < 0)
            return -1;
    return 0;
}

/* Every node gets a worker, and they stay until nothing is left to claim. */
static int staff_allocation(struct review *review)
{
    uint32_t job = 0;
    while (job < review->board->count && !board_is_ready(review->board, job))
        job++;
    if (job == review->board->count || census_live(review->census) > 0)
        return 0;
    for (uint32_t slot = 0; slot < review->vacant; slot++)
        if (want(review, job) < 0)
            return -1;
    return 0;
}

int staffing_decide(struct staffing *staffing, const struct board *board, const struct needs *needs,
                    const struct census *census, const bool *busy)
{
    const struct sheaf_goal *goal = &board->plan->goal;
    uint32_t live = census_live(census), vacant = goal->slots > live ? goal->slots - live : 0;
    struct review review = {board->plan->ctx,
                            staffing,
                            board,
                            needs,
                            census,
                            vacant < LARGEST_BATCH ? vacant : LARGEST_BATCH};
    if (needs->anything_fits)
        return staff_allocation(&review);
    return goal->dispatch == SHEAF_DISPATCH_PULL ? staff_pull(&review, busy) : staff_fixed(&review);
}

void staffing_free(struct staffing *staffing)
{
    free(staffing->wanted);
    free(staffing->surplus);
}
