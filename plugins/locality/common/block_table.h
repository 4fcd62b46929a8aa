/* The block map as text: a table with the columns path, offset, length and hosts. */
#ifndef PLUGINS_LOCALITY_COMMON_BLOCK_TABLE_H
#define PLUGINS_LOCALITY_COMMON_BLOCK_TABLE_H

#include <sheaf/locality.h>
#include <sheaf/stream.h>

/* Adds the table's blocks of the files from `first` up to `end`, and closes the stream, which may
 * be NULL after a failure to open it. */
int block_table_read(struct sheaf_ctx *ctx, struct sheaf_input *in, const char *const *paths,
                     uint32_t first, uint32_t end, struct sheaf_blocks *blocks);

#endif
