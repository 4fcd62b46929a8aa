/* Stored files: whole or absent, checksummed, and readable whatever the configuration says now.
 * doc/stored-files.md has the bytes. */
#ifndef ENGINE_RUNDIR_STORE_STORED_H
#define ENGINE_RUNDIR_STORE_STORED_H

#include <sheaf/plan.h>
#include <sheaf/serializer.h>

struct stored_type {
    const char *name; /* one word, such as "plan" */
    uint32_t version; /* the one written, and the newest that can be read */
};

/* Ends the name of a file being written. A writer that is killed leaves one behind. */
#define STORED_TEMPORARY_SUFFIX ".tmp"

/* Returns 0, or -1 with a failure recorded. It need not check the writer. */
typedef int stored_write_fn(struct sheaf_writer *writer, const void *data);

/* Writes with the configured serializer and codec: a temporary file beside `path`, a sync, a rename
 * and a sync of the directory. Returns the file's size, or -1. If only the last step failed the new
 * file is in place; otherwise the old one is. */
int64_t stored_write(struct sheaf_ctx *ctx, const char *path, const struct stored_type *type,
                     stored_write_fn *write, const void *data);

/* Whether a file begins as stored files do. */
bool is_stored_file(const char *path);

/* All but the first leave a failure recorded. */
enum stored_result {
    STORED_OK = 0,
    STORED_MISSING, /* there is no such file */
    STORED_DAMAGED, /* its bytes are not those that were written: cut short, or a bad checksum */
    STORED_REFUSED, /* whole as far as it was read, but too new, invalid, or in need of a plugin */
    STORED_FAILED,  /* a fault of the system */
};

enum { STORED_ENOUGH = 1 };
/* Returns 0 if it read everything, STORED_ENOUGH to leave the rest unread and unchecked, or -1 with
 * a failure recorded. It need not check the reader, and sees only bytes whose checksum was good. */
typedef int stored_read_fn(struct sheaf_reader *reader, uint32_t version, void *data);

/* Unless the result is STORED_OK, drop whatever `read` has built. */
enum stored_result stored_read(struct sheaf_ctx *ctx, const char *path,
                               const struct stored_type *type, stored_read_fn *read, void *data);

/* A finished workflow, less the bindings for its command template. */
int workflow_store(struct sheaf_ctx *ctx, struct sheaf_writer *writer,
                   const struct sheaf_workflow *flow);
/* Checks all that it reads, and gives a finished workflow. */
struct sheaf_workflow *workflow_load(struct sheaf_ctx *ctx, struct sheaf_reader *reader);

/* A finished plan, which may leave tasks out, without its workflow. */
int plan_store(struct sheaf_ctx *ctx, struct sheaf_writer *writer, const struct sheaf_plan *plan);
/* Checks all that it reads, and gives a finished plan that borrows `flow`. */
struct sheaf_plan *plan_load(struct sheaf_ctx *ctx, struct sheaf_reader *reader,
                             const struct sheaf_workflow *flow);

#endif
