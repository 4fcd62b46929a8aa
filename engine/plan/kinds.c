#include "engine/plan/kinds.h"
#include "engine/plan/derive.h"
#include "engine/resources/kind.h"
#include "engine/settings/named.h"
#include <string.h>
#include <strings.h>

static const char *const number_keys[NUMBER_FIELDS] = {
    [SHEAF_TASK_RUNTIME] = "runtime", [SHEAF_TASK_CORES] = "cores",
    [SHEAF_TASK_MEMORY] = "memory",   [SHEAF_TASK_GPUS] = "gpus",
    [SHEAF_TASK_TRIES] = "retries",   [SHEAF_TASK_TIMEOUT] = "timeout"};
static const char *const text_keys[TEXT_FIELDS] = {[SHEAF_TASK_SITE] = "site",
                                                   [SHEAF_TASK_DIRECTORY] = "workdir",
                                                   [SHEAF_TASK_WRAPPER] = "wrapper"};

struct kind {
    const char *name;
    struct named_section section;
    double number[NUMBER_FIELDS];  /* negative if it gives none */
    const char *text[TEXT_FIELDS]; /* NULL if it gives none */
    struct sheaf_text variables;   /* each followed by a NUL */
    bool has_tasks;
};

struct kinds {
    struct kind *at;
    size_t count;
};

static int read_kind(struct sheaf_ctx *ctx, struct kind *kind)
{
    if (named_section_open(ctx, &kind->section, KIND_PREFIX, kind->name) < 0)
        return -1;
    struct sheaf_ctx *options = &kind->section.instance.ctx;
    for (size_t field = 0; field < NUMBER_FIELDS; field++) {
        const char *key = number_keys[field];
        bool given = key && sheaf_option_given(options, key);
        kind->number[field] =
            given ? sheaf_option_real(options, key) + (field == SHEAF_TASK_TRIES) : -1;
    }
    for (size_t field = 0; field < TEXT_FIELDS; field++)
        kind->text[field] = text_keys[field] ? sheaf_option_text(options, text_keys[field]) : NULL;
    const char *wrapper = kind->text[SHEAF_TASK_WRAPPER];
    if (wrapper && strstr(wrapper, " #"))
        return sheaf_option_fail(options, "wrapper",
                                 "the task follows it on the same line, so it cannot hold \" #\"; "
                                 "put a comment on a line of its own");
    const char *env = sheaf_option_text(options, "env");
    if (env && !sheaf_assignment_words(env, &kind->variables) && !kind->variables.failed)
        return sheaf_option_fail(options, "env",
                                 "must be words such as A=1 B='x y'; nothing in them is expanded, "
                                 "so quote any $ or *");
    return sheaf_text_get(ctx, &kind->variables) ? 0 : -1;
}

static struct kind *kind_for(const struct kinds *kinds, const struct sheaf_workflow *flow,
                             uint32_t task)
{
    size_t length;
    const char *name = sheaf_task_kind(flow, task, &length);
    for (struct kind *kind = kinds->at; kind < kinds->at + kinds->count; kind++)
        if (strncasecmp(kind->name, name, length) == 0 && !kind->name[length])
            return kind;
    return NULL;
}

static bool sets_variable(const struct sheaf_workflow *flow, uint32_t task, const char *variable)
{
    struct sheaf_span own = sheaf_task_list(flow, task, SHEAF_TASK_ENV);
    for (uint32_t i = 0; i < own.count; i++)
        if (strncmp(sheaf_list_text(flow, SHEAF_TASK_ENV, own.at[i]), variable,
                    strcspn(variable, "=") + 1) == 0)
            return true;
    return false;
}

static void fill_in(struct sheaf_workflow *copy, const struct sheaf_workflow *flow, uint32_t task,
                    const struct kind *kind)
{
    for (enum sheaf_number_field field = 0; (size_t)field < NUMBER_FIELDS; field++)
        if (kind->number[field] >= 0 && sheaf_task_number(flow, task, field, -1) < 0)
            sheaf_task_set_number(copy, task, field, kind->number[field]);
    for (enum sheaf_text_field field = 0; (size_t)field < TEXT_FIELDS; field++)
        if (kind->text[field] && !sheaf_task_text(flow, task, field))
            sheaf_task_set_text(copy, task, field, kind->text[field]);
    const struct sheaf_text *variables = &kind->variables;
    for (size_t at = 0; at < variables->length; at += strlen(variables->data + at) + 1)
        if (!sets_variable(flow, task, variables->data + at))
            sheaf_task_append(copy, task, SHEAF_TASK_ENV, variables->data + at);
}

static int copy_with_kinds(struct sheaf_workflow *copy, const struct sheaf_workflow *flow,
                           const struct kinds *kinds)
{
    for (uint32_t task = 0; task < flow->count; task++) {
        if (workflow_copy_task(copy, flow, task, sheaf_task_id(flow, task)) == SHEAF_NONE)
            return -1;
        const struct kind *kind = kind_for(kinds, flow, task);
        if (kind)
            fill_in(copy, flow, task, kind);
    }
    for (uint32_t task = 0; flow->graph.edges > 0 && task < flow->count; task++) {
        struct sheaf_span parents = sheaf_task_parents(flow, task);
        for (uint32_t i = 0; i < parents.count; i++)
            sheaf_edge_add(copy, parents.at[i], task);
    }
    copy->input = flow->input ? sheaf_strdup(copy->ctx, flow->input) : NULL;
    copy->template = flow->template ? sheaf_strdup(copy->ctx, flow->template) : NULL;
    return sheaf_fault(copy->ctx) ? -1 : sheaf_workflow_finish(copy);
}

/* One file may serve many workflows, so a section without tasks is only suspect beside a kind of
 * nearly its name. */
static int warn_of_slips(struct sheaf_ctx *ctx, const struct kinds *kinds,
                         const struct sheaf_names *without_section)
{
    uint32_t count = sheaf_names_count(without_section);
    SHEAF_AUTOFREE const char **names = sheaf_alloc(ctx, count, sizeof *names);
    for (uint32_t i = 0; names && i < count; i++)
        names[i] = sheaf_names_text(without_section, i);
    for (const struct kind *kind = kinds->at; names && kind < kinds->at + kinds->count; kind++) {
        const char *nearest = kind->has_tasks ? NULL : sheaf_nearest(kind->name, names, count);
        if (nearest)
            sheaf_warn(ctx, "no task is of kind \"%s\"; did you mean [" KIND_PREFIX "%s]?",
                       kind->name, nearest);
    }
    return names ? 0 : -1;
}

/* Returns 1 if any section has tasks. */
static int match_tasks(struct sheaf_ctx *ctx, const struct kinds *kinds,
                       const struct sheaf_workflow *flow)
{
    enum { MOST_COMPARED = 1000 };
    struct sheaf_names *others = sheaf_names_new(ctx);
    int any = 0;
    for (uint32_t task = 0; others && task < flow->count; task++) {
        struct kind *kind = kind_for(kinds, flow, task);
        if (kind)
            any = kind->has_tasks = true;
        else if (sheaf_names_count(others) < MOST_COMPARED)
            kind_code(others, flow, task);
    }
    if (sheaf_fault(ctx) || warn_of_slips(ctx, kinds, others) < 0)
        any = -1;
    sheaf_names_free(others);
    return any;
}

static struct sheaf_workflow *apply(struct sheaf_ctx *ctx, const struct kinds *kinds,
                                    const struct sheaf_workflow *flow)
{
    int any = kinds->count > 0 ? match_tasks(ctx, kinds, flow) : 0;
    if (any <= 0)
        return any < 0 ? NULL : workflow_keep(flow);
    struct sheaf_workflow *copy = workflow_derive(ctx, flow);
    if (copy && copy_with_kinds(copy, flow, kinds) == 0)
        return copy;
    sheaf_workflow_free(copy);
    return NULL;
}

struct sheaf_workflow *workflow_with_kinds(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow)
{
    size_t count;
    SHEAF_AUTOFREE const char **names = named_sections(ctx, KIND_PREFIX, &count);
    struct kinds kinds = {names ? sheaf_alloc(ctx, count, sizeof *kinds.at) : NULL, 0};
    int result = kinds.at ? 0 : -1;
    for (; result == 0 && kinds.count < count; kinds.count++) {
        kinds.at[kinds.count].name = names[kinds.count];
        result = read_kind(ctx, &kinds.at[kinds.count]);
    }
    struct sheaf_workflow *applied = result == 0 ? apply(ctx, &kinds, flow) : NULL;
    for (size_t i = 0; i < kinds.count; i++) {
        named_section_close(&kinds.at[i].section);
        sheaf_text_free(&kinds.at[i].variables);
    }
    free(kinds.at);
    return applied;
}
