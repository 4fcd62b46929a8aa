/* Runs of whole records of some files. Unlike a `file` split, it is fed exactly as it was cut. */
#include "common/parts.h"

static const struct sheaf_split_type ops = {.read = parts_read,
                                            .write = parts_write,
                                            .release = free,
                                            .extents = parts_extents,
                                            .create = parts_create,
                                            .feed = parts_feed_exactly};
SHEAF_SPLIT(ops, .name = "records", .summary = "Whole records of some files, such as FASTQ reads");
