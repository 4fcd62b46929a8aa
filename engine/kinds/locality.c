#include "engine/kinds/locality.h"
#include "core/host/host.h"

bool locality_knows_hosts(const struct sheaf_ctx *locality)
{
    const struct sheaf_locality *ops = plugin_ops(locality);
    return ops->locate != NULL;
}

int locality_ask(struct sheaf_ctx *locality, const char *const *paths, uint32_t count,
                 struct sheaf_blocks *blocks)
{
    const struct sheaf_locality *ops = plugin_ops(locality);
    *blocks = (struct sheaf_blocks){.locality = locality, .paths = paths, .files = count};
    if (!(blocks->hosts = sheaf_names_new(locality)))
        return -1;
    return plugin_result(locality, ops->locate(locality, paths, count, blocks));
}

void blocks_free(struct sheaf_blocks *blocks)
{
    free(blocks->given);
    free(blocks->file);
    free(blocks->offset);
    free(blocks->replicas);
    sheaf_names_free(blocks->hosts);
}
