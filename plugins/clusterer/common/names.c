#include "names.h"
#include <string.h>

static int add_job(struct job_namer *namer, const uint32_t *tasks, uint32_t count)
{
    const char *name = sheaf_text_get(namer->ctx, &namer->name);
    int result = name ? sheaf_job_add(namer->plan, name, tasks, count) : -1;
    sheaf_text_clear(&namer->name);
    return result;
}

void add_plain_name(struct sheaf_text *name, const struct sheaf_workflow *flow, uint32_t task)
{
    const char *kind = sheaf_task_text(flow, task, SHEAF_TASK_KIND);
    const char *id = sheaf_task_id(flow, task);
    /* The two are equal for a job that an earlier clusterer merged, and it keeps its name. */
    if (kind && strcmp(id, kind) != 0) {
        const char *namespace_end = strstr(kind, "::");
        const char *start = namespace_end ? namespace_end + 2 : kind;
        sheaf_text_add_bytes(name, start, strcspn(start, ":"));
        sheaf_text_add(name, "_");
    }
    sheaf_text_add(name, id);
}

int add_plain_job(struct job_namer *namer, uint32_t task)
{
    const struct sheaf_workflow *flow = sheaf_plan_workflow(namer->plan);
    if (!sheaf_task_text_code(flow, task, SHEAF_TASK_KIND))
        return sheaf_job_add(namer->plan, NULL, &task, 1);
    add_plain_name(&namer->name, flow, task);
    return add_job(namer, &task, 1);
}

/* demo::prep:1.0 becomes demo-prep-1_0. */
static void add_flat_kind(struct sheaf_text *name, const char *kind)
{
    for (;;) {
        size_t length = strcspn(kind, ":.+=");
        sheaf_text_add_bytes(name, kind, length);
        kind += length;
        if (!*kind)
            return;
        sheaf_text_add(name, *kind == ':' ? "-" : "_");
        kind += kind[0] == ':' && kind[1] == ':' ? 2 : 1;
    }
}

int add_merged_job(struct job_namer *namer, uint32_t level, const uint32_t *tasks, uint32_t count)
{
    const struct sheaf_workflow *flow = sheaf_plan_workflow(namer->plan);
    uint32_t kind = sheaf_task_text_code(flow, tasks[0], SHEAF_TASK_KIND);
    if (!kind)
        return sheaf_job_add(namer->plan, NULL, tasks, count);

    namer->serial = level == namer->level && kind == namer->kind ? namer->serial + 1 : 1;
    namer->level = level;
    namer->kind = kind;
    sheaf_text_add(&namer->name, "merge_");
    add_flat_kind(&namer->name, sheaf_task_text(flow, tasks[0], SHEAF_TASK_KIND));
    sheaf_text_printf(&namer->name, "_PID%u_ID%u", level + 1, namer->serial);
    return add_job(namer, tasks, count);
}

int add_labelled_job(struct job_namer *namer, const char *label, struct sheaf_span tasks)
{
    sheaf_text_add(&namer->name, "merge_");
    sheaf_text_add(&namer->name, label);
    return add_job(namer, tasks.at, tasks.count);
}
