/* A Pegasus workflow on its way in, whatever its syntax. Each job becomes a task at once; its
 * program, its profiles and the edges that its files imply wait for the end of the input. */
#ifndef PEGASUS_COMMON_DRAFT_H
#define PEGASUS_COMMON_DRAFT_H

#include "catalog.h"
#include "file_edges.h"
#include <sheaf/plugin.h>

/* The options that a draft reads. */
#define DRAFT_OPTIONS                                                                              \
    {"catalog", SHEAF_TEXT, NULL, "A transformation catalog to read as well, in YAML or text"},    \
        {"sites", SHEAF_TEXT, NULL, "A site catalog to read as well, for its profiles"},           \
        {"site", SHEAF_TEXT, NULL,                                                                 \
         "The site of jobs that name none; by default local, or else the catalog's first"},        \
    {                                                                                              \
        "infer", SHEAF_BOOL, "yes", "Add an edge from each file's producer to its readers"         \
    }

/* The job being read. An empty text was not given. */
struct job {
    uint64_t line;
    struct sheaf_text id;
    struct transformation_name name;
    bool is_subworkflow, is_condor_dag;
    struct sheaf_text file; /* of a sub-workflow */
    struct sheaf_text arguments;
    struct sheaf_text streams[STREAMS];
    struct sheaf_text inputs, outputs; /* each name and its NUL */
    struct settings settings;
};

struct draft {
    struct sheaf_ctx *ctx;
    struct sheaf_workflow *flow;
    struct catalog *catalog;
    struct settings defaults; /* the workflow's own profiles */
    struct job job;

    struct sheaf_text records;  /* of each job in turn, followed by a NUL */
    struct sheaf_text replicas; /* each as a value for REPLICA_KEY, followed by a NUL */
    struct sheaf_text scratch;
    struct file_edges edges;
    uint32_t next_shared; /* the task after the one that draft_find_shared() last found */
};

/* Call draft_free() even if this fails. */
int draft_start(struct draft *draft, struct sheaf_ctx *ctx, struct sheaf_workflow *flow);
void draft_free(struct draft *draft);

/* Empties `job`, and makes it the place that `source` is reading. */
void draft_begin_job(struct draft *draft, struct source *source);
/* `link` is input, output, inout, checkpoint or none. */
int draft_use_file(struct draft *draft, struct source *source, const char *name, const char *link);
int draft_end_job(struct draft *draft, struct source *source);
/* Notes an entry of the workflow's own replica catalog, only so that it can be written again. */
void draft_add_replica(struct draft *draft, const char *name, const char *site, const char *url);

/* Declared edges come in lists that share one task. This finds it, or gives SHEAF_NONE if it has
 * not been read yet. */
uint32_t draft_find_shared(struct draft *draft, const char *id);

/* `read_xml` reads a site catalog in XML; it is NULL in a plugin that cannot. */
int draft_finish(struct draft *draft, catalog_reader *read_xml);

/* Gives each task its site, command, profiles and any obstacle. Part of draft_finish(). */
int resolve_tasks(struct draft *draft);

#endif
