/* A pipeline: each section is a step, which the host makes into tasks. */
#include "../../common/path_words.h"
#include "entries.h"
#include <sheaf/format.h>
#include <string.h>
#include <strings.h>

#define STRICT "set -e -o pipefail; "

enum key {
    COMMAND,
    INPUTS,
    USES,
    OUTPUTS,
    AFTER,
    ENV,
    WORKDIR,
    SITE,
    WRAPPER,
    CORES,
    MEMORY,
    GPUS,
    RUNTIME,
    TIMEOUT,
    RETRIES,
    EACH,
    KEYS
};
static const char *const key_names[KEYS] = {
    "command", "inputs", "uses",   "outputs", "after",   "env",     "workdir", "site",
    "wrapper", "cores",  "memory", "gpus",    "runtime", "timeout", "retries", "each"};

struct setting {
    char *value; /* NULL if it is not given */
    uint64_t line;
};

struct reading {
    struct sheaf_ctx *ctx;
    struct sheaf_workflow *flow;
    struct entries entries;
    struct setting defaults[KEYS], own[KEYS];
    uint32_t step; /* the one at hand; SHEAF_NONE above the first */
};

#define FAIL_AT(self, line, ...)                                                                   \
    sheaf_fail_at((self)->ctx, sheaf_workflow_source((self)->flow), line, __VA_ARGS__)

static enum sheaf_match match(const char *suffix, const char *head, size_t length)
{
    (void)head, (void)length;
    return strcmp(suffix, "steps") == 0 ? SHEAF_MATCH_CONTENT : SHEAF_MATCH_NONE;
}

static int note_line(struct reading *self, enum key key, const struct setting *setting)
{
    static const char *const properties[] = {[COMMAND] = "line.command",
                                             [INPUTS] = "line.inputs",
                                             [USES] = "line.uses",
                                             [OUTPUTS] = "line.outputs"};
    return sheaf_task_append_pair(self->flow, self->step, SHEAF_TASK_PROPERTIES, properties[key],
                                  sheaf_show_integer((int64_t)setting->line).text);
}

/* One simple command fails by itself, and needs no shell's options, unless it runs others. */
static bool is_simple(const char *command)
{
    static const char *const runners[] = {". ", "source ", "eval "};
    for (size_t i = 0; i < SHEAF_COUNT_OF(runners); i++)
        if (strstr(command, runners[i]) == command)
            return false;
    return !strpbrk(command, "|;&(`\n");
}

static int set_command(struct reading *self, const struct setting *setting)
{
    const char *command = setting->value + strspn(setting->value, " \t\n");
    SHEAF_AUTOFREE char *whole =
        sheaf_asprintf(self->ctx, "%s%s", is_simple(command) ? "" : STRICT, command);
    if (!whole)
        return -1;
    unindent_documents(whole);
    return sheaf_task_set_text(self->flow, self->step, SHEAF_TASK_COMMAND, whole);
}

static int add_words(struct reading *self, enum key key, const struct setting *setting)
{
    SHEAF_AUTOTEXT struct sheaf_text words = {0};
    if (!split_path_words(setting->value, &words))
        return FAIL_AT(self, setting->line, "a quote in %s is never closed", key_names[key]);
    if (!sheaf_text_get(self->ctx, &words))
        return -1;
    enum sheaf_list_field field = key == ENV       ? SHEAF_TASK_ENV
                                  : key == OUTPUTS ? SHEAF_TASK_OUTPUTS
                                                   : SHEAF_TASK_INPUTS;
    uint32_t count = 0;
    for (size_t at = 0; at < words.length; at += strlen(words.data + at) + 1, count++) {
        const char *word = words.data + at;
        if (key == ENV && (!strchr(word, '=') || *word == '=' ||
                           (strchr(word, '$') && !strpbrk(setting->value, "'\\"))))
            return FAIL_AT(self, setting->line,
                           "env must be words such as A=1 B='x y'; nothing in them is expanded, so "
                           "put any $ in single quotes");
        if (sheaf_task_append(self->flow, self->step, field, word) < 0)
            return -1;
    }
    return key == USES ? sheaf_task_set_number(self->flow, self->step, SHEAF_TASK_USES, count) : 0;
}

/* A default does not make its own step wait. */
static int add_parents(struct reading *self, const struct setting *setting)
{
    const char *step = sheaf_task_id(self->flow, self->step);
    SHEAF_AUTOFREE char *copy = sheaf_strdup(self->ctx, setting->value);
    char *rest = copy;
    for (const char *name; rest && (name = strsep(&rest, " \t\n,"));)
        if (*name && (setting == &self->own[AFTER] || strcmp(name, step) != 0) &&
            sheaf_edge_add_ids(self->flow, name, step, setting->line) < 0)
            return -1;
    return copy ? 0 : -1;
}

static bool parse_number(enum key key, const char *text, double *value)
{
    int64_t whole = -1;
    if (key == RUNTIME || key == TIMEOUT)
        return sheaf_parse_duration(text, value);
    bool valid = key == MEMORY ? sheaf_parse_size(text, &whole) : sheaf_parse_integer(text, &whole);
    *value = (double)whole + (key == RETRIES);
    return valid && whole >= (key == CORES);
}

static int set_number(struct reading *self, enum key key, const struct setting *setting)
{
    static const struct {
        enum sheaf_number_field field;
        const char *expected;
    } numbers[] = {[CORES] = {SHEAF_TASK_CORES, "a whole number above 0"},
                   [MEMORY] = {SHEAF_TASK_MEMORY, "a size, such as 64M or 2GiB"},
                   [GPUS] = {SHEAF_TASK_GPUS, "a whole number"},
                   [RUNTIME] = {SHEAF_TASK_RUNTIME, "a duration, such as 90s or 1.5h"},
                   [TIMEOUT] = {SHEAF_TASK_TIMEOUT, "a duration, such as 90s or 1.5h"},
                   [RETRIES] = {SHEAF_TASK_TRIES, "a whole number"}};
    double value;
    if (!parse_number(key, setting->value, &value))
        return FAIL_AT(self, setting->line, "%s \"%s\" is not %s", key_names[key], setting->value,
                       numbers[key].expected);
    return sheaf_task_set_number(self->flow, self->step, numbers[key].field, value);
}

static int apply(struct reading *self, enum key key, const struct setting *setting)
{
    static const enum sheaf_text_field texts[] = {
        [WORKDIR] = SHEAF_TASK_DIRECTORY, [SITE] = SHEAF_TASK_SITE, [WRAPPER] = SHEAF_TASK_WRAPPER};
    if (key <= OUTPUTS && note_line(self, key, setting) < 0)
        return -1;
    if (key == COMMAND)
        return set_command(self, setting);
    if (key == AFTER)
        return add_parents(self, setting);
    if (key <= ENV)
        return add_words(self, key, setting);
    if (key <= WRAPPER)
        return sheaf_task_set_text(self->flow, self->step, texts[key], setting->value);
    return set_number(self, key, setting);
}

static void forget(struct setting settings[KEYS])
{
    for (enum key key = 0; key < KEYS; key++) {
        free(settings[key].value);
        settings[key].value = NULL;
    }
}

/* An empty value takes a default away. */
static int finish_step(struct reading *self)
{
    for (enum key key = 0; self->step != SHEAF_NONE && key < EACH; key++) {
        const struct setting *setting =
            self->own[key].value ? &self->own[key] : &self->defaults[key];
        bool is_given = setting->value && *setting->value;
        if (is_given && apply(self, key, setting) < 0)
            return -1;
        if (!is_given && key == COMMAND && !sheaf_workflow_has_template(self->flow))
            return sheaf_task_fail(
                self->ctx, self->flow, self->step,
                "has no command; write \"command = true\" for a step that only waits");
    }
    forget(self->own);
    return 0;
}

static int begin_step(struct reading *self)
{
    const struct entries *entry = &self->entries;
    const char *name = sheaf_text_get(self->ctx, &entry->name);
    if (finish_step(self) < 0)
        return -1;
    if (!*name || strpbrk(name, " \t,"))
        return FAIL_AT(self, entry->line, "a step's name is one word, such as [align]");
    self->step = sheaf_task_add(self->flow, name, entry->line);
    return sheaf_task_set_text(self->flow, self->step, SHEAF_TASK_KIND, name);
}

/* Blanks out, in place, what follows a # at the start of a word on each line. */
static char *drop_comments(char *value)
{
    for (char *hash = value; (hash = strchr(hash, '#'));) {
        size_t length = strcspn(hash, "\n");
        if (hash == value || strchr(" \t\n", hash[-1]))
            memset(hash, ' ', length);
        else
            hash++;
    }
    return value;
}

static int add_sources(struct reading *self, char *value)
{
    uint64_t line = self->entries.line;
    bool any = false;
    if (self->step != SHEAF_NONE)
        return FAIL_AT(
            self, line,
            "each belongs above the first step; a step takes only the values that it names");
    for (char *rest = drop_comments(value), *source; (source = strsep(&rest, "\n")); line++) {
        any |= *(source = sheaf_trim(source)) != '\0';
        if (*source && sheaf_workflow_add_source(self->flow, source, line) < 0)
            return -1;
    }
    return any ? 0
               : FAIL_AT(self, self->entries.line,
                         "each is empty; name a table, or write NAME=a,b,c");
}

static int refuse_key(struct reading *self, const char *name)
{
    const char *nearest = sheaf_nearest(name, key_names, KEYS);
    if (nearest)
        return FAIL_AT(self, self->entries.line, "a step has no key \"%s\"; did you mean \"%s\"?",
                       name, nearest);
    return FAIL_AT(self, self->entries.line,
                   "a step has no key \"%.60s\"; indent a line to continue a value", name);
}

static int take_setting(struct reading *self)
{
    const struct entries *entry = &self->entries;
    enum key key = 0;
    while (key < KEYS && strcasecmp(entry->name.data, key_names[key]) != 0)
        key++;
    if (key == KEYS)
        return refuse_key(self, entry->name.data);
    SHEAF_AUTOFREE char *value = sheaf_strdup(self->ctx, sheaf_text_get(self->ctx, &entry->value));
    if (!value || key == EACH)
        return value ? add_sources(self, value) : -1;
    struct setting *setting = self->step == SHEAF_NONE ? &self->defaults[key] : &self->own[key];
    if (setting->value)
        return FAIL_AT(self, entry->line, "%s is already set on line %s", key_names[key],
                       sheaf_show_integer((int64_t)setting->line).text);
    bool may_quote = key <= OUTPUTS || key == ENV;
    *setting = (struct setting){
        sheaf_strdup(self->ctx, sheaf_trim(may_quote ? value : drop_comments(value))), entry->line};
    return setting->value ? 0 : -1;
}

static int read_steps(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow)
{
    struct reading self = {
        .ctx = ctx, .flow = flow, .entries = {.ctx = ctx, .in = in}, .step = SHEAF_NONE};
    sheaf_workflow_hold_steps(flow);
    int more;
    while ((more = entries_next(&self.entries)) > 0)
        if ((more = self.entries.is_header ? begin_step(&self) : take_setting(&self)) < 0)
            break;
    if (more == 0 && self.step == SHEAF_NONE && self.defaults[COMMAND].value)
        more = FAIL_AT(&self, self.defaults[COMMAND].line,
                       "this command is in no step; put a line such as [align] above it");
    if (more == 0)
        more = finish_step(&self);
    forget(self.own);
    forget(self.defaults);
    entries_free(&self.entries);
    return more;
}

static const struct sheaf_format ops = {.match = match, .read = read_steps};
SHEAF_FORMAT(ops, .name = "steps", .summary = "A pipeline: steps that run for each row of a sheet");
