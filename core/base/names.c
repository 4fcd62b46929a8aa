/* Interned strings: text in blocks that never move, and an open-addressed index over it. */
#include "core/base/names.h"
#include "core/base/context.h"
#include <string.h>
#include <xxhash.h>

enum { FIRST_BLOCK = 1024, LARGEST_BLOCK = 1 << 20 };

struct block {
    struct block *older;
    size_t size, used;
    char text[];
};

struct slot {
    uint32_t hash, code; /* the code plus 1; 0 in an empty slot */
};

struct sheaf_names {
    struct sheaf_ctx *ctx;
    unsigned references;
    struct block *newest;
    const char **strings;
    size_t capacity;
    uint32_t count;
    struct slot *slots;
    size_t slot_count; /* a power of two */
    uint32_t indexed;  /* the strings before this one are in `slots` */
};

struct sheaf_names *sheaf_names_new(struct sheaf_ctx *ctx)
{
    struct sheaf_names *names = sheaf_alloc(ctx, 1, sizeof *names);
    if (names)
        *names = (struct sheaf_names){.ctx = ctx, .references = 1};
    return names;
}

struct sheaf_names *names_share(struct sheaf_names *names)
{
    if (names)
        names->references++;
    return names;
}

void sheaf_names_free(struct sheaf_names *names)
{
    if (!names || --names->references)
        return;
    for (struct block *block = names->newest, *older; block; block = older) {
        older = block->older;
        free(block);
    }
    free(names->strings);
    free(names->slots);
    free(names);
}

static int add_block(struct sheaf_names *names, size_t needed)
{
    size_t size = names->newest ? 2 * names->newest->size : FIRST_BLOCK;
    if (size > LARGEST_BLOCK)
        size = LARGEST_BLOCK;
    if (size < needed)
        size = needed;
    struct block *block = malloc(sizeof *block + size);
    if (!block) {
        sheaf_fail_memory(names->ctx);
        return -1;
    }
    *block = (struct block){.older = names->newest, .size = size};
    names->newest = block;
    return 0;
}

uint32_t names_append(struct sheaf_names *names, const char *string, size_t length)
{
    bool fits = names->newest && length < names->newest->size - names->newest->used;
    if (names->count == SHEAF_NONE - 1) {
        sheaf_fail(names->ctx, "more than 2^32 distinct strings");
        return SHEAF_NONE;
    }
    if ((!fits && add_block(names, length + 1) < 0) ||
        SHEAF_RESERVE(names->ctx, names->strings, names->capacity, (size_t)names->count + 1) < 0)
        return SHEAF_NONE;
    char *copy = names->newest->text + names->newest->used;
    memcpy(copy, string, length);
    copy[length] = '\0';
    names->newest->used += length + 1;
    names->strings[names->count] = copy;
    return names->count++;
}

static uint32_t hash_of(const char *string, size_t length)
{
    return (uint32_t)XXH3_64bits(string, length);
}

/* The slot that holds the string, or the empty one where it belongs. */
static struct slot *probe(const struct sheaf_names *names, uint32_t hash, const char *string,
                          size_t length)
{
    for (size_t i = hash;; i++) {
        struct slot *slot = &names->slots[i & (names->slot_count - 1)];
        if (!slot->code)
            return slot;
        if (slot->hash != hash)
            continue;
        const char *held = names->strings[slot->code - 1];
        if (strncmp(held, string, length) == 0 && strlen(held) == length)
            return slot;
    }
}

static int grow_index(struct sheaf_names *names, size_t slot_count)
{
    struct slot *slots = sheaf_alloc(names->ctx, slot_count, sizeof *slots);
    if (!slots)
        return -1;
    for (size_t old = 0; old < names->slot_count; old++) {
        if (!names->slots[old].code)
            continue;
        size_t i = names->slots[old].hash & (slot_count - 1);
        while (slots[i].code)
            i = (i + 1) & (slot_count - 1);
        slots[i] = names->slots[old];
    }
    free(names->slots);
    names->slots = slots;
    names->slot_count = slot_count;
    return 0;
}

/* Indexes what was appended, and leaves room for one more. */
static int update_index(struct sheaf_names *names)
{
    size_t slot_count = names->slot_count ? names->slot_count : 16;
    while (names->count >= slot_count / 4 * 3)
        slot_count *= 2;
    if (slot_count != names->slot_count && grow_index(names, slot_count) < 0)
        return -1;
    for (; names->indexed < names->count; names->indexed++) {
        const char *string = names->strings[names->indexed];
        size_t length = strlen(string);
        uint32_t hash = hash_of(string, length);
        struct slot *slot = probe(names, hash, string, length);
        if (!slot->code)
            *slot = (struct slot){hash, names->indexed + 1};
    }
    return 0;
}

uint32_t sheaf_names_find(struct sheaf_names *names, const char *string, size_t length)
{
    if (update_index(names) < 0)
        return SHEAF_NONE;
    return probe(names, hash_of(string, length), string, length)->code - 1;
}

uint32_t sheaf_names_add(struct sheaf_names *names, const char *string, size_t length)
{
    if (update_index(names) < 0)
        return SHEAF_NONE;
    uint32_t hash = hash_of(string, length);
    struct slot *slot = probe(names, hash, string, length);
    if (!slot->code && names_append(names, string, length) != SHEAF_NONE)
        *slot = (struct slot){hash, ++names->indexed};
    return slot->code - 1;
}

const char *sheaf_names_text(const struct sheaf_names *names, uint32_t code)
{
    return names->strings[code];
}

uint32_t sheaf_names_count(const struct sheaf_names *names)
{
    return names ? names->count : 0;
}

const char *const *names_array(const struct sheaf_names *names)
{
    return names->strings;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void names_sort(struct sheaf_names *names)
{
    if (names->count > 0)
        qsort(names->strings, names->count, sizeof *names->strings, compare_strings);
    free(names->slots);
    names->slots = NULL;
    names->slot_count = names->indexed = 0;
}
