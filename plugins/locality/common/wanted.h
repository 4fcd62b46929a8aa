/* The files asked about, for a plugin that reads a listing of these and others. */
#ifndef PLUGINS_LOCALITY_COMMON_WANTED_H
#define PLUGINS_LOCALITY_COMMON_WANTED_H

#include "paths.h"
#include <sheaf/collections.h>
#include <sheaf/locality.h>

struct wanted {
    struct sheaf_ctx *ctx;
    struct sheaf_blocks *blocks;
    struct speller speller;
    struct sheaf_names *keys;
    uint32_t first;      /* the files below are counted from this one */
    uint32_t *file_of;   /* of each key: one file that has it */
    uint32_t *next_file; /* of each file: another spelling of it, or SHEAF_NONE */
    uint32_t current;    /* the key last selected, or SHEAF_NONE */
};

struct host_name {
    const char *text;
    size_t length;
};

/* Prepares for the files from `first` up to `end`. Free it even on failure. */
int wanted_open(struct sheaf_ctx *ctx, struct wanted *wanted, uint32_t first, uint32_t end,
                struct sheaf_blocks *blocks);
int wanted_add(struct wanted *wanted, uint32_t file, const char *path);
/* Says whose blocks follow. Those of a file that was not added are dropped. */
int wanted_select(struct wanted *wanted, const char *path);
int wanted_block(struct wanted *wanted, int64_t offset, int64_t length,
                 const struct host_name *hosts, size_t count);
void wanted_free(struct wanted *wanted);

#endif
