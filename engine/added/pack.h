/* Packs, for the files that read and write a docket's pages. */
#ifndef ENGINE_ADDED_PACK_H
#define ENGINE_ADDED_PACK_H

#include "engine/added/pages.h"

/* A record is stored after its length, its writer's mark, and a checksum seeded with that. */
enum { RECORD_HEADER_SIZE = 24 };

struct pack {
    FILE *file; /* at its first record */
    uint64_t first, end;
    uint64_t tally_size, ids_size;
};

/* Opens a pack that holds this record. Returns 1, or 0 if there is none. Unless `is_sure` is set,
 * one that another host has just made may be missed. */
int pack_find(const struct pages *pages, uint64_t record, bool is_sure, struct pack *pack);
/* Opens one of the docket's files. Returns -1 with no failure if there is none. */
int pages_open_file(const struct pages *pages, const char *name, bool is_sure);
/* Creates a private file for link() or rename() to give its name. */
int pages_create_file(const struct pages *pages, uint64_t mark);
struct sheaf_shown temporary_name(uint64_t mark);
int pages_fail_damaged(const struct pages *pages, uint64_t record);

#endif
