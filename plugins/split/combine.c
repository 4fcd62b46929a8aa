/* Parts of many files as one split. Under the `writable` serializer it is Hadoop's
 * CombineFileSplit: the total, then all the lengths, all the paths and all the starts. */
#include "common/parts.h"

static const struct sheaf_split_type ops = {.read = parts_read,
                                            .write = parts_write,
                                            .release = free,
                                            .extents = parts_extents,
                                            .create = parts_create,
                                            .feed = parts_feed};
SHEAF_SPLIT(ops, .name = "combine", .summary = "Parts of many files, fed one after another");
