#include "engine/plan/arguments.h"
#include "engine/kinds/format.h"
#include "engine/settings/choices.h"
#include <string.h>
#include <sys/param.h>

struct value {
    uint32_t code;
    uint32_t place; /* its line, or its number in a list */
};

/* A source that is paired with the one before advances together with it. */
struct source {
    const char *path; /* NULL for a list */
    struct value *at;
    size_t count, capacity;
    bool is_paired;
    uint64_t length, stride; /* of its run of paired sources: its steps, and the tasks to a step */
};

struct sources {
    struct sheaf_ctx *ctx;
    struct sheaf_names *values;
    struct source *at;
    size_t count, capacity;
};

static int begin_source(struct sources *self, bool is_paired)
{
    if (is_paired && self->count == 0) {
        sheaf_fail(self->ctx, ":::+ and ::::+ pair with the values before them; begin with :::");
        return -1;
    }
    if (SHEAF_RESERVE(self->ctx, self->at, self->capacity, self->count + 1) < 0)
        return -1;
    self->at[self->count++] = (struct source){.is_paired = is_paired};
    return 0;
}

/* `line` is 0 for a value in a list. */
static int add_value(struct sources *self, const char *value, uint32_t line)
{
    struct source *source = &self->at[self->count - 1];
    uint32_t code = sheaf_names_add(self->values, value, strlen(value));
    if (code == SHEAF_NONE ||
        SHEAF_RESERVE(self->ctx, source->at, source->capacity, source->count + 1) < 0)
        return -1;
    source->at[source->count] = (struct value){code, line ? line : (uint32_t)source->count + 1};
    source->count++;
    return 0;
}

static int add_file(struct sources *self, const char *path)
{
    struct sheaf_workflow *list = sheaf_workflow_new(self->ctx, path);
    if (!list)
        return -1;
    self->at[self->count - 1].path = path;
    list->bindings = (struct bindings){.command = "{}", .replace_commands = true};
    struct choice format = format_choice(self->ctx, "values_from", NULL, NULL);
    int result = format_read(self->ctx, format.text, format.origin, path, list) < 0
                     ? -1
                     : sheaf_workflow_finish(list);
    for (uint32_t task = 0; result == 0 && task < list->count; task++) {
        struct sheaf_span own = sheaf_task_list(list, task, SHEAF_TASK_VALUES);
        const char *pair = own.count == 1 ? sheaf_list_text(list, SHEAF_TASK_VALUES, *own.at) : "";
        result = strchr(pair, '=') ? add_value(self, strchr(pair, '=') + 1, list->line[task])
                                   : sheaf_task_fail(self->ctx, list, task, "is not one value");
    }
    sheaf_workflow_free(list);
    return result;
}

static int parse_sources(struct sources *self, const char *const *words)
{
    bool are_files = false, is_paired = false;
    for (int result = 0; *words; words++) {
        size_t colons = strspn(*words, ":");
        if ((colons == 3 || colons == 4) &&
            (!(*words)[colons] || strcmp(*words + colons, "+") == 0)) {
            are_files = colons == 4;
            is_paired = (*words)[colons] == '+';
            result = are_files ? 0 : begin_source(self, is_paired);
        } else if (are_files) {
            result = begin_source(self, is_paired) < 0 ? -1 : add_file(self, *words);
        } else {
            result = self->count ? add_value(self, *words, 0)
                                 : sheaf_fail(self->ctx, "values must follow :::");
        }
        if (result < 0)
            return -1;
    }
    return self->count ? 0 : sheaf_fail(self->ctx, ":::: needs a file of values, or - for stdin");
}

/* A skipped line in only one of two paired sources would shift every pair after it. */
static int check_in_step(struct sheaf_ctx *ctx, const struct source *one,
                         const struct source *other)
{
    for (size_t i = 0; i < MIN(one->count, other->count); i++) {
        uint32_t here = one->at[i].place, there = other->at[i].place;
        if (here != there)
            return sheaf_fail_at(ctx, here > there ? one->path : other->path, MIN(here, there),
                                 "this line has no value, but what it is paired with has one");
    }
    return 0;
}

/* Returns how many combinations there are, or -1. The last source changes fastest. */
static int64_t measure(struct sources *self)
{
    uint64_t total = 1;
    for (size_t end = self->count, first; end > 0; end = first) {
        uint64_t least = UINT64_MAX, most = 0;
        first = end;
        do {
            first--;
            if (self->at[first].is_paired &&
                check_in_step(self->ctx, &self->at[first - 1], &self->at[first]) < 0)
                return -1;
            least = MIN(least, self->at[first].count);
            most = MAX(most, self->at[first].count);
        } while (self->at[first].is_paired);
        if (least < most)
            sheaf_warn(self->ctx, ":::+ pairs %s values with %s, so the rest are left out",
                       sheaf_show_count(least).text, sheaf_show_count(most).text);
        for (size_t i = first; i < end; i++) {
            self->at[i].length = least;
            self->at[i].stride = total;
        }
        if ((total *= least) > SHEAF_MAX_TASKS)
            return sheaf_fail(self->ctx, "the values would make more than the limit of %s tasks",
                              sheaf_show_count(SHEAF_MAX_TASKS).text);
    }
    return (int64_t)total;
}

int arguments_read(struct sheaf_workflow *flow, const char *const *arguments)
{
    struct sources self = {.ctx = flow->ctx, .values = sheaf_names_new(flow->ctx)};
    int64_t total = self.values && parse_sources(&self, arguments) == 0 ? measure(&self) : -1;
    for (int64_t row = 0; row < total && !flow->failed; row++) {
        uint32_t task = sheaf_task_add(flow, NULL, (uint64_t)row + 1);
        for (const struct source *source = self.at; source < self.at + self.count; source++)
            sheaf_task_append_pair(
                flow, task, SHEAF_TASK_VALUES, sheaf_show_integer(source - self.at + 1).text,
                sheaf_names_text(self.values,
                                 source->at[(uint64_t)row / source->stride % source->length].code));
    }
    for (size_t i = 0; i < self.count; i++)
        free(self.at[i].at);
    free(self.at);
    sheaf_names_free(self.values);
    return total < 0 ? -1 : workflow_result(flow, 0);
}

char *arguments_template(struct sheaf_ctx *ctx, const char *command)
{
    if (!command)
        return sheaf_strdup(ctx, "eval {}");
    for (const char *brace = command; (brace = strchr(brace, '{')); brace++) {
        const char *rest = brace + 1 + strspn(brace + 1, "0123456789");
        rest += rest == brace + 1 && (*rest == '#' || *rest == '%');
        bool is_shells = brace > command && (brace[-1] == '$' || brace[-1] == '\\');
        if (!is_shells && rest[strspn(rest, "./")] == '}')
            return sheaf_strdup(ctx, command);
    }
    return sheaf_asprintf(ctx, "%s {}", command);
}
