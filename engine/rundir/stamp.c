#include "engine/rundir/stamp.h"
#include "engine/resources/file_index.h"
#include "engine/rundir/bytes.h"
#include "engine/rundir/shared_fs.h"
#include "engine/settings/run_names.h"
#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <linux/magic.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <xxhash.h>

enum { BLOCK = 1 << 16, BLOCKS_PER_POLL = 256 };

static bool is_local(struct stamper *self, const char *path, dev_t device)
{
    enum { XFS = 0x58465342, OVERLAY = 0x794C7630, ZFS = 0x2FC12FC1 }; /* which old headers lack */
    static const uint32_t types[] = {
        EXT4_SUPER_MAGIC, BTRFS_SUPER_MAGIC, TMPFS_MAGIC, XFS, OVERLAY, ZFS};
    struct statfs system;
    if (self->knows_local && self->local_device == device)
        return true;
    for (size_t i = statfs(path, &system) == 0 ? SHEAF_COUNT_OF(types) : 0; i-- > 0;) {
        if ((uint32_t)system.f_type == types[i]) {
            self->local_device = device;
            return self->knows_local = true;
        }
    }
    return false;
}

static bool lies_in_local_directory(struct stamper *self, const char *path)
{
    const char *slash = strrchr(path, '/');
    char parent[PATH_MAX] = ".";
    if (slash)
        snprintf(parent, sizeof parent, "%.*s/", (int)(slash - path), path);
    struct stat status;
    return stat(parent, &status) == 0 && is_local(self, parent, status.st_dev);
}

int stamper_stat(struct stamper *stamper, const char *path, struct stat *status)
{
    if (stat(path, status) == 0) {
        /* Opening a device or a pipe may have effects. */
        if (!(S_ISREG(status->st_mode) || S_ISDIR(status->st_mode)) ||
            is_local(stamper, path, status->st_dev))
            return 0;
    } else if (errno != ESTALE && (errno != ENOENT || lies_in_local_directory(stamper, path))) {
        return -1;
    }
    AUTOCLOSE_FD int fd = fresh_open_latest(AT_FDCWD, path);
    return fd >= 0 ? fstat(fd, status) : stat(path, status);
}

static uint32_t half(uint64_t hash)
{
    return (uint32_t)hash ? (uint32_t)hash : 1;
}

static uint32_t hash_time(const struct stat *status)
{
    unsigned char bytes[24], *at = bytes;
    put_field(&at, (uint64_t)status->st_size, 8);
    put_field(&at, (uint64_t)status->st_mtim.tv_sec, 8);
    put_field(&at, (uint64_t)status->st_mtim.tv_nsec, 8);
    return half(XXH3_64bits(bytes, sizeof bytes));
}

static bool must_abandon(const struct stamper *self)
{
    return self->abandon_fd && poll(&(struct pollfd){*self->abandon_fd, POLLIN, 0}, 1, 0) > 0;
}

/* 0 if it cannot be read. */
static uint32_t hash_content(const struct stamper *self, const char *path)
{
    AUTOCLOSE_FD int fd = fresh_open(AT_FDCWD, path);
    char block[BLOCK];
    uint64_t hash = 0;
    for (uint64_t number = 0; fd >= 0 && (number % BLOCKS_PER_POLL > 0 || !must_abandon(self));
         number++) {
        ssize_t got = read_at(fd, block, sizeof block, number * BLOCK);
        if (got < 0)
            break;
        hash = XXH3_64bits_withSeed(block, (size_t)got, hash);
        if (got < BLOCK)
            return half(hash);
    }
    return 0;
}

/* What is not a regular file never changes. */
uint64_t stamp_by_time(const struct stat *status)
{
    return (uint64_t)(S_ISREG(status->st_mode) ? hash_time(status) : 1) << 32;
}

static uint64_t stamp_file(const struct stamper *self, const char *path, const struct stat *status,
                           bool by_content)
{
    return stamp_by_time(status) |
           (by_content && S_ISREG(status->st_mode) ? hash_content(self, path) : 0);
}

/* Sums, since a listing has no order. */
static uint64_t stamp_directory(struct stamper *self, const char *path, bool by_content)
{
    FTS *tree =
        fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    uint64_t times = 0, contents = 0;
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        struct stat status;
        if (entry->fts_info == FTS_D && strcmp(entry->fts_name, RUNS) == 0)
            fts_set(tree, entry, FTS_SKIP);
        if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP ||
            stamper_stat(self, entry->fts_path, &status) < 0)
            continue;
        uint64_t stamp = stamp_file(self, entry->fts_path, &status, by_content);
        const char *name = entry->fts_path + strlen(path);
        times += XXH3_64bits_withSeed(name, strlen(name), stamp >> 32);
        contents += XXH3_64bits_withSeed(name, strlen(name), (uint32_t)stamp);
    }
    if (tree)
        fts_close(tree);
    return (uint64_t)half(times) << 32 | (by_content ? half(contents) : 0);
}

uint64_t file_stamp(struct stamper *stamper, const char *path, bool by_content)
{
    struct stat status;
    if (stamper_stat(stamper, path, &status) < 0)
        return STAMP_OF_NOTHING;
    return S_ISDIR(status.st_mode) ? stamp_directory(stamper, path, by_content)
                                   : stamp_file(stamper, path, &status, by_content);
}

bool stamps_agree(uint64_t one, uint64_t other)
{
    bool have_content = (uint32_t)one && (uint32_t)other;
    return have_content ? (uint32_t)one == (uint32_t)other : one >> 32 == other >> 32;
}

uint64_t stamp_of_outputs(const struct sheaf_workflow *flow, uint32_t task)
{
    if (sheaf_task_number(flow, task, SHEAF_TASK_FILES, 0) == SHEAF_FILES_IGNORE)
        return 0;
    SHEAF_AUTOTEXT struct sheaf_text buffer = {0};
    struct stamper stamper = {0};
    struct sheaf_span outputs = sheaf_task_list(flow, task, SHEAF_TASK_OUTPUTS);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < outputs.count; i++) {
        const char *path =
            path_within(sheaf_task_text(flow, task, SHEAF_TASK_DIRECTORY),
                        sheaf_list_text(flow, SHEAF_TASK_OUTPUTS, outputs.at[i]), &buffer);
        uint64_t stamp = path ? file_stamp(&stamper, path, false) : STAMP_OF_NOTHING;
        if (stamp == STAMP_OF_NOTHING)
            return 0;
        hash += XXH3_64bits_withSeed(path, strlen(path), stamp);
    }
    return hash;
}

uint64_t stamp_of_list(const struct sheaf_workflow *flow, uint32_t task)
{
    struct sheaf_span inputs = sheaf_task_list(flow, task, SHEAF_TASK_INPUTS);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < inputs.count; i++) {
        const char *path = sheaf_list_text(flow, SHEAF_TASK_INPUTS, inputs.at[i]);
        hash = XXH3_64bits_withSeed(path, strlen(path), hash);
    }
    return hash;
}
