/* Times reading and planning apart, through libsheaf, and prints the seconds of each.
 * Usage: plan_phases PLUGIN-DIRECTORY INPUT [CLUSTERER]. Without a clusterer it only reads. */
#include <sheaf/host.h>
#include <stdio.h>
#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    struct sheaf_ctx *ctx = argc >= 3 ? sheaf_host_new(argv[1]) : NULL;
    if (!ctx || (argc > 3 && sheaf_host_set(ctx, "plugins", "clusterer", argv[3], "argv") < 0))
        return 2;
    double start = now();
    struct sheaf_workflow *flow = sheaf_workflow_read(ctx, argv[2], NULL);
    double read = now();
    if (!flow || (argc > 3 && !sheaf_plan_make(ctx, flow))) {
        fprintf(stderr, "%s\n", sheaf_error(ctx));
        return 1;
    }
    printf("%f %f\n", read - start, now() - read);
    return 0;
}
