/* The inside of an input stream. */
#ifndef CORE_BASE_INPUT_H
#define CORE_BASE_INPUT_H

#include "core/base/stream.h"

/* What ends a wait for more bytes. */
struct patience {
    double seconds;
    int interrupt;
};

struct sheaf_input {
    struct sheaf_ctx *ctx;
    char *name;
    struct source source;
    struct patience *patience; /* in the source, if it has one */

    char *buffer; /* always has a spare byte after `end` */
    size_t start, end, capacity;
    uint64_t offset;
    bool ended, failed;

    char line_end; /* 0 until the input is known to be text */
    uint64_t line_number;
};

#endif
