/* Turning a workflow into an addition. */
#include "engine/added/agenda.h"
#include "engine/exec/variables.h"
#include "engine/plan/derive.h"
#include "engine/plan/kinds.h"
#include "engine/run/added/added.h"
#include "engine/run/misfits.h"
#include "engine/rundir/store/stored.h"
#include <envz.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

void draft_free(struct draft *draft)
{
    struct sheaf_text *texts[] = {&draft->ids,   &draft->keys,      &draft->after,
                                  &draft->gates, &draft->variables, &draft->flow};
    for (size_t i = 0; i < SHEAF_COUNT_OF(texts); i++)
        sheaf_text_free(texts[i]);
    free(draft->directory);
    *draft = (struct draft){0};
}

/* Whoever runs the tasks has other settings, so those that were given go into the tasks. */
static struct sheaf_workflow *with_settings(struct sheaf_ctx *ctx,
                                            const struct sheaf_workflow *flow)
{
    const struct sheaf_ctx *run = settings(ctx, SECTION_RUN);
    struct plan_settings defaults = plan_settings(ctx);
    struct sheaf_workflow *overlay = workflow_overlay(flow);
    for (uint32_t task = 0; overlay && task < flow->count; task++) {
        if (sheaf_option_given(run, "retries") &&
            sheaf_task_number(flow, task, SHEAF_TASK_TRIES, -1) < 0)
            sheaf_task_set_number(overlay, task, SHEAF_TASK_TRIES,
                                  (double)sheaf_option_integer(run, "retries") + 1);
        if (sheaf_option_given(run, "timeout") &&
            sheaf_task_number(flow, task, SHEAF_TASK_TIMEOUT, -1) < 0)
            sheaf_task_set_number(overlay, task, SHEAF_TASK_TIMEOUT,
                                  sheaf_option_real(run, "timeout"));
    }
    if (overlay && apply_defaults(&defaults, overlay) == 0)
        return overlay;
    sheaf_workflow_free(overlay);
    return NULL;
}

static int encode(struct draft *draft, struct campaign *pool, struct sheaf_ctx *ctx,
                  const struct sheaf_workflow *flow)
{
    SHEAF_AUTOCLOSE struct sheaf_ctx *serializer =
        sheaf_open_configured(pool->ctx, SHEAF_KIND_SERIALIZER, NULL);
    if (!serializer)
        return -1;
    snprintf(draft->addition.serializer, sizeof draft->addition.serializer, "%s",
             sheaf_name(serializer));
    draft->addition.count = flow->count;
    draft->shape = shape_of(&pool->sites, flow, 0);
    struct sheaf_output *out = sheaf_output_memory(ctx, &draft->flow);
    struct sheaf_writer *writer =
        out ? sheaf_writer_open(ctx, draft->addition.serializer, out) : NULL;
    int result = writer ? workflow_store(ctx, writer, flow) : -1;
    if (sheaf_writer_close(writer) == 0 && result == 0)
        return sheaf_output_close(out);
    sheaf_output_discard(out);
    return -1;
}

/* What describes the job or the slot that the adder is in says nothing of where its tasks will be.
 */
static bool describes_place(const struct campaign *pool, const char *variable)
{
    const char *cores = getenv("SHEAF_CORES"), *value = strchrnul(variable, '=');
    if (cores && strncmp(variable, "OMP_NUM_THREADS=", strlen("OMP_NUM_THREADS=")) == 0)
        return strcmp(value + 1, cores) == 0;
    if (cores && strncmp(variable, "CUDA_VISIBLE_DEVICES=", strlen("CUDA_VISIBLE_DEVICES=")) == 0)
        return true;
    return executor_withholds(pool->executor, variable);
}

static void add_environment(struct draft *draft, const struct docket *docket,
                            const struct campaign *pool)
{
    const struct sheaf_text *base = &docket->tally.environment;
    SHEAF_AUTOTEXT struct sheaf_text own = {0};
    for (char **variable = environ; *variable; variable++) {
        const char *kept = describes_place(pool, *variable)
                               ? envz_entry(base->data, base->length, *variable)
                               : *variable;
        if (kept)
            sheaf_text_add_bytes(&own, kept, strlen(kept) + 1);
    }
    variables_add_changes(&draft->variables, base, &own);
}

/* For a moment it is stricter, which does another thread no harm. */
static mode_t own_umask(void)
{
    mode_t mask = umask(S_IRWXG | S_IRWXO);
    umask(mask);
    return mask;
}

int draft_place(struct draft *draft, struct docket *docket, const struct campaign *pool,
                const struct sheaf_workflow *flow)
{
    if (!(draft->directory = getcwd(NULL, 0)))
        return sheaf_fail_system(docket->ctx, errno, "cannot find this directory");
    if (flow->split && strcmp(draft->directory, pool->directory) != 0)
        return sheaf_fail(
            docket->ctx,
            "tasks that read splits can be added only from %s, where the run was begun",
            pool->directory);
    add_environment(draft, docket, pool);
    draft->addition.umask = own_umask() + 1;
    return 0;
}

static bool has_worker_for(const struct tally *tally, struct shape task)
{
    bool is_plain = task.cores == 1 && task.gpus == 0 && task.memory == 0;
    for (size_t i = 0; !is_plain && i < tally->member_count; i++)
        if (member_takes(&tally->members[i], task))
            return true;
    return is_plain;
}

/* A worker that no node could hold would wait for ever. Only a new size costs a look at the site.
 */
static int refuse_misfits(const struct docket *docket, struct campaign *pool,
                          const struct sheaf_workflow *flow)
{
    uint32_t task = 0;
    while (task < flow->count && has_worker_for(&docket->tally, shape_of(&pool->sites, flow, task)))
        task++;
    if (task == flow->count || !docket->tally.charter.has_workers)
        return 0;
    struct planner planner;
    int result = planner_open(pool->ctx, &planner, flow, (struct experience){0});
    if (result == 0)
        result = misfits_forbid(&planner);
    planner_close(&planner);
    return result;
}

/* The run's time limit and retries stay out of the tasks, so that a resume can change them. */
int draft_tasks(struct draft *draft, struct docket *docket, struct campaign *pool,
                const struct sheaf_workflow *flow)
{
    struct plan_settings defaults = plan_settings(pool->ctx);
    struct sheaf_workflow *own = with_settings(docket->ctx, flow);
    struct sheaf_workflow *with_kinds = own ? workflow_with_kinds(pool->ctx, own) : NULL;
    struct sheaf_workflow *whole = with_kinds ? workflow_overlay(with_kinds) : NULL;
    bool is_drafted = whole && apply_defaults(&defaults, whole) == 0 &&
                      refuse_misfits(docket, pool, whole) == 0 &&
                      encode(draft, pool, docket->ctx, whole) == 0;
    sheaf_workflow_free(whole);
    sheaf_workflow_free(with_kinds);
    sheaf_workflow_free(own);
    return is_drafted ? draft_place(draft, docket, pool, flow) : -1;
}

static int choose_tasks(struct draft *draft, struct sheaf_workflow *part,
                        const struct sheaf_workflow *flow, const struct key *keys,
                        const bool *wanted)
{
    SHEAF_AUTOFREE uint32_t *place = sheaf_alloc(part->ctx, flow->count, sizeof *place);
    for (uint32_t task = 0; place && task < flow->count; task++) {
        struct key key = keys[task];
        if (!wanted[task])
            continue;
        place[task] = workflow_copy_task(part, flow, task, sheaf_task_id(flow, task));
        code_key(&(struct coder){.out = &draft->keys}, &key);
    }
    for (uint32_t task = 0; place && task < flow->count; task++) {
        struct sheaf_span parents = sheaf_task_parents(flow, task);
        for (uint32_t i = 0; wanted[task] && i < parents.count; i++) {
            if (wanted[parents.at[i]])
                sheaf_edge_add(part, place[parents.at[i]], place[task]);
            else
                code_gate(&(struct coder){.out = &draft->gates},
                          &(struct gate){place[task], keys[parents.at[i]]});
        }
    }
    return place ? sheaf_workflow_finish(part) : -1;
}

int draft_input_tasks(struct draft *draft, struct docket *docket, struct campaign *pool,
                      const struct sheaf_workflow *flow, const struct key *keys, const bool *wanted)
{
    struct sheaf_workflow *part = workflow_derive(docket->ctx, flow);
    struct sheaf_workflow *whole = part && choose_tasks(draft, part, flow, keys, wanted) == 0
                                       ? with_settings(docket->ctx, part)
                                       : NULL;
    int result = whole ? encode(draft, pool, docket->ctx, whole) : -1;
    sheaf_workflow_free(whole);
    sheaf_workflow_free(part);
    return result;
}

int draft_seal(struct draft *draft, struct sheaf_ctx *ctx)
{
    struct addition *addition = &draft->addition;
    const struct sheaf_text *content[] = {&draft->ids, &draft->keys, &draft->after, &draft->gates,
                                          &draft->flow};
    addition->content =
        XXH3_64bits_withSeed(draft->directory, strlen(draft->directory), addition->is_answered);
    for (size_t i = 0; i < SHEAF_COUNT_OF(content); i++) {
        if (!sheaf_text_get(ctx, content[i]))
            return -1;
        addition->content =
            XXH3_64bits_withSeed(content[i]->data, content[i]->length, addition->content);
    }
    addition->ids = bytes_of(&draft->ids);
    addition->keys = bytes_of(&draft->keys);
    addition->after = bytes_of(&draft->after);
    addition->gates = bytes_of(&draft->gates);
    addition->directory = (struct bytes){draft->directory, strlen(draft->directory)};
    addition->variables = bytes_of(&draft->variables);
    addition->flow = bytes_of(&draft->flow);
    return sheaf_text_get(ctx, &draft->variables) ? 0 : -1;
}
