/* The shapes that a stored workflow and a stored plan share. Each call returns 0 or -1. */
#ifndef ENGINE_RUNDIR_STORE_COLUMNS_H
#define ENGINE_RUNDIR_STORE_COLUMNS_H

#include <sheaf/collections.h>
#include <sheaf/serializer.h>

/* Codes point into a table, whose first entry is code `first`: 1 where 0 means "unset". A table may
 * be shared with other workflows, so only the entries in use are stored, in their order. */
struct codes {
    const uint32_t *at;
    size_t count;
    uint32_t first;
};
typedef int store_entry_fn(struct sheaf_ctx *ctx, struct sheaf_writer *writer, const void *table,
                           uint32_t index);
/* Writes a list of entries, then an array of codes. */
int store_coded(struct sheaf_ctx *ctx, struct sheaf_writer *writer, struct codes codes,
                const void *table, uint32_t table_size, store_entry_fn *store_entry);
/* For a table that is a `struct sheaf_names`. */
store_entry_fn store_name;
int load_names(struct sheaf_ctx *ctx, struct sheaf_reader *reader, struct sheaf_names **names);
/* Refuses a code of `limit` or more. */
int check_codes(struct sheaf_reader *reader, const uint32_t *codes, size_t count, size_t limit);

/* A record of each group's size, the strings if `names` is not NULL, and the items. What is loaded
 * belongs to the caller, even after a failure. */
int store_groups(struct sheaf_ctx *ctx, struct sheaf_writer *writer, const char *label,
                 const struct sheaf_groups *groups, const struct sheaf_names *names);
/* The items are below `item_limit`, or are codes in `*names` if that is not NULL. */
int load_groups(struct sheaf_ctx *ctx, struct sheaf_reader *reader, const char *label,
                struct sheaf_groups *groups, uint32_t item_limit, struct sheaf_names **names);
/* Refuses groups that are not one for each of `owners`. */
int check_owners(struct sheaf_reader *reader, const struct sheaf_groups *groups, uint32_t owners);

#endif
