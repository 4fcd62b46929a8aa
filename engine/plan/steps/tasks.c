/* Making a task of a step, for one combination of the values that it names. */
#include "engine/plan/derive.h"
#include "engine/plan/steps/step.h"
#include <string.h>

struct maker {
    struct pipeline *pipeline;
    struct step *step;
    struct lists lists;
    struct sheaf_text id;

    /* The task at hand. */
    uint32_t task, *rows;
    size_t first_input, inputs, first_output; /* among all that the workflow has been given */

    /* The word at hand. */
    struct name_list starred;
    struct view view;
    uint32_t *other_rows;
    uint64_t gathered;
};

static const char *cell_at(const struct sheets *sheets, uint32_t name, const uint32_t *rows)
{
    struct place place = sheets->places[name];
    return sheet_cell(sheets, &sheets->at[place.sheet], rows[place.sheet], place.column);
}

/* Lists. */

static size_t count_paths(const struct maker *self, enum spread spread)
{
    const struct sheaf_workflow *flow = self->pipeline->flow;
    return spread == ALL_INPUTS ? self->inputs
                                : flow->list[SHEAF_TASK_OUTPUTS].added.count - self->first_output;
}

static int64_t gather(struct maker *self)
{
    struct views *views = &self->pipeline->views;
    if (view_make(views, &self->view,
                  (struct sheaf_span){self->starred.at, (uint32_t)self->starred.count}) < 0)
        return -1;
    int64_t count = views_match(views, &self->step->view, self->rows, &self->view, true);
    self->gathered = (uint64_t)count;
    return count;
}

/* A list of one goes with each item of a longer one. */
static int64_t in_step(struct sheaf_ctx *ctx, int64_t count, int64_t other)
{
    if (count < 0 || other < 0)
        return -1;
    if (count == 1 || other == 1 || count == other)
        return count == 1 ? other : count;
    return sheaf_fail(
        ctx, "one word holds lists of %s and of %s items, which cannot advance together",
        sheaf_show_count((uint64_t)count).text, sheaf_show_count((uint64_t)other).text);
}

static int64_t count_items(void *state, const struct hole *first, const struct hole *end)
{
    struct maker *self = state;
    struct sheaf_ctx *ctx = self->pipeline->ctx;
    int64_t count = 1;
    self->starred.count = 0;
    for (const struct hole *hole = first; hole < end; hole++) {
        enum spread spread = hole->placeholder.spread;
        uint32_t name = sheet_name_of(self->pipeline, &hole->placeholder);
        if (spread == STARRED && name != SHEAF_NONE && name_list_add(ctx, &self->starred, name) < 0)
            return -1;
        if (spread > STARRED)
            count = in_step(ctx, count, (int64_t)count_paths(self, spread));
    }
    return self->starred.count > 0 ? in_step(ctx, count, gather(self)) : count;
}

static const char *get_item(void *state, const struct hole *hole, uint64_t index)
{
    struct maker *self = state;
    struct pipeline *pipeline = self->pipeline;
    enum spread spread = hole->placeholder.spread;
    if (spread != STARRED) {
        const struct list_column *paths =
            &pipeline->flow->list[spread == ALL_INPUTS ? SHEAF_TASK_INPUTS : SHEAF_TASK_OUTPUTS];
        size_t first = spread == ALL_INPUTS ? self->first_input : self->first_output;
        return sheaf_names_text(paths->names,
                                paths->added.at[first + index % count_paths(self, spread)].item);
    }
    uint32_t name = sheet_name_of(pipeline, &hole->placeholder);
    if (name == SHEAF_NONE) { /* a task has only one value of --with, or of its step's own row */
        const char *value = pipeline->scope.values[hole->placeholder.name];
        return value ? value : "";
    }
    views_matched_rows(&pipeline->views, index % self->gathered, self->other_rows);
    return cell_at(&pipeline->sheets, name, self->other_rows);
}

/* Templates. */

static const char *fill(struct maker *self, struct pattern *pattern, uint64_t item)
{
    return pattern_fill(self->pipeline->ctx, pattern,
                        (struct filling){self->pipeline->scope.values, &self->lists, item});
}

/* Once for each path of a step, since a sheet may have many such rows. */
static void warn_of_empty_cell(const struct maker *self, struct step_template *template)
{
    const struct pattern *pattern = &template->pattern;
    for (size_t i = 0; !template->was_empty && i < pattern->count; i++) {
        const struct hole *hole = &pattern->holes[i];
        const char *value = hole->placeholder.spread == ONE_VALUE
                                ? self->pipeline->scope.values[hole->placeholder.name]
                                : NULL;
        if ((template->was_empty = value && !*value))
            sheaf_warn(self->pipeline->ctx,
                       "%s: task \"%s\" has an empty %.*s in the path \"%s\"; if the file is "
                       "optional, add a star to the name",
                       self->pipeline->source->source, self->id.data,
                       (int)(hole->end - hole->start), pattern->text + hole->start, pattern->text);
    }
}

/* An empty cell that stands alone is no path. */
static int add_paths(struct maker *self, struct step_template *template)
{
    struct sheaf_workflow *flow = self->pipeline->flow;
    struct pattern *pattern = &template->pattern;
    enum sheaf_list_field field =
        template->part == PART_OUTPUT ? SHEAF_TASK_OUTPUTS : SHEAF_TASK_INPUTS;
    int64_t count =
        pattern->count ? count_items(self, pattern->holes, pattern->holes + pattern->count) : 1;
    if (count > SHEAF_MAX_EDGES - (int64_t)flow->list[field].added.count)
        return sheaf_fail(flow->ctx, "the tasks would have more than the limit of %s paths",
                          sheaf_show_count(SHEAF_MAX_EDGES).text);
    warn_of_empty_cell(self, template);
    for (int64_t i = 0; i < count; i++) {
        const char *path = fill(self, pattern, (uint64_t)i);
        if (path && strchr(path, '\n'))
            return sheaf_fail(flow->ctx, "the path \"%s\" holds a line break", path);
        if (!path || (*path && sheaf_task_append(flow, self->task, field, path) < 0))
            return -1;
        self->inputs += *path && template->part == PART_INPUT;
    }
    return count < 0 ? -1 : 0;
}

static int apply(struct maker *self, struct step_template *template)
{
    static const enum sheaf_text_field fields[] = {[PART_DIRECTORY] = SHEAF_TASK_DIRECTORY,
                                                   [PART_WRAPPER] = SHEAF_TASK_WRAPPER,
                                                   [PART_COMMAND] = SHEAF_TASK_COMMAND};
    struct sheaf_workflow *flow = self->pipeline->flow;
    if (template->part <= PART_OUTPUT)
        return add_paths(self, template);
    const char *text = fill(self, &template->pattern, 0);
    if (!text)
        return -1;
    if (template->part == PART_VARIABLE)
        return sheaf_task_append(flow, self->task, SHEAF_TASK_ENV, text);
    return sheaf_task_set_text(flow, self->task, fields[template->part], text);
}

/* The task. */

static int copy_list(struct maker *self, enum sheaf_list_field field)
{
    const struct sheaf_workflow *source = self->pipeline->source;
    struct sheaf_workflow *flow = self->pipeline->flow;
    struct sheaf_span items = sheaf_task_list(source, self->step->task, field);
    for (uint32_t i = 0; i < items.count; i++) {
        const char *item = sheaf_list_text(source, field, items.at[i]);
        bool is_place =
            field == SHEAF_TASK_PROPERTIES && strncmp(item, "line.", strlen("line.")) == 0;
        if (!is_place &&
            pairs_add(flow->ctx, &flow->list[field].added, self->task, items.at[i]) < 0)
            return -1;
    }
    return 0;
}

static int copy_fields(struct maker *self)
{
    struct pipeline *pipeline = self->pipeline;
    const struct sheaf_workflow *source = pipeline->source;
    struct sheaf_workflow *flow = pipeline->flow;
    uint32_t from = self->step->task;
    workflow_copy_fields(flow, self->task, source, from);
    if (pipeline->command)
        sheaf_task_set_text(flow, self->task, SHEAF_TASK_OBSTACLE, NULL);
    if (source->has_own_ids && !sheaf_task_text_code(source, from, SHEAF_TASK_KIND))
        sheaf_task_set_text(flow, self->task, SHEAF_TASK_KIND, sheaf_task_id(source, from));
    sheaf_task_set_number(flow, self->task, SHEAF_TASK_FILES, pipeline->files);
    if (copy_list(self, SHEAF_TASK_PROPERTIES) < 0 || copy_list(self, SHEAF_TASK_VALUES) < 0)
        return -1;
    for (size_t i = 0; i < self->step->named.count; i++) {
        uint32_t name = self->step->named.at[i];
        sheaf_task_append_pair(flow, self->task, SHEAF_TASK_VALUES,
                               sheaf_names_text(pipeline->sheets.spellings, name),
                               cell_at(&pipeline->sheets, name, self->rows));
    }
    return scope_add_swept(&pipeline->scope, flow, self->task);
}

/* The usual cause is a value that a step names, but not in its outputs. */
static int explain_twins(struct maker *self, uint32_t twin)
{
    struct pipeline *pipeline = self->pipeline;
    const struct step *step = self->step;
    if (twin == SHEAF_NONE || twin < step->first || step->in_id.count == step->named.count)
        return -1;
    view_rows(&pipeline->views, &step->view, twin - step->first, self->other_rows);
    for (size_t i = 0; i < step->named.count; i++) {
        uint32_t name = step->named.at[i];
        const char *one = cell_at(&pipeline->sheets, name, self->other_rows);
        const char *other = cell_at(&pipeline->sheets, name, self->rows);
        const char *spelling = sheaf_names_text(pipeline->sheets.spellings, name);
        const struct list_column *outputs = &pipeline->flow->list[SHEAF_TASK_OUTPUTS];
        const struct pair *output = outputs->added.at, *end = output + outputs->added.count;
        while (output < end && output->owner != twin)
            output++;
        if (one == other || output == end)
            continue;
        sheaf_recover(pipeline->ctx);
        sheaf_fail(pipeline->ctx,
                   "two tasks have the id \"%s\" and the output %s, for %s \"%s\" and \"%s\"; name "
                   "{%s} in "
                   "the outputs, or gather its values with {%s*}",
                   self->id.data, sheaf_names_text(outputs->names, output->item), spelling, one,
                   other, spelling, spelling);
        return step_fail_within(pipeline, step, PART_OUTPUT);
    }
    return -1;
}

static int begin_task(struct maker *self, const char *suffix)
{
    struct pipeline *pipeline = self->pipeline;
    const struct step *step = self->step;
    struct sheaf_workflow *flow = pipeline->flow;
    for (size_t i = 0; i < step->named.count; i++)
        pipeline->scope.values[pipeline->scope.axes.count + step->named.at[i]] =
            cell_at(&pipeline->sheets, step->named.at[i], self->rows);
    sheaf_text_clear(&self->id);
    sheaf_text_add(&self->id, sheaf_task_id(pipeline->source, step->task));
    for (size_t i = 0; i < step->in_id.count; i++) {
        sheaf_text_add(&self->id, ".");
        sheaf_text_add(&self->id, cell_at(&pipeline->sheets, step->in_id.at[i], self->rows));
    }
    sheaf_text_add(&self->id, suffix);
    if (!sheaf_text_get(pipeline->ctx, &self->id))
        return -1;
    self->task = sheaf_task_add(flow, self->id.data, pipeline->source->line[step->task]);
    self->first_input = flow->list[SHEAF_TASK_INPUTS].added.count;
    self->first_output = flow->list[SHEAF_TASK_OUTPUTS].added.count;
    self->inputs = 0;
    return self->task == SHEAF_NONE ? explain_twins(self, sheaf_task_find(flow, self->id.data)) : 0;
}

static int add_task(struct maker *self, const char *suffix)
{
    struct sheaf_workflow *flow = self->pipeline->flow;
    struct step *step = self->step;
    if (begin_task(self, suffix) < 0 || copy_fields(self) < 0)
        return -1;
    for (struct step_template *t = step->templates; t < step->templates + step->count; t++) {
        if (apply(self, t) < 0) {
            sheaf_fail_within(flow->ctx, "task \"%s\"", self->id.data);
            return step_fail_within(self->pipeline, step, t->part);
        }
    }
    size_t uses = flow->list[SHEAF_TASK_INPUTS].added.count - self->first_input - self->inputs;
    if (uses > 0 || flow->number[SHEAF_TASK_USES])
        sheaf_task_set_number(flow, self->task, SHEAF_TASK_USES, (double)uses);
    return workflow_result(flow, 0);
}

int step_add_tasks(struct pipeline *pipeline, struct step *step, const char *suffix)
{
    size_t sheets = pipeline->sheets.count;
    SHEAF_AUTOFREE uint32_t *rows = sheaf_alloc(pipeline->ctx, 2 * sheets, sizeof *rows);
    if (!rows)
        return -1;
    struct maker self = {
        .pipeline = pipeline, .step = step, .rows = rows, .other_rows = rows + sheets};
    self.lists = (struct lists){count_items, get_item, &self};
    step->first = pipeline->flow->count;
    scope_lend(&pipeline->scope, step->task, true);
    int result = 0;
    for (uint32_t i = 0; result == 0 && i < step->tasks; i++) {
        view_rows(&pipeline->views, &step->view, i, rows);
        result = add_task(&self, suffix);
    }
    scope_lend(&pipeline->scope, step->task, false);
    sheaf_text_free(&self.id);
    free(self.starred.at);
    free(self.view.by_sheet);
    return result;
}
