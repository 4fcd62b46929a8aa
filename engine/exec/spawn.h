/* Starting a helper that inherits nothing of how this process handles signals. */
#ifndef ENGINE_EXEC_SPAWN_H
#define ENGINE_EXEC_SPAWN_H

#include <stdbool.h>
#include <sys/types.h>

enum { STREAM_NULL = -1, STREAM_SAME = -2 }; /* /dev/null, and as ours */

struct spawning {
    const char *program;
    char *const *words, *const *environment;
    int streams[3];      /* for its stdin, stdout and stderr: one of those, or a descriptor */
    bool blocks_signals; /* all of them, until it is ready */
};

/* Returns 0 or an error number. */
int spawn_helper(struct spawning how, pid_t *pid);

#endif
