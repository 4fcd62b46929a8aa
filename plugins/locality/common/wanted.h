/* The files asked about, for a plugin that reads a listing of these and others. */
#ifndef PLUGINS_LOCALITY_COMMON_WANTED_H
#define PLUGINS_LOCALITY_COMMON_WANTED_H

#include "paths.h"
#include <sheaf/locality.h>

/* A path is known by 96 bits of hash alone. A listing comes in any order, so comparing texts would
 * cost several cache misses for each of its lines instead of one. */
struct wanted_entry {
    uint64_t low;
    uint32_t high;
    uint32_t file; /* plus 1; 0 in an empty slot */
};

struct wanted {
    struct sheaf_blocks *blocks;
    struct speller speller;
    struct wanted_entry *slots; /* open-addressed; spellings of one path share a hash */
    size_t mask;
    struct wanted_entry selected;
};

struct host_name {
    const char *text;
    size_t length;
};

/* Makes room for `count` files. Free it even on failure. */
int wanted_open(struct sheaf_ctx *ctx, struct wanted *wanted, uint32_t count,
                struct sheaf_blocks *blocks);
int wanted_add(struct wanted *wanted, uint32_t file, const char *path);
/* Says whose blocks follow. Those of a file that was not added are dropped. */
int wanted_select(struct wanted *wanted, const char *path);
int wanted_block(struct wanted *wanted, int64_t offset, int64_t length,
                 const struct host_name *hosts, size_t count);
void wanted_free(struct wanted *wanted);

#endif
