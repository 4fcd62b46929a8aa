/* What a task is started with: its streams, its command and its variables. */
#include "engine/exec/state.h"
#include <string.h>
#include <sys/param.h>
#include <xxhash.h>

static void add_string(struct sheaf_text *strings, const char *prefix, const char *text)
{
    sheaf_text_add(strings, prefix);
    sheaf_text_add_bytes(strings, text ? text : "", text ? strlen(text) + 1 : 1);
}

static void add_if_lacking(struct runner *self, const char *name)
{
    if (!shepherds_getenv(&self->shepherds, name))
        add_string(&self->core_variables, name, "=");
}

int order_prepare(struct runner *self)
{
    add_string(&self->core_variables, "SHEAF_CORES", "=");
    add_if_lacking(self, "OMP_NUM_THREADS");
    for (const char *const *name = self->setup->core_variables; name && *name; name++)
        if (strcmp(*name, "OMP_NUM_THREADS") != 0)
            add_if_lacking(self, *name);
    return sheaf_text_get(self->ctx, &self->core_variables) ? 0 : -1;
}

/* A task that has no claim on any memory is told its cores' share. */
static int64_t memory_of(const struct runner *self, const struct need *need)
{
    int64_t share = self->resources.memory / self->resources.cores * need->cores;
    return need->by_default && share > need->memory ? share : need->memory;
}

static void add_resources(struct runner *self, const struct slot *slot)
{
    struct sheaf_text *strings = &self->strings;
    const struct sheaf_text *names = &self->core_variables;
    struct sheaf_shown cores = sheaf_show_integer(slot->need.cores);
    add_string(strings, "SHEAF_SLOT=", sheaf_show_integer(slot->shepherd.number).text);
    for (size_t at = 0; at < names->length; at += strlen(names->data + at) + 1)
        add_string(strings, names->data + at, cores.text);
    int64_t memory = memory_of(self, &slot->need);
    add_string(strings, memory ? "SHEAF_MEMORY=" : "SHEAF_MEMORY",
               memory ? sheaf_show_integer(memory).text : NULL);
    /* Once any task states its GPUs, the others must keep off them. */
    if (slot->bundle->flow->number[SHEAF_TASK_GPUS]) {
        sheaf_text_add(strings, "CUDA_VISIBLE_DEVICES=");
        resources_list_gpus(&self->resources, slot->shepherd.number, strings);
        add_string(strings, "", NULL);
    }
}

static uint32_t add_list(struct sheaf_text *strings, const struct sheaf_workflow *flow,
                         uint32_t task, enum sheaf_list_field field)
{
    struct sheaf_span items = sheaf_task_list(flow, task, field);
    for (uint32_t i = 0; i < items.count; i++)
        add_string(strings, "", sheaf_list_text(flow, field, items.at[i]));
    return items.count;
}

/* Absolute, since a task may run in another directory. */
static int name_lists(struct runner *self)
{
    const struct runner_setup *setup = self->setup;
    self->list_prefix = sheaf_asprintf(self->ctx, "%s/" UNFINISHED "/" LIST_PREFIX "%s.",
                                       setup->added.run_path, journal_name(setup->journal));
    return self->list_prefix ? 0 : -1;
}

/* Paths of an added task start from its adder's directory. */
static void add_path(struct sheaf_text *strings, const struct bundle *bundle, uint32_t task,
                     enum sheaf_text_field field)
{
    const char *path = sheaf_task_text(bundle->flow, task, field);
    if (bundle->directory && (path ? *path != '/' : field == SHEAF_TASK_DIRECTORY))
        sheaf_text_printf(strings, "%s/", bundle->directory);
    add_string(strings, "", path);
}

static void add_identity(struct runner *self, const struct slot *slot, const char *command)
{
    const struct bundle *bundle = slot->bundle;
    const struct bundle_task *task = &bundle->tasks[slot->place];
    const char *id = bundle->id ? bundle->id : sheaf_task_id(bundle->flow, task->task);
    add_string(&self->strings, "SHEAF_TASK_ID=", id);
    add_string(&self->strings, RUN_VARIABLE "=", self->setup->added.run_path);
    struct caller caller = {.member = self->setup->added.member,
                            .mark = (uint64_t)slot->result.start,
                            .origin = bundle->origin ? bundle->origin : origin_of_id(id),
                            .life = XXH3_64bits_withSeed(command, strlen(command), task->basis),
                            .slot = slot->shepherd.number,
                            .attempt = slot->result.attempt,
                            .depth = bundle->depth + 1};
    caller_export(&caller, &self->strings);
}

static int add_files(struct runner *self, const struct slot *slot, uint32_t task)
{
    const struct sheaf_workflow *flow = slot->bundle->flow;
    struct sheaf_text *strings = &self->strings;
    struct file_order *files = &self->files;
    double mode = sheaf_task_number(flow, task, SHEAF_TASK_FILES, -1);
    *files = (struct file_order){0};
    if (mode < 0)
        return 0;
    if (!self->list_prefix && name_lists(self) < 0)
        return -1;
    struct sheaf_shown number = sheaf_show_integer(slot->shepherd.number);
    sheaf_text_add(strings, "SHEAF_INPUTS=");
    add_string(strings, self->list_prefix, number.text);

    size_t start = strings->length;
    add_string(strings, self->list_prefix, number.text);
    add_path(strings, slot->bundle, task, SHEAF_TASK_DIRECTORY);
    files->mode = (uint32_t)mode;
    files->inputs = add_list(strings, flow, task, SHEAF_TASK_INPUTS);
    files->listed = files->inputs -
                    MIN(files->inputs, (uint32_t)sheaf_task_number(flow, task, SHEAF_TASK_USES, 0));
    files->outputs = add_list(strings, flow, task, SHEAF_TASK_OUTPUTS);
    files->size = strings->length - start;
    return 0;
}

int order_compose(struct runner *self, const struct slot *slot)
{
    static const enum sheaf_text_field paths[] = {SHEAF_TASK_STDIN, SHEAF_TASK_STDOUT,
                                                  SHEAF_TASK_STDERR, SHEAF_TASK_DIRECTORY};
    const struct runner_setup *setup = self->setup;
    const struct sheaf_workflow *flow = slot->bundle->flow;
    uint32_t task = slot->bundle->tasks[slot->place].task;
    struct sheaf_text *strings = &self->strings;
    sheaf_text_clear(strings);
    for (size_t i = 0; i < SHEAF_COUNT_OF(paths); i++)
        add_path(strings, slot->bundle, task, paths[i]);
    const char *command = sheaf_task_text(flow, task, SHEAF_TASK_COMMAND);
    add_string(strings, "", sheaf_task_text(flow, task, SHEAF_TASK_WRAPPER));
    add_string(strings, "", command);
    add_identity(self, slot, command ? command : "");
    add_resources(self, slot);
    if (slot->bundle->variables.length > 0)
        sheaf_text_add_bytes(strings, slot->bundle->variables.data, slot->bundle->variables.length);
    const struct sheaf_text *of_site =
        setup->sites ? &setup->site_variables[site_of(setup->sites, flow, task)] : NULL;
    if (of_site && of_site->length > 0)
        sheaf_text_add_bytes(strings, of_site->data, of_site->length);
    add_list(strings, flow, task, SHEAF_TASK_ENV);
    return add_files(self, slot, task) == 0 && sheaf_text_get(self->ctx, strings) ? 0 : -1;
}
