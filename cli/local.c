#include "cli/local.h"
#include "cli/signals.h"
#include "engine/exec/runner.h"
#include "engine/rundir/checkpoint.h"
#include <signal.h>

/* Enough to keep the cores busy behind tasks that queue for a GPU or for memory. */
enum { LOOKAHEAD = 256 };

struct ticking {
    const struct ownership *ownership;
    struct watch *watch;
};

static int tick(void *data)
{
    const struct ticking *ticking = data;
    if (owner_must_stop(ticking->ownership))
        stop_as_if(SIGTERM);
    watch_tick(ticking->watch, NULL);
    return 0;
}

int run_locally(struct run *run, const struct planner *planner, const struct ownership *ownership,
                struct watch *watch)
{
    const struct sheaf_goal *goal = &run->plan->goal;
    uint64_t cores = (uint64_t)goal->slots * goal->job_cores;
    struct ticking ticking = {ownership, watch};
    struct runner_setup setup = {
        .run = run,
        .cores = cores < UINT32_MAX ? (uint32_t)cores : UINT32_MAX,
        .job_cores = goal->job_cores,
        .memory = planner->site.memory,
        .gpus = planner->site.gpus,
        .lookahead = LOOKAHEAD,
        .stop_fd = stop_signals_catch(run->ctx),
        .tick = tick,
        .tick_data = &ticking,
    };
    bool ready =
        setup.stop_fd >= 0 && queue_open(run->ctx, run->plan, &setup.source) == 0 &&
        (setup.journal = journal_create(run, &(struct runner_record){.cores = setup.cores}));
    int end = ready ? runner_run(&setup) : -1;
    queue_close(&setup.source);
    /* After a fault only the disk knows what is true, so the journal stays for the next run. */
    if (journal_close(setup.journal) < 0 || end < 0)
        return -1;
    if (owner_is_deposed(ownership))
        return sheaf_fail_system(run->ctx, 0, "%s was taken over or removed", run->path);
    return run_checkpoint(run, NULL) < 0 ? -1 : end;
}
