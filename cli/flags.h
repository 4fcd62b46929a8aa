/* The flags that a command takes: its own, the shared ones, and one for each setting. */
#ifndef CLI_FLAGS_H
#define CLI_FLAGS_H

#include "cli/cli.h"
#include "core/host/host.h"

struct known_flag {
    struct flag flag;
    const char *section, *key; /* the setting that it stands for, if any */
    char name[32];             /* what flag.name points to */
};

struct flag_set {
    struct known_flag *at;
    size_t count, capacity;
};

/* The caller frees set->at, whatever the result. */
int flags_of(struct sheaf_ctx *ctx, const struct command *command, struct flag_set *set);

/* Fills in `call`, which borrows `set` and `argv`. Free it with call_free() whatever the result. */
int parse_call(struct sheaf_ctx *ctx, const struct flag_set *set, int argc, char **argv,
               struct call *call);
void call_free(struct call *call);

/* Gives the host every layer of settings, weakest first. */
int configure(struct sheaf_ctx *ctx, const struct flag_set *set, const struct call *call);

/* All of main(), for a program with the commands in `table`, which ends with NULL. */
int run_program(const struct command *const *table, int argc, char **argv);

int print_version(struct sheaf_ctx *ctx);
int print_overview(struct sheaf_ctx *ctx, const struct command *const *table);
int print_help(struct sheaf_ctx *ctx, const struct command *command);
/* "duration" for SHEAF_DURATION; and what stands for a value in help, such as "TIME" or "a|b". */
const char *option_type_name(const struct sheaf_option *option);
const char *option_placeholder(const struct sheaf_option *option);

#endif
