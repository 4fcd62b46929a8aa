/* Pegasus's label clustering: tasks that share a label make one job, across levels and kinds. The
 * host refuses labels that would put a cycle among the jobs. */
#include "common/names.h"
#include <sheaf/clusterer.h>
#include <string.h>

/* Labels are kept by place in the workflow's order, so each one's tasks come parents first. */
struct labels {
    struct sheaf_names *names;
    uint32_t *at_place; /* a code in `names`, or SHEAF_NONE */
    struct sheaf_groups tasks;
};

static int gather(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow, struct labels *labels)
{
    const char *key = sheaf_option_text(ctx, "key");
    struct sheaf_span order = sheaf_workflow_order(flow);
    labels->names = sheaf_names_new(ctx);
    labels->at_place = sheaf_alloc(ctx, order.count, sizeof *labels->at_place);
    if (!labels->names || !labels->at_place)
        return -1;

    uint32_t labelled = 0;
    for (uint32_t place = 0; place < order.count; place++) {
        const char *label = sheaf_task_property(flow, order.at[place], key);
        labels->at_place[place] = SHEAF_NONE;
        if (!label || !*label)
            continue;
        labels->at_place[place] = sheaf_names_add(labels->names, label, strlen(label));
        if (labels->at_place[place] == SHEAF_NONE)
            return -1;
        labelled++;
    }
    if (labelled == 0 && order.count > 1)
        sheaf_warn(ctx, "label merged nothing: no task has a value for \"%s\"", key);

    if (sheaf_groups_build(ctx, &labels->tasks, labels->at_place, order.count,
                           sheaf_names_count(labels->names)) < 0)
        return -1;
    for (uint32_t i = 0; i < labelled; i++)
        labels->tasks.items[i] = order.at[labels->tasks.items[i]];
    return 0;
}

/* A task that names no site can run at any. */
static int require_one_site(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                            const char *label, struct sheaf_span tasks)
{
    const char *first = NULL;
    for (uint32_t i = 0; i < tasks.count; i++) {
        const char *site = sheaf_task_text(flow, tasks.at[i], SHEAF_TASK_SITE);
        if (!first)
            first = site;
        else if (site && strcmp(site, first) != 0)
            return sheaf_task_fail(ctx, flow, tasks.at[i],
                                   "is at site \"%s\", but others labelled \"%s\" are at \"%s\"; "
                                   "a bundle runs at one site",
                                   site, label, first);
    }
    return 0;
}

/* Adds the job that starts with this task, if one does. */
static int add_job_at(struct job_namer *namer, const struct labels *labels, uint32_t task,
                      uint32_t code)
{
    if (code == SHEAF_NONE)
        return add_plain_job(namer, task);
    struct sheaf_span tasks = sheaf_groups_get(&labels->tasks, code);
    if (tasks.count == 1)
        return add_plain_job(namer, task);
    if (tasks.at[0] != task)
        return 0;
    const char *label = sheaf_names_text(labels->names, code);
    if (require_one_site(namer->ctx, sheaf_plan_workflow(namer->plan), label, tasks) < 0)
        return -1;
    return add_labelled_job(namer, label, tasks);
}

static int cluster(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                   const struct sheaf_goal *goal, struct sheaf_plan *plan)
{
    (void)goal;
    struct job_namer namer = {.ctx = ctx, .plan = plan};
    struct labels labels = {0};
    struct sheaf_span order = sheaf_workflow_order(flow);
    int result = gather(ctx, flow, &labels);
    for (uint32_t place = 0; result == 0 && place < order.count; place++)
        result = add_job_at(&namer, &labels, order.at[place], labels.at_place[place]);
    sheaf_groups_free(&labels.tasks);
    free(labels.at_place);
    sheaf_names_free(labels.names);
    sheaf_text_free(&namer.name);
    return result;
}

static const struct sheaf_option options[] = {
    {"key", SHEAF_TEXT, "label", "The Pegasus profile or table column that holds the label"},
    {0},
};
static const struct sheaf_clusterer operations = {.cluster = cluster};
SHEAF_CLUSTERER(operations, .name = "label",
                .summary = "One bundle for the tasks that share a label", .options = options);
