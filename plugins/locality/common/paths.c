#include "paths.h"
#include <errno.h>
#include <sheaf/split.h>
#include <string.h>
#include <unistd.h>

void path_normalise(char *path)
{
    char *end = path;
    for (const char *name = path; *(name += strspn(name, "/"));) {
        size_t length = strcspn(name, "/");
        if (length == 2 && memcmp(name, "..", 2) == 0) {
            while (end > path && *--end != '/')
                continue;
        } else if (length != 1 || *name != '.') {
            *end++ = '/';
            memmove(end, name, length);
            end += length;
        }
        name += length;
    }
    end[end == path] = '\0'; /* the root keeps its slash */
}

static const char *current_directory(struct speller *speller)
{
    if (!speller->directory && !(speller->directory = getcwd(NULL, 0)))
        sheaf_fail_system(speller->ctx, errno, "cannot tell the current directory");
    return speller->directory;
}

/* Appends the absolute form of a path and a NUL, and returns where it starts in the text, or -1. */
static ptrdiff_t add_absolute(struct speller *speller, const char *path)
{
    const char *local = sheaf_local_path(path), *directory = "";
    if (!local) {
        local = strchr(path, '/');
        if (local[1] == '/')
            local = strchrnul(local + 2, '/');
    } else if (*local != '/' && !(directory = current_directory(speller))) {
        return -1;
    }
    size_t start = speller->text.length;
    sheaf_text_add(&speller->text, directory);
    sheaf_text_add(&speller->text, "/");
    sheaf_text_add_bytes(&speller->text, local, strlen(local) + 1);
    if (!sheaf_text_get(speller->ctx, &speller->text))
        return -1;
    path_normalise(speller->text.data + start);
    return (ptrdiff_t)start;
}

/* What follows the directory in the path, from its slash; NULL if the path lies elsewhere. */
static const char *below(const char *path, const char *directory)
{
    size_t length = directory[1] ? strlen(directory) : 0;
    return strncmp(path, directory, length) == 0 && path[length] == '/' ? path + length : NULL;
}

/* True of nearly every path, which then needs no copy. */
static bool is_plain(const char *path)
{
    if (*path == '.' || *path == '\0')
        return false;
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
        if (slash[1] == '/' || slash[1] == '.' || !slash[1] || (slash > path && slash[-1] == ':'))
            return false;
    return true;
}

const char *speller_shortest(struct speller *speller, const char *path)
{
    if (!is_plain(path)) {
        sheaf_text_clear(&speller->text);
        if (add_absolute(speller, path) < 0)
            return NULL;
        path = speller->text.data;
    }
    if (*path != '/')
        return path;
    if (!current_directory(speller))
        return NULL;
    const char *rest = below(path, speller->directory);
    return rest ? rest + 1 : path;
}

const char *speller_in_service(struct speller *speller, const char *path, const char *mount)
{
    const char *local = sheaf_local_path(path);
    sheaf_text_clear(&speller->text);
    if (add_absolute(speller, path) < 0)
        return NULL;
    if (local && mount) {
        ptrdiff_t root = add_absolute(speller, mount);
        if (root < 0)
            return NULL;
        const char *rest = below(speller->text.data, speller->text.data + root);
        if (rest)
            return rest;
    }
    if (!local || *local == '/')
        return speller->text.data;
    sheaf_fail(speller->ctx,
               "%s: locality \"%s\" needs an absolute path, or one below its option \"mount\"",
               path, sheaf_name(speller->ctx));
    return NULL;
}

void speller_free(struct speller *speller)
{
    free(speller->directory);
    sheaf_text_free(&speller->text);
}
