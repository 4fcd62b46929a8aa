/* A plan's jobs as the nodes of a workflow for Pegasus's tools. Those start one program for a node,
 * without a shell, so a job that is anything more becomes a call of the shell. */
#ifndef PEGASUS_COMMON_NODES_H
#define PEGASUS_COMMON_NODES_H

#include "settings.h"
#include <sheaf/format.h>

/* The options that nodes read. */
#define NODE_OPTIONS                                                                               \
    {                                                                                              \
        "shell", SHEAF_TEXT, DEFAULT_SHELL,                                                        \
            "What runs shell syntax and bundled tasks in a written file"                           \
    }

/* Linux starts no program with a longer argument. */
enum { LONGEST_WORD = 128 * 1024 - 1 };
/* By default it has 2 MiB for them all and a pointer to each, less what the environment takes. */
enum { ROOM_FOR_WORDS = (2048 - 64) * 1024 };

struct node {
    uint32_t job;
    const char *id;
    struct sheaf_span tasks;
    const char *kind;        /* NULL if a lone task has none */
    struct sheaf_text words; /* the program and its arguments, each followed by a NUL */
    /* The total runtime and the largest of each request. Negative if it is not known. */
    double number[NUMBER_FIELDS];
};

struct nodes {
    struct sheaf_ctx *ctx;
    const struct sheaf_plan *plan;
    const struct sheaf_workflow *flow;
    const char *shell;
    const char *run_shell; /* that [run] names, unless the format's own option does; or NULL */
    bool pipefail;
    struct node node; /* from nodes_get() */

    /* The rest is private. */
    struct sheaf_names *ids;
    struct sheaf_text member, script, scratch;
    bool warned;
};

/* Call nodes_free() even if this fails. */
int nodes_start(struct nodes *nodes, struct sheaf_ctx *ctx, const struct sheaf_plan *plan);
void nodes_free(struct nodes *nodes);

/* The job's id, with _ for whatever is not a letter, a digit or a hyphen, and still unique. */
const char *node_id(const struct nodes *nodes, uint32_t job);
/* Fills in `nodes->node`. */
int nodes_get(struct nodes *nodes, uint32_t job);
/* The same, but it leaves the words empty. */
int nodes_select(struct nodes *nodes, uint32_t job);
/* A task's line for the shell, or NULL; it lasts until the next call. That of a task which cannot
 * run says why, and fails. */
const char *task_script(struct nodes *nodes, uint32_t task);
/* The same with the task's environment and streams. */
const char *task_line(struct nodes *nodes, uint32_t task);
/* Refuses the current node if such words could not start, or be read back as a command. */
int check_words(struct nodes *nodes, const struct sheaf_text *words);
/* Refuses the current node: `FORMAT cannot hold job "ID": text`. Returns -1. */
int node_refuse(const struct nodes *nodes, const char *format, ...) SHEAF_PRINTF(2, 3);

/* Rounded up. */
int64_t whole_megabytes(double bytes);

/* For formats of one line to a node: writes its "#@" comment if it has a kind, and then `line`. */
int write_node_line(const struct nodes *nodes, const struct sheaf_text *line,
                    struct sheaf_output *out);

#endif
