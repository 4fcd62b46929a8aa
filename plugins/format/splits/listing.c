#include "listing.h"
#include "../../locality/common/paths.h"
#include <errno.h>
#include <fts.h>
#include <glob.h>
#include <sheaf/split.h>
#include <string.h>
#include <sys/stat.h>

struct walk {
    struct sheaf_ctx *ctx;
    struct listing *listing;
    const char *scheme; /* "file:" or "" */
    bool recursive;
    int first_filtered_level; /* a pattern's matches were not given by name */
};

static int fail_path(struct sheaf_ctx *ctx, const char *path, int error)
{
    if (error == ENOMEM || error == EIO)
        return sheaf_fail_system(ctx, error, "cannot list %s", path);
    return sheaf_fail(ctx, "%s: %s", path, strerror(error));
}

static int add_file(struct walk *walk, const char *path, const struct stat *status)
{
    struct listing *listing = walk->listing;
    if (SHEAF_RESERVE(walk->ctx, listing->files, listing->capacity, listing->count + 1) < 0)
        return -1;
    char *copy = sheaf_asprintf(walk->ctx, "%s%s", walk->scheme, path);
    if (!copy)
        return -1;
    listing->files[listing->count++] = (struct listed_file){copy, status->st_size, status->st_mtim};
    return 0;
}

static int visit(struct walk *walk, FTS *tree, FTSENT *entry)
{
    const char *path = entry->fts_path, *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (entry->fts_level >= walk->first_filtered_level && (*name == '_' || *name == '.'))
        return fts_set(tree, entry, FTS_SKIP);
    switch (entry->fts_info) {
    case FTS_F:
        return add_file(walk, path, entry->fts_statp);
    case FTS_D:
        if (entry->fts_level > FTS_ROOTLEVEL && !walk->recursive)
            return sheaf_fail(walk->ctx, "%s is a directory; recursive=yes takes its files too",
                              path);
        return 0;
    case FTS_DP:
        return 0;
    case FTS_DC:
        return fail_path(walk->ctx, path, ELOOP);
    case FTS_SLNONE:
        return fail_path(walk->ctx, path, ENOENT);
    case FTS_DEFAULT:
        return sheaf_fail(walk->ctx, "%s is not a regular file, so it cannot be cut", path);
    default:
        return fail_path(walk->ctx, path, entry->fts_errno);
    }
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static int walk_from(struct walk *walk, char *const *roots)
{
    FTS *tree = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!tree)
        return fail_path(walk->ctx, roots[0], errno);
    int result = 0;
    while (result == 0) {
        errno = 0;
        FTSENT *entry = fts_read(tree);
        if (!entry) {
            result = errno ? fail_path(walk->ctx, roots[0], errno) : 0;
            break;
        }
        result = visit(walk, tree, entry);
    }
    fts_close(tree);
    return result;
}

static int walk_pattern(struct walk *walk, const char *pattern)
{
    glob_t matches;
    int outcome = glob(pattern, GLOB_BRACE, NULL, &matches);
    walk->first_filtered_level = FTS_ROOTLEVEL;
    int result = outcome == 0
                     ? walk_from(walk, matches.gl_pathv)
                     : fail_path(walk->ctx, pattern, outcome == GLOB_NOSPACE ? ENOMEM : ENOENT);
    globfree(&matches);
    return result;
}

int listing_make(struct sheaf_ctx *ctx, struct listing *listing, const char *argument,
                 bool recursive)
{
    const char *local = sheaf_local_path(argument);
    if (strcmp(argument, "-") == 0)
        return sheaf_fail(ctx, "standard input cannot be cut into splits; save it to a file");
    if (!local)
        return sheaf_fail(ctx, "%s is not a local path; give the place where it is mounted",
                          argument);
    SHEAF_AUTOFREE char *path = sheaf_strdup(ctx, local);
    if (!path)
        return -1;
    bool is_uri = local != argument;
    if (is_uri)
        path_normalise(path);
    struct walk walk = {ctx, listing, is_uri ? "file:" : "", recursive, FTS_ROOTLEVEL + 1};
    struct stat status;
    if (stat(path, &status) < 0 && errno == ENOENT)
        return walk_pattern(&walk, path);
    return walk_from(&walk, (char *[]){path, NULL});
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
