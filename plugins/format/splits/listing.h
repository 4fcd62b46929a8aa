/* The files that an argument names. */
#ifndef PLUGINS_FORMAT_SPLITS_LISTING_H
#define PLUGINS_FORMAT_SPLITS_LISTING_H

#include <sheaf/context.h>
#include <time.h>

struct listed_file {
    char *path; /* as given: a local path or a "file:" URI */
    int64_t size;
    struct timespec modified;
};

struct listing {
    struct listed_file *files;
    size_t count, capacity;
};

/* Lists a file, a directory or the matches of a pattern, sorted by name. As in Hadoop, names that
 * begin with "_" or "." are left out unless they are given. Free the listing even on failure. */
int listing_make(struct sheaf_ctx *ctx, struct listing *listing, const char *argument,
                 bool recursive);
/* Fails if the file is no longer as it was listed. */
int listing_check_unchanged(struct sheaf_ctx *ctx, const struct listed_file *file);
void listing_free(struct listing *listing);

#endif
