/* Turning what a WfFormat file says about tasks into a workflow. */
#ifndef WFFORMAT_TASKS_H
#define WFFORMAT_TASKS_H

#include <sheaf/text.h>
#include <sheaf/workflow.h>

/* The parts of a document that are read, in any version. */
enum part {
    PART_IGNORED,
    PART_TOP,
    PART_DOCUMENT,
    PART_TITLE,
    PART_VERSION,
    PART_SYSTEM,
    PART_SYSTEM_NAME,
    PART_WORKFLOW,
    PART_SPECIFICATION,
    PART_EXECUTION,
    PART_WHOLE_TASKS,     /* the one list before 1.5 */
    PART_SPECIFIED_TASKS, /* the graph, from 1.5 */
    PART_EXECUTED_TASKS,  /* commands and measurements, from 1.5 */
    PART_TASK,

    /* Within a task. */
    PART_ID,
    PART_NAME,
    PART_CATEGORY,
    PART_RUNTIME,
    PART_CORES,
    PART_MEMORY_KB,
    PART_MEMORY_BYTES,
    PART_PARENTS,
    PART_PARENT,
    PART_CHILDREN,
    PART_CHILD,
    PART_COMMAND,
    PART_PROGRAM,
    PART_ARGUMENTS,
    PART_ARGUMENT,
    PART_INPUTS,
    PART_INPUT,
    PART_OUTPUTS,
    PART_OUTPUT,
    PART_FILES,
    PART_FILE,
    PART_FILE_NAME,
    PART_FILE_LINK,

    PART_LINE, /* where the task starts in the file */
    PART_COUNT,
};

/* Members come in any order, so a task's values are gathered in a record until its object ends.
 * A record is a series of entries, each a part, a text and a NUL. PART_TASK ends it. */
struct tasks {
    struct sheaf_ctx *ctx;
    struct sheaf_workflow *flow;
    struct sheaf_text record;
    struct sheaf_text early; /* records of execution that came before the specification */
    uint32_t early_count;
    bool specified; /* the specification's list has ended */
    struct sheaf_text scratch;
};

void tasks_add_entry(struct tasks *tasks, enum part part, const char *text, size_t length);
/* Ends the record of a task in `list`. */
int tasks_end_record(struct tasks *tasks, enum part list);
int tasks_end_specification(struct tasks *tasks);
/* Makeflow's traces give as the arguments a whole line for the shell, cut at its blanks. */
int tasks_restore_shell_lines(struct tasks *tasks);
void tasks_free(struct tasks *tasks);

#endif
