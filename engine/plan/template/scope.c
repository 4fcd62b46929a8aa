#include "engine/plan/template/scope.h"
#include <string.h>
#include <sys/param.h>

static int learn_axis_names(struct scope *self)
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

static int learn_bound_names(struct scope *self)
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
        self->binding_name[i] = code < self->first_bound ? SHEAF_NONE : code;
    }
    return 0;
}

static int learn_positions(struct scope *self)
{
    const struct sheaf_workflow *source = self->source;
    struct sheaf_names *names = self->vocabulary.names;
    if (!(self->vocabulary.has_arguments = source->bindings.are_arguments))
        return 0;
    for (uint32_t task = 0; task < source->count; task++)
        self->positions =
            MAX(self->positions, sheaf_task_list(source, task, SHEAF_TASK_VALUES).count);
    for (uint32_t i = 1; i <= self->positions; i++) {
        struct sheaf_shown name = sheaf_show_integer(i);
        if (sheaf_names_add(names, name.text, strlen(name.text)) < self->first_bound)
            return sheaf_fail(self->ctx, "--with names \"%u\", but so does a value's place", i);
    }
    sheaf_names_add(names, "#", 1);
    return sheaf_names_add(names, "%", 1) == SHEAF_NONE || sheaf_fault(self->ctx) ? -1 : 0;
}

static int learn_sheet_names(struct scope *self, const struct sheaf_names *names)
{
    for (uint32_t i = 0; i < sheaf_names_count(names); i++) {
        const char *name = sheaf_names_text(names, i);
        uint32_t code = vocabulary_add_folded(&self->vocabulary, name, strlen(name));
        if (code == SHEAF_NONE)
            return -1;
        if (code < self->axes.count)
            return sheaf_fail(self->ctx,
                              "--with names \"%s\", but so does a source of the steps; to replace "
                              "that, use --each",
                              name);
    }
    self->first_bound = sheaf_names_count(self->vocabulary.names);
    return 0;
}

int scope_open(struct scope *scope, struct sheaf_ctx *ctx, const struct sheaf_workflow *source,
               const char *const *with, const struct sheaf_names *sheet_names)
{
    *scope = (struct scope){.ctx = ctx, .source = source, .vocabulary.names = sheaf_names_new(ctx)};
    if (!scope->vocabulary.names || axes_parse(ctx, &scope->axes, with) < 0 ||
        learn_axis_names(scope) < 0 || learn_sheet_names(scope, sheet_names) < 0 ||
        learn_positions(scope) < 0 || learn_bound_names(scope) < 0)
        return -1;
    uint32_t names = sheaf_names_count(scope->vocabulary.names);
    scope->values = sheaf_alloc(ctx, names, sizeof *scope->values);
    scope->used = sheaf_alloc(ctx, names, sizeof *scope->used);
    return scope->values && scope->used ? 0 : -1;
}

void scope_close(struct scope *scope)
{
    axes_free(&scope->axes);
    sheaf_names_free(scope->vocabulary.names);
    free(scope->binding_name);
    free(scope->values);
    free(scope->used);
}

void scope_lend(struct scope *scope, uint32_t task, bool lend)
{
    const struct list_column *bindings = &scope->source->bindings.items;
    struct sheaf_span own = sheaf_groups_get(&bindings->lists, task);
    for (uint32_t i = 0; i < own.count; i++) {
        const char *binding = sheaf_names_text(bindings->names, own.at[i]);
        uint32_t name = scope->binding_name[own.at[i]];
        if (name != SHEAF_NONE)
            scope->values[name] = lend ? strchr(binding, BINDING_SEPARATOR) + 1 : NULL;
    }
}

int scope_add_swept(const struct scope *scope, struct sheaf_workflow *flow, uint32_t task)
{
    for (uint32_t i = 0; i < scope->axes.count; i++)
        sheaf_task_append_pair(flow, task, SHEAF_TASK_VALUES, scope->axes.at[i].name,
                               scope->values[i]);
    return workflow_result(flow, 0);
}

int scope_fail_within(const struct scope *scope, uint32_t task)
{
    const struct sheaf_workflow *source = scope->source;
    if (source->line[task])
        return sheaf_fail_within(scope->ctx, "%s:%u", source->source, source->line[task]);
    return sheaf_fail_within(scope->ctx, "%s: task \"%s\"", source->source,
                             sheaf_task_id(source, task));
}

void scope_warn_of_unused_axes(const struct scope *scope)
{
    for (uint32_t i = 0; i < scope->axes.count; i++)
        if (!scope->used[i])
            sheaf_warn(scope->ctx, "--with: no command holds {%s}, so its values only repeat them",
                       scope->axes.at[i].name);
}
