#include "engine/plan/template/template.h"
#include "engine/plan/derive.h"
#include "engine/plan/template/pattern.h"
#include "engine/plan/template/scope.h"
#include "engine/plan/template/unfilled.h"
#include "engine/settings/run_names.h"
#include <string.h>
#include <sys/stat.h>

struct expansion {
    struct sheaf_ctx *ctx;
    struct sheaf_workflow *source;
    const char *command; /* NULL to use each task's own */
    struct scope scope;
    struct pattern pattern, path;
    uint32_t task; /* of the source, whose values fill {} */
    struct sheaf_shown number;
};

static int check_size(const struct expansion *self)
{
    uint64_t copies = self->scope.axes.combinations;
    uint32_t tasks = sheaf_task_count(self->source), edges = sheaf_edge_count(self->source);
    if (tasks > 0 && copies > SHEAF_MAX_TASKS / tasks)
        return sheaf_fail(self->ctx, "--with would make more than the limit of %s tasks",
                          sheaf_show_count(SHEAF_MAX_TASKS).text);
    if (edges > 0 && copies > SHEAF_MAX_EDGES / edges)
        return sheaf_fail(self->ctx, "--with would make more than the limit of %s edges",
                          sheaf_show_count(SHEAF_MAX_EDGES).text);
    return 0;
}

static int scan(struct expansion *self, const char *text)
{
    if (pattern_scan(self->ctx, &self->pattern, &self->scope.vocabulary, text) < 0)
        return -1;
    for (size_t i = 0; i < self->pattern.count; i++)
        if (self->pattern.holes[i].placeholder.name != SHEAF_NONE)
            self->scope.used[self->pattern.holes[i].placeholder.name] = true;
    return 0;
}

static int prepare(struct expansion *self, const char *const *with)
{
    if (scope_open(&self->scope, self->ctx, self->source, with, NULL) < 0 || check_size(self) < 0)
        return -1;
    const struct vocabulary *vocabulary = &self->scope.vocabulary;
    if (!self->command) {
        bool may_hold_any = self->source->bindings.has_command_column || self->scope.axes.count > 0;
        return may_hold_any && warn_of_idle_placeholder(self->ctx, self->source, vocabulary) < 0
                   ? -1
                   : 0;
    }
    if (self->source->count > 0 && sheaf_names_count(vocabulary->names) > 0 &&
        warn_of_unfilled(self->ctx, vocabulary, self->command,
                         vocabulary->has_arguments ? "the command" : "--command") < 0)
        return -1;
    return scan(self, self->command);
}

/* One-liners. */

static int64_t count_values(void *state, const struct hole *first, const struct hole *end)
{
    const struct expansion *self = state;
    (void)first, (void)end;
    return sheaf_task_list(self->source, self->task, SHEAF_TASK_VALUES).count;
}

static const char *value_at(void *state, const struct hole *hole, uint64_t index)
{
    const struct expansion *self = state;
    (void)hole;
    uint32_t code = sheaf_task_list(self->source, self->task, SHEAF_TASK_VALUES).at[index];
    return strchr(sheaf_list_text(self->source, SHEAF_TASK_VALUES, code), '=') + 1;
}

/* The last task may have fewer values than there are places. */
static void lend_positions(struct expansion *self, uint32_t copy)
{
    const char **values = self->scope.values + self->scope.first_bound;
    for (uint32_t i = 0; i < self->scope.positions; i++)
        *values++ = i < count_values(self, NULL, NULL) ? value_at(self, NULL, i) : "";
    self->number = sheaf_show_integer((int64_t)copy + 1);
    *values++ = self->number.text;
    *values = slot_value;
}

/* A table's cells are not taken for inputs, since it has a column for those. */
static int add_named_files(struct expansion *self, struct sheaf_workflow *flow, uint32_t copy)
{
    struct sheaf_span own = sheaf_task_list(self->source, self->task, SHEAF_TASK_VALUES);
    for (uint32_t i = 0; i < own.count; i++) {
        const char *pair = sheaf_list_text(self->source, SHEAF_TASK_VALUES, own.at[i]);
        const char *path = pair + strspn(pair, "0123456789");
        struct stat status;
        if (*path++ == '=' && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
            sheaf_task_append(flow, copy, SHEAF_TASK_INPUTS, path) < 0)
            return -1;
    }
    return 0;
}

/* Tasks. */

/* Gives `copy`, which may be the task itself, the command for the source's `task`. */
static int set_command(struct expansion *self, uint32_t task, struct sheaf_workflow *flow,
                       uint32_t copy)
{
    self->task = task;
    if (self->scope.vocabulary.has_arguments)
        lend_positions(self, copy);
    if (self->command) {
        /* What kept the reader's command from running no longer applies. */
        sheaf_task_set_text(flow, copy, SHEAF_TASK_OBSTACLE, NULL);
    } else {
        const char *own = sheaf_task_text(self->source, task, SHEAF_TASK_COMMAND);
        if (scan(self, own ? own : "") < 0)
            return -1;
        if (self->pattern.count == 0)
            return 0;
    }
    struct lists lists = {count_values, value_at, self};
    const char *command =
        pattern_fill(self->ctx, &self->pattern, (struct filling){self->scope.values, &lists, 0});
    return command ? sheaf_task_set_text(flow, copy, SHEAF_TASK_COMMAND, command)
                   : scope_fail_within(&self->scope, task);
}

/* Where files count, copies must not all claim one output. The copy is the latest task. */
static int fill_paths(struct expansion *self, uint32_t task, struct sheaf_workflow *flow,
                      enum sheaf_list_field field)
{
    struct list_column *column = &flow->list[field];
    uint32_t count = sheaf_task_list(self->source, task, field).count;
    for (size_t i = column->added.count - count; i < column->added.count; i++) {
        uint32_t *code = &column->added.at[i].item;
        const char *path = sheaf_names_text(column->names, *code);
        if (pattern_scan_plain(self->ctx, &self->path, &self->scope.vocabulary, path) < 0 ||
            !(path = pattern_fill(self->ctx, &self->path,
                                  (struct filling){.values = self->scope.values})))
            return scope_fail_within(&self->scope, task);
        if ((*code = sheaf_names_add(column->names, path, strlen(path))) == SHEAF_NONE)
            return -1;
    }
    return 0;
}

static int add_task(struct expansion *self, struct sheaf_workflow *flow, uint32_t task,
                    const char *id)
{
    uint32_t copy = workflow_copy_task(flow, self->source, task, id);
    if (copy == SHEAF_NONE || set_command(self, task, flow, copy) < 0)
        return -1;
    if (self->source->bindings.heeds_files &&
        (fill_paths(self, task, flow, SHEAF_TASK_INPUTS) < 0 ||
         fill_paths(self, task, flow, SHEAF_TASK_OUTPUTS) < 0 ||
         add_named_files(self, flow, copy) < 0))
        return -1;
    return scope_add_swept(&self->scope, flow, copy);
}

static int add_copy(struct expansion *self, struct sheaf_workflow *flow, uint64_t combination,
                    struct sheaf_text *id)
{
    uint32_t first = sheaf_task_count(flow), tasks = sheaf_task_count(self->source);
    struct sheaf_shown number = sheaf_show_integer((int64_t)combination + 1);
    bool is_bare = self->scope.axes.count > 0 && !self->source->bindings.are_arguments &&
                   strcmp(self->source->source, NO_INPUT) == 0;
    axes_choose(&self->scope.axes, combination, self->scope.values);
    for (uint32_t task = 0; task < tasks; task++) {
        sheaf_text_clear(id);
        sheaf_text_add(id, is_bare ? "" : sheaf_task_id(self->source, task));
        if (self->scope.axes.count > 0) {
            sheaf_text_add(id, is_bare ? "" : ".");
            sheaf_text_add(id, number.text);
        }
        scope_lend(&self->scope, task, true);
        if (!sheaf_text_get(self->ctx, id) || add_task(self, flow, task, id->data) < 0)
            return -1;
        scope_lend(&self->scope, task, false);
    }
    for (uint32_t task = 0; task < tasks; task++) {
        struct sheaf_span parents = sheaf_task_parents(self->source, task);
        for (uint32_t i = 0; i < parents.count; i++)
            if (sheaf_edge_add(flow, first + parents.at[i], first + task) < 0)
                return -1;
    }
    return 0;
}

static struct sheaf_workflow *multiply(struct expansion *self)
{
    SHEAF_AUTOTEXT struct sheaf_text id = {0};
    struct sheaf_workflow *flow = workflow_derive(self->ctx, self->source);
    if (!flow)
        return NULL;
    flow->sweeps = self->scope.axes.count;
    int status = 0;
    for (uint64_t i = 0; status == 0 && i < self->scope.axes.combinations; i++)
        status = add_copy(self, flow, i, &id);
    if (status == 0 && sheaf_workflow_finish(flow) == 0)
        return flow;
    sheaf_workflow_free(flow);
    return NULL;
}

static struct sheaf_workflow *fill_in_place(struct expansion *self)
{
    for (uint32_t task = 0; task < sheaf_task_count(self->source); task++) {
        scope_lend(&self->scope, task, true);
        if (set_command(self, task, self->source, task) < 0)
            return NULL;
        scope_lend(&self->scope, task, false);
    }
    return self->source;
}

/* A split reaches its command as standard input, and needs no placeholder. */
static void warn_of_same_command(const struct expansion *self)
{
    const struct scope *scope = &self->scope;
    uint32_t first = scope->first_bound, names = sheaf_names_count(scope->vocabulary.names);
    if (!self->command || first == names || self->source->count < 2 || self->source->split ||
        scope->vocabulary.has_arguments)
        return;
    for (uint32_t name = first; name < names; name++)
        if (scope->used[name])
            return;
    sheaf_warn(self->ctx,
               "--command holds no placeholder such as {%s}, so it is the same for "
               "every task",
               sheaf_names_text(scope->vocabulary.names, first));
}

static bool needs_copying(const struct expansion *self)
{
    const struct sheaf_workflow *source = self->source;
    return source->count > 0 && (self->scope.axes.count > 0 || source->bindings.heeds_files);
}

struct sheaf_workflow *template_apply(struct sheaf_ctx *ctx, struct sheaf_workflow *flow,
                                      const char *command, const char *const *with)
{
    bool fills = command || (with && *with);
    if (!fills && !flow->bindings.has_command_column)
        return flow;
    struct expansion self = {.ctx = ctx, .source = flow, .command = command};
    struct sheaf_workflow *result = NULL;
    if (prepare(&self, with) == 0)
        result = !fills ? flow : needs_copying(&self) ? multiply(&self) : fill_in_place(&self);
    if (result && result->count > 0) {
        scope_warn_of_unused_axes(&self.scope);
        warn_of_same_command(&self);
    }
    scope_close(&self.scope);
    pattern_free(&self.pattern);
    pattern_free(&self.path);
    list_column_free(&flow->bindings.items);
    if (result != flow)
        sheaf_workflow_free(flow);
    return result;
}
