#include "wanted.h"
#include <string.h>
#include <xxhash.h>

int wanted_open(struct sheaf_ctx *ctx, struct wanted *wanted, uint32_t count,
                struct sheaf_blocks *blocks)
{
    size_t size = 1;
    while (size <= (size_t)count + count / 2)
        size *= 2;
    *wanted = (struct wanted){.blocks = blocks, .speller.ctx = ctx, .mask = size - 1};
    return (wanted->slots = sheaf_alloc(ctx, size, sizeof *wanted->slots)) ? 0 : -1;
}

int wanted_select(struct wanted *wanted, const char *path)
{
    const char *key = speller_shortest(&wanted->speller, path);
    if (!key)
        return -1;
    XXH128_hash_t hash = XXH3_128bits(key, strlen(key));
    wanted->selected = (struct wanted_entry){.low = hash.low64, .high = (uint32_t)hash.high64};
    __builtin_prefetch(&wanted->slots[hash.low64 & wanted->mask]);
    return 0;
}

int wanted_add(struct wanted *wanted, uint32_t file, const char *path)
{
    if (wanted_select(wanted, path) < 0)
        return -1;
    size_t at = wanted->selected.low & wanted->mask;
    while (wanted->slots[at].file)
        at = (at + 1) & wanted->mask;
    wanted->slots[at] = wanted->selected;
    wanted->slots[at].file = file + 1;
    return 0;
}

int wanted_block(struct wanted *wanted, int64_t offset, int64_t length,
                 const struct host_name *hosts, size_t count)
{
    struct wanted_entry key = wanted->selected;
    for (size_t at = key.low & wanted->mask; wanted->slots[at].file; at = (at + 1) & wanted->mask) {
        struct wanted_entry slot = wanted->slots[at];
        if (slot.low != key.low || slot.high != key.high)
            continue;
        if (sheaf_block_add(wanted->blocks, slot.file - 1, offset, length) < 0)
            return -1;
        for (size_t i = 0; i < count; i++)
            if (sheaf_block_add_host(wanted->blocks, hosts[i].text, hosts[i].length) < 0)
                return -1;
    }
    return 0;
}

void wanted_free(struct wanted *wanted)
{
    speller_free(&wanted->speller);
    free(wanted->slots);
}
