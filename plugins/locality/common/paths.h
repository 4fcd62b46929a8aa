/* One spelling for each path, so that a task and a block map may spell it differently. */
#ifndef PLUGINS_LOCALITY_COMMON_PATHS_H
#define PLUGINS_LOCALITY_COMMON_PATHS_H

#include <sheaf/text.h>

/* For the option table of a plugin that calls speller_in_service(). */
#define MOUNT_OPTION                                                                               \
    {                                                                                              \
        "mount", SHEAF_TEXT, NULL, "The local directory where the root of HDFS is mounted"         \
    }

/* Resolves ".", ".." and repeated slashes in an absolute path, in place and by its text alone. */
void path_normalise(char *path);

/* Start from zeroes but for `ctx`. Each result is valid until the next, and NULL on failure. */
struct speller {
    struct sheaf_ctx *ctx;
    char *directory; /* the current one */
    struct sheaf_text text;
};
/* Normalised, less any scheme and authority, and relative if it lies in the current directory. */
const char *speller_shortest(struct speller *speller, const char *path);
/* The absolute path inside a service whose root appears at `mount`, which may be NULL. */
const char *speller_in_service(struct speller *speller, const char *path, const char *mount);
void speller_free(struct speller *speller);

#endif
