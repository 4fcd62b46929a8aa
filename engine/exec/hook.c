#include "engine/exec/hook.h"
#include "engine/exec/launch.h"
#include "engine/exec/spawn.h"
#include "engine/settings/settings.h"
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns its status as wait() gives it, or -1 with errno. */
static int run_to_end(char *const *words)
{
    pid_t pid = 0;
    int status = -1;
    int error = spawn_helper((struct spawning){*words, words, environ,
                                               .streams = {STREAM_NULL, STREAM_SAME, STREAM_SAME}},
                             &pid);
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
