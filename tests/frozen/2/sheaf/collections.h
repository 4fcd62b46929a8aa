/* The few containers that the host and most plugins need. Callers allocate the structs that are
 * shown here, so those never change. */
#ifndef SHEAF_COLLECTIONS_H
#define SHEAF_COLLECTIONS_H

#include <sheaf/context.h>

SHEAF_BEGIN_DECLS

/* A borrowed run of indexes: tasks, jobs or codes. */
struct sheaf_span {
    const uint32_t *at;
    uint32_t count;
};

/* Interned strings. Each distinct string gets the next code, from 0, and its text never moves. */
struct sheaf_names;
struct sheaf_names *sheaf_names_new(struct sheaf_ctx *ctx);
void sheaf_names_free(struct sheaf_names *names);
/* The code of a string without NULs, added if it is new. SHEAF_NONE if memory ran out. */
uint32_t sheaf_names_add(struct sheaf_names *names, const char *string, size_t length);
/* SHEAF_NONE if the string is not there. */
uint32_t sheaf_names_find(struct sheaf_names *names, const char *string, size_t length);
const char *sheaf_names_text(const struct sheaf_names *names, uint32_t code);
uint32_t sheaf_names_count(const struct sheaf_names *names);

/* A binary heap: least key first, and among equal keys the least item. Start from zeroes, and
 * free `entries`. While `count` is above 0, entries[0] is the least. */
struct sheaf_heap_entry {
    int64_t key;
    uint32_t item;
};
struct sheaf_heap {
    struct sheaf_heap_entry *entries;
    size_t count, capacity;
};
int sheaf_heap_push(struct sheaf_ctx *ctx, struct sheaf_heap *heap, int64_t key, uint32_t item);
struct sheaf_heap_entry sheaf_heap_pop(struct sheaf_heap *heap);

/* Sorts `items` by key[item], in linear time. Equal keys keep their order. */
enum sheaf_direction { SHEAF_ASCENDING, SHEAF_DESCENDING };
int sheaf_sort(struct sheaf_ctx *ctx, uint32_t *items, size_t count, const int64_t *key,
               enum sheaf_direction direction);

/* The items 0 to count - 1, gathered by group[item] and in order within each group. Items whose
 * group is SHEAF_NONE are left out. Freeing zeroes is harmless. */
struct sheaf_groups {
    uint32_t *start, *items; /* group g is items[start[g]] up to items[start[g + 1]] */
    uint32_t count;
};
int sheaf_groups_build(struct sheaf_ctx *ctx, struct sheaf_groups *groups, const uint32_t *group,
                       size_t count, uint32_t group_count);
struct sheaf_span sheaf_groups_get(const struct sheaf_groups *groups, uint32_t group);
void sheaf_groups_free(struct sheaf_groups *groups);

/* The next of a sequence that depends on the seed in `state` alone. */
uint64_t sheaf_random(uint64_t *state);

SHEAF_END_DECLS
#endif
