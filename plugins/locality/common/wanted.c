#include "wanted.h"
#include <string.h>

int wanted_open(struct sheaf_ctx *ctx, struct wanted *wanted, uint32_t first, uint32_t end,
                struct sheaf_blocks *blocks)
{
    *wanted = (struct wanted){
        .ctx = ctx, .blocks = blocks, .speller.ctx = ctx, .first = first, .current = SHEAF_NONE};
    wanted->keys = sheaf_names_new(ctx);
    wanted->file_of = sheaf_alloc(ctx, end - first, sizeof *wanted->file_of);
    wanted->next_file = sheaf_alloc(ctx, end - first, sizeof *wanted->next_file);
    return wanted->keys && wanted->file_of && wanted->next_file ? 0 : -1;
}

int wanted_add(struct wanted *wanted, uint32_t file, const char *path)
{
    uint32_t known = sheaf_names_count(wanted->keys);
    const char *text = speller_shortest(&wanted->speller, path);
    uint32_t key = text ? sheaf_names_add(wanted->keys, text, strlen(text)) : SHEAF_NONE;
    if (key == SHEAF_NONE)
        return -1;
    file -= wanted->first;
    wanted->next_file[file] = key < known ? wanted->file_of[key] : SHEAF_NONE;
    wanted->file_of[key] = file;
    return 0;
}

static bool is_key(const struct wanted *wanted, uint32_t key, const char *text)
{
    return key < sheaf_names_count(wanted->keys) &&
           strcmp(sheaf_names_text(wanted->keys, key), text) == 0;
}

int wanted_select(struct wanted *wanted, const char *path)
{
    const char *text = speller_shortest(&wanted->speller, path);
    if (!text)
        return -1;
    /* Listings tend to follow the order of the tasks, and a good guess spares a cache miss. */
    if (is_key(wanted, wanted->current + 1, text))
        wanted->current++;
    else if (!is_key(wanted, wanted->current, text))
        wanted->current = sheaf_names_find(wanted->keys, text, strlen(text));
    return wanted->current == SHEAF_NONE && sheaf_fault(wanted->ctx) ? -1 : 0;
}

int wanted_block(struct wanted *wanted, int64_t offset, int64_t length,
                 const struct host_name *hosts, size_t count)
{
    uint32_t file = wanted->current == SHEAF_NONE ? SHEAF_NONE : wanted->file_of[wanted->current];
    for (; file != SHEAF_NONE; file = wanted->next_file[file]) {
        if (sheaf_block_add(wanted->blocks, wanted->first + file, offset, length) < 0)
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
    sheaf_names_free(wanted->keys);
    free(wanted->file_of);
    free(wanted->next_file);
}
