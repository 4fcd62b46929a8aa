/* How a command that a task runs knows which attempt at which task it is part of. */
#ifndef ENGINE_EXEC_CALLER_H
#define ENGINE_EXEC_CALLER_H

#include <sheaf/text.h>

#define RUN_VARIABLE "SHEAF_RUN"
#define CALLER_VARIABLE "SHEAF_CALLER"

/* Zeroes outside a task. */
struct caller {
    uint64_t member; /* its runner, as the docket knows it */
    uint64_t mark;   /* of the attempt */
    uint64_t origin; /* the same for every attempt at the task */
    uint64_t life;   /* the same for as long as its command and its parents' results are */
    uint32_t slot, attempt;
    uint32_t depth; /* 1, and 1 more for each task above it that added the next */
};

/* That of a task of the input, and of an added one. */
uint64_t origin_of_id(const char *id);
uint64_t origin_of_added(uint32_t task);

/* Adds the variable and a NUL. */
void caller_export(const struct caller *caller, struct sheaf_text *variables);
/* This process, if it is part of a task of the run with this real path. */
struct caller caller_of_self(const char *run_path);

#endif
