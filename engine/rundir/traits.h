/* What tells identical tasks apart, and an edited task from a new one. All of it is stored, so none
 * of these hashes may change. */
#ifndef ENGINE_RUNDIR_TRAITS_H
#define ENGINE_RUNDIR_TRAITS_H

#include "engine/rundir/run.h"

/* Fills in all but the base. A workflow of format version 1 has no values and does not say whether
 * its ids are its own, so `like` gives the conventions: it is `flow` itself for any other. */
void traits_describe(struct traits *traits, const struct sheaf_workflow *flow, uint32_t task,
                     const struct sheaf_workflow *like);
/* A hash of the task's id and values, less a line's number if the line is its value. Never 0. */
uint64_t task_form(const struct sheaf_workflow *flow, uint32_t task);

struct digests workflow_digests(const struct sheaf_workflow *flow, const struct key *keys);

#endif
