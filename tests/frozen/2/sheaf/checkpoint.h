/* Checkpoints, for programs and plugins: files that are whole or absent, checksummed, and readable
 * whatever the settings say later. sheaf's own snapshots are written and restored with these calls.
 *
 * The checkpoints of one `type` in one `directory` are a series of files, each named TYPE.EPOCH. A
 * type is 1 to 32 letters, digits, "-" and "_"; epochs rise from 1. A series may have any number of
 * readers, but one writer at a time. Both calls that make a checkpoint open plugins, so keep them
 * to the thread that does that. */
#ifndef SHEAF_CHECKPOINT_H
#define SHEAF_CHECKPOINT_H

#include <sheaf/serializer.h>

SHEAF_BEGIN_DECLS

/* The host owns it, and the writer or reader in it; later releases may add fields. */
struct sheaf_checkpoint {
    struct sheaf_writer *writer; /* from sheaf_checkpoint_begin() until the commit */
    struct sheaf_reader *reader; /* from sheaf_checkpoint_restore(); NULL if it found none */
    uint64_t epoch;              /* this checkpoint's; 0 if none was found */
    uint64_t newest;             /* the highest epoch that a file had, whole or not; 0 for none */
    uint64_t size;               /* bytes in the file, once it is committed or restored */
    uint32_t version;            /* of the content, as its writer gave it */
    uint32_t damaged;            /* how many files were passed over to reach this one */
};

/* Begins a checkpoint under the configured serializer and codec, in a directory that exists. Its
 * epoch is above that of every file in the way, and above `after`, which may be 0. Raise `version`
 * whenever what you write changes. */
struct sheaf_checkpoint *sheaf_checkpoint_begin(struct sheaf_ctx *ctx, const char *directory,
                                                const char *type, uint32_t version, uint64_t after);
/* Checks the writer, and makes the checkpoint visible and durable. Only then removes what killed
 * writers left, and all that is older than the `keep` newest whole checkpoints, this one included;
 * 0 keeps all. A file is removed only if its content shows that it is a checkpoint of this type.
 * After a failure the older checkpoints are as they were, and this one is whole or absent. */
int sheaf_checkpoint_commit(struct sheaf_checkpoint *checkpoint, uint32_t keep);

/* Opens the newest whole checkpoint, or the newest whose epoch is under `below` if that is not 0.
 * All its checksums are checked before you read, and each damaged file is passed over with a
 * warning. If there is no whole one, or no directory, the result has no reader.
 *
 * A file that cannot be opened, needs a missing plugin, or has a version above `version` is a
 * failure, never a reason to go back to an older one. Lower versions are yours to read. */
struct sheaf_checkpoint *sheaf_checkpoint_restore(struct sheaf_ctx *ctx, const char *directory,
                                                  const char *type, uint32_t version,
                                                  uint64_t below);

/* Frees a checkpoint, and discards one that was begun but not committed. Returns -1 for NULL, and
 * if the reader failed: then drop whatever you built from it. */
int sheaf_checkpoint_close(struct sheaf_checkpoint *checkpoint);

SHEAF_END_DECLS
#endif
