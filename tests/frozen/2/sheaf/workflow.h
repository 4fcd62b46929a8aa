/* A workflow: tasks, numbered from 0 in input order, and the edges between them.
 *
 * A format builds one; the host then checks it and hands it to everything else as const. Fields
 * are columns that cost nothing until a task sets them. Strings are copied in, and those handed
 * out last as long as the workflow. */
#ifndef SHEAF_WORKFLOW_H
#define SHEAF_WORKFLOW_H

#include <sheaf/collections.h>
#include <sheaf/context.h>

/* Input past these limits is refused. */
#define SHEAF_MAX_TASKS 50000000
#define SHEAF_MAX_EDGES 200000000

SHEAF_BEGIN_DECLS

struct sheaf_workflow;
struct sheaf_split;

enum sheaf_text_field {
    SHEAF_TASK_COMMAND, /* a line for the shell */
    SHEAF_TASK_KIND,    /* what alike tasks share: a program or a transformation */
    SHEAF_TASK_SITE,
    SHEAF_TASK_STDIN, /* files for the three streams */
    SHEAF_TASK_STDOUT,
    SHEAF_TASK_STDERR,
    SHEAF_TASK_OBSTACLE, /* why the task can be planned but not run */
    /* Since ABI 2. */
    SHEAF_TASK_DIRECTORY, /* where the command runs, once its streams are open */
    SHEAF_TASK_WRAPPER,   /* shell text that the shell and the command follow as arguments */
};

/* All are 0 or more. */
enum sheaf_number_field {
    SHEAF_TASK_RUNTIME, /* seconds */
    SHEAF_TASK_CORES,
    SHEAF_TASK_MEMORY, /* bytes requested */
    SHEAF_TASK_GPUS,
    SHEAF_TASK_TRIES,       /* attempts in all; beats the `retries` setting */
    SHEAF_TASK_PEAK_MEMORY, /* bytes observed in an earlier run; not a request */
    SHEAF_TASK_TIMEOUT,     /* since ABI 2; seconds, or 0 for none; beats the `timeout` setting */
    /* Since ABI 2. */
    SHEAF_TASK_USES,  /* how many of its inputs, the last ones, {inputs} and $SHEAF_INPUTS leave out
                       */
    SHEAF_TASK_FILES, /* a sheaf_files; set by the host */
};

/* What becomes of a task's inputs and outputs. Where the field is unset, nothing does. */
enum sheaf_files {
    SHEAF_FILES_IGNORE, /* they order the tasks, but never make one run again or fail */
    SHEAF_FILES_TIME,
    SHEAF_FILES_CONTENT,
};

enum sheaf_list_field {
    SHEAF_TASK_ENV,    /* NAME=value; the last of a name wins */
    SHEAF_TASK_INPUTS, /* paths */
    SHEAF_TASK_OUTPUTS,
    SHEAF_TASK_PROPERTIES, /* key=value, such as label=x or clusters.size=4; the last wins */
    SHEAF_TASK_HOSTS,      /* the hosts that hold most of the task's data; set by the host */
    SHEAF_TASK_VALUES,     /* name=value: the user's own data, such as a row's cells or a --with */
};

/* Building. Each call returns 0, or -1 with the failure recorded. After one failure all later
 * calls fail too, so a reader may check only the last of a series. */

/* Returns the new task, or SHEAF_NONE. `line` is its place in the input (0 if it has none), and
 * also its id if `id` is NULL. A repeated id is refused. */
uint32_t sheaf_task_add(struct sheaf_workflow *flow, const char *id, uint64_t line);
/* For an input that gives no ids: the id is the task's number, from 1. Like a line's, such an id is
 * only a position, and does not tell a task from an identical one after an edit. */
uint32_t sheaf_task_add_numbered(struct sheaf_workflow *flow, uint64_t line);
/* NULL unsets the field. */
int sheaf_task_set_text(struct sheaf_workflow *flow, uint32_t task, enum sheaf_text_field field,
                        const char *text);
int sheaf_task_set_number(struct sheaf_workflow *flow, uint32_t task, enum sheaf_number_field field,
                          double value);
int sheaf_task_append(struct sheaf_workflow *flow, uint32_t task, enum sheaf_list_field field,
                      const char *item);
/* Appends "key=value" to SHEAF_TASK_ENV, SHEAF_TASK_PROPERTIES or SHEAF_TASK_VALUES. */
int sheaf_task_append_pair(struct sheaf_workflow *flow, uint32_t task, enum sheaf_list_field field,
                           const char *key, const char *value);
/* Gives the task its piece of input data. The workflow takes the split, even on failure. */
int sheaf_task_set_split(struct sheaf_workflow *flow, uint32_t task, struct sheaf_split *split);
/* Offers `value` to the user's command template as {name}; the name "" is {}. */
int sheaf_task_bind(struct sheaf_workflow *flow, uint32_t task, const char *name,
                    const char *value);
/* Whether --command will replace the commands that the reader sets. */
bool sheaf_workflow_has_template(const struct sheaf_workflow *flow);
/* Whether --command holds {name}: for a value that is costly, or that some task lacks. */
bool sheaf_workflow_wants(const struct sheaf_workflow *flow, const char *name);

/* Since ABI 2. Whether the user chose this format, rather than leaving it to be told. */
bool sheaf_workflow_format_was_named(const struct sheaf_workflow *flow);
/* Since ABI 2. Whether commands will go to a shell of the sh family, as they do by default. */
bool sheaf_workflow_is_for_sh(const struct sheaf_workflow *flow);
/* Since ABI 2. Whether inputs and outputs will count, as under --files and --each. */
bool sheaf_workflow_heeds_files(const struct sheaf_workflow *flow);
/* Since ABI 2. Says that the tasks are steps: the host makes each into a task for every combination
 * of the values that its command, paths, directory, wrapper and variables name. For messages, the
 * properties "line.command", "line.inputs", "line.uses" and "line.outputs" may place those parts.
 */
void sheaf_workflow_hold_steps(struct sheaf_workflow *flow);
/* Since ABI 2. Adds a source of such values, as --each would take it. */
int sheaf_workflow_add_source(struct sheaf_workflow *flow, const char *source, uint64_t line);

/* Repeated edges count once. */
int sheaf_edge_add(struct sheaf_workflow *flow, uint32_t parent, uint32_t child);
/* The same by id. Either task may come later; one that never does is reported at `line`. */
int sheaf_edge_add_ids(struct sheaf_workflow *flow, const char *parent, const char *child,
                       uint64_t line);
int sheaf_workflow_set_name(struct sheaf_workflow *flow, const char *name);

/* Reading. These work while building too. */

uint32_t sheaf_task_count(const struct sheaf_workflow *flow);
/* What the input calls itself, else "workflow"; and the input's own name, for messages. */
const char *sheaf_workflow_name(const struct sheaf_workflow *flow);
const char *sheaf_workflow_source(const struct sheaf_workflow *flow);
/* SHEAF_NONE if no task has this id. */
uint32_t sheaf_task_find(const struct sheaf_workflow *flow, const char *id);
const char *sheaf_task_id(const struct sheaf_workflow *flow, uint32_t task);
/* NULL if unset. */
const char *sheaf_task_text(const struct sheaf_workflow *flow, uint32_t task,
                            enum sheaf_text_field field);
/* A small number that is equal for equal texts (commands excepted): 0 if unset, and always below
 * sheaf_text_code_limit(). */
uint32_t sheaf_task_text_code(const struct sheaf_workflow *flow, uint32_t task,
                              enum sheaf_text_field field);
uint32_t sheaf_text_code_limit(const struct sheaf_workflow *flow, enum sheaf_text_field field);
double sheaf_task_number(const struct sheaf_workflow *flow, uint32_t task,
                         enum sheaf_number_field field, double if_unset);
const struct sheaf_split *sheaf_task_split(const struct sheaf_workflow *flow, uint32_t task);
/* Records `FILE:LINE: task "ID" text` as a failure, and returns -1. */
int sheaf_task_fail(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow, uint32_t task,
                    const char *format, ...) SHEAF_PRINTF(4, 5);

/* Reading a finished workflow. */

/* A list's items as codes: equal for equal items, and below sheaf_list_code_limit(). */
struct sheaf_span sheaf_task_list(const struct sheaf_workflow *flow, uint32_t task,
                                  enum sheaf_list_field field);
const char *sheaf_list_text(const struct sheaf_workflow *flow, enum sheaf_list_field field,
                            uint32_t code);
uint32_t sheaf_list_code_limit(const struct sheaf_workflow *flow, enum sheaf_list_field field);
/* The value of one of SHEAF_TASK_PROPERTIES, or NULL. */
const char *sheaf_task_property(const struct sheaf_workflow *flow, uint32_t task, const char *key);

/* Both are in ascending order. */
struct sheaf_span sheaf_task_parents(const struct sheaf_workflow *flow, uint32_t task);
struct sheaf_span sheaf_task_children(const struct sheaf_workflow *flow, uint32_t task);
uint32_t sheaf_edge_count(const struct sheaf_workflow *flow);
/* Every task, parents first. It is the input order if that already has parents first. */
struct sheaf_span sheaf_workflow_order(const struct sheaf_workflow *flow);
/* Fills in each task's level, the edges on the longest path to it. Returns how many levels. */
uint32_t sheaf_workflow_levels(const struct sheaf_workflow *flow, uint32_t *level);

SHEAF_END_DECLS
#endif
