/* Cutting the dead chunks out of a folded runner's output file. Each call returns as those of
 * output_file.h do, and changes nothing unless it returns 1. */
#ifndef ENGINE_RUNDIR_COMPACT_H
#define ENGINE_RUNDIR_COMPACT_H

#include "engine/rundir/output_file.h"

/* A stretch of whole chunks. */
struct stretch {
    uint64_t offset, position, length;
};

/* Start from zeroes, and free `at`. */
struct stretches {
    struct stretch *at;
    size_t count, capacity;
};
/* Adds the chunks of the attempt whose last is at `last`. */
int stretches_add(struct stretches *live, struct output_file *file, uint64_t last);

/* Replaces the file with one that has only these chunks. */
int compact_by_copying(struct output_file *file, struct stretches *live, uint64_t dropped);
/* For a full disk: frees the room after the last of them and, where the file system can, between
 * them. */
int compact_in_place(struct output_file *file, struct stretches *live);
/* Whether a name in the folder of output files is one that a killed copying leaves. */
bool is_compacting_name(const char *name);

#endif
