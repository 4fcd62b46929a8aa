/* Little-endian fields in the fixed records of journals and output files. */
#ifndef ENGINE_RUNDIR_BYTES_H
#define ENGINE_RUNDIR_BYTES_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

/* Both move *at past the field, which is 1 to 8 bytes wide. */
static inline void put_field(unsigned char **at, uint64_t value, size_t width)
{
    value = htole64(value);
    memcpy(*at, &value, width);
    *at += width;
}

static inline uint64_t take_field(const unsigned char **at, size_t width)
{
    uint64_t value = 0;
    memcpy(&value, *at, width);
    *at += width;
    return le64toh(value);
}

#endif
