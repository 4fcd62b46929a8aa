#include "engine/exec/hook.h"
#include "engine/exec/launch.h"
#include "engine/settings/settings.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns its status as wait() gives it, or -1 with errno. */
static int run_to_end(char *const *words)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    pid_t pid = 0;
    int status = -1;
    int error = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!error)
        error = posix_spawn(&pid, *words, &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = error;
    if (!error)
        TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    return status;
}

void hook_run(struct sheaf_ctx *ctx, const char *run_path, int status)
{
    const char *command = exec_settings(ctx).on_finish;
    char shell[PATH_MAX], real[PATH_MAX];
    if (!command)
        return;
    SHEAF_AUTOTEXT struct sheaf_text script = {0};
    sheaf_text_printf(&script, "export SHEAF_STATUS=%d SHEAF_RUN=", status);
    sheaf_text_add_word(&script, realpath(run_path, real) ? real : run_path);
    sheaf_text_printf(&script, "; %s", command);
    if (!find_program("bash", "/bin:/usr/bin", shell))
        memcpy(shell, "/bin/sh", sizeof "/bin/sh");
    errno = ENOMEM;
    int ending = script.failed ? -1 : run_to_end((char *const[]){shell, "-c", script.data, NULL});
    if (ending < 0)
        sheaf_warn(ctx, "cannot run the on_finish command: %s", strerror(errno));
    else if (ending > 0)
        sheaf_warn(ctx, "the on_finish command failed, with %s %d",
                   WIFEXITED(ending) ? "exit status" : "signal",
                   WIFEXITED(ending) ? WEXITSTATUS(ending) : WTERMSIG(ending));
}
