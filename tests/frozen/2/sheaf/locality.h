/* Plugins of kind "locality" say which hosts hold which bytes of a file. */
#ifndef SHEAF_LOCALITY_H
#define SHEAF_LOCALITY_H

#include <sheaf/plugin.h>

/* Input past these limits is refused. */
#define SHEAF_MAX_REPLICAS 1000000000 /* of all blocks together */
#define SHEAF_MAX_HOST_NAME 255       /* bytes */

SHEAF_BEGIN_DECLS

struct sheaf_blocks;

struct sheaf_locality {
    /* Answers for all the files of a plan in one call; no path comes twice. A file of which it says
     * nothing is missing, and the host reports that. A service that is down is a fault of the
     * system, which the user may choose to plan without.
     *
     * Without this operation nothing is placed. */
    int (*locate)(struct sheaf_ctx *ctx, const char *const *paths, uint32_t count,
                  struct sheaf_blocks *blocks);
};

#define SHEAF_LOCALITY(operations, ...) SHEAF_PLUGIN(SHEAF_KIND_LOCALITY, operations, __VA_ARGS__)

/* Adds a block of paths[file]. Files and blocks may come in any order, but a file's blocks must not
 * overlap, except that one given again gains hosts. A length of 0 says only that the file exists.
 */
int sheaf_block_add(struct sheaf_blocks *blocks, uint32_t file, int64_t offset, int64_t length);
/* Adds a replica to the block last added. `host` is a name or an address, with or without a port.
 */
int sheaf_block_add_host(struct sheaf_blocks *blocks, const char *host, size_t length);

SHEAF_END_DECLS
#endif
