/* A plan. The edges between its jobs are not stored: they follow from the workflow. */
#include "core/model/plan.h"
#include "core/base/context.h"
#include "engine/rundir/store/columns.h"
#include "engine/rundir/store/stored.h"
#include <math.h>
#include <string.h>

/* Seconds. Far above any plan's times, and still few enough to be shown. */
#define LONGEST 1e15

/* A plan's single numbers are a dictionary, so a later release can add to them. */
enum figure {
    SLOTS,
    JOB_CORES,
    OVERHEAD,
    JOB_TIME,
    DISPATCH,
    LOCAL_SHARE,
    PREDICTED,
    MAKESPAN,
    LOWER_BOUND,
    CORE_SECONDS,
    CEILING,
    FIGURES
};
static const struct {
    const char *key;
    double least, most;
} figures[FIGURES] = {
    [SLOTS] = {"slots", 0, UINT32_MAX},
    [JOB_CORES] = {"job_cores", 0, UINT32_MAX},
    [OVERHEAD] = {"overhead", 0, LONGEST},
    [JOB_TIME] = {"job_time", 0, LONGEST},
    [DISPATCH] = {"dispatch", SHEAF_DISPATCH_FIXED, SHEAF_DISPATCH_PULL},
    [LOCAL_SHARE] = {"local_share", -INFINITY, INFINITY},
    [PREDICTED] = {"predicted", false, true},
    [MAKESPAN] = {"makespan", 0, LONGEST},
    [LOWER_BOUND] = {"lower_bound", 0, LONGEST},
    [CORE_SECONDS] = {"core_seconds", 0, INFINITY},
    [CEILING] = {"ceiling", 0, UINT32_MAX},
};

static void store_figures(struct sheaf_writer *writer, const struct sheaf_plan *plan)
{
    const double values[FIGURES] = {
        [SLOTS] = plan->goal.slots,
        [JOB_CORES] = plan->goal.job_cores,
        [OVERHEAD] = plan->goal.overhead,
        [JOB_TIME] = plan->goal.job_time,
        [DISPATCH] = plan->goal.dispatch,
        [LOCAL_SHARE] = plan->local_share,
        [PREDICTED] = plan->predicted,
        [MAKESPAN] = plan->prediction.makespan,
        [LOWER_BOUND] = plan->prediction.lower_bound,
        [CORE_SECONDS] = plan->prediction.core_seconds,
        [CEILING] = plan->ceiling,
    };
    sheaf_write_dictionary(writer, "figures", FIGURES);
    for (size_t figure = 0; figure < FIGURES; figure++) {
        sheaf_write_string(writer, NULL, figures[figure].key);
        sheaf_write_real(writer, NULL, values[figure]);
    }
    sheaf_write_end(writer);
}

static void load_figures(struct sheaf_reader *reader, struct sheaf_plan *plan)
{
    double values[FIGURES] = {0};
    size_t count = sheaf_read_dictionary(reader, "figures", SHEAF_MAX_ITEMS);
    for (size_t i = 0; i < count && sheaf_reader_ok(reader); i++) {
        const char *key = sheaf_read_string(reader, NULL);
        size_t figure = 0;
        while (figure < FIGURES && strcmp(figures[figure].key, key) != 0)
            figure++;
        double value = sheaf_read_real(reader, NULL);
        if (figure < FIGURES && value >= figures[figure].least && value <= figures[figure].most)
            values[figure] = value;
        else if (figure < FIGURES)
            sheaf_reader_fail(reader, "%s cannot be %g", figures[figure].key, value);
    }
    sheaf_read_end(reader);
    plan->goal = (struct sheaf_goal){.slots = (uint32_t)fmax(values[SLOTS], 1),
                                     .job_cores = (uint32_t)fmax(values[JOB_CORES], 1),
                                     .overhead = values[OVERHEAD],
                                     .job_time = values[JOB_TIME],
                                     .dispatch = (enum sheaf_dispatch)values[DISPATCH]};
    plan->ceiling = (uint32_t)fmax(values[CEILING], plan->goal.slots);
    plan->local_share = values[LOCAL_SHARE];
    plan->predicted = values[PREDICTED] > 0;
    plan->prediction = (struct sheaf_prediction){.makespan = values[MAKESPAN],
                                                 .lower_bound = values[LOWER_BOUND],
                                                 .core_seconds = values[CORE_SECONDS]};
}

int plan_store(struct sheaf_ctx *ctx, struct sheaf_writer *writer, const struct sheaf_plan *plan)
{
    uint32_t jobs = plan->jobs.count;
    sheaf_write_record(writer, "plan");
    store_figures(writer, plan);
    if (store_groups(ctx, writer, "jobs", &plan->jobs, NULL) < 0)
        return -1;
    if (sheaf_write_optional(writer, "names", plan->name != NULL)) {
        sheaf_write_list(writer, "names", jobs);
        for (uint32_t job = 0; job < jobs; job++) {
            const char *name = plan_job_name(plan, job);
            sheaf_write_string(writer, NULL, name ? name : "");
        }
        sheaf_write_end(writer);
    }
    if (sheaf_write_optional(writer, "hosts", plan->hosts.start && plan->host_names) &&
        store_groups(ctx, writer, "hosts", &plan->hosts, plan->host_names) < 0)
        return -1;
    if (sheaf_write_optional(writer, "runtimes", plan->job_runtime != NULL))
        sheaf_write_array(writer, "runtimes", SHEAF_ARRAY_REAL, plan->job_runtime, jobs);
    sheaf_write_end(writer);
    return sheaf_writer_ok(writer) ? 0 : -1;
}

static int load_jobs(struct sheaf_reader *reader, struct sheaf_plan *plan)
{
    struct sheaf_groups jobs = {0};
    int result = load_groups(plan->ctx, reader, "jobs", &jobs, plan->flow->count, NULL);
    bool named = sheaf_read_optional(reader, "names");
    if (named)
        sheaf_read_list(reader, "names", jobs.count);
    for (uint32_t job = 0; job < jobs.count && result == 0; job++) {
        struct sheaf_span tasks = sheaf_groups_get(&jobs, job);
        const char *name = named ? sheaf_read_string(reader, NULL) : NULL;
        result = sheaf_job_add(plan, name, tasks.at, tasks.count);
    }
    if (named)
        sheaf_read_end(reader);
    sheaf_groups_free(&jobs);
    return result;
}

static int load_into(struct sheaf_reader *reader, struct sheaf_plan *plan)
{
    sheaf_read_record(reader, "plan");
    load_figures(reader, plan);
    if (load_jobs(reader, plan) < 0)
        return -1;
    uint32_t jobs = plan->jobs.count;
    if (sheaf_read_optional(reader, "hosts") &&
        (load_groups(plan->ctx, reader, "hosts", &plan->hosts, 0, &plan->host_names) < 0 ||
         check_owners(reader, &plan->hosts, jobs) < 0))
        return -1;
    if (sheaf_read_optional(reader, "runtimes")) {
        if (!(plan->job_runtime = sheaf_alloc(plan->ctx, jobs, sizeof *plan->job_runtime)))
            return -1;
        sheaf_read_array_into(reader, "runtimes", SHEAF_ARRAY_REAL, plan->job_runtime, jobs);
        for (uint32_t job = 0; job < jobs; job++)
            if (!(fabs(plan->job_runtime[job]) <= LONGEST))
                return sheaf_reader_fail(reader, "a runtime cannot be %g", plan->job_runtime[job]);
    }
    sheaf_read_end(reader);
    return sheaf_reader_ok(reader) ? plan_finish(plan) : -1;
}

struct sheaf_plan *plan_load(struct sheaf_ctx *ctx, struct sheaf_reader *reader,
                             const struct sheaf_workflow *flow)
{
    struct sheaf_plan *plan = plan_new(ctx, flow, &(struct sheaf_goal){0});
    if (plan && load_into(reader, plan) == 0)
        return plan;
    sheaf_plan_free(plan);
    return NULL;
}
