#include "engine/learn/learner.h"
#include "core/base/system.h"
#include "core/host/host.h"
#include "engine/rundir/keys.h"
#include "engine/settings/settings.h"
#include <math.h>
#include <string.h>

/* Of one kind's finished tasks. */
struct measure {
    double seconds, peak;
    uint64_t count;
};

static int prepare(struct learner *learner)
{
    if (learner->estimate)
        return 0;
    const struct sheaf_workflow *flow = learner->input;
    if (!(learner->kinds = sheaf_names_new(learner->ctx)) ||
        !(learner->estimate = sheaf_alloc(learner->ctx, flow->count, sizeof *learner->estimate)))
        return -1;
    for (uint32_t task = 0; task < flow->count; task++)
        if (sheaf_task_number(flow, task, SHEAF_TASK_RUNTIME, -1) >= 0)
            learner->estimate[task] = ESTIMATE_STATED;
    return 0;
}

static struct measure *measure_of(struct learner *learner, const struct sheaf_workflow *flow,
                                  uint32_t task)
{
    uint32_t known = sheaf_names_count(learner->kinds),
             code = kind_code(learner->kinds, flow, task);
    if (code == SHEAF_NONE || SHEAF_RESERVE(learner->ctx, learner->measures,
                                            learner->measure_capacity, (size_t)code + 1) < 0)
        return NULL;
    if (code == known)
        learner->measures[code] = (struct measure){0};
    return &learner->measures[code];
}

static int teach(struct learner *learner, uint32_t task, enum estimate estimate, double seconds,
                 double peak)
{
    if (learner->estimate[task] != ESTIMATE_SAME || estimate == ESTIMATE_SAME)
        sheaf_task_set_number(learner->flow, task, SHEAF_TASK_PEAK_MEMORY, peak);
    if (estimate >= learner->estimate[task]) {
        learner->estimate[task] = (uint8_t)estimate;
        sheaf_task_set_number(learner->flow, task, SHEAF_TASK_RUNTIME, seconds);
    }
    return workflow_result(learner->flow, 0);
}

/* `index` finds our tasks among another run's; it is NULL for our own. */
static int study(struct learner *learner, const struct run *run, const struct key_index *index)
{
    double overhead = overhead_seen(run, NULL);
    if (overhead < 0)
        return -1;
    learner->overhead = overhead > 0 ? overhead : learner->overhead;
    for (uint32_t task = 0; task < run->count; task++) {
        const struct result *result = &run->results[task];
        if (result->state != SHEAF_DONE)
            continue;
        struct measure *kind = prepare(learner) < 0 ? NULL : measure_of(learner, run->flow, task);
        if (!kind)
            return -1;
        double seconds = (double)result->wall / SHEAF_SECOND, peak = 1024.0 * result->peak_kib;
        kind->seconds += seconds;
        kind->peak = fmax(kind->peak, peak);
        kind->count++;
        uint32_t same = index ? key_index_find(index, run->keys[task]) : task;
        if (same != SHEAF_NONE && teach(learner, same, ESTIMATE_SAME, seconds, peak) < 0)
            return -1;
    }
    return 0;
}

static int estimate_by_kind(struct learner *learner)
{
    for (uint32_t task = 0; learner->measures && task < learner->flow->count; task++) {
        if (learner->estimate[task] == ESTIMATE_SAME)
            continue;
        const struct measure *kind = measure_of(learner, learner->flow, task);
        if (!kind ||
            (kind->count > 0 && teach(learner, task, ESTIMATE_KIND,
                                      kind->seconds / (double)kind->count, kind->peak) < 0))
            return -1;
    }
    return 0;
}

static int study_history(struct learner *learner, const char *history)
{
    SHEAF_AUTOFREE char *copy = sheaf_strdup(learner->ctx, history);
    SHEAF_AUTOFREE struct key *keys = workflow_keys(learner->ctx, learner->input);
    if (!copy || !keys)
        return -1;
    struct key_index index = {0};
    int result = key_index_build(learner->ctx, &index, keys, learner->input->count);
    for (char *rest = copy, *path; result == 0 && (path = strsep(&rest, ":"));) {
        if (!*path)
            continue;
        struct run *run = run_open(learner->ctx, path, RUN_PLAN | RUN_JOURNALS);
        result = run ? study(learner, run, &index) : sheaf_fail_within(learner->ctx, "--history");
        run_free(run);
    }
    free(index.slots);
    return result;
}

int learner_open(struct learner *learner, struct sheaf_ctx *ctx, const struct sheaf_workflow *input,
                 const struct run *own)
{
    const char *history = learn_settings(ctx).history;
    *learner = (struct learner){.ctx = ctx, .input = input, .flow = workflow_overlay(input)};
    if (!learner->flow || (history && study_history(learner, history) < 0) ||
        (own && study(learner, own, NULL) < 0))
        return -1;
    return estimate_by_kind(learner);
}

/* A kind's mean says little about any one task. */
struct experience learner_experience(const struct learner *learner, const bool *wanted)
{
    struct experience experience = {.overhead = learner->overhead};
    for (uint32_t task = 0; learner->estimate && task < learner->flow->count; task++)
        experience.rough |= (!wanted || wanted[task]) && learner->estimate[task] == ESTIMATE_KIND;
    return experience;
}

static enum estimate estimate_of(const struct learner *learner, uint32_t task)
{
    if (learner->estimate)
        return learner->estimate[task];
    bool stated = sheaf_task_number(learner->input, task, SHEAF_TASK_RUNTIME, -1) >= 0;
    return stated ? ESTIMATE_STATED : ESTIMATE_NONE;
}

void learner_explain(const struct learner *learner, const struct sheaf_workflow *planned,
                     struct sheaf_text *text)
{
    static const char *const sources[ESTIMATES] = {
        [ESTIMATE_SAME] = "measured for the same task",
        [ESTIMATE_STATED] = "from the input",
        [ESTIMATE_KIND] = "from the mean of the same kind",
        [ESTIMATE_NONE] = "from --runtime",
    };
    uint32_t counts[ESTIMATES] = {0};
    for (uint32_t task = 0; task < planned->count; task++)
        if (sheaf_task_number(planned, task, SHEAF_TASK_RUNTIME, -1) >= 0)
            counts[estimate_of(learner, task)]++;
    const char *separator = "";
    for (enum estimate estimate = ESTIMATES; estimate-- > 0;) {
        if (counts[estimate] == 0)
            continue;
        sheaf_text_printf(text, "%s%s %s", separator, sheaf_show_count(counts[estimate]).text,
                          sources[estimate]);
        separator = ", ";
    }
}

int planner_open_informed(struct sheaf_ctx *ctx, struct planner *planner, struct learner *learner,
                          const struct sheaf_workflow *flow)
{
    if (learner_open(learner, ctx, flow, NULL) < 0)
        return -1;
    return planner_open(ctx, planner, learner->flow, learner_experience(learner, NULL));
}

struct sheaf_plan *sheaf_plan_make(struct sheaf_ctx *ctx, struct sheaf_workflow *flow)
{
    struct learner learner = {0};
    struct planner planner = {0};
    struct sheaf_plan *plan = NULL;
    if (sheaf_workflow_finish(flow) == 0 &&
        planner_open_informed(ctx, &planner, &learner, flow) == 0)
        plan = planner_plan(&planner, NULL, NULL);
    planner_close(&planner);
    learner_close(&learner);
    return plan;
}

void learner_close(struct learner *learner)
{
    sheaf_workflow_free(learner->flow);
    free(learner->estimate);
    free(learner->measures);
    sheaf_names_free(learner->kinds);
    *learner = (struct learner){0};
}
