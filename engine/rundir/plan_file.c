/* The stored workflow and plan. */
#include "core/base/system.h"
#include "engine/rundir/layout.h"
#include "engine/rundir/snapshot.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

static char *path_of(const struct run *run)
{
    return run_path(run, PLAN_PREFIX "%" PRIu64, run->plan_epoch);
}

static int write_plan(struct sheaf_writer *writer, const struct run *run)
{
    /* This also gives equal plans different ids. */
    sheaf_write_int64(writer, "planned_at", run->planned_at);
    if (workflow_store(run->ctx, writer, run->flow) < 0)
        return -1;
    return plan_store(run->ctx, writer, run->plan);
}

int plan_file_write(struct run *run)
{
    struct sheaf_checkpoint *checkpoint =
        sheaf_checkpoint_begin(run->ctx, run->path, PLAN_TYPE, STORED_VERSION, run->epoch);
    bool written = checkpoint && write_plan(checkpoint->writer, run) == 0 &&
                   sheaf_checkpoint_commit(checkpoint, 0) == 0;
    if (written) {
        run->plan_epoch = checkpoint->epoch;
        run->plan_version = STORED_VERSION;
    }
    sheaf_checkpoint_close(checkpoint);
    return written ? 0 : -1;
}

static int read_plan(const struct sheaf_checkpoint *file, struct run *run)
{
    struct sheaf_reader *reader = file->reader;
    int64_t planned_at = sheaf_read_int64(reader, "planned_at");
    run->plan_version = file->version;
    if (!(run->flow = workflow_load(run->ctx, reader, file->version)))
        return -1;
    if (planned_at != run->planned_at || run->flow->count != run->count)
        return sheaf_reader_fail(reader, "this is not the plan that the snapshot goes with");
    return (run->plan = plan_load(run->ctx, reader, run->flow)) ? 0 : -1;
}

/* The reader names the file only in the failures that pass through it. */
static void name_in_failure(struct sheaf_ctx *ctx, const char *path)
{
    const char *error = sheaf_error(ctx);
    bool named = strncmp(error, path, strlen(path)) == 0 && error[strlen(path)] == ':';
    if (!named && sheaf_fault(ctx) != SHEAF_FAULT_SYSTEM)
        sheaf_fail_within(ctx, "%s", path);
}

/* No other epoch will do, so this does not restore the newest. */
enum plan_file_state plan_file_read(struct run *run)
{
    struct stored_file *file =
        stored_new(run->ctx, run->path, PLAN_TYPE, STORED_VERSION, run->plan_epoch);
    if (!file)
        return PLAN_FILE_FAILED;
    enum plan_file_state state = PLAN_FILE_READ;
    if (stored_open(file) < 0 || read_plan(&file->checkpoint, run) < 0 ||
        !sheaf_reader_ok(file->checkpoint.reader)) {
        name_in_failure(run->ctx, file->path);
        state = file->damaged || file->missing ? PLAN_FILE_LOST : PLAN_FILE_FAILED;
    }
    sheaf_checkpoint_close(&file->checkpoint);
    return state;
}

int plan_file_identify(const struct run *run, uint64_t *id)
{
    SHEAF_AUTOFREE char *path = path_of(run);
    if (!path)
        return -1;
    AUTOCLOSE_FD int fd = fresh_open(AT_FDCWD, path);
    if (fd < 0 && errno == ENOENT)
        return 0;
    char block[1 << 16];
    *id = 0;
    for (uint64_t offset = 0;; offset += sizeof block) {
        ssize_t got = fd < 0 ? -1 : read_at(fd, block, sizeof block, offset);
        if (got < 0)
            return sheaf_fail_system(run->ctx, errno, "cannot read %s", path);
        if (got == 0)
            return 1;
        *id = XXH3_64bits_withSeed(block, (size_t)got, *id);
    }
}
