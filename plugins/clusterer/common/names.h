/* Adding jobs under the names that Pegasus gives them. */
#ifndef CLUSTERER_COMMON_NAMES_H
#define CLUSTERER_COMMON_NAMES_H

#include <sheaf/plan.h>

/* Start with `ctx` and `plan`, and release `name` with sheaf_text_free(). */
struct job_namer {
    struct sheaf_ctx *ctx;
    struct sheaf_plan *plan;
    struct sheaf_text name;
    uint32_t level, kind, serial; /* of the last merged job */
};

/* Adds what Pegasus calls a task: NAME_ID, or just the id if it has no kind. */
void add_plain_name(struct sheaf_text *name, const struct sheaf_workflow *flow, uint32_t task);

/* A task left as it is, under that name. Here and below, tasks without a kind get an unnamed job.
 */
int add_plain_job(struct job_namer *namer, uint32_t task);
/* Tasks of one kind and level: merge_KIND_PIDlevel_IDserial. */
int add_merged_job(struct job_namer *namer, uint32_t level, const uint32_t *tasks, uint32_t count);
/* Tasks that share a label: merge_LABEL, whether or not they have a kind. */
int add_labelled_job(struct job_namer *namer, const char *label, struct sheaf_span tasks);

#endif
