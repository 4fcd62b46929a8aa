/* Loading, changing and saving a schedule. */
#include "schedule.h"
#include <string.h>

/* Spare jobs for the search to split into. */
enum { SPARE_JOBS = 128 };

void draft_free(struct draft *draft)
{
    free(draft->job_of);
    free(draft->rank);
    free(draft->home);
    *draft = (struct draft){0};
}

void schedule_free(struct schedule *s)
{
    free(s->job_of);
    free(s->job);
    free(s->members);
    free(s->links);
    timing_free(&s->timing);
    free(s->waiting);
    free(s->released);
    free(s->ended);
    free(s->ready.entries);
    free(s->running.entries);
    *s = (struct schedule){0};
}

static int allocate(struct problem *p, struct schedule *s, uint32_t jobs)
{
    s->jobs = jobs;
    s->room = jobs + SPARE_JOBS;
    s->job_of = sheaf_alloc(p->ctx, p->tasks, sizeof *s->job_of);
    s->job = sheaf_alloc(p->ctx, s->room, sizeof *s->job);
    s->waiting = sheaf_alloc(p->ctx, s->room, sizeof *s->waiting);
    s->released = sheaf_alloc(p->ctx, s->room, sizeof *s->released);
    s->ended = sheaf_alloc(p->ctx, s->room, sizeof *s->ended);
    if (!s->job_of || !s->job || !s->waiting || !s->released || !s->ended ||
        SHEAF_RESERVE(p->ctx, s->links, s->links_capacity, 1) < 0)
        return -1;
    return timing_init(p, &s->timing, s->room);
}

static int gather_tasks(struct problem *p, struct schedule *s, const struct draft *draft)
{
    const uint32_t *order = p->running ? p->running : sheaf_workflow_order(p->flow).at;
    for (uint32_t i = 0; i < p->tasks; i++)
        s->job_of[i] = draft->job_of[order[i]];
    struct sheaf_groups jobs = {0};
    if (sheaf_groups_build(p->ctx, &jobs, s->job_of, p->tasks, s->jobs) < 0)
        return -1;
    for (uint32_t i = 0; i < p->tasks; i++)
        jobs.items[i] = order[jobs.items[i]];
    memcpy(s->job_of, draft->job_of, p->tasks * sizeof *s->job_of);

    SHEAF_AUTOFREE int64_t *work =
        sheaf_estimate_jobs(p->ctx, p->flow, p->runtime, &jobs, p->cores);
    for (uint32_t job = 0; work && job < s->jobs; job++) {
        uint32_t count = jobs.start[job + 1] - jobs.start[job];
        s->job[job] = (struct job){.work = work[job],
                                   .tasks = {jobs.start[job], count, count},
                                   .home = draft->home ? draft->home[job] : SHEAF_NONE};
    }
    s->members = jobs.items;
    s->members_used = s->members_capacity = p->tasks;
    free(jobs.start);
    p->steps += (p->cores > 1 ? 24 : 3) * (int64_t)p->tasks;
    return work ? 0 : -1;
}

/* `place` is scratch: where each child was last put in some job's list. */
static int link_children(struct problem *p, struct schedule *s, uint32_t job, uint32_t *place)
{
    struct run *run = &s->job[job].children;
    run->at = s->links_used;
    for (uint32_t i = 0; i < s->job[job].tasks.count; i++) {
        struct sheaf_span children = sheaf_task_children(p->flow, tasks_of(s, job)[i]);
        for (uint32_t j = 0; j < children.count; j++) {
            uint32_t child = s->job_of[children.at[j]];
            if (child == job)
                continue;
            if (place[child] >= run->count || children_of(s, job)[place[child]].job != child) {
                if (SHEAF_RESERVE(p->ctx, s->links, s->links_capacity, s->links_used + 1) < 0)
                    return -1;
                s->links[s->links_used++] = (struct link){child, 0};
                place[child] = run->count++;
                s->job[child].parents++;
            }
            children_of(s, job)[place[child]].edges++;
        }
    }
    run->room = run->count;
    return 0;
}

/* The longest path to the end goes first. */
static void rank_by_path(const struct problem *p, struct schedule *s)
{
    for (uint32_t job = s->jobs; job-- > 0;) {
        int64_t rank = 0;
        for (uint32_t i = 0; i < s->job[job].children.count; i++)
            rank = min(rank, s->job[children_of(s, job)[i].job].rank);
        s->job[job].rank = rank - p->overhead - s->job[job].work;
    }
}

int schedule_load(struct problem *p, struct schedule *s, const struct draft *draft)
{
    schedule_free(s);
    if (allocate(p, s, draft->jobs) < 0 || gather_tasks(p, s, draft) < 0)
        return -1;
    for (uint32_t job = 0; p->edges && job < s->jobs; job++)
        if (link_children(p, s, job, s->waiting) < 0)
            return -1;
    p->steps += 500 + p->tasks + 2 * (int64_t)p->edges;
    if (!draft->rank)
        rank_by_path(p, s);
    for (uint32_t job = 0; draft->rank && job < s->jobs; job++)
        s->job[job].rank = draft->rank[job];
    return simulate(p, s, UNLIMITED);
}

int schedule_save(struct problem *p, const struct schedule *s, struct draft *draft)
{
    draft_free(draft);
    SHEAF_AUTOFREE uint32_t *number = sheaf_alloc(p->ctx, s->jobs, sizeof *number);
    draft->job_of = sheaf_alloc(p->ctx, p->tasks, sizeof *draft->job_of);
    draft->rank = sheaf_alloc(p->ctx, s->jobs, sizeof *draft->rank);
    draft->home = sheaf_alloc(p->ctx, s->jobs, sizeof *draft->home);
    if (!number || !draft->job_of || !draft->rank || !draft->home)
        return -1;
    /* Spare jobs drop out. The rest keep their order, which settles ties in rank. */
    for (uint32_t job = 0; job < s->jobs; job++) {
        if (s->job[job].tasks.count == 0)
            continue;
        draft->rank[draft->jobs] = s->job[job].rank;
        draft->home[draft->jobs] = s->job[job].home;
        number[job] = draft->jobs++;
    }
    for (uint32_t task = 0; task < p->tasks; task++)
        draft->job_of[task] = number[s->job_of[task]];
    draft->makespan = s->timing.makespan;
    p->steps += p->tasks / 4 + s->jobs;
    return 0;
}

/* Makes room for one more element in a run of the array whose pointer is at `array`. */
static int grow(struct problem *p, struct run *run, void *array, size_t *used, size_t *capacity,
                size_t size)
{
    if (run->count < run->room)
        return 0;
    uint32_t room = 2 * run->room + 4;
    if (sheaf_reserve(p->ctx, array, capacity, *used + room, size) < 0)
        return -1;
    char *bytes;
    memcpy(&bytes, array, sizeof bytes);
    memcpy(bytes + *used * size, bytes + run->at * size, run->count * size);
    *run = (struct run){*used, run->count, room};
    *used += room;
    return 0;
}

/* Returns the link's place among the parent's children, or their count if there is none. */
static uint32_t find_link(struct problem *p, const struct schedule *s, uint32_t parent,
                          uint32_t child)
{
    const struct link *links = children_of(s, parent);
    uint32_t count = s->job[parent].children.count, i = 0;
    while (i < count && links[i].job != child)
        i++;
    p->steps += 1 + i / 6;
    return i;
}

static int add_edge(struct problem *p, struct schedule *s, uint32_t parent, uint32_t child)
{
    if (parent == child)
        return 0;
    struct run *run = &s->job[parent].children;
    uint32_t place = find_link(p, s, parent, child);
    if (place == run->count) {
        if (grow(p, run, &s->links, &s->links_used, &s->links_capacity, sizeof *s->links) < 0)
            return -1;
        children_of(s, parent)[run->count++] = (struct link){child, 0};
        s->job[child].parents++;
    }
    children_of(s, parent)[place].edges++;
    return 0;
}

static void drop_edge(struct problem *p, struct schedule *s, uint32_t parent, uint32_t child)
{
    if (parent == child)
        return;
    struct link *link = children_of(s, parent) + find_link(p, s, parent, child);
    if (--link->edges == 0) {
        *link = children_of(s, parent)[--s->job[parent].children.count];
        s->job[child].parents--;
    }
}

int schedule_move(struct problem *p, struct schedule *s, uint32_t task, uint32_t to)
{
    uint32_t from = s->job_of[task];
    struct sheaf_span parents = sheaf_task_parents(p->flow, task);
    for (uint32_t i = 0; i < parents.count; i++) {
        drop_edge(p, s, s->job_of[parents.at[i]], from);
        if (add_edge(p, s, s->job_of[parents.at[i]], to) < 0)
            return -1;
    }
    struct sheaf_span children = sheaf_task_children(p->flow, task);
    for (uint32_t i = 0; i < children.count; i++) {
        drop_edge(p, s, from, s->job_of[children.at[i]]);
        if (add_edge(p, s, to, s->job_of[children.at[i]]) < 0)
            return -1;
    }

    struct run *target = &s->job[to].tasks;
    if (grow(p, target, &s->members, &s->members_used, &s->members_capacity, sizeof task) < 0)
        return -1;
    /* From the end, which is where undoing a move finds its task. */
    uint32_t *members = tasks_of(s, from), last = --s->job[from].tasks.count, place = last;
    while (members[place] != task)
        place--;
    members[place] = members[last];
    tasks_of(s, to)[target->count++] = task;
    s->job_of[task] = to;
    s->job[from].work -= p->runtime[task];
    s->job[to].work += p->runtime[task];
    p->steps += 6 + (last - place) / 8;
    return 0;
}
