#include "engine/learn/learner.h"
#include "core/base/system.h"
#include "core/host/host.h"
#include "engine/learn/past.h"
#include "engine/plan/prepare.h"
#include "engine/resources/kind.h"
#include "engine/rundir/keys.h"
#include "engine/rundir/survey.h"
#include "engine/settings/settings.h"
#include <math.h>
#include <string.h>
#include <sys/param.h>

/* Of one kind's finished tasks. */
struct measure {
    double seconds;
    uint64_t count;
};

/* What a task's own attempts showed, if the last did not succeed. */
struct bound {
    uint32_t task;
    double seconds; /* that it needs at least */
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

static int teach_runtime(struct learner *learner, uint32_t task, enum estimate estimate,
                         double seconds)
{
    if (estimate < learner->estimate[task])
        return 0;
    learner->estimate[task] = (uint8_t)estimate;
    return sheaf_task_set_number(learner->flow, task, SHEAF_TASK_RUNTIME, seconds);
}

static int teach_memory(struct learner *learner, uint32_t task, struct evidence evidence)
{
    struct sheaf_workflow *flow = learner->flow;
    if (evidence.starved > 0) {
        if (!learner->starved &&
            !(learner->starved = sheaf_alloc(learner->ctx, flow->count, sizeof *learner->starved)))
            return -1;
        learner->starved[task] = MAX(learner->starved[task], evidence.starved);
    }
    if ((double)evidence.peak <= sheaf_task_number(flow, task, SHEAF_TASK_PEAK_MEMORY, 0))
        return 0;
    return sheaf_task_set_number(flow, task, SHEAF_TASK_PEAK_MEMORY, (double)evidence.peak);
}

static int add_bound(struct learner *learner, uint32_t task, double seconds)
{
    if (SHEAF_RESERVE(learner->ctx, learner->bounds, learner->bound_capacity,
                      learner->bound_count + 1) < 0)
        return -1;
    learner->bounds[learner->bound_count++] = (struct bound){task, seconds};
    return 0;
}

/* `same` is the task among ours, or SHEAF_NONE. */
static int study_task(struct learner *learner, const struct past *past, uint32_t task,
                      uint32_t same)
{
    const struct run *run = past->run;
    const struct result *result = &run->results[task];
    struct evidence evidence = past_evidence(past, task);
    double seconds = (double)result->wall / SHEAF_SECOND;
    if (prepare(learner) < 0)
        return -1;
    bool shows_need = result->state == SHEAF_DONE || result->ending == SHEAF_ENDING_MEMORY;
    if (shows_need && poll_add(learner->ctx, &learner->poll, run->flow, task, evidence) < 0)
        return -1;
    if (same != SHEAF_NONE && teach_memory(learner, same, evidence) < 0)
        return -1;
    if (result->state != SHEAF_DONE) {
        bool succeeded = result->ending == SHEAF_ENDING_EXIT && result->status == 0;
        return same == SHEAF_NONE || succeeded ? 0 : add_bound(learner, same, seconds);
    }
    struct measure *kind = measure_of(learner, run->flow, task);
    if (!kind)
        return -1;
    kind->seconds += seconds;
    kind->count++;
    return same == SHEAF_NONE ? 0 : teach_runtime(learner, same, ESTIMATE_SAME, seconds);
}

/* `index` finds our tasks among another run's; it is NULL for our own. */
static int study(struct learner *learner, const struct run *run, const struct key_index *index)
{
    double overhead = overhead_seen(run, NULL);
    if (overhead < 0)
        return -1;
    learner->overhead = overhead > 0 ? overhead : learner->overhead;
    struct past past;
    int result = past_open(&past, run);
    for (uint32_t task = 0; result == 0 && task < run->count; task++)
        if (run->results[task].attempt > 0)
            result = study_task(learner, &past, task,
                                index ? key_index_find(index, run->keys[task]) : task);
    free(past.order);
    return result;
}

static int estimate_by_kind(struct learner *learner)
{
    if (!learner->poll.kinds)
        return 0;
    struct sheaf_workflow *flow = learner->flow;
    if (poll_count(learner->ctx, &learner->poll) < 0)
        return -1;
    for (uint32_t task = 0; task < flow->count; task++) {
        if (learner->estimate[task] == ESTIMATE_SAME)
            continue;
        const struct measure *kind = measure_of(learner, flow, task);
        if (!kind || teach_memory(learner, task, poll_result(&learner->poll, flow, task)) < 0)
            return -1;
        if (kind->count > 0 &&
            teach_runtime(learner, task, ESTIMATE_KIND, kind->seconds / (double)kind->count) < 0)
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

/* A bound alone is no estimate; nor may it make a task too long to be tried. */
static void raise_runtimes(const struct learner *learner, struct planner *planner)
{
    double limit = planner->goal.job_time > 0 ? planner->goal.job_time : INFINITY;
    for (size_t i = 0; i < learner->bound_count; i++) {
        const struct bound *bound = &learner->bounds[i];
        double least = fmin(bound->seconds, limit);
        if (sheaf_task_number(planner->flow, bound->task, SHEAF_TASK_RUNTIME, INFINITY) < least)
            sheaf_task_set_number(planner->flow, bound->task, SHEAF_TASK_RUNTIME, least);
    }
}

/* As if the tasks had stated it, so that clusterers keep the hungry ones apart. */
static void raise_memory(const struct learner *learner, struct planner *planner)
{
    struct need_settings settings = need_settings(learner->ctx);
    struct sheaf_workflow *flow = planner->flow;
    int64_t most = 0;
    for (uint32_t task = 0; task < flow->count; task++) {
        const struct offer *offer = &planner->offers.at[site_of(&planner->sites, flow, task)];
        struct evidence evidence = {.starved = learner->starved ? learner->starved[task] : 0};
        struct need need = need_for(&settings, offer, flow, task, evidence);
        if (need.by_default ||
            (double)need.memory <= ceil(sheaf_task_number(flow, task, SHEAF_TASK_MEMORY, 0)))
            continue;
        sheaf_task_set_number(flow, task, SHEAF_TASK_MEMORY, (double)need.memory);
        most = evidence.starved > 0 ? MAX(most, need.memory) : most;
    }
    if (most > 0)
        sheaf_note(
            learner->ctx,
            "tasks that were killed for memory before get up to %s; --max-memory bounds that",
            sheaf_show_size((double)most).text);
}

int learner_inform(const struct learner *learner, struct planner *planner)
{
    if (!learner->estimate)
        return 0;
    raise_runtimes(learner, planner);
    if (planner_submits(planner))
        raise_memory(learner, planner);
    return workflow_result(planner->flow, 0);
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
    struct file_index files;
    struct sheaf_workflow *input = workflow_prepare(ctx, flow, &files);
    if (input && files.paths)
        warn_of_absent_inputs(ctx, &files);
    file_index_free(&files);
    int result = input ? learner_open(learner, ctx, input, NULL) : -1;
    sheaf_workflow_free(input); /* the learner's overlay keeps it */
    if (result < 0 ||
        planner_open(ctx, planner, learner->flow, learner_experience(learner, NULL)) < 0)
        return -1;
    return learner_inform(learner, planner);
}

struct sheaf_plan *sheaf_plan_make(struct sheaf_ctx *ctx, struct sheaf_workflow *flow)
{
    struct learner learner = {0};
    struct planner planner = {0};
    struct sheaf_plan *plan = NULL;
    if (sheaf_workflow_finish(flow) == 0 &&
        planner_open_informed(ctx, &planner, &learner, flow) == 0)
        plan = planner_choose(&planner, NULL, false);
    planner_close(&planner);
    learner_close(&learner);
    return plan;
}

void learner_close(struct learner *learner)
{
    sheaf_workflow_free(learner->flow);
    free(learner->estimate);
    free(learner->measures);
    free(learner->starved);
    free(learner->bounds);
    poll_free(&learner->poll);
    sheaf_names_free(learner->kinds);
    *learner = (struct learner){0};
}
