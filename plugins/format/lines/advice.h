/* What people bring to a list from scripts and from other tools, and what it would not do here. */
#ifndef LINES_ADVICE_H
#define LINES_ADVICE_H

#include <sheaf/stream.h>

/* Set the first two, and zero the rest. Each thing is said once. */
struct advice {
    struct sheaf_ctx *ctx;
    struct sheaf_input *in;
    uint32_t said;
};

/* Refuses a Makefile or a Snakefile. It consumes nothing. */
int refuse_build_file(struct sheaf_ctx *ctx, struct sheaf_input *in);
/* Warns of another tool's directive. */
void advise_on_comment(struct advice *advice, const char *comment, uint64_t line);
/* Warns of a command that only sets state. */
void advise_on_command(struct advice *advice, const char *command, uint64_t line);

#endif
