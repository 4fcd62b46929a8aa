/* Processes on this host, as /proc shows them, and threads of our own. */
#ifndef ENGINE_RUNDIR_PROCESS_H
#define ENGINE_RUNDIR_PROCESS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct process {
    pid_t pid, parent, session;
    uint64_t birth; /* clock ticks after boot, which tell it from a later one with its pid */
};

/* False if it has gone, or is a zombie. */
bool process_look_up(pid_t pid, struct process *process);
/* Calls `visit` for every live process. Returns -1, with errno, if /proc cannot be listed. */
int processes_visit(void (*visit)(void *data, const struct process *process), void *data);

/* As pthread_create(), with every signal blocked in the new thread: signals are the program's, and
 * a write to a closed pipe should only fail. */
int start_thread(pthread_t *thread, void *(*work)(void *data), void *data);

#endif
