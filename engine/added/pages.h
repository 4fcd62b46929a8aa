/* The files of a docket: a series of records that many hosts append to.
 *
 * Record N is a file of that name, made by link(), so that of those who have read N records only
 * one adds the next. Whole pages of records are then folded into packs, and packs into larger ones.
 * Each pack is there before what it replaces is removed. A late writer can link a name that was
 * removed, so a single record counts only if no pack turns out to cover it. */
#ifndef ENGINE_ADDED_PAGES_H
#define ENGINE_ADDED_PAGES_H

#include "engine/added/coder.h"
#include <stdio.h>
#include <sys/types.h>

enum { PAGE_RECORDS = 32 };

struct pages {
    struct sheaf_ctx *ctx;
    char *path;
    int fd;
    uid_t user;    /* whose directory it is; so must every file be */
    uint64_t next; /* the number of the record to be read */

    /* Where records come from: a pack, or else `singles`. */
    FILE *pack;
    uint64_t pack_end;
    struct sheaf_text singles; /* of the page at hand, as a pack would hold them */
    size_t singles_read;
    bool page_is_single; /* so far, none of it came from a pack */
    struct sheaf_text record;

    /* What was last offered to pages_append(). */
    struct sheaf_text draft;
    uint64_t draft_mark;
    bool has_draft;
};

/* Returns 1, or 0 if there is no such directory. Call pages_close() whatever the result. */
int pages_open(struct sheaf_ctx *ctx, struct pages *pages, const char *path);
void pages_close(struct pages *pages);

/* Gives the next record, valid until the next call, and returns 1; or 0 if there is none yet. */
int pages_read(struct pages *pages, struct bytes *record);
/* Tries to make this the next record, on the disk. Either way there then is one, which is given.
 * Returns 1 if it is this one, else 0. Trying again with the same bytes writes nothing anew. */
int pages_append(struct pages *pages, struct bytes offered, struct bytes *record);
/* Makes the names of appended records durable. */
int pages_sync(struct pages *pages);

/* A page with all that its pack needs. */
struct page {
    uint64_t first;
    struct sheaf_text tally; /* what a reader needs in place of all records up to its end */
    struct sheaf_text ids;   /* as add_id_row() writes them */
    struct sheaf_text records;
};
void add_id_row(struct sheaf_text *ids, const char *id, uint32_t task);
/* Any process may fold a page, and a failure only leaves more files. */
void pages_fold(struct pages *pages, const struct page *page);

/* Goes to the end of the latest pack, and gives its tally. Returns 1, or 0 if there is none. */
int pages_skip(struct pages *pages, struct sheaf_text *tally);
/* Looks among the packs before record `end`. Returns 1, with SHEAF_NONE if no task has the id; or 0
 * if the packs cannot tell. */
int pages_find_id(struct pages *pages, uint64_t end, const char *id, uint32_t *task);

#endif
