/* The bytes of an output file: a header that names the codec, then chunks. Numbers are
 * little-endian. */
#ifndef ENGINE_RUNDIR_CHUNK_H
#define ENGINE_RUNDIR_CHUNK_H

/* The header is one of these texts, the codec's name and a newline, padded with NULs. A runner
 * writes the first kind. The second is what is left of one when its dead chunks have been cut out.
 */
#define OUTPUT_MAGIC "sheaf output 1 "
#define COMPACT_MAGIC "sheaf output 2 "
enum { OUTPUT_HEADER_SIZE = 288 };

/* Chunks keep their offsets through that. So a compact file's header ends with a count of extents
 * and its runner's `dropped` as it then was, and each extent follows: the offset of a run of
 * chunks, and the position at which they now are. */
enum { COMPACT_FIELDS = OUTPUT_HEADER_SIZE - 16, EXTENT_SIZE = 16 };

/* A chunk begins with these fields: a checksum of the rest, seeded with its offset; the offset of
 * the task's chunk before; the stream; its size; and the bytes that follow, which equal its size if
 * it is not compressed. */
enum {
    CHUNK_CHECK = 4,
    CHUNK_PREVIOUS = 6,
    CHUNK_STREAM = 1,
    CHUNK_LENGTH = 3,
    CHUNK_HEADER_SIZE = CHUNK_CHECK + CHUNK_PREVIOUS + CHUNK_STREAM + 2 * CHUNK_LENGTH,
};

#endif
