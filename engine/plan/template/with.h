/* The values of each --with, and their combinations. */
#ifndef ENGINE_PLAN_TEMPLATE_WITH_H
#define ENGINE_PLAN_TEMPLATE_WITH_H

#include <sheaf/text.h>

/* NAME=a,b,c or NAME=FROM:TO[:STEP]. */
struct axis {
    char *name;          /* owns the text of the values too */
    const char **values; /* NULL for a range */
    uint64_t count;
    struct sheaf_sequence sequence;
    struct sheaf_shown number; /* a range's value, as last given */
};

/* Whether `text` begins with NAME=. */
bool is_axis(const char *text);
/* `flag` is for messages. Start from zeroes, and free the axis even if this fails. */
int axis_parse(struct sheaf_ctx *ctx, struct axis *axis, const char *text, const char *flag);
const char *axis_value(struct axis *axis, uint64_t index);
void axis_free(struct axis *axis);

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
