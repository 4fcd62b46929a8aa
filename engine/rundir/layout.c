#include "engine/rundir/layout.h"
#include "engine/rundir/run.h"
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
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

bool starts_with_runner_name(const char *name)
{
    return strspn(name, "0123456789abcdef") == RUNNER_NAME_SIZE - 1;
}

bool is_runner_name(const char *name)
{
    return starts_with_runner_name(name) && !name[RUNNER_NAME_SIZE - 1];
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* `name` is a path within a run directory. */
static bool is_name_in_run(const char *name)
{
    static const char *const series[] = {OWNER_PREFIX, CANCEL_PREFIX, PLAN_PREFIX, SNAPSHOT_PREFIX};
    static const char *const folders[] = {JOURNALS "/", OUTPUTS "/"};
    for (size_t i = 0; i < SHEAF_COUNT_OF(series); i++)
        if (number_in_name(name, series[i], true))
            return true;
    for (size_t i = 0; i < SHEAF_COUNT_OF(folders); i++)
        if (starts_with(name, folders[i]))
            return starts_with_runner_name(name + strlen(folders[i]));
    return starts_with(name, "dispatch/") || strcmp(name, PRINTED) == 0;
}

bool is_file_of_default_run(const char *path)
{
    const char *runs = starts_with(path, RUNS "/") ? path : strstr(path, "/" RUNS "/");
    if (!runs)
        return false;
    runs += *runs == '/';
    const char *slash = strchr(runs + strlen(RUNS "/"), '/');
    if (strcmp(runs, LATEST) != 0 && !(slash && is_name_in_run(slash + 1)))
        return false;
    struct stat file;
    return lstat(path, &file) < 0 || S_ISREG(file.st_mode);
}
