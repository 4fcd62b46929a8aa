/* The inside of a workflow. */
#ifndef CORE_MODEL_WORKFLOW_H
#define CORE_MODEL_WORKFLOW_H

#include "core/model/graph.h"
#include <sheaf/host.h>
#include <sheaf/text.h>
#include <sheaf/workflow.h>

enum {
    TEXT_FIELDS = SHEAF_TASK_WRAPPER + 1,
    NUMBER_FIELDS = SHEAF_TASK_FILES + 1,
    LIST_FIELDS = SHEAF_TASK_VALUES + 1,
};

/* Columns are NULL until first set, and then have room for `capacity` tasks. */
struct text_column {
    uint32_t *code; /* 1 + the code in `names`; 0 if unset */
    struct sheaf_names *names;
};

struct list_column {
    struct pairs added; /* until sheaf_workflow_finish() */
    struct sheaf_groups lists;
    struct sheaf_names *names;
};

/* What sheaf_task_bind() gathers for the command template. */
struct bindings {
    const char *command;      /* the template or NULL, borrowed while the input is read */
    bool wanted;              /* there is a --command or a --with */
    bool replace_commands;    /* there is a --command */
    struct list_column items; /* "name\x1Fvalue" */
    bool heeds_files, are_steps, format_was_named, has_other_shell;
    bool has_command_column;   /* so its rows have values that a command might seem to name */
    bool are_arguments;        /* {} is all of a task's values, and there are {#} and {%} */
    struct sheaf_text sources; /* a line's number, a blank, the source and a NUL for each */
};
#define BINDING_SEPARATOR '\x1F'

/* Splits are shared, with their owner, by the workflows derived from it. */
struct split_table {
    struct sheaf_split **at;
    size_t count, capacity;
    unsigned references;
    void (*release)(struct sheaf_split *split);
};

struct named_edge {
    uint32_t parent, child; /* codes in `edge_ids` */
    uint64_t line;
};

struct sheaf_workflow {
    struct sheaf_ctx *ctx;
    unsigned references;
    unsigned runs; /* that were started with it and are open; their keys go by its content */
    struct sheaf_workflow *base; /* of an overlay; else NULL */
    bool failed, finished;
    char *name, *source;
    char *input, *template; /* that it was read with, or NULL */
    uint32_t count, capacity;

    struct sheaf_names *ids; /* a task's code is its index */
    uint32_t *line;
    bool ids_are_rising_lines; /* so a new one needs no lookup */
    bool has_own_ids;          /* they are names, not positions */
    uint32_t sweeps;           /* how many --with there were; their values are each task's last */
    struct text_column text[TEXT_FIELDS];
    double *number[NUMBER_FIELDS]; /* NaN if unset */
    struct list_column list[LIST_FIELDS];
    uint32_t *split; /* 1 + the index in `splits`; 0 if unset */
    struct split_table *splits;
    struct bindings bindings;
    struct sheaf_text scratch;

    /* Edges wait here until sheaf_workflow_finish(). */
    struct pairs edges;
    struct named_edge *named_edges;
    size_t named_count, named_capacity;
    struct sheaf_names *edge_ids;

    struct graph graph;
};

/* Another reference; each is released by sheaf_workflow_free(). */
struct sheaf_workflow *workflow_keep(const struct sheaf_workflow *flow);
/* Adds a task whose id is known to be new. */
uint32_t workflow_add_unique(struct sheaf_workflow *flow, const char *id, uint64_t line);
/* Adds a task's id to a path shown as "a -> b -> c". The middle of a long one is left out. */
void workflow_show_step(const struct sheaf_workflow *flow, struct sheaf_text *path, uint32_t task,
                        uint32_t step, uint32_t steps);
/* Makes a failure stick. Returns -1 if this or any earlier call failed. */
int workflow_result(struct sheaf_workflow *flow, int result);
/* Refuses a task, or a field out of `fields`, that a plugin names but that does not exist. */
int workflow_check_target(struct sheaf_workflow *flow, uint32_t task, unsigned field,
                          unsigned fields);
/* Sets a task's entry in a column of codes, which is made if need be. */
int workflow_set_code(struct sheaf_workflow *flow, uint32_t **column, uint32_t task, uint32_t code);
void list_column_free(struct list_column *column);
/* Whether every task has a runtime. */
bool workflow_has_runtimes(const struct sheaf_workflow *flow);

/* Makes the graph of `edges`, and refuses a cycle. In an overlay it replaces that of the base. */
int workflow_link(struct sheaf_workflow *flow);

/* A finished workflow again, in which numbers, hosts and the graph can be set without changing
 * `base`. */
struct sheaf_workflow *workflow_overlay(const struct sheaf_workflow *base);
/* Takes the groups, which are by task, and a reference to the names. */
void workflow_set_hosts(struct sheaf_workflow *overlay, struct sheaf_groups hosts,
                        struct sheaf_names *names);

#endif
