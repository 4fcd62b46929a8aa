/* The distinct combinations of the values of some names. One of them is given as a row of each
 * sheet, or SHEAF_NONE for a sheet that has none of the names. */
#ifndef ENGINE_PLAN_STEPS_VIEWS_H
#define ENGINE_PLAN_STEPS_VIEWS_H

#include "engine/plan/steps/sheets.h"

/* A set of names, as a grouping of each sheet's rows. The caller frees `by_sheet`. */
struct view {
    struct grouping **by_sheet;
};

/* Set `sheets`, and zero the rest. */
struct views {
    const struct sheets *sheets;
    struct sheaf_names *keys; /* of the groupings that have been made */
    struct grouping **groupings;
    size_t count, capacity;
    uint32_t *columns;
    struct sheaf_text scratch;

    /* From views_match(): rows that stand for the combinations, sheet by sheet. */
    uint32_t *found, *found_start;
    size_t found_count, found_capacity;
};
void views_free(struct views *views);

/* `names` are codes of the sheets', in any order, perhaps repeated. A view may be made again. */
int view_make(struct views *views, struct view *view, struct sheaf_span names);
/* How many combinations there are; UINT64_MAX if more. */
uint64_t view_size(const struct views *views, const struct view *view);
/* Combinations are in the order of the rows, and the last sheet moves first. */
void view_rows(const struct views *views, const struct view *view, uint64_t index, uint32_t *rows);
uint64_t view_index(const struct views *views, const struct view *view, const uint32_t *rows);

/* Finds the combinations of `other` that share a row with the one of `own` that `rows` give, less
 * those with an empty cell if `only_full`. Returns how many, or -1. */
int64_t views_match(struct views *views, const struct view *own, const uint32_t *rows,
                    const struct view *other, bool only_full);
/* One of those. */
void views_matched_rows(const struct views *views, uint64_t index, uint32_t *rows);

#endif
