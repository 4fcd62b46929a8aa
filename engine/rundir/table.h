/* Storing arrays of structs: in segments, a column at a time, which is what compresses. */
#ifndef ENGINE_RUNDIR_TABLE_H
#define ENGINE_RUNDIR_TABLE_H

#include <sheaf/serializer.h>

enum { SEGMENT_ROWS = 4096 };

/* An unsigned or signed integer of 1, 2, 4 or 8 bytes. A list of them ends with zeroes. */
struct column {
    const char *name;
    size_t offset, width;
};
#define COLUMN(type, member) NAMED_COLUMN(#member, type, member)
#define NAMED_COLUMN(name, type, member)                                                           \
    {                                                                                              \
        name, offsetof(struct type, member), sizeof(((struct type *)0)->member)                    \
    }

/* The columns of a struct that is `offset` into each element of an array. */
struct part {
    const struct column *columns;
    void *array;
    size_t stride, offset;
};

/* Each takes one segment, from `row` on. */
void write_part(struct sheaf_writer *writer, const struct part *part, size_t row, size_t rows);
void read_part(struct sheaf_reader *reader, const struct part *part, size_t row, size_t rows);

#endif
