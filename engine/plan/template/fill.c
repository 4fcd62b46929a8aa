/* Putting values in a pattern's holes. */
#include "engine/plan/template/pattern.h"
#include <sheaf/stream.h>
#include <string.h>

#define VARIABLE "sheaf_value"

const char slot_value[] = "$((SHEAF_SLOT+1))";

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

struct filler {
    struct sheaf_ctx *ctx;
    struct pattern *pattern;
    struct filling given;
};

#define HOLE_TEXT(pattern, hole) (int)((hole)->end - (hole)->start), (pattern)->text + (hole)->start

static const char *lead_of(const struct pattern *pattern, const struct hole *hole)
{
    return pattern->text + hole->end - 1 - hole->placeholder.lead_length;
}

static const char *item_for(struct filler *self, const struct hole *hole, uint64_t index)
{
    const struct lists *lists = self->given.lists;
    const char *item = lists->item(lists->state, hole, index);
    return item ? placeholder_cut(self->ctx, &hole->placeholder, item, &self->pattern->cut) : NULL;
}

/* Whether several items, joined, would mean what repeating their word means. */
static bool can_join(const struct pattern *pattern, const struct hole *hole)
{
    if (hole->around.by_variable && !hole->around.half_quoted)
        return false;
    return hole->placeholder.spread != STARRED ||
           (strchr(" \t\n", pattern->text[hole->start - 1]) &&
            strchr(" \t\n", pattern->text[hole->end]));
}

static const char *join_items(struct filler *self, const struct hole *hole)
{
    struct pattern *pattern = self->pattern;
    const struct lists *lists = self->given.lists;
    int64_t count = lists->count(lists->state, hole, hole + 1);
    if (count >= 0 && count != 1 && !can_join(pattern, hole))
        count = sheaf_fail(
            self->ctx,
            "%.*s cannot be several words there; write it as an argument, outside backquotes",
            HOLE_TEXT(pattern, hole));
    sheaf_text_clear(&pattern->joined);
    for (int64_t i = 0; i < count && pattern->joined.length <= SHEAF_MAX_LINE; i++) {
        const char *item = item_for(self, hole, (uint64_t)i);
        int lead = (int)hole->placeholder.lead_length;
        if (!item)
            return NULL;
        sheaf_text_printf(&pattern->joined, "%s%.*s%s%s", i ? " " : "", lead,
                          lead_of(pattern, hole), lead ? " " : "", item);
    }
    return count < 0 ? NULL : sheaf_text_get(self->ctx, &pattern->joined);
}

static const char *value_for(struct filler *self, const struct hole *hole)
{
    struct pattern *pattern = self->pattern;
    enum spread spread = hole->placeholder.spread;
    if (pattern->command.length > SHEAF_MAX_LINE) {
        sheaf_fail(self->ctx, "the command is longer than the limit of %s%s",
                   sheaf_show_size(SHEAF_MAX_LINE).text,
                   spread == ONE_VALUE || spread == ALL_VALUES
                       ? ""
                       : "; read the paths from the file $SHEAF_INPUTS instead");
        return NULL;
    }
    if (spread != ONE_VALUE)
        return hole->joins ? join_items(self, hole) : item_for(self, hole, self->given.item);
    const char *value = self->given.values[hole->placeholder.name];
    if (value == slot_value)
        return value;
    if (value)
        return placeholder_cut(self->ctx, &hole->placeholder, value, &pattern->cut);
    sheaf_fail(self->ctx, "there is no value for %.*s", HOLE_TEXT(pattern, hole));
    return NULL;
}

static int add_assignments(struct filler *self)
{
    struct pattern *pattern = self->pattern;
    for (size_t i = 0; i < pattern->count; i++) {
        if (!uses_variable(&pattern->holes[i]))
            continue;
        const char *value = value_for(self, &pattern->holes[i]);
        if (!value)
            return -1;
        sheaf_text_printf(&pattern->command, VARIABLE "%zu=", i + 1);
        (value == slot_value ? sheaf_text_add : sheaf_text_add_word)(&pattern->command, value);
        sheaf_text_add(&pattern->command, "; ");
    }
    return 0;
}

static int add_slot(struct filler *self, const struct hole *hole)
{
    static const char *const forms[][2] = {[QUOTING_NONE] = {"", ""},
                                           [QUOTING_SINGLE] = {"'", "'"},
                                           [QUOTING_DOUBLE] = {"", ""},
                                           [QUOTING_DOLLAR] = {"'", "$'"}};
    enum quoting quoting = hole->around.quoting;
    if (quoting == QUOTING_VERBATIM)
        return sheaf_fail(self->ctx, "{%%} is not known until the task starts; leave the "
                                     "here-document's delimiter unquoted");
    sheaf_text_printf(&self->pattern->command, "%s%s%s", forms[quoting][0], slot_value,
                      forms[quoting][1]);
    return 0;
}

static int fill_hole(struct filler *self, const struct hole *hole)
{
    struct pattern *pattern = self->pattern;
    if (uses_variable(hole)) {
        add_reference(&pattern->command, hole->around.quoting, (size_t)(hole - pattern->holes) + 1);
        return 0;
    }
    const char *value = value_for(self, hole);
    if (!value)
        return -1;
    if (value == slot_value)
        return add_slot(self, hole);
    if (pattern->is_plain) {
        sheaf_text_add(&pattern->command, value);
        return 0;
    }
    add_in_place(&pattern->command, &hole->around, value);
    if (!sheaf_text_get(self->ctx, &pattern->command))
        return -1;
    const char *reason = objection(pattern, hole, value);
    if (reason)
        return sheaf_fail(self->ctx, "%.*s cannot be \"%.200s\": %s", HOLE_TEXT(pattern, hole),
                          value, reason);
    return 0;
}

static void copy_text(struct pattern *pattern, size_t from, size_t to)
{
    sheaf_text_add_bytes(&pattern->command, pattern->text + from, to - from);
}

static int add_word_once(struct filler *self, const struct hole *first, const struct hole *end)
{
    struct pattern *pattern = self->pattern;
    for (const struct hole *hole = first; hole < end; hole++) {
        char lead[LONGEST_NAME + 1] = "";
        if (hole->joins || hole->placeholder.lead_length == 0)
            continue;
        memcpy(lead, lead_of(pattern, hole), hole->placeholder.lead_length);
        sheaf_text_add_word(&pattern->command, lead);
        sheaf_text_add(&pattern->command, " ");
    }
    size_t copied = first->word_start;
    for (const struct hole *hole = first; hole < end; copied = hole++->end) {
        copy_text(pattern, copied, hole->start);
        if (fill_hole(self, hole) < 0)
            return -1;
    }
    copy_text(pattern, copied, first->word_end);
    return 0;
}

/* Returns the hole after the word, or NULL. */
static const struct hole *repeat_word(struct filler *self, const struct hole *first)
{
    struct pattern *pattern = self->pattern;
    const struct lists *lists = self->given.lists;
    const struct hole *end = first;
    for (; end < pattern->holes + pattern->count && end->start < first->word_end; end++) {
        if (end->joins) {
            sheaf_fail(self->ctx, "%.*s cannot be in a word that another list repeats",
                       HOLE_TEXT(pattern, end));
            return NULL;
        }
    }
    int64_t count = lists->count(lists->state, first, end);
    for (self->given.item = 0; (int64_t)self->given.item < count; self->given.item++) {
        sheaf_text_add(&pattern->command, self->given.item ? " " : "");
        if (add_word_once(self, first, end) < 0)
            return NULL;
    }
    return count < 0 ? NULL : end;
}

const char *pattern_fill(struct sheaf_ctx *ctx, struct pattern *pattern, struct filling filling)
{
    struct filler self = {ctx, pattern, filling};
    sheaf_text_clear(&pattern->command);
    if (add_assignments(&self) < 0)
        return NULL;
    size_t copied = 0;
    for (size_t i = 0; i < pattern->count;) {
        const struct hole *hole = &pattern->holes[i], *next = hole + 1;
        bool repeats = hole->word_end > 0;
        copy_text(pattern, copied, repeats ? hole->word_start : hole->start);
        copied = repeats ? hole->word_end : hole->end;
        if (repeats ? !(next = repeat_word(&self, hole)) : fill_hole(&self, hole) < 0)
            return NULL;
        i = (size_t)(next - pattern->holes);
    }
    sheaf_text_add(&pattern->command, pattern->text + copied);
    return sheaf_text_get(ctx, &pattern->command);
}

void pattern_free(struct pattern *pattern)
{
    free(pattern->holes);
    sheaf_names_free(pattern->delimiters);
    sheaf_text_free(&pattern->command);
    sheaf_text_free(&pattern->cut);
    sheaf_text_free(&pattern->joined);
}
