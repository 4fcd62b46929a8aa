#include "listing.h"
#include "../../locality/common/paths.h"
#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <sheaf/split.h>
#include <string.h>
#include <sys/stat.h>

/* Not fts(3), which crashes or leaves files unsorted when memory runs out. */
struct walk {
    struct sheaf_ctx *ctx;
    struct listing *listing;
    const char *scheme; /* "file:" or "" */
    bool recursive;

    /* A stack, so that a loop of links soon goes deep enough to fail with ELOOP. */
    char **directories;
    size_t count, capacity;
};

static int fail_path(struct sheaf_ctx *ctx, const char *path, int error)
{
    if (error == ENOMEM || error == EIO)
        return sheaf_fail_system(ctx, error, "cannot list %s", path);
    return sheaf_fail(ctx, "%s: %s", path, strerror(error));
}

static bool is_hidden(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return *name == '_' || *name == '.';
}

static int add_file(struct walk *walk, const char *path, const struct stat *status)
{
    struct listing *listing = walk->listing;
    if (SHEAF_RESERVE(walk->ctx, listing->files, listing->capacity, listing->count + 1) < 0)
        return -1;
    /* A file in a directory such as "c:" must not pass for a URI. */
    const char *prefix = sheaf_local_path(path) == path ? walk->scheme : "./";
    char *copy = sheaf_asprintf(walk->ctx, "%s%s", prefix, path);
    if (!copy)
        return -1;
    listing->files[listing->count++] = (struct listed_file){copy, status->st_size, status->st_mtim};
    return 0;
}

static int add_path(struct walk *walk, const char *path, bool may_be_directory)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return fail_path(walk->ctx, path, errno);
    if (S_ISREG(status.st_mode))
        return add_file(walk, path, &status);
    if (!S_ISDIR(status.st_mode))
        return sheaf_fail(walk->ctx, "%s is not a regular file, so it cannot be cut", path);
    if (!may_be_directory)
        return sheaf_fail(walk->ctx, "%s is a directory; recursive=yes takes its files too", path);
    if (SHEAF_RESERVE(walk->ctx, walk->directories, walk->capacity, walk->count + 1) < 0 ||
        !(walk->directories[walk->count] = sheaf_strdup(walk->ctx, path)))
        return -1;
    walk->count++;
    return 0;
}

static int add_entries(struct walk *walk, const char *path, DIR *directory)
{
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    for (const struct dirent *entry; errno = 0, (entry = readdir(directory));) {
        if (is_hidden(entry->d_name))
            continue;
        SHEAF_AUTOFREE char *child =
            sheaf_asprintf(walk->ctx, "%s%s%s", path, slash, entry->d_name);
        if (!child || add_path(walk, child, walk->recursive) < 0)
            return -1;
    }
    return errno ? fail_path(walk->ctx, path, errno) : 0;
}

static int list_next_directory(struct walk *walk)
{
    SHEAF_AUTOFREE char *path = walk->directories[--walk->count];
    DIR *directory = opendir(path);
    if (!directory)
        return fail_path(walk->ctx, path, errno);
    int result = add_entries(walk, path, directory);
    closedir(directory);
    return result;
}

static int add_matches(struct walk *walk, const char *pattern)
{
    glob_t matches;
    int outcome = glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &matches), result = 0;
    if (outcome != 0)
        result = fail_path(walk->ctx, pattern, outcome == GLOB_NOSPACE ? ENOMEM : ENOENT);
    for (size_t i = 0; result == 0 && i < matches.gl_pathc; i++)
        if (!is_hidden(matches.gl_pathv[i]))
            result = add_path(walk, matches.gl_pathv[i], true);
    globfree(&matches);
    return result;
}

static int by_path(const void *first, const void *second)
{
    const struct listed_file *a = first, *b = second;
    return strcmp(a->path, b->path);
}

int listing_make(struct sheaf_ctx *ctx, struct listing *listing, const char *argument,
                 bool recursive)
{
    const char *local = sheaf_local_path(argument);
    if (strcmp(argument, "-") == 0)
        return sheaf_fail(ctx,
                          "only a real run can cut standard input into splits; save it to a file");
    if (!local)
        return sheaf_fail(ctx, "%s is not a local path; give the place where it is mounted",
                          argument);
    SHEAF_AUTOFREE char *path = sheaf_strdup(ctx, local);
    if (!path)
        return -1;
    bool is_uri = local != argument;
    if (is_uri)
        path_normalise(path);
    struct walk walk = {
        .ctx = ctx, .listing = listing, .scheme = is_uri ? "file:" : "", .recursive = recursive};
    struct stat status;
    bool is_pattern = stat(path, &status) < 0 && errno == ENOENT;
    int result = is_pattern ? add_matches(&walk, path) : add_path(&walk, path, true);
    while (result == 0 && walk.count > 0)
        result = list_next_directory(&walk);
    while (walk.count > 0)
        free(walk.directories[--walk.count]);
    free(walk.directories);
    if (listing->count > 0)
        qsort(listing->files, listing->count, sizeof *listing->files, by_path);
    return result;
}

int listing_check_unchanged(struct sheaf_ctx *ctx, const struct listed_file *file)
{
    struct stat now;
    if (stat(sheaf_local_path(file->path), &now) == 0 && now.st_size == file->size &&
        now.st_mtim.tv_sec == file->modified.tv_sec &&
        now.st_mtim.tv_nsec == file->modified.tv_nsec)
        return 0;
    return sheaf_fail(ctx, "%s changed while it was being cut; is it still being written?",
                      file->path);
}

void listing_free(struct listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->files[i].path);
    free(listing->files);
}
