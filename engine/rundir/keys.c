#include "engine/rundir/keys.h"
#include "core/kinds/split/split.h"
#include "engine/rundir/bytes.h"
#include <xxhash.h>

/* Each part is a letter, its text and a NUL, so that no two tasks spell the same. */
static void add_part(struct sheaf_text *content, const char *letter, const char *text)
{
    if (!text)
        return;
    sheaf_text_add_bytes(content, letter, 1);
    sheaf_text_add_bytes(content, text, strlen(text) + 1);
}

static void add_key(struct sheaf_text *content, char letter, struct key key)
{
    unsigned char bytes[1 + sizeof key] = {(unsigned char)letter}, *at = bytes + 1;
    put_field(&at, key.low, 8);
    put_field(&at, key.high, 8);
    sheaf_text_add_bytes(content, bytes, sizeof bytes);
}

static int describe_task(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow, uint32_t task,
                         const struct key *keys, struct sheaf_text *content)
{
    sheaf_text_clear(content);
    add_part(content, "c", sheaf_task_text(flow, task, SHEAF_TASK_COMMAND));
    add_part(content, "0", sheaf_task_text(flow, task, SHEAF_TASK_STDIN));
    add_part(content, "1", sheaf_task_text(flow, task, SHEAF_TASK_STDOUT));
    add_part(content, "2", sheaf_task_text(flow, task, SHEAF_TASK_STDERR));
    add_part(content, "d", sheaf_task_text(flow, task, SHEAF_TASK_DIRECTORY));
    add_part(content, "w", sheaf_task_text(flow, task, SHEAF_TASK_WRAPPER));
    struct sheaf_span variables = sheaf_task_list(flow, task, SHEAF_TASK_ENV);
    for (uint32_t i = 0; i < variables.count; i++)
        add_part(content, "e", sheaf_list_text(flow, SHEAF_TASK_ENV, variables.at[i]));

    /* A sum, so that the order of the parents does not matter. */
    struct sheaf_span parents = sheaf_task_parents(flow, task);
    struct key sum = {0};
    for (uint32_t i = 0; i < parents.count; i++) {
        sum.low += keys[parents.at[i]].low;
        sum.high += keys[parents.at[i]].high;
    }
    if (parents.count)
        add_key(content, 'p', sum);

    const struct sheaf_split *split = sheaf_task_split(flow, task);
    if (split) {
        sheaf_text_add(content, "s");
        if (split_identify(ctx, split, content) < 0)
            return -1;
    }
    return sheaf_text_get(ctx, content) ? 0 : -1;
}

int task_key(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow, uint32_t task,
             const struct key *keys, uint64_t rank, struct sheaf_text *scratch, struct key *key)
{
    if (describe_task(ctx, flow, task, keys, scratch) < 0)
        return -1;
    XXH128_hash_t hash = XXH3_128bits_withSeed(scratch->data, scratch->length, rank);
    *key = (struct key){hash.low64, hash.high64};
    return 0;
}

/* A slot holds its task plus 1 below some bits of the key, which spare most comparisons a cache
 * miss. */
enum { TASK_BITS = 27 };
_Static_assert(2 * SHEAF_MAX_TASKS < 1 << TASK_BITS, "tasks and retired ones must fit in a slot");

static uint32_t task_in(uint32_t slot)
{
    return (slot & ((1U << TASK_BITS) - 1)) - 1;
}

static uint32_t slot_for(struct key key, uint32_t task)
{
    return (uint32_t)key.high << TASK_BITS | (task + 1);
}

/* The slot that holds the key, or the empty one where it belongs. */
static uint32_t *probe(const struct key_index *index, struct key key)
{
    for (size_t i = key.low;; i++) {
        uint32_t *slot = &index->slots[i & index->mask];
        if (!*slot || (*slot == slot_for(key, task_in(*slot)) &&
                       memcmp(&index->keys[task_in(*slot)], &key, sizeof key) == 0))
            return slot;
    }
}

static int key_index_init(struct sheaf_ctx *ctx, struct key_index *index, const struct key *keys,
                          uint32_t count)
{
    size_t size = 16;
    while (size < (size_t)count * 3 / 2)
        size *= 2;
    *index = (struct key_index){keys, sheaf_alloc(ctx, size, sizeof *index->slots), size - 1};
    return index->slots ? 0 : -1;
}

int key_index_build(struct sheaf_ctx *ctx, struct key_index *index, const struct key *keys,
                    uint32_t count)
{
    if (key_index_init(ctx, index, keys, count) < 0)
        return -1;
    for (uint32_t i = 0; i < count; i++)
        *probe(index, keys[i]) = slot_for(keys[i], i);
    return 0;
}

uint32_t key_index_find(const struct key_index *index, struct key key)
{
    return task_in(*probe(index, key));
}

struct keying {
    struct sheaf_ctx *ctx;
    const struct sheaf_workflow *flow;
    struct key *keys;
    struct key_index firsts; /* of identical tasks */
    uint32_t *copies;        /* for each of those, how many have followed it */
    struct sheaf_text content;
};

static int hash_task(struct keying *self, uint32_t task, uint64_t rank)
{
    return task_key(self->ctx, self->flow, task, self->keys, rank, &self->content,
                    &self->keys[task]);
}

static int make_keys(struct keying *self)
{
    /* The look-up is a cache miss, so tasks without parents are hashed and fetched ahead. */
    enum { AHEAD = 16 };
    struct sheaf_span order = sheaf_workflow_order(self->flow);
    for (uint32_t i = 0, hashed = 0; i < order.count; i++) {
        while (hashed == i || (hashed < order.count && hashed < i + AHEAD &&
                               sheaf_task_parents(self->flow, order.at[hashed]).count == 0)) {
            uint32_t next = order.at[hashed++];
            if (hash_task(self, next, 0) < 0)
                return -1;
            __builtin_prefetch(&self->firsts.slots[self->keys[next].low & self->firsts.mask], 1);
        }
        uint32_t task = order.at[i], *slot = probe(&self->firsts, self->keys[task]);
        if (!*slot)
            *slot = slot_for(self->keys[task], task);
        else if (hash_task(self, task, ++self->copies[task_in(*slot)]) < 0)
            return -1;
    }
    return 0;
}

struct key *workflow_keys(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow)
{
    struct keying self = {.ctx = ctx, .flow = flow};
    bool made = (self.keys = sheaf_alloc(ctx, flow->count, sizeof *self.keys)) &&
                (self.copies = sheaf_alloc(ctx, flow->count, sizeof *self.copies)) &&
                key_index_init(ctx, &self.firsts, self.keys, flow->count) == 0 &&
                make_keys(&self) == 0;
    sheaf_text_free(&self.content);
    free(self.firsts.slots);
    free(self.copies);
    if (made)
        return self.keys;
    free(self.keys);
    return NULL;
}
