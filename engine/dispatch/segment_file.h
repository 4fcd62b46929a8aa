/* A campaign's segments: packed one after another in a file, where the job table finds them. */
#ifndef ENGINE_DISPATCH_SEGMENT_FILE_H
#define ENGINE_DISPATCH_SEGMENT_FILE_H

#include "engine/dispatch/job_table.h"
#include "engine/rundir/segment.h"

/* Stores the segments of the run's plan, and then the table, which was made from that plan. */
int campaign_store_plan(struct campaign *campaign, const struct run *run, struct job_table *table);

struct segment_file;
/* For a table that is not stored, `run` gives the plan. Otherwise it is NULL. */
struct segment_file *segment_file_open(struct campaign *campaign, struct job_table *table,
                                       const struct run *run);
/* Accepts NULL. */
void segment_file_close(struct segment_file *file);

/* Those of a job's tasks that are in one segment. */
struct piece {
    const struct segment *segment; /* valid until the next piece is read */
    uint32_t first, count;         /* among its tasks */
};
/* The piece that follows the job's first `offset` tasks, which must not be all. */
int piece_read(struct segment_file *file, uint32_t job, uint32_t offset, struct piece *piece);

#endif
