#include "engine/plan/steps/pipeline.h"
#include "engine/plan/derive.h"
#include "engine/plan/steps/step.h"
#include "engine/settings/settings.h"
#include <stdio.h>

/* All that may name a column, which helps a table's reader to find its header. */
static void gather_templates(const struct pipeline *self, struct sheaf_text *text)
{
    static const enum sheaf_list_field lists[] = {SHEAF_TASK_INPUTS, SHEAF_TASK_OUTPUTS,
                                                  SHEAF_TASK_ENV};
    enum { ENOUGH = 1 << 16 };
    const struct sheaf_workflow *source = self->source;
    sheaf_text_add(text, self->command ? self->command : "");
    for (size_t i = 0; i < SHEAF_COUNT_OF(lists); i++)
        for (uint32_t code = 0;
             code < sheaf_list_code_limit(source, lists[i]) && text->length < ENOUGH; code++)
            sheaf_text_printf(text, " %s", sheaf_list_text(source, lists[i], code));
    for (uint32_t task = 0; task < source->count && text->length < 2 * (size_t)ENOUGH; task++)
        if (sheaf_task_text(source, task, SHEAF_TASK_COMMAND))
            sheaf_text_printf(text, " %s", sheaf_task_text(source, task, SHEAF_TASK_COMMAND));
}

static int prepare_steps(struct pipeline *self, struct step *steps)
{
    uint64_t room = SHEAF_MAX_TASKS / self->scope.axes.combinations;
    for (uint32_t task = 0; task < self->source->count; task++) {
        if (step_prepare(self, &steps[task], task) < 0)
            return -1;
        uint64_t size = view_size(&self->views, &steps[task].view);
        if (size > room)
            return sheaf_task_fail(self->ctx, self->source, task,
                                   "would make more than the limit of %s tasks",
                                   sheaf_show_count(SHEAF_MAX_TASKS).text);
        steps[task].tasks = (uint32_t)size;
        room -= size;
    }
    return 0;
}

/* Each task waits for the other step's tasks from the same rows. */
static int add_edges(struct pipeline *self, const struct step *step, const struct step *above)
{
    size_t sheets = self->sheets.count;
    SHEAF_AUTOFREE uint32_t *rows = sheaf_alloc(self->ctx, 2 * sheets, sizeof *rows);
    for (uint32_t task = 0; rows && task < step->tasks; task++) {
        view_rows(&self->views, &step->view, task, rows);
        int64_t parents = views_match(&self->views, &step->view, rows, &above->view, false);
        if (parents < 0)
            return scope_fail_within(&self->scope, step->task);
        for (int64_t i = 0; i < parents; i++) {
            views_matched_rows(&self->views, (uint64_t)i, rows + sheets);
            uint64_t parent = view_index(&self->views, &above->view, rows + sheets);
            if (sheaf_edge_add(self->flow, above->first + (uint32_t)parent, step->first + task) < 0)
                return -1;
        }
    }
    return rows ? 0 : -1;
}

/* The whole pipeline, for one combination of --with. */
static int add_copy(struct pipeline *self, struct step *steps, uint64_t combination)
{
    char suffix[sizeof(struct sheaf_shown) + 1] = "";
    axes_choose(&self->scope.axes, combination, self->scope.values);
    if (self->scope.axes.count > 0)
        snprintf(suffix, sizeof suffix, ".%s", sheaf_show_integer((int64_t)combination + 1).text);
    for (uint32_t step = 0; step < self->source->count; step++)
        if (step_add_tasks(self, &steps[step], suffix) < 0)
            return -1;
    for (uint32_t step = 0; step < self->source->count; step++) {
        struct sheaf_span after = sheaf_task_parents(self->source, step);
        for (uint32_t i = 0; i < after.count; i++)
            if (add_edges(self, &steps[step], &steps[after.at[i]]) < 0)
                return -1;
    }
    return 0;
}

static void warn_of_unused_sheets(const struct pipeline *self)
{
    for (const struct sheet *sheet = self->sheets.at; sheet < self->sheets.at + self->sheets.count;
         sheet++) {
        bool is_used = false;
        for (uint32_t column = 0; column < sheet->width; column++)
            is_used |= self->scope.used[self->scope.axes.count + sheet->names[column]];
        if (!is_used && sheet->width > 0)
            sheaf_warn(self->ctx, "%s has no effect, since no step names a value such as {%s}",
                       sheet->source, sheaf_names_text(self->sheets.spellings, *sheet->names));
    }
}

static int expand(struct pipeline *self, struct step *steps,
                  const struct sheaf_read_options *options)
{
    SHEAF_AUTOTEXT struct sheaf_text templates = {0};
    gather_templates(self, &templates);
    if (!sheaf_text_get(self->ctx, &templates) ||
        sheets_read(&self->sheets, self->source, options->each,
                    sheaf_text_get(self->ctx, &templates)) < 0 ||
        scope_open(&self->scope, self->ctx, self->source, options->with, self->sheets.names) < 0 ||
        prepare_steps(self, steps) < 0 || !(self->flow = workflow_derive(self->ctx, self->source)))
        return -1;
    self->flow->sweeps = self->scope.axes.count;
    for (uint64_t i = 0; self->source->count > 0 && i < self->scope.axes.combinations; i++)
        if (add_copy(self, steps, i) < 0)
            return -1;
    scope_warn_of_unused_axes(&self->scope);
    warn_of_unused_sheets(self);
    return sheaf_workflow_finish(self->flow);
}

struct sheaf_workflow *pipeline_expand(struct sheaf_workflow *steps,
                                       const struct sheaf_read_options *options)
{
    int files = files_setting(steps->ctx);
    if (files < 0)
        files = steps->bindings.are_steps ? SHEAF_FILES_TIME : SHEAF_FILES_IGNORE;
    struct pipeline self = {.ctx = steps->ctx,
                            .source = steps,
                            .command = options->command,
                            .files = (enum sheaf_files)files};
    self.views.sheets = &self.sheets;
    SHEAF_AUTOFREE struct step *prepared = sheaf_alloc(self.ctx, steps->count, sizeof *prepared);
    if (!prepared || expand(&self, prepared, options) < 0) {
        sheaf_workflow_free(self.flow);
        self.flow = NULL;
    }
    for (uint32_t i = 0; prepared && i < steps->count; i++)
        step_free(&prepared[i]);
    views_free(&self.views);
    scope_close(&self.scope);
    sheets_free(&self.sheets);
    sheaf_workflow_free(steps);
    return self.flow;
}
