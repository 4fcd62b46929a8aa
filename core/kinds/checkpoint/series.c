/* A series of checkpoints: numbering them, finding the newest whole one, and pruning. */
#include "core/base/context.h"
#include "core/base/system.h"
#include "core/kinds/checkpoint/container.h"
#include "core/kinds/checkpoint/stored.h"
#include "core/kinds/serializer/serializer.h"
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define LAST_EPOCH UINT64_C(999999999999999999)

/* A dot, a number in hexadecimal, and ".tmp". */
static bool is_temporary_suffix(const char *suffix)
{
    size_t digits = *suffix == '.' ? strspn(suffix + 1, "0123456789abcdef") : 0;
    return digits >= 8 && strcmp(suffix + 1 + digits, ".tmp") == 0;
}

uint64_t number_in_name(const char *name, const char *prefix, bool leftovers)
{
    if (strncmp(name, prefix, strlen(prefix)) != 0)
        return 0;
    const char *digits = name + strlen(prefix);
    size_t length = strspn(digits, "0123456789");
    bool temporary = leftovers && is_temporary_suffix(digits + length);
    if (*digits == '0' || length > 18 || (digits[length] && !temporary))
        return 0;
    return strtoull(digits, NULL, 10);
}

struct stored_file *stored_new(struct sheaf_ctx *ctx, const char *directory, const char *type,
                               uint32_t version, uint64_t epoch)
{
    size_t length =
        strspn(type, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    if (length == 0 || length > LONGEST_TYPE || type[length] || !*directory) {
        sheaf_fail(ctx,
                   "cannot keep checkpoints of type \"%s\" in \"%s\": name a directory, and a "
                   "type of 1 to %d letters, digits, - and _",
                   type, directory, LONGEST_TYPE);
        return NULL;
    }
    struct stored_file *file = sheaf_alloc(ctx, 1, sizeof *file);
    if (!file)
        return NULL;
    *file = (struct stored_file){{.epoch = epoch, .version = version}, .ctx = ctx, .fd = -1};
    memcpy(file->type, type, length + 1);
    if ((file->directory = sheaf_strdup(ctx, directory)) &&
        (file->path = sheaf_asprintf(ctx, "%s/%s.%" PRIu64, directory, type, epoch)) &&
        (file->block = sheaf_alloc(ctx, BLOCK_SIZE, 1)))
        return file;
    sheaf_checkpoint_close(&file->checkpoint);
    return NULL;
}

int sheaf_checkpoint_close(struct sheaf_checkpoint *checkpoint)
{
    struct stored_file *file = (struct stored_file *)checkpoint;
    if (!file)
        return -1;
    int result = checkpoint->reader ? sheaf_reader_close(checkpoint->reader) : 0;
    writer_discard(checkpoint->writer);
    sheaf_output_discard(file->out);
    sheaf_input_close(file->in);
    sheaf_close(file->codec);
    if (file->temporary && file->fd >= 0)
        unlink(file->temporary);
    close_fd(&file->fd);
    void *owned[] = {file->directory, file->path, file->temporary, file->block, file->packed, file};
    for (size_t i = 0; i < SHEAF_COUNT_OF(owned); i++)
        free(owned[i]);
    return result;
}

/* The names in a directory, those of a series in order of epoch. */
struct listing {
    struct dirent **entries;
    int count;
    char prefix[LONGEST_TYPE + 2];
};
#define AUTOFREE_LISTING __attribute__((cleanup(listing_free)))

static void listing_free(struct listing *list)
{
    while (list->count > 0)
        free(list->entries[--list->count]);
    free(list->entries);
}

/* Returns the highest epoch, 0 if there is none, or -1. */
static int64_t list_series(struct sheaf_ctx *ctx, const char *directory, const char *type,
                           struct listing *list)
{
    snprintf(list->prefix, sizeof list->prefix, "%s.", type);
    list->count = scandir(directory, &list->entries, NULL, versionsort);
    if (list->count < 0 && errno == ENOTDIR)
        return sheaf_fail(ctx, "%s is not a directory", directory);
    if (list->count < 0 && errno != ENOENT)
        return sheaf_fail_system(ctx, errno, "cannot list %s", directory);
    uint64_t newest = 0;
    for (int i = list->count - 1; i >= 0 && !newest; i--)
        newest = number_in_name(list->entries[i]->d_name, list->prefix, false);
    return (int64_t)newest;
}

struct sheaf_checkpoint *sheaf_checkpoint_begin(struct sheaf_ctx *ctx, const char *directory,
                                                const char *type, uint32_t version, uint64_t after)
{
    AUTOFREE_LISTING struct listing list = {0};
    int64_t newest = list_series(ctx, directory, type, &list);
    if (newest < 0)
        return NULL;
    uint64_t last = MAX((uint64_t)newest, after);
    if (last >= LAST_EPOCH) {
        sheaf_fail(ctx, "%s: no epoch is left above %s.%" PRIu64, directory, type, last);
        return NULL;
    }
    struct stored_file *file = stored_new(ctx, directory, type, version, last + 1);
    if (file && stored_create(file) == 0) {
        file->checkpoint.newest = (uint64_t)newest;
        return &file->checkpoint;
    }
    sheaf_checkpoint_close((struct sheaf_checkpoint *)file);
    return NULL;
}

static bool is_whole(const struct stored_file *like, uint64_t epoch)
{
    struct isolated quiet;
    struct stored_file *file = stored_new(context_isolate(&quiet, like->ctx), like->directory,
                                          like->type, like->checkpoint.version, epoch);
    bool whole = file && stored_verify(file) == 0;
    sheaf_checkpoint_close((struct sheaf_checkpoint *)file);
    return whole;
}

/* A file that will not go does no harm, and stays. */
int sheaf_checkpoint_commit(struct sheaf_checkpoint *checkpoint, uint32_t keep)
{
    struct stored_file *file = (struct stored_file *)checkpoint;
    AUTOFREE_LISTING struct listing list = {0};
    if (!checkpoint->writer)
        return sheaf_fail(file->ctx, "%s is not being written", file->path);
    if (stored_finish(file) < 0 || list_series(file->ctx, file->directory, file->type, &list) < 0)
        return -1;
    uint32_t kept = 1;
    for (int i = list.count - 1; i >= 0; i--) {
        const char *name = list.entries[i]->d_name;
        uint64_t epoch = number_in_name(name, list.prefix, false);
        if (epoch >= checkpoint->epoch || !number_in_name(name, list.prefix, true))
            continue;
        SHEAF_AUTOFREE char *path = sheaf_asprintf(file->ctx, "%s/%s", file->directory, name);
        if (!path)
            return -1;
        bool is_leftover = epoch == 0;
        if (!is_leftover && keep == 0)
            continue;
        if (!is_leftover && kept < keep)
            kept += is_whole(file, epoch);
        else if (is_stored_file(path, file->type))
            unlink(path);
    }
    return 0;
}

/* NULL on failure. With no whole file, one that stands for epoch 0. */
static struct stored_file *open_newest(struct sheaf_ctx *ctx, const char *directory,
                                       const char *type, uint32_t version, uint64_t below,
                                       const struct listing *list, uint32_t *damaged)
{
    for (int i = list->count - 1; i >= 0; i--) {
        uint64_t epoch = number_in_name(list->entries[i]->d_name, list->prefix, false);
        if (!epoch || (below && epoch >= below))
            continue;
        struct stored_file *file = stored_new(ctx, directory, type, version, epoch);
        if (!file || stored_open(file) == 0)
            return file;
        bool go_back = file->damaged;
        sheaf_checkpoint_close(&file->checkpoint);
        if (!go_back)
            return NULL;
        sheaf_warn(ctx, "%s; passing over it", sheaf_error(ctx));
        sheaf_recover(ctx);
        ++*damaged;
    }
    return stored_new(ctx, directory, type, 0, 0);
}

struct sheaf_checkpoint *sheaf_checkpoint_restore(struct sheaf_ctx *ctx, const char *directory,
                                                  const char *type, uint32_t version,
                                                  uint64_t below)
{
    /* A commit may prune the file that was listed. It also raises the epoch, so then try again. */
    for (int64_t tried = -1, newest;; tried = newest) {
        AUTOFREE_LISTING struct listing list = {0};
        if ((newest = list_series(ctx, directory, type, &list)) <= tried)
            return NULL;
        if (tried >= 0)
            sheaf_recover(ctx);
        uint32_t damaged = 0;
        struct stored_file *file =
            open_newest(ctx, directory, type, version, below, &list, &damaged);
        if (file) {
            file->checkpoint.newest = (uint64_t)newest;
            file->checkpoint.damaged = damaged;
            return &file->checkpoint;
        }
    }
}
