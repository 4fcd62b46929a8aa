/* A whole trace, arranged for drawing. Times are seconds from its start, pauses left out. */
#ifndef PLUGINS_TRACE_HTML_MODEL_H
#define PLUGINS_TRACE_HTML_MODEL_H

#include "../spans.h"

/* The kinds that took longest get a colour each; the rest share one more. */
enum { COLOURS = 6 };

struct bar {
    double begin, end;
    uint32_t context;
    uint32_t kind; /* from model_finish() on, its place in `kinds` */
};

struct kind {
    const char *name;
    double total; /* of slot time */
    uint32_t bars, failed;
    /* Of the bars that ran to a good end. */
    uint32_t complete;
    double quartile[5];      /* least to greatest */
    double actual, expected; /* sums over those that had an expected runtime */
    uint32_t estimated;
};

struct model {
    const struct sheaf_legend *legend;
    struct tracks tracks;
    bool has_origin;
    int64_t origin;
    double *sitting_starts; /* where each sitting of a run begins on the page */

    struct bar *bars;
    uint32_t *track_of;
    size_t count, bar_capacity, track_capacity;
    struct sheaf_names *kind_names;
    double first, last; /* records, idle or not */

    /* From model_finish(). */
    double length;
    struct sheaf_groups lanes; /* each track's bars, in order of time */
    uint32_t *longest;         /* all bars, longest first */
    bool has_wide;             /* some bar fills several slots */
    struct kind *kinds;        /* most time first */
    uint32_t kind_count;
};

int model_begin(struct sheaf_ctx *ctx, struct model *model, const struct sheaf_legend *legend);
int model_add(struct sheaf_ctx *ctx, struct model *model, const struct sheaf_timeline *timeline);
int model_finish(struct sheaf_ctx *ctx, struct model *model);
void model_free(struct model *model);

/* Why the bar failed, or NULL. */
const char *bar_failure(const struct model *model, const struct bar *bar);
/* Whether it ran to a good end. */
bool bar_complete(const struct model *model, const struct bar *bar);
/* Its failure, or else its result. */
const char *context_outcome(const struct model *model, uint32_t context);
/* How many slots it filled. */
uint32_t bar_slots(const struct model *model, const struct bar *bar);
/* The length of the pause before a sitting, which must not be the first. */
double pause_before(const struct model *model, size_t sitting);

static inline uint32_t kind_colour(uint32_t kind)
{
    return kind < COLOURS ? kind : COLOURS;
}

#endif
