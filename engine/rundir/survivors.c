#include "engine/rundir/survivors.h"
#include "core/base/context.h"
#include "engine/rundir/disk.h"
#include "engine/rundir/process.h"
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATIENCE = 30 * SHEAF_SECOND, PAUSE = 2000, EMPTY_READINGS = 20 };

char *token_for(const struct run *run, const char *runner_name)
{
    struct stat directory;
    if (stat(run->path, &directory) < 0) {
        sheaf_fail_system(run->ctx, errno, "cannot look at %s", run->path);
        return NULL;
    }
    return sheaf_asprintf(run->ctx, "SHEAF_TOKEN=%jx.%jx.%s.", (uintmax_t)directory.st_dev,
                          (uintmax_t)directory.st_ino, runner_name);
}

struct hunt {
    struct sheaf_ctx *ctx;
    const char *token;
    struct sheaf_text environment;
    pid_t own_session;
    /* Sessions with a bearer in them. They catch what has cleared its environment. */
    pid_t *sessions;
    size_t session_count, session_capacity;
    pid_t found; /* some victim of this round, or 0 */
};

static bool bears_token(struct hunt *hunt, pid_t pid)
{
    char path[32];
    struct sheaf_text *environment = &hunt->environment;
    snprintf(path, sizeof path, "/proc/%d/environ", (int)pid);
    sheaf_text_clear(environment);
    /* It reads as empty for a moment during an exec. */
    for (int tries = 0; environment->length == 0 && tries < EMPTY_READINGS; tries++) {
        if (tries)
            usleep(PAUSE);
        if (read_file(path, environment) < 0)
            return false;
    }
    for (size_t at = 0; at < environment->length; at += strlen(environment->data + at) + 1)
        if (strncmp(environment->data + at, hunt->token, strlen(hunt->token)) == 0)
            return true;
    return false;
}

static void kill_if_survivor(void *data, const struct process *process)
{
    struct hunt *hunt = data;
    size_t known = 0;
    while (known < hunt->session_count && hunt->sessions[known] != process->session)
        known++;
    if (process->session == hunt->own_session || process->session <= 0 ||
        (known == hunt->session_count && !bears_token(hunt, process->pid)))
        return;
    if (known == hunt->session_count &&
        SHEAF_RESERVE(hunt->ctx, hunt->sessions, hunt->session_capacity, known + 1) == 0)
        hunt->sessions[hunt->session_count++] = process->session;
    kill(process->pid, SIGKILL);
    hunt->found = process->pid;
}

int end_bearers(struct sheaf_ctx *ctx, const char *token)
{
    struct hunt hunt = {.ctx = ctx, .token = token, .own_session = getsid(0)};
    int64_t deadline = steady_clock() + PATIENCE;
    do {
        if (hunt.found)
            usleep(PAUSE);
        hunt.found = 0;
        if (processes_visit(kill_if_survivor, &hunt) < 0)
            sheaf_fail_system(ctx, errno, "cannot look for surviving tasks in /proc");
        else if (hunt.environment.failed)
            sheaf_fail_memory(ctx);
        else if (hunt.found && steady_clock() > deadline)
            sheaf_fail_system(ctx, 0, "process %d, left by an earlier attempt, will not end",
                              (int)hunt.found);
    } while (hunt.found && !sheaf_fault(ctx));
    sheaf_text_free(&hunt.environment);
    free(hunt.sessions);
    return sheaf_fault(ctx) ? -1 : 0;
}

int end_survivors(const struct run *run, const char *runner_name)
{
    SHEAF_AUTOFREE char *token = token_for(run, runner_name);
    return token ? end_bearers(run->ctx, token) : -1;
}
