#include "engine/run/misfits.h"
#include "core/base/printable.h"
#include "engine/resources/need.h"
#include "engine/rundir/journal.h"
#include <string.h>

enum { MOST_WARNINGS = 5 };

static bool can_be_held(const struct offer *offer, const struct need *need)
{
    bool any_chosen = false;
    for (size_t i = 0; i < offer->node_count; i++) {
        const struct sheaf_node *node = &offer->nodes[i];
        if (node->chosen && node_holds(node, need->cores, need->gpus, need->memory))
            return true;
        any_chosen |= node->chosen;
    }
    return !any_chosen;
}

/* Adds the partitions that are chosen, for NULL, or else those that hold `need`. Returns how many.
 */
static unsigned add_partitions(struct sheaf_text *text, const char *before,
                               const struct offer *offer, const struct need *need)
{
    const char *last = "";
    unsigned count = 0;
    for (size_t i = 0; i < offer->node_count; i++) {
        const struct sheaf_node *node = &offer->nodes[i];
        bool counts = need ? node_holds(node, need->cores, need->gpus, need->memory) : node->chosen;
        if (!counts || strcmp(node->partition, last) == 0)
            continue;
        sheaf_text_printf(text, "%s%s", count++ ? ", " : before, node->partition);
        last = node->partition;
    }
    return count;
}

static void explain(struct sheaf_text *text, const struct offer *offer, const struct need *need)
{
    sheaf_text_printf(text, "the task needs %u core%s", need->cores, plural(need->cores));
    if (need->gpus > 0)
        sheaf_text_printf(text, "%s %u GPU%s", need->memory ? "," : " and", need->gpus,
                          plural(need->gpus));
    if (need->memory > 0)
        sheaf_text_printf(text, " and %s of memory", sheaf_show_size((double)need->memory).text);
    sheaf_text_add(text, ", which no node offers");
    if (add_partitions(text, " in partition ", offer, NULL) > 0 &&
        add_partitions(text, "; these partitions could hold it: ", offer, need) == 0)
        sheaf_text_add(text, ", nor in any other");
}

static int add_misfit(struct misfits *misfits, const struct planner *planner, uint32_t task,
                      const struct offer *offer, const struct need *need)
{
    struct sheaf_ctx *ctx = planner->ctx;
    SHEAF_AUTOTEXT struct sheaf_text reason = {0};
    explain(&reason, offer, need);
    if (!sheaf_text_get(ctx, &reason))
        return -1;
    if (!misfits || exec_settings(ctx).max_failures.count == 1)
        return sheaf_task_fail(ctx, planner->flow, task, "cannot run: %s", reason.data);
    if ((!misfits->reasons && !(misfits->reasons = sheaf_names_new(ctx))) ||
        SHEAF_RESERVE(ctx, misfits->at, misfits->capacity, misfits->count + 1) < 0)
        return -1;
    uint32_t code = sheaf_names_add(misfits->reasons, reason.data, reason.length);
    misfits->at[misfits->count++] = (struct misfit){task, code};
    return code == SHEAF_NONE ? -1 : 0;
}

static int unmark_from(const struct misfits *misfits, const struct sheaf_workflow *flow,
                       bool *wanted)
{
    SHEAF_AUTOFREE bool *doomed = sheaf_alloc(flow->ctx, flow->count, sizeof *doomed);
    if (!doomed)
        return -1;
    for (size_t i = 0; i < misfits->count; i++)
        doomed[misfits->at[i].task] = true;
    struct sheaf_span order = sheaf_workflow_order(flow);
    for (uint32_t i = 0; i < order.count; i++) {
        if (!doomed[order.at[i]])
            continue;
        wanted[order.at[i]] = false;
        struct sheaf_span children = sheaf_task_children(flow, order.at[i]);
        for (uint32_t c = 0; c < children.count; c++)
            doomed[children.at[c]] = true;
    }
    return 0;
}

/* Without `misfits` the first is a failure, and without `wanted` all tasks are wanted. */
static int look_for(struct misfits *misfits, const struct planner *planner, const bool *wanted)
{
    const struct sheaf_workflow *flow = planner->flow;
    struct need_settings settings = need_settings(planner->ctx);
    for (uint32_t task = 0; task < flow->count; task++) {
        const struct offer *offer = &planner->offers.at[site_of(&planner->sites, flow, task)];
        if ((wanted && !wanted[task]) || offer->node_count == 0)
            continue;
        struct need need = need_for(&settings, offer, flow, task, (struct evidence){0});
        if (sheaf_task_number(flow, task, SHEAF_TASK_MEMORY, 0) == 0)
            need.memory = 0;
        if (!can_be_held(offer, &need) && add_misfit(misfits, planner, task, offer, &need) < 0)
            return -1;
    }
    return 0;
}

int misfits_find(struct misfits *misfits, const struct planner *planner, bool *wanted)
{
    if (look_for(misfits, planner, wanted) < 0)
        return -1;
    return misfits->count > 0 ? unmark_from(misfits, planner->flow, wanted) : 0;
}

int misfits_forbid(const struct planner *planner)
{
    return look_for(NULL, planner, NULL);
}

void misfits_warn(struct sheaf_ctx *ctx, const struct misfits *misfits,
                  const struct sheaf_workflow *flow)
{
    for (size_t i = 0; i < misfits->count && i < MOST_WARNINGS; i++)
        sheaf_warn(ctx, "task %s cannot run: %s", sheaf_task_id(flow, misfits->at[i].task),
                   sheaf_names_text(misfits->reasons, misfits->at[i].reason));
    if (misfits->count > MOST_WARNINGS)
        sheaf_warn(ctx, "nor can %s more", sheaf_show_count(misfits->count - MOST_WARNINGS).text);
}

int misfits_refuse(const struct misfits *misfits, struct run *run)
{
    if (misfits->count == 0)
        return 0;
    struct journal *journal = journal_create(run, &(struct runner_record){.cores = 1});
    int result = journal ? 0 : -1;
    for (size_t i = 0; result == 0 && i < misfits->count; i++) {
        uint32_t task = misfits->at[i].task;
        result = journal_refuse(journal, task, run->results[task].attempt + 1,
                                sheaf_names_text(misfits->reasons, misfits->at[i].reason));
    }
    if (journal_close(journal) < 0 || result < 0)
        return -1;
    run_settle(run);
    return 0;
}

void misfits_free(struct misfits *misfits)
{
    free(misfits->at);
    sheaf_names_free(misfits->reasons);
    *misfits = (struct misfits){0};
}
