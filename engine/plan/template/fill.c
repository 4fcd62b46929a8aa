/* Putting values in a pattern's holes. */
#include "engine/plan/template/pattern.h"
#include <sheaf/stream.h>
#include <string.h>

#define VARIABLE "sheaf_value"

static bool is_plain(const char *value)
{
    return *value && !value[strspn(value, NAME_CHARACTERS "-./")];
}

static bool is_integer(const char *value)
{
    value += *value == '-';
    return *value && !value[strspn(value, "0123456789")];
}

static bool uses_variable(const struct hole *hole)
{
    const struct surroundings *around = &hole->around;
    return around->by_variable && around->accepts == ACCEPTS_ANY &&
           around->quoting != QUOTING_VERBATIM;
}

/* Adds `value` with `before` in front of each of its `special` characters and `after` behind. */
static void add_escaped(struct sheaf_text *command, const char *value, const char *special,
                        const char *before, const char *after)
{
    for (size_t length; value[length = strcspn(value, special)]; value += length + 1) {
        sheaf_text_add_bytes(command, value, length);
        sheaf_text_add(command, before);
        sheaf_text_add_bytes(command, value + length, 1);
        sheaf_text_add(command, after);
    }
    sheaf_text_add(command, value);
}

static void add_single_quoted(struct sheaf_text *command, const char *opening, const char *value,
                              const char *closing)
{
    sheaf_text_add(command, opening);
    add_escaped(command, value, "'", "'\\", "'");
    sheaf_text_add(command, closing);
}

static void add_in_place(struct sheaf_text *command, const struct surroundings *around,
                         const char *value)
{
    if (around->accepts != ACCEPTS_ANY || around->quoting == QUOTING_VERBATIM ||
        (around->in_sequence && is_integer(value))) {
        sheaf_text_add(command, value);
    } else if (around->quoting == QUOTING_DOUBLE) {
        sheaf_text_add(command, around->delicate ? "\"\"" : "");
        add_escaped(command, value, "\\\"$`", "\\", "");
    } else if (around->quoting == QUOTING_SINGLE) {
        add_single_quoted(command, "", value, "");
    } else if (around->quoting == QUOTING_DOLLAR) {
        add_single_quoted(command, "''", value, "'$'");
    } else if (around->delicate) {
        add_single_quoted(command, "'", value, "'");
    } else {
        sheaf_text_add_word(command, value);
    }
}

static void add_reference(struct sheaf_text *command, enum quoting quoting, size_t number)
{
    static const struct {
        const char *before, *after;
    } around[] = {[QUOTING_NONE] = {"\"$", "\""},
                  [QUOTING_SINGLE] = {"'\"$", "\"'"},
                  [QUOTING_DOUBLE] = {"${", "}"},
                  [QUOTING_DOLLAR] = {"'\"$", "\"$'"}};
    sheaf_text_printf(command, "%s" VARIABLE "%zu%s", around[quoting].before, number,
                      around[quoting].after);
}

/* Whether the line of a verbatim document that `hole` was just added to would be its delimiter. */
static bool ends_document(const struct pattern *pattern, const struct hole *hole)
{
    const char *rest = pattern->text + hole->end;
    bool is_last = hole + 1 == pattern->holes + pattern->count;
    if (!is_last && !memchr(rest, '\n', hole[1].start - hole->end))
        return false; /* the line is not complete yet */
    size_t rest_length = strcspn(rest, "\n");

    const char *newline = memrchr(pattern->command.data, '\n', pattern->command.length);
    const char *line = newline ? newline + 1 : pattern->command.data;
    line += hole->around.strips_tabs ? strspn(line, "\t") : 0;
    for (; hole->around.strips_tabs && !*line && *rest == '\t'; rest++)
        rest_length--;
    const char *delimiter = sheaf_names_text(pattern->delimiters, hole->around.delimiter);
    size_t length = strlen(line);
    return strlen(delimiter) == length + rest_length && memcmp(delimiter, line, length) == 0 &&
           memcmp(delimiter + length, rest, rest_length) == 0;
}

/* Why the value that was just added cannot stand there, or NULL if it can. */
static const char *objection(const struct pattern *pattern, const struct hole *hole,
                             const char *value)
{
    const struct surroundings *around = &hole->around;
    if (around->accepts == ACCEPTS_INTEGER && !is_integer(value))
        return "the shell evaluates what stands there, so it must be a whole number";
    if (around->accepts == ACCEPTS_PLAIN && !is_plain(value))
        return "no quoting is sure to hold there; assign it to a shell variable first";
    if (around->quoting == QUOTING_VERBATIM &&
        (strchr(value, '\n') || (around->strips_tabs && *value == '\t') ||
         ends_document(pattern, hole)))
        return "it would change the here-document's lines; leave its delimiter unquoted";
    return NULL;
}

static const char *value_for(struct sheaf_ctx *ctx, struct pattern *pattern,
                             const struct hole *hole, const char *const *values)
{
    const char *value = values[hole->placeholder.name];
    if (pattern->command.length > SHEAF_MAX_LINE)
        sheaf_fail(ctx, "the command is longer than the limit of %s",
                   sheaf_show_size(SHEAF_MAX_LINE).text);
    else if (!value)
        sheaf_fail(ctx, "there is no value for %.*s", (int)(hole->end - hole->start),
                   pattern->text + hole->start);
    else
        return placeholder_cut(ctx, &hole->placeholder, value, &pattern->cut);
    return NULL;
}

static int add_assignments(struct sheaf_ctx *ctx, struct pattern *pattern,
                           const char *const *values)
{
    for (size_t i = 0; i < pattern->count; i++) {
        if (!uses_variable(&pattern->holes[i]))
            continue;
        const char *value = value_for(ctx, pattern, &pattern->holes[i], values);
        if (!value)
            return -1;
        sheaf_text_printf(&pattern->command, VARIABLE "%zu=", i + 1);
        sheaf_text_add_word(&pattern->command, value);
        sheaf_text_add(&pattern->command, "; ");
    }
    return 0;
}

const char *pattern_fill(struct sheaf_ctx *ctx, struct pattern *pattern, const char *const *values)
{
    struct sheaf_text *command = &pattern->command;
    sheaf_text_clear(command);
    if (add_assignments(ctx, pattern, values) < 0)
        return NULL;

    size_t copied = 0;
    for (size_t i = 0; i < pattern->count; i++) {
        const struct hole *hole = &pattern->holes[i];
        sheaf_text_add_bytes(command, pattern->text + copied, hole->start - copied);
        copied = hole->end;
        if (uses_variable(hole)) {
            add_reference(command, hole->around.quoting, i + 1);
            continue;
        }
        const char *value = value_for(ctx, pattern, hole, values);
        if (!value)
            return NULL;
        add_in_place(command, &hole->around, value);
        if (!sheaf_text_get(ctx, command))
            return NULL;
        const char *reason = objection(pattern, hole, value);
        if (reason) {
            sheaf_fail(ctx, "%.*s cannot be \"%.200s\": %s", (int)(hole->end - hole->start),
                       pattern->text + hole->start, value, reason);
            return NULL;
        }
    }
    sheaf_text_add(command, pattern->text + copied);
    return sheaf_text_get(ctx, command);
}

void pattern_free(struct pattern *pattern)
{
    free(pattern->holes);
    sheaf_names_free(pattern->delimiters);
    sheaf_text_free(&pattern->command);
    sheaf_text_free(&pattern->cut);
}
