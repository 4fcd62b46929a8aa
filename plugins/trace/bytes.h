/* Integers at any address, in either byte order. */
#ifndef PLUGINS_TRACE_BYTES_H
#define PLUGINS_TRACE_BYTES_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

/* Defines get_be32() and put_be32(), and the like. */
#define BYTE_ORDER_ACCESS(order, bits)                                                             \
    static inline uint##bits##_t get_##order##bits(const void *at)                                 \
    {                                                                                              \
        uint##bits##_t value;                                                                      \
        memcpy(&value, at, sizeof value);                                                          \
        return order##bits##toh(value);                                                            \
    }                                                                                              \
    static inline void put_##order##bits(void *at, uint##bits##_t value)                           \
    {                                                                                              \
        value = hto##order##bits(value);                                                           \
        memcpy(at, &value, sizeof value);                                                          \
    }

BYTE_ORDER_ACCESS(be, 32)
BYTE_ORDER_ACCESS(be, 64)
BYTE_ORDER_ACCESS(le, 32)
BYTE_ORDER_ACCESS(le, 64)

#endif
