/* Option tables: checking the values that users give, and reading them back. */
#include "core/base/names.h"
#include "core/host/state.h"
#include <ctype.h>
#include <sheaf/text.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

bool same_key(const char *a, const char *b)
{
    for (; *a && *b; a++, b++)
        if (!same_letter(*a, *b))
            return false;
    return *a == *b;
}

/* The row with this key, or options->count. */
static size_t find_row(const struct options *options, const char *key)
{
    size_t row = 0;
    while (row < options->count && !same_key(options->table[row].key, key))
        row++;
    return row;
}

/* Also respells `text` as the table has it. */
static bool parse_choice(const char *words, char *text, int64_t *index)
{
    for (*index = 0; words; ++*index) {
        size_t length = strcspn(words, "|");
        if (strlen(text) == length && strncasecmp(words, text, length) == 0) {
            memcpy(text, words, length);
            return true;
        }
        words = words[length] ? words + length + 1 : NULL;
    }
    return false;
}

static bool parse_whole(const char *text, int64_t least, int64_t *value)
{
    char *end = NULL;
    if (strncasecmp(text, "0x", 2) == 0)
        *value = strtoll(text, &end, 16);
    bool parsed = end ? !*end : sheaf_parse_integer(text, value);
    return parsed && *value >= least && *value <= UINT32_MAX;
}

static bool parse_percentage(char *text, double *fraction)
{
    char *sign = strchr(text, '%');
    if (!sign || sign[1])
        return false;
    *sign = '\0';
    bool parsed = sheaf_parse_real(text, fraction) && *fraction > 0;
    *sign = '%';
    *fraction /= 100;
    return parsed;
}

/* Returns NULL, or what the value should have been. */
static const char *parse_value(const struct sheaf_option *option, struct option_value *value)
{
    bool yes;
    switch (option->type) {
    case SHEAF_BOOL:
        if (!sheaf_parse_bool(value->text, &yes))
            return "yes or no";
        value->integer = yes;
        break;
    case SHEAF_INTEGER:
        if (!parse_whole(value->text, 0, &value->integer))
            return "a whole number from 0 to 4294967295";
        break;
    case SHEAF_COUNT:
        if (!parse_whole(value->text, 1, &value->integer))
            return "a whole number from 1 to 4294967295";
        break;
    case SHEAF_SHARE:
        if (parse_percentage(value->text, &value->real))
            return NULL;
        if (!parse_whole(value->text, 1, &value->integer))
            return "a whole number from 1 to 4294967295, or a share such as 50%";
        break;
    case SHEAF_SIZE:
        if (!sheaf_parse_size(value->text, &value->integer))
            return "a size, such as 4096, 64M or 2GiB";
        break;
    case SHEAF_CHOICE:
        return parse_choice(option->preset, value->text, &value->integer) ? NULL : option->preset;
    case SHEAF_REAL:
        if (!sheaf_parse_real(value->text, &value->real) || value->real < 0)
            return "a number, 0 or more";
        return NULL;
    case SHEAF_DURATION:
        if (!sheaf_parse_duration(value->text, &value->real))
            return "a duration, such as 90, 90s, 1.5h or 1:30:00";
        return NULL;
    default:
        break;
    }
    value->real = (double)value->integer;
    return NULL;
}

/* Only free text can hold " #" or " ;", so anywhere else they start a comment. */
static void cut_comment(char *text)
{
    for (char *at = text; *at; at++) {
        if (isblank((unsigned char)at[0]) && (at[1] == '#' || at[1] == ';')) {
            *at = '\0';
            sheaf_trim(text);
            return;
        }
    }
}

/* With no origin, `text` is the table's own default. */
static int assign(struct sheaf_ctx *ctx, struct options *options, size_t row, const char *text,
                  const char *origin)
{
    const struct sheaf_option *option = &options->table[row];
    struct option_value *value = &options->values[row];
    free(value->text);
    free(value->origin);
    *value = (struct option_value){0};
    if (!text)
        return 0;
    if (!(value->text = sheaf_strdup(ctx, text)) ||
        (origin && !(value->origin = sheaf_strdup(ctx, origin))))
        return -1;
    if (option->type == SHEAF_CHOICE && !origin)
        value->text[strcspn(value->text, "|")] = '\0';
    if (option->type != SHEAF_TEXT || options == &ctx->host->sections[SECTION_PLUGINS].options)
        cut_comment(value->text);
    const char *wanted = parse_value(option, value);
    if (!wanted)
        return 0;
    return sheaf_fail(ctx, "%s: [%s] %s: \"%s\" is not %s%s", origin ? origin : "the default",
                      options->section, option->key, value->text,
                      option->type == SHEAF_CHOICE ? "one of " : "", wanted);
}

int options_init(struct sheaf_ctx *ctx, struct options *options, const char *section,
                 const struct sheaf_option *table)
{
    size_t count = 0;
    while (table[count].key)
        count++;
    *options = (struct options){.section = section, .table = table};
    if (!(options->values = sheaf_alloc(ctx, count, sizeof *options->values)))
        return -1;
    options->count = count;
    for (size_t row = 0; row < count; row++)
        if (assign(ctx, options, row, table[row].preset, NULL) < 0)
            return -1;
    return 0;
}

static int refuse_key(struct sheaf_ctx *ctx, const struct options *options, const char *key,
                      const char *origin)
{
    SHEAF_AUTOFREE const char **keys = sheaf_alloc(ctx, options->count, sizeof *keys);
    SHEAF_AUTOTEXT struct sheaf_text all = {0};
    if (!keys)
        return -1;
    for (size_t row = 0; row < options->count; row++)
        sheaf_text_printf(&all, "%s%s", row ? ", " : "", keys[row] = options->table[row].key);
    const char *nearest = sheaf_nearest(key, keys, options->count);
    if (nearest)
        return sheaf_fail(ctx, "%s: [%s] has no key \"%s\"; did you mean \"%s\"?", origin,
                          options->section, key, nearest);
    return sheaf_fail(ctx, "%s: [%s] has no key \"%s\"; it has %s", origin, options->section, key,
                      all.length ? all.data : "none");
}

int options_set(struct sheaf_ctx *ctx, struct options *options, const char *key, const char *value,
                const char *origin)
{
    size_t row = find_row(options, key);
    if (row == options->count)
        return refuse_key(ctx, options, key, origin);
    if (!*value)
        return assign(ctx, options, row, options->table[row].preset, NULL);
    return assign(ctx, options, row, value, origin);
}

void options_free(struct options *options)
{
    for (size_t row = 0; row < options->count; row++) {
        free(options->values[row].text);
        free(options->values[row].origin);
    }
    free(options->values);
    *options = (struct options){0};
}

static struct option_value value_of(const struct sheaf_ctx *ctx, const char *key)
{
    const struct options *options = ctx->instance ? &ctx->instance->options : NULL;
    size_t row = options ? find_row(options, key) : 0;
    return options && row < options->count ? options->values[row] : (struct option_value){0};
}

const char *sheaf_option_text(const struct sheaf_ctx *ctx, const char *key)
{
    return value_of(ctx, key).text;
}

int64_t sheaf_option_integer(const struct sheaf_ctx *ctx, const char *key)
{
    return value_of(ctx, key).integer;
}

double sheaf_option_real(const struct sheaf_ctx *ctx, const char *key)
{
    return value_of(ctx, key).real;
}

bool sheaf_option_bool(const struct sheaf_ctx *ctx, const char *key)
{
    return value_of(ctx, key).integer != 0;
}

const char *option_origin(const struct sheaf_ctx *ctx, const char *key)
{
    return value_of(ctx, key).origin;
}

bool sheaf_option_given(const struct sheaf_ctx *ctx, const char *key)
{
    return option_origin(ctx, key) != NULL;
}

int sheaf_option_fail(struct sheaf_ctx *ctx, const char *key, const char *format, ...)
{
    char place[MESSAGE_SIZE];
    const char *origin = option_origin(ctx, key);
    snprintf(place, sizeof place, "%s%s[%s] %s: ", origin ? origin : "", origin ? ": " : "",
             ctx->instance ? ctx->instance->options.section : "", key);
    va_list arguments;
    va_start(arguments, format);
    context_vfail(ctx, SHEAF_FAULT_INPUT, place, format, arguments);
    va_end(arguments);
    return -1;
}
