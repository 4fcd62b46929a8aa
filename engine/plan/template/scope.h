/* The names that a workflow's templates may use, and their values for the task at hand. */
#ifndef ENGINE_PLAN_TEMPLATE_SCOPE_H
#define ENGINE_PLAN_TEMPLATE_SCOPE_H

#include "core/model/workflow.h"
#include "engine/plan/template/placeholder.h"
#include "engine/plan/template/with.h"

/* The codes are those of --with, then the sheets' in their own order, then the reader's. */
struct scope {
    struct sheaf_ctx *ctx;
    const struct sheaf_workflow *source;
    struct axes axes;
    struct vocabulary vocabulary;
    uint32_t first_bound;   /* the first of the reader's names */
    uint32_t *binding_name; /* for each of the source's bindings; SHEAF_NONE if a sheet hides it */
    const char **values;    /* for each name */
    bool *used;             /* for each name */
    uint32_t positions; /* in a one-liner the first names that are bound are 1 to this, # and % */
};

/* `with` and `sheet_names` may be NULL. Call scope_close() even if this fails. */
int scope_open(struct scope *scope, struct sheaf_ctx *ctx, const struct sheaf_workflow *source,
               const char *const *with, const struct sheaf_names *sheet_names);
void scope_close(struct scope *scope);

/* Lends a task's own values to `values`, or takes them back. */
void scope_lend(struct scope *scope, uint32_t task, bool lend);
/* Gives a new task the values that --with now has. */
int scope_add_swept(const struct scope *scope, struct sheaf_workflow *flow, uint32_t task);
/* Puts a task's place before the failure on record. Returns -1. */
int scope_fail_within(const struct scope *scope, uint32_t task);
/* Repeating a command may be just what is wanted, so this is not refused. */
void scope_warn_of_unused_axes(const struct scope *scope);

#endif
