#include "cli/kit/check/check.h"
#include "core/model/plan.h"
#include "engine/plan/cluster.h"
#include "engine/plan/cost/cost.h"
#include "engine/rundir/disk.h"
#include <errno.h>

static const struct sheaf_format *ops_of(const struct subject *subject)
{
    return plugin_ops(subject->plugin);
}

static int matches(const struct subject *subject)
{
    return check_match(subject->ctx, ops_of(subject)->match);
}

/* Writes a plan with a job for each task. */
static int write_flow(const struct subject *subject, const struct sheaf_workflow *flow,
                      struct sheaf_text *bytes)
{
    struct sheaf_plan *plan = plan_unclustered(
        subject->ctx, flow, &(struct sheaf_goal){.slots = 2, .job_cores = 1}, NULL);
    struct sheaf_output *out = sheaf_output_memory(subject->ctx, bytes);
    bool written = plan && out && plan_predict(subject->ctx, plan) == 0 &&
                   sheaf_plan_write(subject->ctx, plan, subject->name, out) == 0 &&
                   sheaf_output_flush(out) == 0;
    sheaf_output_discard(out);
    sheaf_plan_free(plan);
    return written ? 0 : -1;
}

static struct sheaf_workflow *read_bytes(const struct subject *subject, const char *bytes,
                                         size_t length)
{
    SHEAF_AUTOFREE char *path = scratch_file(subject, "input", bytes, length);
    return path ? sheaf_workflow_read(subject->ctx, path, subject->name) : NULL;
}

static int compare_counts(struct sheaf_ctx *ctx, const struct sheaf_workflow *wanted,
                          const struct sheaf_workflow *got)
{
    if (!got)
        return -1;
    if (got->count != wanted->count || sheaf_edge_count(got) != sheaf_edge_count(wanted))
        return sheaf_fail(ctx, "it gave %u tasks and %u edges, not %u and %u", got->count,
                          sheaf_edge_count(got), wanted->count, sheaf_edge_count(wanted));
    return 0;
}

static int write_and_read(const struct subject *subject, const struct sheaf_workflow *flow)
{
    SHEAF_AUTOTEXT struct sheaf_text first = {0};
    SHEAF_AUTOTEXT struct sheaf_text second = {0};
    if (write_flow(subject, flow, &first) < 0)
        return refused_or_failed(subject->ctx);
    if (!first.length)
        return sheaf_fail(subject->ctx, "it wrote nothing");
    if (write_flow(subject, flow, &second) < 0 || !same_text(&first, &second))
        return sheaf_fail(subject->ctx, "the same plan was written in two different ways");
    if (!ops_of(subject)->read)
        return 0;
    struct sheaf_workflow *back = read_bytes(subject, first.data, first.length);
    int result = compare_counts(subject->ctx, flow, back);
    sheaf_workflow_free(back);
    return result < 0 ? sheaf_fail_within(subject->ctx, "reading its own output") : 0;
}

static int writes(const struct subject *subject)
{
    if (!ops_of(subject)->write)
        return CHECK_NOT_APPLICABLE;
    struct sheaf_workflow *flow = sample_workflow(subject->ctx, (enum shape)subject->variant);
    int result = flow ? write_and_read(subject, flow) : -1;
    sheaf_workflow_free(flow);
    return result;
}

static int reads_samples(const struct subject *subject)
{
    if (!ops_of(subject)->read && !ops_of(subject)->read_argument)
        return CHECK_NOT_APPLICABLE;
    int result = *subject->samples ? 0 : skip(subject->ctx, "name one with --sample");
    for (const char *const *sample = subject->samples; *sample && result == 0; sample++) {
        struct sheaf_workflow *first = sheaf_workflow_read(subject->ctx, *sample, subject->name);
        struct sheaf_workflow *second = sheaf_workflow_read(subject->ctx, *sample, subject->name);
        result = first ? compare_counts(subject->ctx, first, second) : -1;
        if (result == 0 && first->count == 0)
            result = sheaf_fail(subject->ctx, "it found no task in %s", *sample);
        sheaf_workflow_free(first);
        sheaf_workflow_free(second);
    }
    return result;
}

static int attempt_reading(const struct subject *subject, const char *bytes, size_t length)
{
    sheaf_workflow_free(read_bytes(subject, bytes, length));
    return forgive_refusal(subject->ctx);
}

/* What is damaged is the first sample, else the format's own output, else some plain text. */
static int survives_damage(const struct subject *subject)
{
    const struct sheaf_format *ops = ops_of(subject);
    if (!ops->read && !ops->read_argument)
        return CHECK_NOT_APPLICABLE;
    SHEAF_AUTOTEXT struct sheaf_text good = {0};
    if (ops->read && *subject->samples && read_file(*subject->samples, &good) < 0)
        return sheaf_fail_system(subject->ctx, errno, "cannot read %s", *subject->samples);
    if (!good.length && ops->write) {
        struct sheaf_workflow *flow = sample_workflow(subject->ctx, SHAPE_BAG);
        if (flow)
            write_flow(subject, flow, &good);
        sheaf_workflow_free(flow);
    }
    if (!good.length)
        sheaf_text_add(&good, "id,command\n1: echo \"a\" <b> {c}\n\n[1,2]\n");
    if (forgive_refusal(subject->ctx) < 0)
        return -1;
    return attempt_damaged(subject, &good, attempt_reading);
}

const struct check format_checks[] = {
    {"leaves other formats' files alone", matches, 0, OF_CONDUCT},
    {"writes independent tasks", writes, SHAPE_BAG, OF_WORK},
    {"writes tasks that have only a command", writes, SHAPE_BARE_BAG, OF_WORK},
    {"writes a graph", writes, SHAPE_TANGLE, OF_WORK},
    {"writes text that looks like syntax", writes, SHAPE_AWKWARD, OF_WORK},
    {"reads a sample", reads_samples, 0, OF_WORK},
    {"writes numbered pieces of a file", writes, SHAPE_PIECES, OF_WORK_AT_LAST},
    {"reads damaged input, or says why not", survives_damage, 0, OF_CONDUCT},
    {0},
};
