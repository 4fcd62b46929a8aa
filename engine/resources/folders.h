/* Following the links among the folders of paths, looking at each folder once. */
#ifndef ENGINE_RESOURCES_FOLDERS_H
#define ENGINE_RESOURCES_FOLDERS_H

#include <sheaf/collections.h>
#include <sheaf/text.h>

/* Set the first two, and zero the rest. Paths are as add_plain_path() makes them. */
struct folders {
    struct sheaf_ctx *ctx;
    const char *here; /* the current directory, or NULL */
    bool any_differs; /* from its real path */

    struct sheaf_names *spelt, *real;
    uint32_t *real_of; /* by code in `spelt` */
    size_t capacity;
    struct sheaf_text scratch;
};

/* What lies below `here` goes by its relative path. */
const char *path_from(const char *here, const char *path);

/* Looks at each folder above the path. */
int folders_learn(struct folders *folders, const char *path);
/* The real form of a path that was learned, valid until the next call. Its last name is followed
 * only if that is the folder of another. NULL on failure. */
const char *folders_resolve(struct folders *folders, const char *path);
void folders_free(struct folders *folders);

#endif
