/* Times reading and clustering apart, and prints the seconds of each. Clustering includes checking
 * the plan and building its edges. Without a clusterer it only reads.
 * Usage: plan_phases INPUT [CLUSTERER] */
#include "core/model/plan.h"
#include "engine/plan/cluster.h"
#include <stdio.h>
#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    struct sheaf_ctx *ctx = argc >= 2 ? sheaf_host_new(NULL) : NULL;
    if (!ctx)
        return 2;
    const struct sheaf_goal goal = {.slots = 1, .job_cores = 1};
    double start = now();
    struct sheaf_workflow *flow = sheaf_workflow_read(ctx, argv[1], NULL);
    double read = now();
    if (!flow || (argc > 2 && !plan_cluster(ctx, flow, &goal, argv[2]))) {
        fprintf(stderr, "%s\n", sheaf_error(ctx));
        return 1;
    }
    printf("%f %f\n", read - start, now() - read);
    return 0;
}
