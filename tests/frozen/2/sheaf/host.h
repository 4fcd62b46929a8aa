/* Planning from a program of your own, linked with libsheaf or loading it. <sheaf/run.h> runs what
 * it plans. Plugins do not need this header. */
#ifndef SHEAF_HOST_H
#define SHEAF_HOST_H

#include <sheaf/plan.h>
#include <sheaf/stream.h>

SHEAF_BEGIN_DECLS

/* The library's version, such as "1.0.0". */
const char *sheaf_version(void);

/* A host with the built-in settings, or NULL if memory ran out. It looks for plugins in the `path`
 * setting, $SHEAF_PLUGIN_PATH and then `plugin_directory` (NULL: the installed one). */
struct sheaf_ctx *sheaf_host_new(const char *plugin_directory);
/* Free workflows and plans first. Accepts NULL. */
void sheaf_host_free(struct sheaf_ctx *ctx);
/* Warnings and notes go to `listener`; without one they are dropped. */
void sheaf_host_listen(struct sheaf_ctx *ctx,
                       void (*listener)(void *data, bool warning, const char *text), void *data);

/* Reads the system's file of settings and then the user's, where they exist. */
int sheaf_host_read_defaults(struct sheaf_ctx *ctx);
/* Later settings beat earlier ones. `origin` names a value's source in messages. */
int sheaf_host_read_config(struct sheaf_ctx *ctx, const char *path);
int sheaf_host_set(struct sheaf_ctx *ctx, const char *section, const char *key, const char *value,
                   const char *origin);
/* Call after the last setting: checks the sections that configure plugins. */
int sheaf_host_check(struct sheaf_ctx *ctx);

/* The value in force in one of sheaf's own sections, such as "run"; NULL if there is none. */
const char *sheaf_host_get(const struct sheaf_ctx *ctx, const char *section, const char *key);

/* An empty workflow, to fill in with the calls of <sheaf/workflow.h>. `source` names it in
 * messages, as a file's name would. */
struct sheaf_workflow *sheaf_workflow_new(struct sheaf_ctx *ctx, const char *source);
/* Call after the last task and edge: reports any failure in building, unknown ids and cycles. */
int sheaf_workflow_finish(struct sheaf_workflow *flow);

/* Reads and checks a workflow. `format` is "NAME[,key=value...]", "" to tell from the input, or
 * NULL to do as the `from` setting says, which by default is to tell from the input. */
struct sheaf_workflow *sheaf_workflow_read(struct sheaf_ctx *ctx, const char *input,
                                           const char *format);
/* Zero means the default. */
struct sheaf_read_options {
    size_t size;             /* sizeof(struct sheaf_read_options), so that it can grow */
    const char *format;      /* as above */
    const char *command;     /* a template that makes a task of each line, row or split */
    const char *const *with; /* "NAME=VALUES" to repeat every task for; then NULL */
    const char *const *each; /* tables and "NAME=VALUES" whose values the tasks name; then NULL */
    /* In place of an input: ":::" and values, ":::+" and values to pair with those, "::::" and
     * files of values, and so on; then NULL. */
    const char *const *arguments;
    uint32_t values_per_task;             /* of those, or of a list with a template */
    const struct sheaf_workflow *earlier; /* values that were in one of its tasks stay together */
    const char *bytes;                    /* the input's content, if it is not to be opened */
    size_t length;
};
/* `input` is NULL if there are `arguments`, or if the template needs only `with` or `each`. */
struct sheaf_workflow *sheaf_workflow_read_with(struct sheaf_ctx *ctx, const char *input,
                                                const struct sheaf_read_options *options);
void sheaf_workflow_free(struct sheaf_workflow *flow);

/* A task's kind, or else its program's name. It need not end in a NUL. */
const char *sheaf_task_kind(const struct sheaf_workflow *flow, uint32_t task, size_t *length);
/* Marks the tasks that a pattern names, and returns how many there are. It is an id if any task has
 * that id. Otherwise it is NAME=GLOB, for `kind`, `site`, `label` or one of a task's values, or
 * else a glob of ids. */
int64_t sheaf_workflow_choose(const struct sheaf_workflow *flow, const char *pattern, bool *chosen);

/* Clusters, checks, places and simulates, as the settings say. The workflow is not changed: what
 * was learned or assumed of its tasks, and their hosts, show in sheaf_plan_workflow(). */
struct sheaf_plan *sheaf_plan_make(struct sheaf_ctx *ctx, struct sheaf_workflow *flow);
/* A NULL `format` means the `to` setting, and fails if that is not set. */
int sheaf_plan_write(struct sheaf_ctx *ctx, const struct sheaf_plan *plan, const char *format,
                     struct sheaf_output *out);
void sheaf_plan_free(struct sheaf_plan *plan);

SHEAF_END_DECLS
#endif
