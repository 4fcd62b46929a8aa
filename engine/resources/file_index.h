/* The files that tasks read and make, with one code for each however it is spelt. */
#ifndef ENGINE_RESOURCES_FILE_INDEX_H
#define ENGINE_RESOURCES_FILE_INDEX_H

#include "core/model/workflow.h"

/* Whether it is a file of this machine's, and not a URL. */
bool is_local_path(const char *path);
/* The path as seen from where sheaf runs. `directory` is the task's, or NULL. The result is `path`
 * or lies in `buffer`; NULL if memory ran out. */
const char *path_within(const char *directory, const char *path, struct sheaf_text *buffer);
/* Adds the path without ".", "..", or slashes that are doubled or end it. No file is looked at. */
void add_plain_path(struct sheaf_text *text, const char *path);
/* Of two plain paths: whether the first is the second, or lies below it. */
bool path_is_within(const char *path, const char *directory);

struct file_index {
    const struct sheaf_workflow *flow;
    struct sheaf_names *paths;
    /* Beside each item of the tasks' lists; SHEAF_NONE if it does not count. */
    uint32_t *inputs, *outputs;
    /* By path: the tasks that make it, a directory that holds it, or something in it. */
    struct sheaf_groups makers;
};

/* Only tasks with SHEAF_TASK_FILES count. Two that have one output are refused. Call
 * file_index_free() even if this fails. */
int file_index_build(struct sheaf_ctx *ctx, struct file_index *index,
                     const struct sheaf_workflow *flow);
/* Freeing zeroes is harmless. */
void file_index_free(struct file_index *index);
/* For SHEAF_TASK_INPUTS or SHEAF_TASK_OUTPUTS. */
struct sheaf_span file_index_list(const struct file_index *index, uint32_t task,
                                  enum sheaf_list_field field);

#endif
