/* The flags that a command takes: its own, the shared ones, and one for each setting. */
#ifndef CLI_FLAGS_H
#define CLI_FLAGS_H

#include "cli/cli.h"

enum { MOST_FLAGS = 64 };

struct known_flag {
    struct flag flag;
    const char *section, *key; /* the setting that it stands for, if any */
    char name[32];
};

struct flag_set {
    struct known_flag at[MOST_FLAGS];
    size_t count;
};

void flags_of(const struct command *command, struct flag_set *set);

/* Fills in `call`, which borrows `set` and `argv`. Free it with call_free() whatever the result. */
int parse_call(struct sheaf_ctx *ctx, const struct flag_set *set, int argc, char **argv,
               struct call *call);
void call_free(struct call *call);

/* Gives the host every layer of settings, weakest first. */
int configure(struct sheaf_ctx *ctx, const char *system_file, const struct flag_set *set,
              const struct call *call);

/* Every command, then NULL. */
extern const struct command *const commands[];

void write_overview(struct sheaf_output *out);
void write_help(struct sheaf_output *out, const struct command *command);

#endif
