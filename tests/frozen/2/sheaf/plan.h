/* A plan: jobs, numbered from 0 and most urgent first, each an ordered bundle of tasks. */
#ifndef SHEAF_PLAN_H
#define SHEAF_PLAN_H

#include <sheaf/text.h>
#include <sheaf/workflow.h>

SHEAF_BEGIN_DECLS

struct sheaf_plan;

enum sheaf_dispatch {
    SHEAF_DISPATCH_FIXED, /* each job is started on its own, and pays the overhead */
    SHEAF_DISPATCH_PULL,  /* workers pay it once, then take job after job */
};

/* What the plan is made for. The host owns it; later releases may add fields. */
struct sheaf_goal {
    uint32_t slots;     /* jobs at once */
    uint32_t job_cores; /* cores that a job's tasks share; at least 1 */
    double overhead;    /* seconds that starting a job costs */
    double job_time;    /* seconds that a job may last; 0 for no limit */
    enum sheaf_dispatch dispatch;
};

/* The plan under the cost model, in seconds. The host owns it; later releases may add fields. */
struct sheaf_prediction {
    double makespan;
    double lower_bound;  /* no plan for this goal ends sooner */
    double core_seconds; /* held by all jobs, overhead included */
};

/* Building, for clusterers. */

/* Appends a job that runs `tasks` in this order. Without a name it is "j" and its place, from 1;
 * a name already taken gets a suffix. */
int sheaf_job_add(struct sheaf_plan *plan, const char *name, const uint32_t *tasks, uint32_t count);

/* Reading. The first two work while building too. */

const struct sheaf_workflow *sheaf_plan_workflow(const struct sheaf_plan *plan);
const struct sheaf_goal *sheaf_plan_goal(const struct sheaf_plan *plan);
uint32_t sheaf_job_count(const struct sheaf_plan *plan);
/* The job's unique id. `buffer` holds it if the job has no name. */
const char *sheaf_job_id(const struct sheaf_plan *plan, uint32_t job, struct sheaf_shown *buffer);
struct sheaf_span sheaf_job_tasks(const struct sheaf_plan *plan, uint32_t job);
uint32_t sheaf_job_of(const struct sheaf_plan *plan, uint32_t task);
/* Both are in ascending order. */
struct sheaf_span sheaf_job_parents(const struct sheaf_plan *plan, uint32_t job);
struct sheaf_span sheaf_job_children(const struct sheaf_plan *plan, uint32_t job);
/* Every job, parents first. */
struct sheaf_span sheaf_plan_order(const struct sheaf_plan *plan);
/* The hosts tied for most of the job's data, sorted by name, as codes for sheaf_plan_host(). */
struct sheaf_span sheaf_job_hosts(const struct sheaf_plan *plan, uint32_t job);
const char *sheaf_plan_host(const struct sheaf_plan *plan, uint32_t code);
/* Seconds that the job's tasks take on its cores, without overhead. Negative if unknown. */
double sheaf_job_runtime(const struct sheaf_plan *plan, uint32_t job);
/* NULL where runtimes are unknown. */
const struct sheaf_prediction *sheaf_plan_prediction(const struct sheaf_plan *plan);

SHEAF_END_DECLS
#endif
