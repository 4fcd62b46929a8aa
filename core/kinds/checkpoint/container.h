/* The lines that frame a stored file. They are text, so that `head` and `less` show them. */
#ifndef CORE_KINDS_CHECKPOINT_CONTAINER_H
#define CORE_KINDS_CHECKPOINT_CONTAINER_H

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

/* The first line is the magic word, the container's version, that version's words, and a checksum
 * of all before it. Every version keeps this shape, so that a newer file is not taken for damage.
 */
#define CONTAINER_MAGIC "sheaf-stored"
#define CHECKSUM_FORMAT "%016" PRIx64

enum {
    CONTAINER_VERSION = 1,
    LONGEST_HEADER = 1024,
    CHECKSUM_DIGITS = 16,
    BLOCK_SIZE = 1 << 18,
    FRAME_LENGTH = 6 + 1 + 6 + 1 + CHECKSUM_DIGITS + 1,
};

struct frame {
    char line[FRAME_LENGTH + 1];
};

/* The line before a block. A block whose two lengths are equal is not compressed, and an empty one
 * ends the file. Each checksum starts from the one before, so blocks cannot be lost or swapped. */
static inline struct frame frame_for(uint64_t *checksum, const void *packed, size_t packed_length,
                                     size_t length)
{
    struct frame frame;
    *checksum = XXH3_64bits_withSeed(packed, packed_length, *checksum + length);
    snprintf(frame.line, sizeof frame.line, "%06x %06x " CHECKSUM_FORMAT "\n",
             (unsigned)packed_length & 0xFFFFFF, (unsigned)length & 0xFFFFFF, *checksum);
    return frame;
}

#endif
