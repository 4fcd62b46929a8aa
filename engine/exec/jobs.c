/* The order of tasks within the jobs that the runner holds. */
#include "engine/exec/state.h"

int job_hold(struct runner *self, uint32_t job)
{
    struct held_job *held = sheaf_alloc(self->ctx, 1, sizeof *held);
    if (!held)
        return -1;
    held->job = job;
    held->cleared = SHEAF_NONE;
    held->tasks = sheaf_job_tasks(self->setup.run->plan, job);
    held->unsettled = held->tasks.count;
    held->previous = self->last_job;
    *(self->last_job ? &self->last_job->next : &self->first_job) = held;
    self->last_job = held;
    if (!self->waiting)
        return 0;
    const struct sheaf_plan *plan = self->setup.run->plan;
    for (uint32_t place = 0; place < held->tasks.count; place++) {
        uint32_t task = held->tasks.at[place];
        struct sheaf_span parents = sheaf_task_parents(self->flow, task);
        self->place[task] = place;
        self->waiting[task] = 0;
        for (uint32_t i = 0; i < parents.count; i++)
            self->waiting[task] += sheaf_job_of(plan, parents.at[i]) == job;
    }
    return 0;
}

uint32_t job_peek(struct runner *self, struct held_job *job)
{
    if (job->released.count)
        return job->tasks.at[job->released.entries[0].item];
    for (; job->cursor < job->tasks.count; job->cursor++)
        if (!self->waiting || !self->waiting[job->tasks.at[job->cursor]])
            return job->tasks.at[job->cursor];
    return SHEAF_NONE;
}

void job_take(struct held_job *job)
{
    if (job->released.count)
        sheaf_heap_pop(&job->released);
    else
        job->cursor++;
}

int job_settle(struct runner *self, struct held_job *job, uint32_t task)
{
    struct sheaf_span children = sheaf_task_children(self->flow, task);
    job->unsettled--;
    for (uint32_t i = 0; i < children.count; i++) {
        uint32_t child = children.at[i];
        if (sheaf_job_of(self->setup.run->plan, child) != job->job || --self->waiting[child])
            continue;
        uint32_t place = self->place[child];
        if (place < job->cursor && sheaf_heap_push(self->ctx, &job->released, place, place) < 0)
            return -1;
    }
    return 0;
}

void job_drop(struct runner *self, struct held_job *job)
{
    *(job->previous ? &job->previous->next : &self->first_job) = job->next;
    *(job->next ? &job->next->previous : &self->last_job) = job->previous;
    free(job->released.entries);
    free(job);
}
