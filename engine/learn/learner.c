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
    const struct sheaf_workflow *flow = learner->flow;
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
        if (result->state != TASK_DONE)
            continue;
        struct measure *kind = prepare(learner) < 0 ? NULL : measure_of(learner, run->flow, task);
        if (!kind)
            return -1;
        double seconds = (double)result->wall / MICROSECONDS, peak = 1024.0 * result->peak_kib;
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

int learner_study(struct learner *learner, const struct run *own)
{
    return study(learner, own, NULL) < 0 ? -1 : estimate_by_kind(learner);
}

static int study_history(struct learner *learner, char *paths, const struct key *keys)
{
    struct key_index index = {0};
    int result = key_index_build(learner->ctx, &index, keys, learner->flow->count);
    for (const char *path; result == 0 && (path = strsep(&paths, ":"));) {
        if (!*path)
            continue;
        struct run *run = run_open(learner->ctx, path, RUN_PLAN | RUN_JOURNALS);
        result = run ? study(learner, run, &index) : sheaf_fail_within(learner->ctx, "--history");
        run_free(run);
    }
    free(index.slots);
    return result < 0 ? -1 : estimate_by_kind(learner);
}

int learner_open(struct learner *learner, struct sheaf_ctx *ctx, struct sheaf_workflow *flow,
                 const struct key *keys)
{
    const struct sheaf_ctx *run = settings(ctx, SECTION_RUN);
    const char *history = sheaf_option_text(run, "history");
    *learner = (struct learner){.ctx = ctx, .flow = flow};
    /* Now, while what the input states can still be told from the defaults of [run]. */
    if (sheaf_option_integer(run, "sample") > 0 && prepare(learner) < 0)
        return -1;
    if (!history)
        return 0;
    SHEAF_AUTOFREE char *paths = sheaf_strdup(ctx, history);
    SHEAF_AUTOFREE struct key *computed = keys ? NULL : workflow_keys(ctx, flow);
    return paths && (keys || computed) ? study_history(learner, paths, keys ? keys : computed) : -1;
}

/* A runtime with no other source is counted under ESTIMATE_NONE: it is the setting's. */
static void count_estimates(const struct learner *learner, const bool *wanted,
                            uint32_t counts[ESTIMATES])
{
    for (uint32_t task = 0; task < learner->flow->count; task++)
        if ((!wanted || wanted[task]) &&
            sheaf_task_number(learner->flow, task, SHEAF_TASK_RUNTIME, -1) >= 0)
            counts[learner->estimate ? learner->estimate[task] : ESTIMATE_STATED]++;
}

void learner_advise(const struct learner *learner, struct planner *planner, const bool *wanted)
{
    uint32_t counts[ESTIMATES] = {0};
    if (learner->estimate)
        count_estimates(learner, wanted, counts);
    /* A kind's mean says little about any one task. */
    planner->rough = counts[ESTIMATE_KIND] > 0;
    if (planner->remote && learner->overhead > 0)
        planner->site.overhead = learner->overhead;
    planner_choose_goal(planner);
}

int planner_open_informed(struct sheaf_ctx *ctx, struct planner *planner, struct learner *learner,
                          struct sheaf_workflow *flow)
{
    if (learner_open(learner, ctx, flow, NULL) < 0 || planner_open(ctx, planner, flow) < 0)
        return -1;
    learner_advise(learner, planner, NULL);
    return 0;
}

void learner_explain(const struct learner *learner, struct sheaf_text *text)
{
    bool preset = sheaf_option_given(settings(learner->ctx, SECTION_RUN), "runtime");
    const char *const sources[ESTIMATES] = {
        [ESTIMATE_SAME] = "measured for the same task",
        [ESTIMATE_STATED] =
            preset && !learner->estimate ? "from the input or --runtime" : "from the input",
        [ESTIMATE_KIND] = "from the mean of the same kind",
        [ESTIMATE_NONE] = "from --runtime",
    };
    uint32_t counts[ESTIMATES] = {0};
    count_estimates(learner, NULL, counts);
    const char *separator = "";
    for (enum estimate estimate = ESTIMATES; estimate-- > 0;) {
        if (counts[estimate] == 0)
            continue;
        sheaf_text_printf(text, "%s%s %s", separator, sheaf_show_count(counts[estimate]).text,
                          sources[estimate]);
        separator = ", ";
    }
}

void learner_close(struct learner *learner)
{
    free(learner->estimate);
    free(learner->measures);
    sheaf_names_free(learner->kinds);
    *learner = (struct learner){0};
}

static int ascending(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

double overhead_seen(const struct run *run, uint32_t *count)
{
    SHEAF_AUTOFREE int64_t *waits = sheaf_alloc(run->ctx, run->runner_count, sizeof *waits);
    if (!waits)
        return -1;
    /* Workers of the current plan if there are any, else all. Their clocks may be a little off. */
    uint32_t seen = 0;
    for (int all = 0; all <= 1 && seen == 0; all++)
        for (const struct runner_record *r = run->runners; r < run->runners + run->runner_count;
             r++)
            if (r->queued > 0 && r->started > r->queued && (all || r->queued >= run->planned_at))
                waits[seen++] = r->started - r->queued;
    if (count)
        *count = seen;
    qsort(waits, seen, sizeof *waits, ascending);
    int64_t median = seen > 0 ? waits[seen / 2] : 0;
    return (double)median / MICROSECONDS;
}
