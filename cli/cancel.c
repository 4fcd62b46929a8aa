/* sheaf cancel: stop a run, keeping what it has finished. */
#include "cli/directory.h"
#include "core/base/system.h"
#include "engine/rundir/checkpoint.h"
#include "engine/rundir/owner.h"
#include <unistd.h>

enum { PATIENCE = 20 * MICROSECONDS, PAUSE = MICROSECONDS / 20 };

/* Returns 1 if there was an owner, and it has gone. */
static int stop_owner(struct sheaf_ctx *ctx, const char *path)
{
    struct owner first, now;
    if (owner_find(ctx, path, &first) < 0)
        return -1;
    if (first.latest == 0)
        return sheaf_fail(ctx, "%s holds no run", path);
    if (first.state == OWNER_NONE)
        return 0;
    if (owner_ask_to_stop(ctx, path, &first) < 0)
        return -1;
    for (int64_t deadline = steady_clock() + PATIENCE; steady_clock() < deadline; usleep(PAUSE)) {
        if (owner_find(ctx, path, &now) < 0)
            return -1;
        if (now.state == OWNER_NONE || now.generation != first.generation)
            return 1;
    }
    return sheaf_fail_system(ctx, 0, "pid %ld on host %s was asked to stop, but has not yet",
                             first.pid, first.host);
}

/* What a killed runner left. Owning the directory ensures that no new runner's tasks are hit. */
static int end_leftovers(struct sheaf_ctx *ctx, const char *path)
{
    struct ownership *ownership = owner_claim(ctx, path, false);
    struct run *empty = ownership ? run_new(ctx, path) : NULL;
    int result = empty ? end_all_survivors(empty) : -1;
    run_free(empty);
    owner_release(ownership);
    return result;
}

/* Returns how many workers there were. */
static int stop_workers(struct sheaf_ctx *ctx, const char *path)
{
    struct campaign *campaign;
    int result = campaign_find(ctx, path, &campaign);
    if (result > 0 && campaign_closed(campaign))
        result = 0;
    else if (result > 0)
        result = campaign_visit(campaign) < 0
                     ? -1
                     : campaign_retire(campaign, STOP_CANCELLED, "it was cancelled");
    campaign_free(campaign);
    return result;
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    SHEAF_AUTOFREE char *path = directory_of_call(ctx, call);
    int stopped = path ? stop_owner(ctx, path) : -1;
    int workers = stopped < 0 ? -1 : stop_workers(ctx, path);
    if (workers < 0 || end_leftovers(ctx, path) < 0)
        return -1;
    say(stopped || workers ? "%s is stopped; the same sheaf run resumes it" : "%s was not running",
        path);
    return EXIT_SUCCESS;
}

const struct command cancel_command = {
    .name = "cancel",
    .summary = "Stop a run and its scheduler jobs, keeping what is done",
    .examples = "sheaf cancel\nsheaf cancel -d runs/monday\n",
    .takes = TAKES_DIRECTORY,
    .run = run,
};
