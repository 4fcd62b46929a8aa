#include "engine/exec/spawn.h"
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>

static int connect_streams(posix_spawn_file_actions_t *actions, const int streams[3])
{
    int error = 0;
    /* Copies first, in case one of ours has the number of a standard stream. */
    for (int fd = 0; fd < 3 && !error; fd++)
        if (streams[fd] >= 0)
            error = posix_spawn_file_actions_adddup2(actions, streams[fd], fd);
    for (int fd = 0; fd < 3 && !error; fd++)
        if (streams[fd] == STREAM_NULL)
            error = posix_spawn_file_actions_addopen(actions, fd, "/dev/null", O_RDWR, 0);
    return error;
}

int spawn_helper(struct spawning how, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, how.blocks_signals ? &all : &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    int error = connect_streams(&actions, how.streams);
    if (!error)
        error = posix_spawn(pid, how.program, &actions, &attributes, how.words, how.environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}
