/* Records as spans of time, for the writers that draw them. */
#ifndef PLUGINS_TRACE_SPANS_H
#define PLUGINS_TRACE_SPANS_H

#include <sheaf/trace.h>

/* A stretch in one context other than idleness. A rank's last record has no end, so it adds no
 * time; a record that goes back in time is taken to be no earlier than the one before. */
struct span {
    int64_t begin, end;
    uint32_t context;
};

/* A rank, which may arrive as several timelines with others between them. */
struct track {
    int64_t rank;
    bool open;
    struct span current;
};

/* The ranks in order of arrival. Start from zeroes. */
struct tracks {
    struct sheaf_names *ranks;
    struct track *at;
    size_t count, capacity;
};

typedef int span_fn(struct sheaf_ctx *ctx, void *data, uint32_t track, const struct span *span);

/* The rank's track, added if it is new. SHEAF_NONE if memory ran out. */
uint32_t tracks_find(struct sheaf_ctx *ctx, struct tracks *tracks, int64_t rank);
/* Gives `take` each span that the timeline ends. */
int tracks_feed(struct sheaf_ctx *ctx, struct tracks *tracks, uint32_t track,
                const struct sheaf_timeline *timeline, span_fn *take, void *data);
/* Gives it those that are left at the end of the trace. */
int tracks_finish(struct sheaf_ctx *ctx, struct tracks *tracks, span_fn *take, void *data);
void tracks_free(struct tracks *tracks);

/* A label, or else `noun` and a number, which `buffer` then holds. */
const char *label_or_number(const char *label, const char *noun, int64_t number,
                            struct sheaf_shown *buffer);
const char *context_name(const struct sheaf_legend *legend, uint32_t context,
                         struct sheaf_shown *buffer);

#endif
