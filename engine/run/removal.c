/* Removing a run, file by file, since its directory may hold the user's too. */
#include "engine/run/added/added.h"
#include "engine/run/catalog.h"
#include "engine/rundir/checkpoint.h"
#include "engine/rundir/layout.h"
#include "engine/rundir/prune.h"
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Its name is a hash, and it holds at most a short line. */
static bool is_note(const char *path)
{
    enum { LONGEST_NOTE = 32 };
    const char *hash = strrchr(path, '.') + 1;
    struct stat status;
    return is_runner_name(hash) && lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_size <= LONGEST_NOTE;
}

static int remove_each(struct sheaf_ctx *ctx, const char *folder, const char *prefix,
                       is_ours_fn *is_ours)
{
    struct stat status;
    struct sheaf_names *names = folder && stat(folder, &status) == 0 && S_ISDIR(status.st_mode)
                                    ? list_directory(ctx, folder)
                                    : NULL;
    for (uint32_t i = 0; i < sheaf_names_count(names); i++) {
        const char *name = sheaf_names_text(names, i);
        SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/%s", folder, name);
        if (path && strncmp(name, prefix, strlen(prefix)) == 0 && is_ours(path))
            unlink(path);
    }
    sheaf_names_free(names);
    return sheaf_fault(ctx) ? -1 : 0;
}

static int remove_files(struct sheaf_run *handle)
{
    static const char *const folders[] = {JOURNALS, OUTPUTS, UNFINISHED, "dispatch"};
    struct sheaf_ctx *ctx = handle->ctx;
    struct run *run = handle->run = run_start_over(ctx, handle->path);
    SHEAF_AUTOFREE char *unfinished = run ? run_path(run, UNFINISHED) : NULL;
    if (!unfinished || campaign_erase(ctx, run->path) < 0 || prune_snapshots(run) < 0 ||
        prune(run) < 0 || remove_each(ctx, unfinished, NOTE_PREFIX, is_note) < 0 ||
        remove_each(ctx, run->path, PIPED_PREFIX, is_piped_file) < 0)
        return -1;
    forget_printed(handle);
    for (size_t i = 0; i < SHEAF_COUNT_OF(folders); i++) {
        SHEAF_AUTOFREE char *folder = run_path(run, "%s", folders[i]);
        if (folder)
            rmdir(folder);
    }
    return sheaf_fault(ctx) ? -1 : 0;
}

static void forget_if_latest(struct sheaf_ctx *ctx, const char *directory)
{
    char one[PATH_MAX], other[PATH_MAX];
    struct isolated quiet;
    SHEAF_AUTOFREE char *latest = sheaf_run_latest(context_isolate(&quiet, ctx));
    if (latest && realpath(latest, one) && realpath(directory, other) && strcmp(one, other) == 0)
        unlink(LATEST);
}

static int remove_if_idle(struct sheaf_run *handle)
{
    struct sheaf_ctx *ctx = handle->ctx;
    struct campaign *campaign;
    if (!(handle->ownership = owner_claim(ctx, handle->path, false)))
        return -1;
    int live = find_live_campaign(ctx, handle->path, false, &campaign);
    if (live > 0) {
        campaign_free(campaign);
        return sheaf_fail_system(ctx, 0, "%s still has jobs; stop them with sheaf cancel",
                                 handle->path);
    }
    if (live < 0 || added_clear_out(ctx, handle->path) < 0 || docket_erase(ctx, handle->path) < 0 ||
        remove_files(handle) < 0)
        return -1;
    charter_remove(ctx, handle->path);
    forget_if_latest(ctx, handle->path);
    owner_vanish(ctx, handle->path, handle->ownership);
    handle->ownership = NULL;
    return rmdir(handle->path) == 0;
}

int catalog_remove(struct sheaf_ctx *ctx, const char *directory)
{
    struct sheaf_run *handle = handle_new(ctx, sheaf_strdup(ctx, directory));
    int result = handle ? remove_if_idle(handle) : -1;
    sheaf_run_close(handle);
    return result;
}
