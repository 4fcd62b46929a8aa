/* The end of an attempt's output, as a person would have seen it on a terminal. */
#ifndef ENGINE_RUNDIR_EXCERPT_H
#define ENGINE_RUNDIR_EXCERPT_H

#include "engine/rundir/output.h"

/* Adds the last `lines` lines of stderr and then of stdout, each with a newline. A line in brackets
 * names a stream if there are two, and says if lines were left out. */
int add_excerpt(struct sheaf_ctx *ctx, struct output_reader *reader, const struct result *result,
                unsigned lines, struct sheaf_text *text);

#endif
