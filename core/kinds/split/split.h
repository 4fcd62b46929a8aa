/* Splits, as the core sees them. */
#ifndef CORE_KINDS_SPLIT_SPLIT_H
#define CORE_KINDS_SPLIT_SPLIT_H

#include "core/base/context.h"
#include <sheaf/split.h>

/* Appends what tells this split from any other, the state of its files included. */
int split_identify(struct sheaf_ctx *ctx, const struct sheaf_split *split, struct sheaf_text *text);

/* Whether a task with this split needs split_feed(). */
bool split_feeds(const struct sheaf_split *split);
/* Checks that the split's files are as they were planned, and writes the task's standard input to
 * a blocking pipe, which stays open. SIGPIPE must be blocked; a task that stops reading is no
 * failure. Any number of threads may call this at once, each with a context of its own. */
int split_feed(struct sheaf_ctx *ctx, const struct sheaf_split *split, int fd);

/* The rest is for this folder. */

/* A digest of a file's size and time. */
typedef int64_t stamp_t;
#define NO_STAMP 0 /* it was not a regular file on this machine */
stamp_t stamp_of(const char *path);

struct split_type {
    struct split_type *next;
    struct sheaf_split_types *types;
    struct sheaf_ctx *plugin;
    const struct sheaf_split_type *ops;
};

struct sheaf_split_types {
    struct sheaf_ctx *ctx; /* the maker's; NULL once only splits hold on */
    struct isolated home;  /* of the plugins, which may outlive the maker */
    size_t references;
    struct split_type *first;

    /* Splits of one file come in a row, and share one look at it. */
    struct sheaf_text last_path;
    stamp_t last_stamp;
    stamp_t *stamps; /* of the split in the making */
    size_t stamp_count, stamp_capacity;
};

struct sheaf_split {
    const struct split_type *type;
    void *data;
    stamp_t *stamps; /* one for each extent, up to the last that has one; NULL for none */
    size_t stamp_count;
    uint32_t header_lines;
    bool fed;
};

/* Loads the type if it is new. */
const struct split_type *split_type_named(struct sheaf_split_types *types, const char *name);
/* The context for calling a type's operation, with failures going to `caller`. */
struct sheaf_ctx split_type_context(const struct split_type *type, const struct sheaf_ctx *caller);
/* Takes what an operation returned, even on failure. The split has no stamps yet. */
struct sheaf_split *split_wrap(struct sheaf_ctx *call, const struct split_type *type, void *data);
/* Notes the present state of the split's files, or frees the split and returns NULL. */
struct sheaf_split *split_stamp(struct sheaf_split *split);

#endif
