/* A workflow and a plan, as the content of a stored file.
 * doc/internals/stored-files.md has the fields. */
#ifndef ENGINE_RUNDIR_STORE_STORED_H
#define ENGINE_RUNDIR_STORE_STORED_H

#include <sheaf/plan.h>
#include <sheaf/serializer.h>

/* Of plans and snapshots. Every earlier one can be read. */
enum { STORED_VERSION = 2 };

/* A finished workflow, less the bindings for its command template. */
int workflow_store(struct sheaf_ctx *ctx, struct sheaf_writer *writer,
                   const struct sheaf_workflow *flow);
/* Checks all that it reads, and gives a finished workflow. */
struct sheaf_workflow *workflow_load(struct sheaf_ctx *ctx, struct sheaf_reader *reader,
                                     uint32_t version);

/* A finished plan, which may leave tasks out, without its workflow. */
int plan_store(struct sheaf_ctx *ctx, struct sheaf_writer *writer, const struct sheaf_plan *plan);
/* Checks all that it reads, and gives a finished plan that borrows `flow`. */
struct sheaf_plan *plan_load(struct sheaf_ctx *ctx, struct sheaf_reader *reader,
                             const struct sheaf_workflow *flow);

#endif
