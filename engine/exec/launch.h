/* Starting one task, directly where the shell would add nothing. */
#ifndef ENGINE_EXEC_LAUNCH_H
#define ENGINE_EXEC_LAUNCH_H

#include "engine/exec/simple_line.h"
#include <sys/types.h>

struct launcher {
    struct sheaf_ctx *ctx;
    char **shell;     /* its path, any arguments, then NULL */
    bool plain_shell; /* one whose builtins are known, with nothing to do before a command */
    bool is_bash;
    struct simple_line line;
    bool stands_for_bash;      /* which would have waited for the latest task, not become it */
    struct sheaf_text wrapper; /* as a command */
    struct sheaf_text places;  /* PWD and OLDPWD, after a line's cd */
    char **pointers;           /* an environment and arguments for the shell, and for the program */
    size_t count, capacity;
};

void launcher_init(struct launcher *self, struct sheaf_ctx *ctx, char **shell);
void launcher_free(struct launcher *self);

/* Starts the task that a START's strings describe, as the leader of a new process group, with
 * `input` as its stdin unless that is -1. Returns its pid, or -1 with errno. */
pid_t launch(struct launcher *self, char *strings, size_t size, int input);

/* The status of the latest task, which ended by itself, as it would have been through the shell. */
int launcher_status(const struct launcher *self, int status);

/* Finds a program as the shell would, in `path` (which may be NULL). `found` has PATH_MAX bytes. */
bool find_program(const char *name, const char *path, char *found);

#endif
