#include "engine/plan/template/with.h"
#include "engine/plan/template/placeholder.h"
#include <string.h>

/* Cuts "a,b,c" in place. A backslash keeps a comma, a colon or a backslash. */
static int parse_list(struct sheaf_ctx *ctx, struct axis *axis, char *list)
{
    size_t most = 1;
    for (const char *c = list; *c; c++)
        most += *c == ',';
    if (!(axis->values = sheaf_alloc(ctx, most, sizeof *axis->values)))
        return -1;

    char *out = list;
    axis->values[axis->range.count++] = out;
    for (const char *c = list; *c; c++) {
        if (*c == ',') {
            *out++ = '\0';
            axis->values[axis->range.count++] = out;
            continue;
        }
        if (c[0] == '\\' && c[1] && strchr(",:\\", c[1]))
            c++;
        *out++ = *c;
    }
    *out = '\0';
    return 0;
}

/* Such as 1:10:0 or 0:1:0.1, which would otherwise pass for a single value. */
static bool resembles_range(const char *text)
{
    return strchr(text, ':') && !text[strspn(text, "0123456789+-.:")];
}

static int parse_axis(struct sheaf_ctx *ctx, struct axis *axis, const char *text)
{
    size_t length = strspn(text, NAME_CHARACTERS "-");
    if (length == 0 || length > LONGEST_NAME || text[length] != '=' || !text[length + 1])
        return sheaf_fail(ctx, "--with \"%s\": write NAME=a,b,c or NAME=FROM:TO[:STEP]", text);
    if (!(axis->name = sheaf_strdup(ctx, text)))
        return -1;
    axis->name[length] = '\0';

    char *values = axis->name + length + 1;
    if (sheaf_parse_range(values, &axis->range)) {
        if (axis->range.count == 0)
            return sheaf_fail(ctx, "--with \"%s\": the range is empty; check its step", text);
        return 0;
    }
    if (resembles_range(values))
        return sheaf_fail(ctx,
                          "--with \"%s\": a range is FROM:TO[:STEP] in whole numbers, with a step "
                          "other than 0; for a colon in a value write \\:",
                          text);
    return parse_list(ctx, axis, values);
}

int axes_parse(struct sheaf_ctx *ctx, struct axes *axes, const char *const *with)
{
    size_t count = 0;
    while (with && with[count])
        count++;
    *axes = (struct axes){.at = sheaf_alloc(ctx, count, sizeof *axes->at), .combinations = 1};
    if (!axes->at)
        return -1;
    for (size_t i = 0; i < count; i++) {
        struct axis *axis = &axes->at[axes->count++];
        if (parse_axis(ctx, axis, with[i]) < 0)
            return -1;
        if (__builtin_mul_overflow(axes->combinations, axis->range.count, &axes->combinations))
            axes->combinations = UINT64_MAX;
    }
    return 0;
}

void axes_choose(struct axes *axes, uint64_t combination, const char **values)
{
    for (uint32_t i = axes->count; i-- > 0;) {
        struct axis *axis = &axes->at[i];
        uint64_t index = combination % axis->range.count;
        combination /= axis->range.count;
        if (axis->values) {
            values[i] = axis->values[index];
        } else {
            uint64_t value = (uint64_t)axis->range.from + index * (uint64_t)axis->range.step;
            axis->number = sheaf_show_integer((int64_t)value);
            values[i] = axis->number.text;
        }
    }
}

void axes_free(struct axes *axes)
{
    for (uint32_t i = 0; i < axes->count; i++) {
        free(axes->at[i].name);
        free(axes->at[i].values);
    }
    free(axes->at);
}
