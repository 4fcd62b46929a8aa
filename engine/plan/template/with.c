#include "engine/plan/template/with.h"
#include "engine/plan/template/placeholder.h"
#include <stdio.h>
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
    axis->values[axis->count++] = out;
    for (const char *c = list; *c; c++) {
        if (*c == ',') {
            *out++ = '\0';
            axis->values[axis->count++] = out;
            continue;
        }
        if (c[0] == '\\' && c[1] && strchr(",:\\", c[1]))
            c++;
        *out++ = *c;
    }
    *out = '\0';
    return 0;
}

/* Such as 1:10:0, which would otherwise pass for a single value. */
static bool resembles_range(const char *text)
{
    return strchr(text, ':') && !text[strspn(text, "0123456789+-.:")];
}

/* Other tools' ways to write one. A date, such as 2024-05, counts down or has a zero in front. */
static void hint_at_range(struct sheaf_ctx *ctx, const char *flag, const char *text,
                          const char *values)
{
    char from[20], mark[3], to[20], more;
    if (sscanf(values, "%19[0-9]%2[-.]%19[0-9]%c", from, mark, to, &more) != 3)
        return;
    bool rises = strlen(from) != strlen(to) ? strlen(from) < strlen(to) : strcmp(from, to) < 0;
    if (strcmp(mark, "..") == 0 || (strcmp(mark, "-") == 0 && rises))
        sheaf_warn(ctx, "%s \"%s\" is one value; for a range, write %s:%s", flag, text, from, to);
}

bool is_axis(const char *text)
{
    size_t length = strspn(text, NAME_CHARACTERS "-");
    return length > 0 && length <= LONGEST_NAME && text[length] == '=';
}

int axis_parse(struct sheaf_ctx *ctx, struct axis *axis, const char *text, const char *flag)
{
    size_t length = strcspn(text, "=");
    if (!is_axis(text) || !text[length + 1])
        return sheaf_fail(ctx, "%s \"%s\": write NAME=a,b,c or NAME=FROM:TO[:STEP]", flag, text);
    if (!(axis->name = sheaf_strdup(ctx, text)))
        return -1;
    axis->name[length] = '\0';

    char *values = axis->name + length + 1;
    if (sheaf_parse_sequence(values, &axis->sequence)) {
        if ((axis->count = axis->sequence.range.count) == 0)
            return sheaf_fail(ctx, "%s \"%s\": the range is empty; check its step", flag, text);
        return 0;
    }
    if (resembles_range(values))
        return sheaf_fail(ctx,
                          "%s \"%s\": a range is FROM:TO[:STEP], with a step other than 0; for a "
                          "colon in a value write \\:",
                          flag, text);
    hint_at_range(ctx, flag, text, values);
    return parse_list(ctx, axis, values);
}

const char *axis_value(struct axis *axis, uint64_t index)
{
    if (axis->values)
        return axis->values[index];
    axis->number = sheaf_sequence_value(&axis->sequence, index);
    return axis->number.text;
}

void axis_free(struct axis *axis)
{
    free(axis->name);
    free(axis->values);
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
        if (axis_parse(ctx, axis, with[i], "--with") < 0)
            return -1;
        /* Scripts rely on that. */
        if (axis->sequence.width > 0 && axis->sequence.decimals == 0) {
            sheaf_warn(ctx, "--with \"%s\" drops the leading zeros; --each keeps them", with[i]);
            axis->sequence.width = 0;
        }
        if (__builtin_mul_overflow(axes->combinations, axis->count, &axes->combinations))
            axes->combinations = UINT64_MAX;
    }
    return 0;
}

void axes_choose(struct axes *axes, uint64_t combination, const char **values)
{
    for (uint32_t i = axes->count; i-- > 0; combination /= axes->at[i].count)
        values[i] = axis_value(&axes->at[i], combination % axes->at[i].count);
}

void axes_free(struct axes *axes)
{
    for (uint32_t i = 0; i < axes->count; i++)
        axis_free(&axes->at[i]);
    free(axes->at);
}
