/* A packed job: any tasks at all, as arguments that are only plain words.
 *
 * Pegasus passes a job's arguments through HTCondor's quoting or a shell, or splits them at blanks,
 * as its settings and their length decide, and then pegasus-kickstart expands them. No quoting
 * survives every route, so the words are percent-encoded, and a line of Perl that is itself a plain
 * word decodes and starts them:
 *
 *     /usr/bin/env perl -X -e DECODER -- SHELL -c SCRIPT SHELL ID COMMAND [ID COMMAND]...
 *
 * Written files hold this form, so it must always read back. */
#ifndef PEGASUS_COMMON_PACKED_H
#define PEGASUS_COMMON_PACKED_H

#include "settings.h"

/* What the script gives each command. Any may be NULL or empty. */
struct surroundings {
    const char *directory;
    uint32_t cores;
    struct sheaf_text env; /* NAME=value, each followed by a NUL */
    const char *streams[STREAMS];
};

void add_packed_script(struct sheaf_text *script, const struct surroundings *around);
/* Adds the arguments of ENV_PROGRAM that start `words`. Each in both is followed by a NUL. */
void add_packed_arguments(struct sheaf_text *arguments, const struct sheaf_text *words);

enum packing { NOT_PACKED, PACKED, PACKED_WITH_DIRECTORY };
/* If `command` is a packed job, replaces it with what was packed, and gives `task` the environment
 * and streams. The directory is left out. Returns an enum packing, or -1. */
int unpack_job(struct sheaf_ctx *ctx, struct sheaf_text *command, struct sheaf_workflow *flow,
               uint32_t task);

#endif
