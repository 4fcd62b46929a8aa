/* Plans a workflow and prints its bundles: embed INPUT CLUSTERER
 *
 * cc embed.c $(pkg-config --cflags --libs sheaf) -o embed */
#include <sheaf/host.h>
#include <stdio.h>

static void print_jobs(const struct sheaf_plan *plan)
{
    for (uint32_t job = 0; job < sheaf_job_count(plan); job++) {
        struct sheaf_shown id;
        struct sheaf_span tasks = sheaf_job_tasks(plan, job);
        printf("%s:", sheaf_job_id(plan, job, &id));
        for (uint32_t i = 0; i < tasks.count; i++)
            printf(" %s", sheaf_task_id(sheaf_plan_workflow(plan), tasks.at[i]));
        printf("\n");
    }
}

int main(int argc, char **argv)
{
    struct sheaf_ctx *ctx = argc == 3 ? sheaf_host_new(NULL) : NULL;
    if (!ctx)
        return EXIT_FAILURE;
    struct sheaf_workflow *flow = NULL;
    struct sheaf_plan *plan = NULL;
    if (sheaf_host_set(ctx, "plugins", "clusterer", argv[2], "the command line") == 0 &&
        sheaf_host_check(ctx) == 0 && (flow = sheaf_workflow_read(ctx, argv[1], NULL)) &&
        (plan = sheaf_plan_make(ctx, flow)))
        print_jobs(plan);
    else
        fprintf(stderr, "%s\n", sheaf_error(ctx));
    int status = (int)sheaf_fault(ctx);
    sheaf_plan_free(plan);
    sheaf_workflow_free(flow);
    sheaf_host_free(ctx);
    return status;
}
