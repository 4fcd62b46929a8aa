/* A segment: some tasks of a run, with all that is needed to run them. Nothing in it depends on the
 * run's size, and it is read without the plan or a snapshot. */
#ifndef ENGINE_RUNDIR_SEGMENT_H
#define ENGINE_RUNDIR_SEGMENT_H

#include "engine/rundir/run.h"
#include <sheaf/serializer.h>

/* Start from zeroes. The arrays are by task of `flow`. */
struct segment {
    struct sheaf_workflow *flow; /* its edges are those within both a job and the segment */
    uint32_t *number;            /* in the run */
    uint32_t *attempts;          /* before the plan was made */
    uint32_t *basis;             /* as far as its parents were done by then */
    /* Its other parents, by their numbers; and beside each its job, or SHEAF_NONE. */
    struct sheaf_groups outside;
    uint32_t *outside_job;
};
void segment_free(struct segment *segment);

/* Cuts a run's plan into segments, whose tasks are in the order of its jobs. Set `run`, zero the
 * rest, and free `position` at the end. */
struct segmenter {
    const struct run *run;
    uint32_t next;      /* how many tasks have gone into segments */
    uint32_t *position; /* of each task in that order, if there are edges */
};
/* Returns 1, or 0 if no task is left. The segment borrows the run's splits. */
int segment_cut(struct sheaf_ctx *ctx, struct segmenter *segmenter, struct segment *segment);

int segment_store(struct sheaf_ctx *ctx, struct sheaf_writer *writer,
                  const struct segment *segment);
/* Free it even if this fails. */
int segment_load(struct sheaf_ctx *ctx, struct sheaf_reader *reader, struct segment *segment);

#endif
