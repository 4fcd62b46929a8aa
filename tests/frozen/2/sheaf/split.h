/* Plugins of kind "split" are types of split: the piece of input data that one task works on.
 *
 * A split is stored under its type's name and rebuilt from that name, so a type has no options.
 * The host notes the size and time of the files that a split names, and refuses to feed a task
 * once they have changed. */
#ifndef SHEAF_SPLIT_H
#define SHEAF_SPLIT_H

#include <sheaf/plugin.h>
#include <sheaf/text.h>

/* As a length: all that follows the start. */
#define SHEAF_TO_THE_END INT64_MAX

SHEAF_BEGIN_DECLS

struct sheaf_reader;
struct sheaf_writer;
struct sheaf_split;
struct sheaf_feed;

/* Bytes of a file. This struct is an array element, and will never grow. */
struct sheaf_extent {
    const char *path; /* a local path or a URI */
    int64_t start, length;
};

/* Hears one extent, whose path is valid only during the call. Returns 0, or -1 to stop. */
typedef int sheaf_extent_fn(void *listener, const struct sheaf_extent *extent);

/* `data` is the type's own form of one split. It is never changed once made, and `extents` and
 * `feed` may be called on several threads at once. */
struct sheaf_split_type {
    /* Required. `read` takes exactly what `write` gave, and returns NULL on failure. */
    void *(*read)(struct sheaf_ctx *ctx, struct sheaf_reader *reader);
    int (*write)(struct sheaf_ctx *ctx, const void *data, struct sheaf_writer *writer);
    void (*release)(void *data);
    /* Required. Names the bytes that decide where the task should run, and passes on a -1 from
     * `hear`. An extent named twice votes twice. */
    int (*extents)(struct sheaf_ctx *ctx, const void *data, sheaf_extent_fn *hear, void *listener);
    /* Optional. Makes a split for a format, which without this can only read one. The type says
     * what its `arguments`, which end with NULL, mean. */
    void *(*create)(struct sheaf_ctx *ctx, const struct sheaf_extent *extents, size_t count,
                    const char *const *arguments);
    /* Optional. Writes the task's standard input. */
    int (*feed)(struct sheaf_ctx *ctx, const void *data, struct sheaf_feed *feed);
    /* A resumed run knows a split by its type and its extents. Where those are not all of it, this
     * adds the rest to `text`. */
    void (*identify)(const void *data, struct sheaf_text *text);
};

#define SHEAF_SPLIT(operations, ...) SHEAF_PLUGIN(SHEAF_KIND_SPLIT, operations, __VA_ARGS__)

/* For a type's `feed`. Both wait for the task to read. They also return -1, with no failure, once
 * it has stopped reading: pass that on like any other. */
int sheaf_feed_bytes(struct sheaf_feed *feed, const void *bytes, size_t length);
/* Sends an extent of the file open as `fd`, without copying it. */
int sheaf_feed_file(struct sheaf_feed *feed, int fd, const struct sheaf_extent *extent);
/* How many lines at the top of a file are a header, which every task should get once. */
uint32_t sheaf_feed_header_lines(const struct sheaf_feed *feed);

/* The part of a path or a "file:" URI that open() takes; NULL for any other URI. */
const char *sheaf_local_path(const char *path);

/* Making and storing splits, for formats. */

/* The types met so far, each loaded once. Failures go to `ctx`. */
struct sheaf_split_types;
struct sheaf_split_types *sheaf_split_types_new(struct sheaf_ctx *ctx);
/* Its splits may outlive it. Accepts NULL. */
void sheaf_split_types_free(struct sheaf_split_types *types);

/* Calls the `create` of the type of this name. `arguments` may be NULL. */
struct sheaf_split *sheaf_split_new(struct sheaf_split_types *types, const char *name,
                                    const struct sheaf_extent *extents, size_t count,
                                    const char *const *arguments);
/* Accepts NULL. */
void sheaf_split_free(struct sheaf_split *split);
/* A new split is fed, and has no header. */
void sheaf_split_set_feeding(struct sheaf_split *split, bool fed, uint32_t header_lines);

const char *sheaf_split_type_name(const struct sheaf_split *split);
int sheaf_split_extents(struct sheaf_ctx *ctx, const struct sheaf_split *split,
                        sheaf_extent_fn *hear, void *listener);

/* All of a split: an object tagged with its type's name, then what the host noted. */
int sheaf_split_write(struct sheaf_ctx *ctx, const struct sheaf_split *split,
                      struct sheaf_writer *writer);
struct sheaf_split *sheaf_split_read(struct sheaf_split_types *types, struct sheaf_reader *reader);
/* Only the type's own values, for formats that name the type in their own way. */
int sheaf_split_write_payload(struct sheaf_ctx *ctx, const struct sheaf_split *split,
                              struct sheaf_writer *writer);
struct sheaf_split *sheaf_split_read_payload(struct sheaf_split_types *types, const char *type,
                                             struct sheaf_reader *reader);

SHEAF_END_DECLS
#endif
