/* One file of a series of checkpoints. doc/internals/stored-files.md has the bytes. */
#ifndef CORE_KINDS_CHECKPOINT_STORED_H
#define CORE_KINDS_CHECKPOINT_STORED_H

#include <sheaf/checkpoint.h>

enum { LONGEST_TYPE = 32 };

struct stored_file {
    struct sheaf_checkpoint checkpoint; /* first, so that a pointer to it is one to the file */
    struct sheaf_ctx *ctx, *codec;
    char type[LONGEST_TYPE + 1], *directory, *path;
    char *temporary; /* the name of `fd`, while that is open for writing */
    int fd;
    struct sheaf_input *in;
    struct sheaf_output *out;
    uint64_t offset, checksum;
    char *block, *packed;
    size_t length, taken; /* bytes in `block`, and how many of them have been read */
    bool ended, damaged, missing;
};

/* Touches no file. sheaf_checkpoint_close() frees it. */
struct stored_file *stored_new(struct sheaf_ctx *ctx, const char *directory, const char *type,
                               uint32_t version, uint64_t epoch);
/* Both check every checksum; the second then makes the reader. A failure sets `damaged` if the
 * bytes are not those that were written, or `missing` if there is no such file. */
int stored_verify(struct stored_file *file);
int stored_open(struct stored_file *file);
/* Makes the temporary file and the writer; and ends, syncs and renames it. */
int stored_create(struct stored_file *file);
int stored_finish(struct stored_file *file);
/* Whether a file begins as the stored files of this type do. */
bool is_stored_file(const char *path, const char *type);

/* The N of a name that is PREFIX and N, else 0. With `leftovers`, the temporary name of an
 * unfinished write counts too. */
uint64_t number_in_name(const char *name, const char *prefix, bool leftovers);

#endif
