/* Finding which of a run's rows each task of a changed input continues. The rows are the run's
 * tasks, then its retired ones. doc/run-directory.md has the rules. */
#ifndef ENGINE_RUNDIR_MATCH_H
#define ENGINE_RUNDIR_MATCH_H

#include "engine/rundir/run.h"

/* Start from zeroes, and call match_free() even after a failure. */
struct match {
    uint32_t *rows;        /* for each task of the input; SHEAF_NONE if it is new */
    uint32_t *tasks;       /* for each row; SHEAF_NONE if the input lacks it */
    struct traits *traits; /* of each row */
    /* The tasks that continue a row which had another id, or whose id is not known; and the first.
     */
    uint32_t renamed, first_renamed;
};

/* Also fills in the input's `keys`: a row's own, or one that no row has. If run->flow is NULL, the
 * run's tasks are known by their keys alone. */
int match_input(struct match *match, const struct run *run, const struct sheaf_workflow *flow,
                struct key *keys);
void match_free(struct match *match);

#endif
