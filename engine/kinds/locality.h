/* Asking a locality plugin. */
#ifndef ENGINE_KINDS_LOCALITY_H
#define ENGINE_KINDS_LOCALITY_H

#include "core/kinds/locality.h"

/* Whether an open locality plugin can locate anything. */
bool locality_knows_hosts(const struct sheaf_ctx *locality);
/* Asks such a plugin about distinct paths. Free the blocks even on failure. */
int locality_ask(struct sheaf_ctx *locality, const char *const *paths, uint32_t count,
                 struct sheaf_blocks *blocks);
void blocks_free(struct sheaf_blocks *blocks);

#endif
