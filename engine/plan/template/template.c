#include "engine/plan/template/template.h"
#include "core/model/workflow.h"
#include "engine/plan/derive.h"
#include "engine/plan/template/pattern.h"
#include "engine/plan/template/with.h"
#include <string.h>

struct expansion {
    struct sheaf_ctx *ctx;
    struct sheaf_workflow *source;
    const char *command; /* NULL to use each task's own */
    struct axes axes;
    struct vocabulary vocabulary;
    struct pattern pattern;
    uint32_t *binding_name; /* for each of the source's bindings */
    const char **values;    /* for each name */
    bool *used;             /* for each name */
};

static int check_size(const struct expansion *self)
{
    uint64_t copies = self->axes.combinations;
    uint32_t tasks = sheaf_task_count(self->source), edges = sheaf_edge_count(self->source);
    if (tasks > 0 && copies > SHEAF_MAX_TASKS / tasks)
        return sheaf_fail(self->ctx, "--with would make more than the limit of %s tasks",
                          sheaf_show_count(SHEAF_MAX_TASKS).text);
    if (edges > 0 && copies > SHEAF_MAX_EDGES / edges)
        return sheaf_fail(self->ctx, "--with would make more than the limit of %s edges",
                          sheaf_show_count(SHEAF_MAX_EDGES).text);
    return 0;
}

static int learn_axis_names(struct expansion *self)
{
    for (uint32_t i = 0; i < self->axes.count; i++) {
        const char *name = self->axes.at[i].name;
        uint32_t code = sheaf_names_add(self->vocabulary.names, name, strlen(name));
        if (code == SHEAF_NONE)
            return -1;
        if (code < i)
            return sheaf_fail(self->ctx, "--with names \"%s\" twice; list its values in one", name);
    }
    self->vocabulary.exact_count = self->axes.count;
    return 0;
}

static int learn_bound_names(struct expansion *self)
{
    const struct sheaf_names *bindings = self->source->bindings.items.names;
    uint32_t count = bindings ? sheaf_names_count(bindings) : 0;
    if (!(self->binding_name = sheaf_alloc(self->ctx, count, sizeof *self->binding_name)))
        return -1;
    for (uint32_t i = 0; i < count; i++) {
        const char *name = sheaf_names_text(bindings, i);
        size_t length = (size_t)(strchr(name, BINDING_SEPARATOR) - name);
        uint32_t code = vocabulary_add_folded(&self->vocabulary, name, length);
        if (code == SHEAF_NONE)
            return -1;
        if (code < self->axes.count)
            return sheaf_fail(self->ctx, "--with names \"%s\", but so does %s; choose another name",
                              self->axes.at[code].name, self->source->source);
        self->binding_name[i] = code;
    }
    return 0;
}

static int scan(struct expansion *self, const char *text)
{
    if (pattern_scan(self->ctx, &self->pattern, &self->vocabulary, text) < 0)
        return -1;
    for (size_t i = 0; i < self->pattern.count; i++)
        self->used[self->pattern.holes[i].placeholder.name] = true;
    return 0;
}

static int prepare(struct expansion *self, const char *const *with)
{
    if (self->command && !self->command[strspn(self->command, " \t\n")]) {
        sheaf_fail(self->ctx, "--command is empty");
        return -1;
    }
    if (axes_parse(self->ctx, &self->axes, with) < 0 || check_size(self) < 0 ||
        !(self->vocabulary.names = sheaf_names_new(self->ctx)) || learn_axis_names(self) < 0 ||
        learn_bound_names(self) < 0)
        return -1;
    uint32_t names = sheaf_names_count(self->vocabulary.names);
    self->values = sheaf_alloc(self->ctx, names, sizeof *self->values);
    self->used = sheaf_alloc(self->ctx, names, sizeof *self->used);
    if (!self->values || !self->used)
        return -1;
    return self->command ? scan(self, self->command) : 0;
}

/* Lends the task's own values to `values`, or takes them back. */
static void lend_values(struct expansion *self, uint32_t task, bool lend)
{
    const struct list_column *bindings = &self->source->bindings.items;
    struct sheaf_span own = sheaf_groups_get(&bindings->lists, task);
    for (uint32_t i = 0; i < own.count; i++) {
        const char *binding = sheaf_names_text(bindings->names, own.at[i]);
        self->values[self->binding_name[own.at[i]]] =
            lend ? strchr(binding, BINDING_SEPARATOR) + 1 : NULL;
    }
}

static int fail_within_task(const struct expansion *self, uint32_t task)
{
    const struct sheaf_workflow *source = self->source;
    if (source->line[task])
        return sheaf_fail_within(self->ctx, "%s:%u", source->source, source->line[task]);
    return sheaf_fail_within(self->ctx, "%s: task \"%s\"", source->source,
                             sheaf_task_id(source, task));
}

/* Gives `copy`, which may be the task itself, the command for the source's `task`. */
static int set_command(struct expansion *self, uint32_t task, struct sheaf_workflow *flow,
                       uint32_t copy)
{
    if (self->command) {
        /* What kept the reader's command from running no longer applies. */
        sheaf_task_set_text(flow, copy, SHEAF_TASK_OBSTACLE, NULL);
    } else {
        const char *own = sheaf_task_text(self->source, task, SHEAF_TASK_COMMAND);
        if (!own)
            own = "";
        if (scan(self, own) < 0)
            return -1;
        if (self->pattern.count == 0)
            return 0;
    }
    lend_values(self, task, true);
    const char *command = pattern_fill(self->ctx, &self->pattern, self->values);
    lend_values(self, task, false);
    return command ? sheaf_task_set_text(flow, copy, SHEAF_TASK_COMMAND, command)
                   : fail_within_task(self, task);
}

static int add_swept_values(const struct expansion *self, struct sheaf_workflow *flow,
                            uint32_t copy)
{
    for (uint32_t i = 0; i < self->axes.count; i++)
        sheaf_task_append_pair(flow, copy, SHEAF_TASK_VALUES, self->axes.at[i].name,
                               self->values[i]);
    return workflow_result(flow, 0);
}

static int add_copy(struct expansion *self, struct sheaf_workflow *flow, uint64_t combination,
                    struct sheaf_text *id)
{
    uint32_t first = sheaf_task_count(flow), tasks = sheaf_task_count(self->source);
    struct sheaf_shown number = sheaf_show_integer((int64_t)combination + 1);
    axes_choose(&self->axes, combination, self->values);
    for (uint32_t task = 0; task < tasks; task++) {
        sheaf_text_clear(id);
        sheaf_text_add(id, sheaf_task_id(self->source, task));
        sheaf_text_add(id, ".");
        sheaf_text_add(id, number.text);
        if (!sheaf_text_get(self->ctx, id) ||
            workflow_copy_task(flow, self->source, task, id->data) == SHEAF_NONE ||
            set_command(self, task, flow, first + task) < 0 ||
            add_swept_values(self, flow, first + task) < 0)
            return -1;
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
    flow->sweeps = self->axes.count;
    int status = 0;
    for (uint64_t i = 0; status == 0 && i < self->axes.combinations; i++)
        status = add_copy(self, flow, i, &id);
    if (status == 0 && sheaf_workflow_finish(flow) == 0)
        return flow;
    sheaf_workflow_free(flow);
    return NULL;
}

static struct sheaf_workflow *fill_in_place(struct expansion *self)
{
    for (uint32_t task = 0; task < sheaf_task_count(self->source); task++)
        if (set_command(self, task, self->source, task) < 0)
            return NULL;
    return self->source;
}

/* Repeating a command may be just what is wanted, so none of this is refused. */
static void warn_of_unused_names(const struct expansion *self)
{
    for (uint32_t i = 0; i < self->axes.count; i++)
        if (!self->used[i])
            sheaf_warn(self->ctx, "--with: no command holds {%s}, so its values only repeat them",
                       self->axes.at[i].name);

    /* A split reaches its command as standard input, and needs no placeholder. */
    uint32_t first = self->axes.count, names = sheaf_names_count(self->vocabulary.names);
    if (!self->command || first == names || self->source->count < 2 || self->source->split)
        return;
    for (uint32_t name = first; name < names; name++)
        if (self->used[name])
            return;
    sheaf_warn(self->ctx,
               "--command holds no placeholder such as {%s}, so it is the same for "
               "every task",
               sheaf_names_text(self->vocabulary.names, first));
}

struct sheaf_workflow *template_apply(struct sheaf_ctx *ctx, struct sheaf_workflow *flow,
                                      const char *command, const char *const *with)
{
    if (!command && (!with || !*with))
        return flow;
    struct expansion self = {.ctx = ctx, .source = flow, .command = command};
    struct sheaf_workflow *result = NULL;
    if (prepare(&self, with) == 0 &&
        (!command || placeholder_check_spelling(ctx, &self.vocabulary, command) == 0))
        result = self.axes.count > 0 && flow->count > 0 ? multiply(&self) : fill_in_place(&self);
    if (result && result->count > 0)
        warn_of_unused_names(&self);

    axes_free(&self.axes);
    pattern_free(&self.pattern);
    sheaf_names_free(self.vocabulary.names);
    free(self.binding_name);
    free(self.values);
    free(self.used);
    list_column_free(&flow->bindings.items);
    if (result != flow)
        sheaf_workflow_free(flow);
    return result;
}
