#include "engine/rundir/layout.h"
#include "engine/rundir/run.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

struct sheaf_names *list_directory(struct sheaf_ctx *ctx, const char *path)
{
    struct sheaf_names *names = sheaf_names_new(ctx);
    DIR *directory = names ? fresh_listing(AT_FDCWD, path) : NULL;
    bool good = names && (directory || errno == ENOENT);
    while (good && directory) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (!entry) {
            good = errno == 0;
            break;
        }
        good = sheaf_names_add(names, entry->d_name, strlen(entry->d_name)) != SHEAF_NONE;
    }
    if (!good && errno == ENOTDIR)
        sheaf_fail(ctx, "%s is not a directory", path);
    else if (!good)
        sheaf_fail_system(ctx, errno, "cannot list %s", path);
    if (directory)
        closedir(directory);
    if (good)
        return names;
    sheaf_names_free(names);
    return NULL;
}

int64_t highest_numbered(struct sheaf_ctx *ctx, const char *path, const char *prefix,
                         uint64_t limit)
{
    struct sheaf_names *names = list_directory(ctx, path);
    if (!names)
        return -1;
    uint64_t highest = 0;
    for (uint32_t i = 0; i < sheaf_names_count(names); i++) {
        uint64_t number = number_in_name(sheaf_names_text(names, i), prefix, false);
        if (number > highest && number < limit)
            highest = number;
    }
    sheaf_names_free(names);
    return (int64_t)highest;
}

int remove_numbered(struct sheaf_ctx *ctx, const char *path, const char *prefix, uint64_t kept,
                    uint64_t limit, is_ours_fn *is_ours)
{
    struct sheaf_names *names = list_directory(ctx, path);
    for (uint32_t i = 0; i < sheaf_names_count(names); i++) {
        const char *name = sheaf_names_text(names, i);
        uint64_t number = number_in_name(name, prefix, true);
        if (number == 0 || number >= limit || (kept && number_in_name(name, prefix, false) == kept))
            continue;
        SHEAF_AUTOFREE char *file = sheaf_asprintf(ctx, "%s/%s", path, name);
        if (file && is_ours(file))
            unlink(file);
    }
    sheaf_names_free(names);
    return sheaf_fault(ctx) ? -1 : 0;
}
