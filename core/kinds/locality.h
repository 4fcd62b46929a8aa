/* Checking and keeping each block that a locality plugin gives. */
#ifndef CORE_KINDS_LOCALITY_H
#define CORE_KINDS_LOCALITY_H

#include <sheaf/collections.h>
#include <sheaf/locality.h>

struct given_block {
    int64_t length;
    uint32_t first_replica, replicas;
};

struct sheaf_blocks {
    struct sheaf_ctx *locality;
    const char *const *paths;
    uint32_t files;

    /* Blocks as they came. Files and offsets are columns, to be grouped and sorted by. */
    struct given_block *given;
    uint32_t *file;
    int64_t *offset;
    size_t count, given_capacity, file_capacity, offset_capacity;

    uint32_t *replicas; /* codes in `hosts` */
    size_t replica_count, replica_capacity;
    struct sheaf_names *hosts;
};

/* Refuses what could not stand as one name in a list of hosts. */
int node_check_name(struct sheaf_ctx *ctx, const char *name, size_t length);

#endif
