/* The stored workflow and plan. */
#include "core/base/system.h"
#include "engine/rundir/layout.h"
#include "engine/rundir/snapshot.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <xxhash.h>

static const struct stored_type plan_type = {"plan", 1};

static char *path_of(const struct run *run)
{
    return run_path(run, PLAN_PREFIX "%" PRIu64, run->plan_epoch);
}

static int write_plan(struct sheaf_writer *writer, const void *data)
{
    const struct run *run = data;
    /* This also gives equal plans different ids. */
    sheaf_write_int64(writer, "planned_at", run->planned_at);
    if (workflow_store(run->ctx, writer, run->flow) < 0)
        return -1;
    return plan_store(run->ctx, writer, run->plan);
}

int64_t plan_file_write(const struct run *run)
{
    SHEAF_AUTOFREE char *path = path_of(run);
    return path ? stored_write(run->ctx, path, &plan_type, write_plan, run) : -1;
}

static int read_plan(struct sheaf_reader *reader, uint32_t version, void *data)
{
    struct run *run = data;
    (void)version;
    int64_t planned_at = sheaf_read_int64(reader, "planned_at");
    if (!(run->flow = workflow_load(run->ctx, reader)))
        return -1;
    if (planned_at != run->planned_at || run->flow->count != run->count)
        return sheaf_reader_fail(reader, "this is not the plan that the snapshot goes with");
    return (run->plan = plan_load(run->ctx, reader, run->flow)) ? 0 : -1;
}

enum stored_result plan_file_read(struct run *run)
{
    SHEAF_AUTOFREE char *path = path_of(run);
    return path ? stored_read(run->ctx, path, &plan_type, read_plan, run) : STORED_FAILED;
}

int plan_file_identify(const struct run *run, uint64_t *id)
{
    SHEAF_AUTOFREE char *path = path_of(run);
    if (!path)
        return -1;
    AUTOCLOSE_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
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
