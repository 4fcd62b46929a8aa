/* Making room on a full disk, on which not even a snapshot fits to record what is given up. */
#ifndef ENGINE_RUNDIR_ROOM_H
#define ENGINE_RUNDIR_ROOM_H

#include "engine/rundir/run.h"

bool has_little_room(const struct run *run);
/* Gives up the least valuable output that is enough for the run to go on, or all that --fresh is
 * to forget, and frees its room at once. Returns 1; or 0, having changed nothing, if there is not
 * enough. */
int make_room(struct run *run);

#endif
