/* The edges that follow from which jobs write and read which files. */
#ifndef PEGASUS_FILE_EDGES_H
#define PEGASUS_FILE_EDGES_H

#include <sheaf/workflow.h>

struct links {
    uint32_t *from, *to;
    size_t count, from_capacity, to_capacity;
};

/* Set the first three, and zero the rest. Without `files` nothing is noted or inferred. */
struct file_edges {
    struct sheaf_ctx *ctx;
    struct sheaf_workflow *flow;
    struct sheaf_names *files;

    uint32_t *producer; /* the first of each file, or SHEAF_NONE */
    size_t producer_capacity;
    struct links reads, rewrites; /* from a task to a file; the latter past its first producer */
    struct links declared;        /* from a child to a parent */
};

int file_edges_note_use(struct file_edges *edges, uint32_t task, enum sheaf_list_field field,
                        const char *name);
/* Adds a declared edge to the workflow. */
int file_edges_declare(struct file_edges *edges, uint32_t parent, uint32_t child);
/* A file with several producers gives no edges. Each of its readers must then be declared to follow
 * one of them. */
int file_edges_infer(struct file_edges *edges);
/* It may be called twice. */
void file_edges_free(struct file_edges *edges);

#endif
