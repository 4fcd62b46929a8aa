#include "engine/dispatch/job_table.h"
#include "core/base/names.h"
#include "engine/resources/demand.h"
#include <math.h>
#include <sheaf/cost.h>

void job_table_free(struct job_table *table)
{
    if (!table)
        return;
    offers_free(&table->offers);
    free(table->jobs);
    graph_free(&table->graph);
    sheaf_groups_free(&table->hosts);
    sheaf_names_free(table->host_names);
    free(table->segments);
    free(table);
}

static int copy_links(struct sheaf_ctx *ctx, struct job_table *table, const struct sheaf_plan *plan)
{
    struct pairs edges = {0}, hosts = {0};
    for (uint32_t job = 0; job < table->count && !sheaf_fault(ctx); job++) {
        struct sheaf_span parents = sheaf_job_parents(plan, job), own = sheaf_job_hosts(plan, job);
        for (uint32_t i = 0; i < parents.count; i++)
            pairs_add(ctx, &edges, job, parents.at[i]);
        for (uint32_t i = 0; i < own.count; i++)
            pairs_add(ctx, &hosts, job, own.at[i]);
    }
    table->host_names = hosts.count > 0 ? names_share(plan->host_names) : NULL;
    bool copied = !sheaf_fault(ctx) && graph_build(ctx, &table->graph, table->count, &edges) == 0 &&
                  pairs_group(ctx, &hosts, table->count, &table->hosts) == 0;
    free(edges.at);
    free(hosts.at);
    return copied ? 0 : -1;
}

static int fill_rows(const struct campaign *campaign, struct job_table *table,
                     const struct sheaf_plan *plan)
{
    struct demand demand = {
        .ctx = campaign->ctx, .plan = plan, .settings = need_settings(campaign->ctx)};
    int result = 0;
    for (uint32_t job = 0; result == 0 && job < table->count; job++) {
        struct sheaf_span tasks = sheaf_job_tasks(plan, job);
        /* An allocation has only the nodes that it has. */
        struct job_size size = {
            .site = campaign->allocation ? 0 : site_of(&campaign->sites, plan->flow, *tasks.at)};
        result = demand_measure(&demand, tasks, &table->offers.at[size.site], &size);
        table->jobs[job] = (struct job_row){
            .first = plan->jobs.start[job],
            .tasks = tasks.count,
            .site = size.site,
            .cores = size.cores,
            .gpus = size.gpus,
            .used_cores = size.used_cores,
            .memory = size.memory,
            .runtime = plan->predicted ? sheaf_microseconds(sheaf_job_runtime(plan, job)) : -1,
        };
        table->mixes_sites |= size.site != table->jobs[0].site;
    }
    demand_free(&demand);
    return result;
}

struct job_table *job_table_make(const struct campaign *campaign, const struct sheaf_plan *plan,
                                 const struct offers *offers)
{
    struct sheaf_ctx *ctx = campaign->ctx;
    struct job_table *table = sheaf_alloc(ctx, 1, sizeof *table);
    if (!table)
        return NULL;
    *table = (struct job_table){
        .task_count = plan->flow->count,
        .tasks_have_edges = sheaf_edge_count(plan->flow) > 0,
        .goal = plan->goal,
        .ceiling = plan->ceiling,
        .makespan = plan->predicted ? plan->prediction.makespan : -1,
        .count = sheaf_job_count(plan),
        .jobs = sheaf_alloc(ctx, sheaf_job_count(plan), sizeof *table->jobs),
    };
    int result = offers ? offers_copy(ctx, &table->offers, offers)
                        : offers_init(ctx, &table->offers, campaign->sites.count);
    if (result == 0 && table->jobs && copy_links(ctx, table, plan) == 0 &&
        fill_rows(campaign, table, plan) == 0)
        return table;
    job_table_free(table);
    return NULL;
}

struct sheaf_span job_parents(const struct job_table *table, uint32_t job)
{
    return sheaf_groups_get(&table->graph.parents, job);
}

struct sheaf_span job_children(const struct job_table *table, uint32_t job)
{
    return sheaf_groups_get(&table->graph.children, job);
}

struct sheaf_span job_hosts(const struct job_table *table, uint32_t job)
{
    return sheaf_groups_get(&table->hosts, job);
}

struct job_size job_size_of(const struct job_table *table, uint32_t job)
{
    const struct job_row *row = &table->jobs[job];
    return (struct job_size){row->site, row->cores, row->gpus, row->used_cores, row->memory};
}

double job_runtime(const struct job_table *table, uint32_t job)
{
    int64_t runtime = table->jobs[job].runtime;
    return runtime < 0 ? -1 : (double)runtime / SHEAF_SECOND;
}

/* With one site, a --job-time above its limit is the user's word, and the scheduler's to refuse. */
double time_limit_at(const struct job_table *table, uint32_t site)
{
    double all = table->goal.job_time, own = table->offers.at[site].time_limit;
    if (!table->mixes_sites || own == 0)
        return all;
    return all > 0 ? fmin(all, own) : own;
}
