#include "engine/plan/by_site.h"
#include <string.h>
#include <sys/param.h>

struct parting {
    const struct sheaf_plan *whole;
    const struct sites *sites;
    struct sheaf_plan *parted;
    int64_t *part; /* by task: its phase times the number of sites, plus its site */
    uint32_t *tasks;
};

/* A task's phase is how often the site changes on the way to it within its job. Every edge between
 * parts then leads to a later phase, so they cannot wait for each other. */
static int64_t part_of(const struct parting *self, uint32_t job, uint32_t task)
{
    const struct sheaf_workflow *flow = self->whole->flow;
    int64_t sites = self->sites->count, site = site_of(self->sites, flow, task), phase = 0;
    struct sheaf_span parents = sheaf_task_parents(flow, task);
    for (uint32_t i = 0; i < parents.count; i++) {
        int64_t above = self->part[parents.at[i]];
        if (sheaf_job_of(self->whole, parents.at[i]) == job)
            phase = MAX(phase, above / sites + (above % sites != site));
    }
    return phase * sites + site;
}

static int add_parts(struct parting *self, uint32_t job)
{
    struct sheaf_span whole = sheaf_job_tasks(self->whole, job);
    uint32_t *tasks = memcpy(self->tasks, whole.at, whole.count * sizeof *whole.at);
    bool mixed = false;
    for (uint32_t i = 0; i < whole.count; i++) {
        self->part[tasks[i]] = part_of(self, job, tasks[i]);
        mixed |= self->part[tasks[i]] != self->part[tasks[0]];
    }
    if (mixed && sheaf_sort(self->whole->ctx, tasks, whole.count, self->part, SHEAF_ASCENDING) < 0)
        return -1;
    for (uint32_t first = 0, end = 0; first < whole.count; first = end) {
        while (end < whole.count && self->part[tasks[end]] == self->part[tasks[first]])
            end++;
        if (sheaf_job_add(self->parted, plan_job_name(self->whole, job), tasks + first,
                          end - first) < 0)
            return -1;
    }
    return 0;
}

struct sheaf_plan *plan_part_by_site(struct sheaf_plan *plan, const struct sites *sites)
{
    struct sheaf_ctx *ctx = plan->ctx;
    SHEAF_AUTOFREE int64_t *part = sheaf_alloc(ctx, plan->flow->count, sizeof *part);
    SHEAF_AUTOFREE uint32_t *tasks = sheaf_alloc(ctx, plan->flow->count, sizeof *tasks);
    struct parting self = {plan, sites, plan_new(ctx, plan->flow, &plan->goal), part, tasks};
    int result = part && tasks && self.parted ? 0 : -1;
    for (uint32_t job = 0; result == 0 && job < sheaf_job_count(plan); job++)
        result = add_parts(&self, job);
    sheaf_plan_free(plan);
    if (result == 0 && plan_finish(self.parted) == 0)
        return self.parted;
    sheaf_plan_free(self.parted);
    return NULL;
}
