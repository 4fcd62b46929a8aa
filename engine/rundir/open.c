/* Loading a run directory, as a reader or as its owner. */
#include "engine/rundir/checkpoint.h"
#include "engine/rundir/layout.h"
#include "engine/rundir/prune.h"
#include "engine/rundir/snapshot.h"

static int load_parts(struct run *run, unsigned parts, int64_t newest)
{
    if (newest == 0)
        return sheaf_fail(run->ctx, "%s holds no run", run->path);
    if (run->epoch == 0)
        return sheaf_fail_system(run->ctx, 0, "%s has no whole snapshot; sheaf run starts it over",
                                 run->path);
    enum plan_file_state plan = parts & RUN_PLAN ? plan_file_read(run) : PLAN_FILE_READ;
    if (plan == PLAN_FILE_LOST) {
        SHEAF_AUTOFREE char *cause = sheaf_strdup(run->ctx, sheaf_error(run->ctx));
        sheaf_recover(run->ctx);
        return sheaf_fail_system(run->ctx, 0, "%s; sheaf run writes it anew",
                                 cause ? cause : run->path);
    }
    return plan != PLAN_FILE_READ || (parts & RUN_JOURNALS && run_salvage_journals(run) < 0) ? -1
                                                                                             : 0;
}

struct run *run_open(struct sheaf_ctx *ctx, const char *path, unsigned parts)
{
    refresh_path(path);
    /* A checkpoint may prune what is being read. It also raises the epoch, so then read again. */
    for (;;) {
        int64_t newest;
        struct run *run = snapshot_restore(ctx, path, &newest);
        if (!run)
            return NULL;
        int result = load_parts(run, parts, newest);
        int64_t now = highest_numbered(ctx, path, SNAPSHOT_PREFIX, UINT64_MAX);
        if (now == newest && result == 0)
            return run;
        run_free(run);
        if (now == newest || now < 0)
            return NULL;
        sheaf_recover(ctx);
    }
}

static int take_results(struct run *run, const struct run *newer)
{
    for (uint32_t task = 0; task < run->count; task++) {
        struct result result = newer->results[task];
        const struct result *known = &run->results[task];
        if (result.attempt < known->attempt ||
            (result.attempt == known->attempt && known->state != SHEAF_RUNNING))
            continue;
        result.runner = run_add_runner(run, &newer->runners[result.runner]);
        size_t count;
        const uint64_t *stamps = run_stamps_of(newer, &result, &count);
        if (result.runner == SHEAF_NONE || run_add_stamps(run, &result, stamps, count) < 0 ||
            run_apply(run, task, &result) < 0)
            return -1;
    }
    return 0;
}

int run_catch_up(struct run *run)
{
    int64_t newest = highest_numbered(run->ctx, run->path, SNAPSHOT_PREFIX, UINT64_MAX);
    if (newest <= (int64_t)run->epoch)
        return newest < 0 ? -1 : 0;
    struct run *newer = run_open(run->ctx, run->path, 0);
    bool same_plan = newer && newer->plan_id == run->plan_id && newer->count == run->count;
    int result = same_plan ? take_results(run, newer) : newer ? 0 : -1;
    run_free(newer);
    return result;
}

struct run *run_recover(struct sheaf_ctx *ctx, const char *path)
{
    int64_t newest;
    struct run *run = snapshot_restore(ctx, path, &newest);
    if (!run || end_all_survivors(run) < 0 || (run->epoch && run_finish_journals(run, true) < 0)) {
        run_free(run);
        return NULL;
    }
    run->has_news |= run->epoch != (uint64_t)newest;
    run->epoch = (uint64_t)newest;
    return run;
}

struct run *run_start_over(struct sheaf_ctx *ctx, const char *path)
{
    int64_t newest = highest_numbered(ctx, path, SNAPSHOT_PREFIX, UINT64_MAX);
    struct run *run = newest < 0 ? NULL : run_new(ctx, path);
    if (!run || end_all_survivors(run) < 0 || discard_runner_files(run) < 0) {
        run_free(run);
        return NULL;
    }
    run->epoch = (uint64_t)newest;
    return run;
}
