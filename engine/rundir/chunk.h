/* The bytes of an output file: a header that names the codec, then chunks. */
#ifndef ENGINE_RUNDIR_CHUNK_H
#define ENGINE_RUNDIR_CHUNK_H

/* The header is this text, the codec's name and a newline, padded with NULs. */
#define OUTPUT_MAGIC "sheaf output 1 "
enum { OUTPUT_HEADER_SIZE = 288 };

/* A chunk begins with these fields, little-endian: a checksum of the rest, seeded with its offset;
 * the offset of the task's chunk before; the stream; its size; and the bytes that follow, which
 * equal its size if it is not compressed. */
enum {
    CHUNK_CHECK = 4,
    CHUNK_PREVIOUS = 6,
    CHUNK_STREAM = 1,
    CHUNK_LENGTH = 3,
    CHUNK_HEADER_SIZE = CHUNK_CHECK + CHUNK_PREVIOUS + CHUNK_STREAM + 2 * CHUNK_LENGTH,
};

#endif
