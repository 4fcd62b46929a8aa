/* The values of each --with, and their combinations. */
#ifndef ENGINE_PLAN_TEMPLATE_WITH_H
#define ENGINE_PLAN_TEMPLATE_WITH_H

#include <sheaf/text.h>

struct axis {
    char *name;                /* owns the text of the values too */
    const char **values;       /* NULL for a range */
    struct sheaf_range range;  /* its count is that of `values` too */
    struct sheaf_shown number; /* a range's value, as last chosen */
};

struct axes {
    struct axis *at;
    uint32_t count;
    uint64_t combinations; /* UINT64_MAX if there are more */
};

/* Free the axes even if this fails. */
int axes_parse(struct sheaf_ctx *ctx, struct axes *axes, const char *const *with);
/* Sets values[i] for each axis i. From one combination to the next, the last axis moves first. */
void axes_choose(struct axes *axes, uint64_t combination, const char **values);
void axes_free(struct axes *axes);

#endif
