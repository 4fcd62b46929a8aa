/* Scanning a step's templates, to learn what it names. */
#include "engine/plan/steps/step.h"
#include "engine/plan/template/unfilled.h"
#include <string.h>

static char *place_of(const struct pipeline *pipeline, const struct step *step, enum step_part part)
{
    static const char *const keys[] = {[PART_INPUT] = "line.inputs",
                                       [PART_USE] = "line.uses",
                                       [PART_OUTPUT] = "line.outputs",
                                       [PART_COMMAND] = "line.command"};
    const struct sheaf_workflow *source = pipeline->source;
    const char *line = keys[part] ? sheaf_task_property(source, step->task, keys[part]) : NULL;
    if (part == PART_COMMAND && pipeline->command)
        return sheaf_strdup(pipeline->ctx, "--command");
    return sheaf_asprintf(pipeline->ctx, "%s:%s", source->source,
                          line ? line : sheaf_show_integer(source->line[step->task]).text);
}

int step_fail_within(const struct pipeline *pipeline, const struct step *step, enum step_part part)
{
    SHEAF_AUTOFREE char *place = place_of(pipeline, step, part);
    return place ? sheaf_fail_within(pipeline->ctx, "%s", place) : -1;
}

uint32_t sheet_name_of(const struct pipeline *pipeline, const struct placeholder *placeholder)
{
    const struct scope *scope = &pipeline->scope;
    bool is_theirs =
        placeholder->name >= scope->axes.count && placeholder->name < scope->first_bound;
    return is_theirs ? placeholder->name - scope->axes.count : SHEAF_NONE;
}

int name_list_add(struct sheaf_ctx *ctx, struct name_list *list, uint32_t name)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->at[i] == name)
            return 0;
    if (SHEAF_RESERVE(ctx, list->at, list->capacity, list->count + 1) < 0)
        return -1;
    list->at[list->count++] = name;
    return 0;
}

static int note_names(struct pipeline *pipeline, struct step *step,
                      const struct step_template *template)
{
    for (size_t i = 0; i < template->pattern.count; i++) {
        const struct placeholder *placeholder = &template->pattern.holes[i].placeholder;
        uint32_t name = sheet_name_of(pipeline, placeholder);
        if (placeholder->name != SHEAF_NONE)
            pipeline->scope.used[placeholder->name] = true;
        if (name == SHEAF_NONE || placeholder->spread != ONE_VALUE)
            continue;
        if (name_list_add(pipeline->ctx, &step->named, name) < 0 ||
            (template->part == PART_OUTPUT && name_list_add(pipeline->ctx, &step->in_id, name) < 0))
            return -1;
    }
    return 0;
}

/* In a path, a sheet's own column of that name beats {inputs}. */
static struct vocabulary vocabulary_for(const struct pipeline *pipeline, enum step_part part)
{
    struct vocabulary vocabulary = pipeline->scope.vocabulary;
    bool is_shell = part >= PART_WRAPPER;
    bool is_column =
        sheaf_names_find(pipeline->sheets.names, "inputs", strlen("inputs")) != SHEAF_NONE;
    vocabulary.has_lists = part != PART_VARIABLE && part != PART_DIRECTORY;
    vocabulary.has_inputs = is_shell || ((part == PART_USE || part == PART_OUTPUT) && !is_column);
    vocabulary.has_outputs = is_shell;
    return vocabulary;
}

static bool is_for_the_shell(const char *path)
{
    for (const char *star = path; (star = strchr(star, '*')); star++)
        if (star[1 + strspn(star + 1, "./")] != '}' && star[1] != ':')
            return true;
    return strncmp(path, "~/", 2) == 0 || strchr(path, '$');
}

static int check_spelling(const struct pipeline *pipeline, const struct step *step,
                          enum step_part part, const struct vocabulary *vocabulary,
                          const char *text)
{
    if (part == PART_OUTPUT && is_for_the_shell(text)) {
        sheaf_fail(pipeline->ctx, "the output \"%s\" is not read by the shell; write it out", text);
        return step_fail_within(pipeline, step, part);
    }
    if (part <= PART_OUTPUT || part == PART_DIRECTORY)
        return refuse_unfilled(pipeline->ctx, vocabulary, text) < 0
                   ? step_fail_within(pipeline, step, part)
                   : 0;
    if (part == PART_COMMAND && pipeline->command && step->task > 0)
        return 0;
    SHEAF_AUTOFREE char *place = place_of(pipeline, step, part);
    return place && warn_of_unfilled(pipeline->ctx, vocabulary, text, place) >= 0 ? 0 : -1;
}

static int add_template(struct pipeline *pipeline, struct step *step, enum step_part part,
                        const char *text)
{
    if (!text)
        return 0;
    struct vocabulary vocabulary = vocabulary_for(pipeline, part);
    if (check_spelling(pipeline, step, part, &vocabulary, text) < 0 ||
        SHEAF_RESERVE(pipeline->ctx, step->templates, step->capacity, step->count + 1) < 0)
        return -1;
    struct step_template *template = &step->templates[step->count++];
    *template = (struct step_template){.part = part};
    int scanned = (part >= PART_WRAPPER ? pattern_scan : pattern_scan_plain)(
        pipeline->ctx, &template->pattern, &vocabulary, text);
    return scanned < 0 ? -1 : note_names(pipeline, step, template);
}

/* The last `uses` items are of the next part. */
static int add_list(struct pipeline *pipeline, struct step *step, enum sheaf_list_field field,
                    enum step_part part, uint32_t uses)
{
    struct sheaf_span items = sheaf_task_list(pipeline->source, step->task, field);
    for (uint32_t i = 0; i < items.count; i++)
        if (add_template(pipeline, step, items.count - i <= uses ? PART_USE : part,
                         sheaf_list_text(pipeline->source, field, items.at[i])) < 0)
            return -1;
    return 0;
}

static int in_order_of_sheets(const void *left, const void *right, void *places)
{
    struct place a = ((struct place *)places)[*(const uint32_t *)left];
    struct place b = ((struct place *)places)[*(const uint32_t *)right];
    if (a.sheet != b.sheet)
        return a.sheet < b.sheet ? -1 : 1;
    return (a.column > b.column) - (a.column < b.column);
}

int step_prepare(struct pipeline *pipeline, struct step *step, uint32_t task)
{
    const struct sheaf_workflow *source = pipeline->source;
    const char *command =
        pipeline->command ? pipeline->command : sheaf_task_text(source, task, SHEAF_TASK_COMMAND);
    uint32_t uses = (uint32_t)sheaf_task_number(source, task, SHEAF_TASK_USES, 0);
    step->task = task;
    if (add_list(pipeline, step, SHEAF_TASK_INPUTS, PART_INPUT, uses) < 0 ||
        add_list(pipeline, step, SHEAF_TASK_OUTPUTS, PART_OUTPUT, 0) < 0 ||
        add_list(pipeline, step, SHEAF_TASK_ENV, PART_VARIABLE, 0) < 0 ||
        add_template(pipeline, step, PART_DIRECTORY,
                     sheaf_task_text(source, task, SHEAF_TASK_DIRECTORY)) < 0 ||
        add_template(pipeline, step, PART_WRAPPER,
                     sheaf_task_text(source, task, SHEAF_TASK_WRAPPER)) < 0 ||
        add_template(pipeline, step, PART_COMMAND, command) < 0)
        return -1;
    if (step->named.count > 1)
        qsort_r(step->named.at, step->named.count, sizeof *step->named.at, in_order_of_sheets,
                pipeline->sheets.places);
    bool by_outputs = step->in_id.count > 0;
    for (size_t i = 0; !by_outputs && i < step->named.count; i++)
        if (name_list_add(pipeline->ctx, &step->in_id, step->named.at[i]) < 0)
            return -1;
    return view_make(&pipeline->views, &step->view,
                     (struct sheaf_span){step->named.at, (uint32_t)step->named.count});
}

void step_free(struct step *step)
{
    for (size_t i = 0; i < step->count; i++)
        pattern_free(&step->templates[i].pattern);
    free(step->templates);
    free(step->named.at);
    free(step->in_id.at);
    free(step->view.by_sheet);
}
