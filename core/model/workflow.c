/* Building a workflow's tasks. */
#include "core/model/workflow.h"
#include "core/base/context.h"
#include "core/base/names.h"
#include <math.h>
#include <string.h>

struct sheaf_workflow *sheaf_workflow_new(struct sheaf_ctx *ctx, const char *source)
{
    struct sheaf_workflow *flow = sheaf_alloc(ctx, 1, sizeof *flow);
    if (!flow)
        return NULL;
    *flow = (struct sheaf_workflow){.ctx = ctx, .references = 1, .ids_are_rising_lines = true};
    if ((flow->source = sheaf_strdup(ctx, source)) && (flow->ids = sheaf_names_new(ctx)))
        return flow;
    sheaf_workflow_free(flow);
    return NULL;
}

void list_column_free(struct list_column *column)
{
    free(column->added.at);
    sheaf_groups_free(&column->lists);
    sheaf_names_free(column->names);
    *column = (struct list_column){0};
}

struct sheaf_workflow *workflow_keep(const struct sheaf_workflow *flow)
{
    struct sheaf_workflow *kept = (struct sheaf_workflow *)flow;
    kept->references++;
    return kept;
}

struct sheaf_workflow *workflow_overlay(const struct sheaf_workflow *base)
{
    struct sheaf_workflow *overlay = sheaf_alloc(base->ctx, 1, sizeof *overlay);
    if (!overlay)
        return NULL;
    *overlay = *base;
    overlay->references = 1;
    overlay->runs = 0;
    overlay->base = workflow_keep(base);
    return overlay;
}

static bool borrows_numbers(const struct sheaf_workflow *flow, size_t field)
{
    return flow->base && flow->number[field] == flow->base->number[field];
}

void workflow_set_hosts(struct sheaf_workflow *overlay, struct sheaf_groups hosts,
                        struct sheaf_names *names)
{
    struct list_column *column = &overlay->list[SHEAF_TASK_HOSTS];
    if (column->lists.start != overlay->base->list[SHEAF_TASK_HOSTS].lists.start)
        list_column_free(column);
    *column = (struct list_column){.lists = hosts, .names = names};
}

static void free_overlay(struct sheaf_workflow *overlay)
{
    for (size_t field = 0; field < NUMBER_FIELDS; field++)
        if (!borrows_numbers(overlay, field))
            free(overlay->number[field]);
    workflow_set_hosts(overlay, (struct sheaf_groups){0}, NULL);
    if (overlay->graph.order != overlay->base->graph.order)
        graph_free(&overlay->graph);
    free(overlay);
}

static void free_whole(struct sheaf_workflow *flow)
{
    for (size_t field = 0; field < TEXT_FIELDS; field++) {
        free(flow->text[field].code);
        sheaf_names_free(flow->text[field].names);
    }
    for (size_t field = 0; field < NUMBER_FIELDS; field++)
        free(flow->number[field]);
    for (size_t field = 0; field < LIST_FIELDS; field++)
        list_column_free(&flow->list[field]);
    list_column_free(&flow->bindings.items);
    sheaf_text_free(&flow->bindings.sources);
    if (flow->splits && --flow->splits->references == 0) {
        for (size_t i = 0; i < flow->splits->count; i++)
            flow->splits->release(flow->splits->at[i]);
        free(flow->splits->at);
        free(flow->splits);
    }
    sheaf_names_free(flow->ids);
    sheaf_names_free(flow->edge_ids);
    graph_free(&flow->graph);
    sheaf_text_free(&flow->scratch);
    free(flow->edges.at);
    free(flow->named_edges);
    free(flow->split);
    free(flow->line);
    free(flow->source);
    free(flow->name);
    free(flow->input);
    free(flow->template);
    free(flow);
}

void sheaf_workflow_free(struct sheaf_workflow *flow)
{
    for (struct sheaf_workflow *base; flow && --flow->references == 0; flow = base) {
        base = flow->base;
        if (base)
            free_overlay(flow);
        else
            free_whole(flow);
    }
}

int workflow_result(struct sheaf_workflow *flow, int result)
{
    flow->failed |= result < 0;
    return flow->failed ? -1 : 0;
}

static int grow_column(struct sheaf_workflow *flow, void *column, size_t size, size_t wanted)
{
    size_t capacity = 0; /* so that it grows to no more than is wanted */
    return sheaf_reserve(flow->ctx, column, &capacity, wanted, size);
}

/* Gives every column that exists an unset value for one more task. */
static int extend_columns(struct sheaf_workflow *flow)
{
    uint32_t task = flow->count;
    uint32_t capacity = task < flow->capacity ? 0 : task < 16 ? 32 : 2 * task;
    if (capacity && grow_column(flow, &flow->line, sizeof *flow->line, capacity) < 0)
        return -1;
    for (size_t field = 0; field <= TEXT_FIELDS; field++) {
        uint32_t **codes = field < TEXT_FIELDS ? &flow->text[field].code : &flow->split;
        if (*codes && capacity && grow_column(flow, codes, sizeof **codes, capacity) < 0)
            return -1;
        if (*codes)
            (*codes)[task] = 0;
    }
    for (size_t field = 0; field < NUMBER_FIELDS; field++) {
        double **numbers = &flow->number[field];
        if (*numbers && capacity && grow_column(flow, numbers, sizeof **numbers, capacity) < 0)
            return -1;
        if (*numbers)
            (*numbers)[task] = NAN;
    }
    if (capacity)
        flow->capacity = capacity;
    return 0;
}

static int add_task(struct sheaf_workflow *flow, const char *id, uint64_t line, bool known_new)
{
    if (flow->finished)
        return sheaf_fail_at(flow->ctx, flow->source, line, "a task was added after the finish");
    if (flow->count == SHEAF_MAX_TASKS)
        return sheaf_fail_at(flow->ctx, flow->source, line, "more than the limit of %s tasks",
                             sheaf_show_count(SHEAF_MAX_TASKS).text);
    if (!*id)
        return sheaf_fail_at(flow->ctx, flow->source, line, "a task has an empty id");
    uint32_t code = (known_new ? names_append : sheaf_names_add)(flow->ids, id, strlen(id));
    if (code < flow->count && flow->line[code])
        return sheaf_fail_at(flow->ctx, flow->source, line,
                             "the id \"%s\" is repeated; it was first used on line %u", id,
                             flow->line[code]);
    if (code < flow->count)
        return sheaf_fail_at(flow->ctx, flow->source, line, "the id \"%s\" is repeated", id);
    if (code == SHEAF_NONE || extend_columns(flow) < 0)
        return -1;
    flow->line[flow->count++] = line <= UINT32_MAX ? (uint32_t)line : 0;
    return 0;
}

uint32_t workflow_add_unique(struct sheaf_workflow *flow, const char *id, uint64_t line)
{
    flow->ids_are_rising_lines = false;
    if (flow->failed || workflow_result(flow, add_task(flow, id, line, true)) < 0)
        return SHEAF_NONE;
    return flow->count - 1;
}

uint32_t sheaf_task_add(struct sheaf_workflow *flow, const char *id, uint64_t line)
{
    if (flow->failed)
        return SHEAF_NONE;
    struct sheaf_shown number;
    flow->has_own_ids |= id != NULL;
    if (!id)
        number = sheaf_show_integer((int64_t)line);
    if (id || line > UINT32_MAX || (flow->count && line <= flow->line[flow->count - 1]))
        flow->ids_are_rising_lines = false;
    int result = add_task(flow, id ? id : number.text, line, flow->ids_are_rising_lines);
    return workflow_result(flow, result) < 0 ? SHEAF_NONE : flow->count - 1;
}

uint32_t sheaf_task_add_numbered(struct sheaf_workflow *flow, uint64_t line)
{
    bool has_own_ids = flow->has_own_ids;
    uint32_t task = sheaf_task_add(flow, sheaf_show_integer(flow->count + 1).text, line);
    flow->has_own_ids = has_own_ids;
    return task;
}

int workflow_check_target(struct sheaf_workflow *flow, uint32_t task, unsigned field,
                          unsigned fields)
{
    if (flow->runs > 0)
        return sheaf_fail_at(flow->ctx, flow->source, 0, "it cannot change while its run is open");
    if (flow->failed || (task < flow->count && field < fields))
        return workflow_result(flow, 0);
    return workflow_result(flow,
                           sheaf_fail_at(flow->ctx, flow->source, 0,
                                         "the reader set a task or field that does not exist"));
}

static uint32_t intern(struct sheaf_workflow *flow, struct sheaf_names **names, const char *text,
                       bool mostly_distinct)
{
    if (!text || (!*names && !(*names = sheaf_names_new(flow->ctx))))
        return SHEAF_NONE;
    return (mostly_distinct ? names_append : sheaf_names_add)(*names, text, strlen(text));
}

int workflow_set_code(struct sheaf_workflow *flow, uint32_t **column, uint32_t task, uint32_t code)
{
    if (!*column && code && !(*column = sheaf_alloc(flow->ctx, flow->capacity, sizeof **column)))
        return workflow_result(flow, -1);
    if (*column)
        (*column)[task] = code;
    return 0;
}

int sheaf_task_set_text(struct sheaf_workflow *flow, uint32_t task, enum sheaf_text_field field,
                        const char *text)
{
    if (workflow_check_target(flow, task, field, TEXT_FIELDS) < 0)
        return -1;
    if (text && strlen(text) > SHEAF_MAX_LINE)
        return workflow_result(flow, sheaf_task_fail(flow->ctx, flow, task,
                                                     "has a text longer than the limit of %s",
                                                     sheaf_show_size(SHEAF_MAX_LINE).text));
    struct text_column *column = &flow->text[field];
    uint32_t code = intern(flow, &column->names, text, field == SHEAF_TASK_COMMAND);
    if (text && code == SHEAF_NONE)
        return workflow_result(flow, -1);
    return workflow_set_code(flow, &column->code, task, text ? code + 1 : 0);
}

static int own_numbers(struct sheaf_workflow *flow, enum sheaf_number_field field)
{
    double *column = sheaf_alloc(flow->ctx, flow->capacity, sizeof *column);
    if (!column)
        return -1;
    for (uint32_t task = 0; task < flow->count; task++)
        column[task] = sheaf_task_number(flow, task, field, NAN);
    flow->number[field] = column;
    return 0;
}

int sheaf_task_set_number(struct sheaf_workflow *flow, uint32_t task, enum sheaf_number_field field,
                          double value)
{
    static const struct {
        const char *name;
        double limit;
    } fields[NUMBER_FIELDS] = {
        [SHEAF_TASK_RUNTIME] = {"runtime", 1e9},
        [SHEAF_TASK_CORES] = {"cores", 1e6},
        [SHEAF_TASK_MEMORY] = {"memory", 1e18},
        [SHEAF_TASK_GPUS] = {"gpus", 1e6},
        [SHEAF_TASK_TRIES] = {"tries", 1e9},
        [SHEAF_TASK_PEAK_MEMORY] = {"peak memory", 1e18},
        [SHEAF_TASK_TIMEOUT] = {"timeout", 1e9},
        [SHEAF_TASK_USES] = {"uses", 1e9},
        [SHEAF_TASK_FILES] = {"files", SHEAF_FILES_CONTENT},
    };
    if (workflow_check_target(flow, task, field, NUMBER_FIELDS) < 0)
        return -1;
    if (!(value >= 0 && value <= fields[field].limit))
        return workflow_result(
            flow, sheaf_task_fail(flow->ctx, flow, task, "has %s %g, which is not from 0 to %g",
                                  fields[field].name, value, fields[field].limit));
    if ((!flow->number[field] || borrows_numbers(flow, field)) && own_numbers(flow, field) < 0)
        return workflow_result(flow, -1);
    flow->number[field][task] = value;
    return 0;
}

static int append(struct sheaf_workflow *flow, struct list_column *column, uint32_t task,
                  const char *item)
{
    uint32_t code = intern(flow, &column->names, item, column == &flow->bindings.items);
    return workflow_result(
        flow, code == SHEAF_NONE ? -1 : pairs_add(flow->ctx, &column->added, task, code));
}

static const char *join(struct sheaf_workflow *flow, const char *key, char separator,
                        const char *value)
{
    sheaf_text_clear(&flow->scratch);
    sheaf_text_add(&flow->scratch, key);
    sheaf_text_add_bytes(&flow->scratch, &separator, 1);
    sheaf_text_add(&flow->scratch, value);
    return sheaf_text_get(flow->ctx, &flow->scratch);
}

int sheaf_task_append(struct sheaf_workflow *flow, uint32_t task, enum sheaf_list_field field,
                      const char *item)
{
    if (workflow_check_target(flow, task, field, LIST_FIELDS) < 0)
        return -1;
    return append(flow, &flow->list[field], task, item);
}

int sheaf_task_append_pair(struct sheaf_workflow *flow, uint32_t task, enum sheaf_list_field field,
                           const char *key, const char *value)
{
    return sheaf_task_append(flow, task, field, join(flow, key, '=', value));
}

int sheaf_task_bind(struct sheaf_workflow *flow, uint32_t task, const char *name, const char *value)
{
    if (workflow_check_target(flow, task, 0, 1) < 0)
        return -1;
    flow->bindings.has_command_column |= task == 0 && strcmp(name, "command") == 0;
    if (!flow->bindings.wanted)
        return 0;
    return append(flow, &flow->bindings.items, task, join(flow, name, BINDING_SEPARATOR, value));
}

bool sheaf_workflow_wants(const struct sheaf_workflow *flow, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = flow->bindings.command; at && (at = strchr(at, '{')); at++)
        if (strncasecmp(at + 1, name, length) == 0 &&
            at[1 + length + strspn(at + 1 + length, "./*")] == '}')
            return true;
    return false;
}

bool sheaf_workflow_has_template(const struct sheaf_workflow *flow)
{
    return flow->bindings.replace_commands;
}

bool sheaf_workflow_format_was_named(const struct sheaf_workflow *flow)
{
    return flow->bindings.format_was_named;
}

bool sheaf_workflow_is_for_sh(const struct sheaf_workflow *flow)
{
    return !flow->bindings.has_other_shell;
}

bool sheaf_workflow_heeds_files(const struct sheaf_workflow *flow)
{
    return flow->bindings.heeds_files;
}

void sheaf_workflow_hold_steps(struct sheaf_workflow *flow)
{
    flow->bindings.are_steps = true;
}

int sheaf_workflow_add_source(struct sheaf_workflow *flow, const char *source, uint64_t line)
{
    struct sheaf_text *sources = &flow->bindings.sources;
    sheaf_text_printf(sources, "%s %s%c", sheaf_show_integer((int64_t)line).text, source, '\0');
    return workflow_result(flow, sheaf_text_get(flow->ctx, sources) ? 0 : -1);
}

int sheaf_workflow_set_name(struct sheaf_workflow *flow, const char *name)
{
    free(flow->name);
    flow->name = sheaf_strdup(flow->ctx, name);
    return workflow_result(flow, flow->name ? 0 : -1);
}
