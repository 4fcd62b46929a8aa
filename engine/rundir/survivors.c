#include "engine/rundir/survivors.h"
#include "core/base/context.h"
#include "engine/rundir/layout.h"
#include "engine/rundir/process.h"
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { PATIENCE = 30 * SHEAF_SECOND, PAUSE = 2000, RUNNER_FIELDS = 3 };

/* A mark is this bit, a hash of its runner's part of the token, and its slot. */
#define MARK_BIT (UINT64_C(1) << 62)
#define SLOT_BITS UINT64_C(0xFFFF)

char *token_for(const struct run *run, const char *runner_name)
{
    struct stat directory;
    if (stat(run->path, &directory) < 0) {
        sheaf_fail_system(run->ctx, errno, "cannot look at %s", run->path);
        return NULL;
    }
    return sheaf_asprintf(run->ctx, TOKEN_VARIABLE "=%jx.%jx.%s.", (uintmax_t)directory.st_dev,
                          (uintmax_t)directory.st_ino, runner_name);
}

/* `value` is "DEVICE.INODE.RUNNER." and perhaps "SLOT.". */
static uint64_t mark_of(const char *value)
{
    const char *slot = value;
    for (int field = 0; field < RUNNER_FIELDS && strchr(slot, '.'); field++)
        slot = strchr(slot, '.') + 1;
    uint64_t runner = XXH3_64bits(value, (size_t)(slot - value)) & (MARK_BIT - 1) & ~SLOT_BITS;
    return MARK_BIT | runner | (strtoull(slot, NULL, 10) & SLOT_BITS);
}

static uint64_t mark_of_token(const char *token)
{
    return mark_of(token + strlen(TOKEN_VARIABLE "="));
}

/* Under a hard limit this fails, which leaves the environment to go by. */
void mark_own_process(void)
{
    const char *value = getenv(TOKEN_VARIABLE);
    struct rlimit locks;
    if (!value || getrlimit(RLIMIT_LOCKS, &locks) < 0)
        return;
    locks.rlim_cur = mark_of(value);
    setrlimit(RLIMIT_LOCKS, &locks);
}

struct hunt {
    struct sheaf_ctx *ctx;
    const uint64_t *marks; /* ascending */
    size_t mark_count;
    uint64_t ignored; /* the bits of a process's mark that do not matter */
    struct sheaf_text environment;
    pid_t own_session;
    pid_t *sessions; /* that have had a bearer in them */
    size_t session_count, session_capacity;
    pid_t found; /* some victim of this round, or 0 */
};

static int compare_marks(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static bool is_wanted(const struct hunt *hunt, uint64_t mark)
{
    mark &= ~hunt->ignored;
    return bsearch(&mark, hunt->marks, hunt->mark_count, sizeof mark, compare_marks);
}

static bool is_bearer(struct hunt *hunt, pid_t pid)
{
    struct rlimit locks;
    if (prlimit(pid, RLIMIT_LOCKS, NULL, &locks) == 0 && is_wanted(hunt, locks.rlim_cur))
        return true;
    char path[32];
    struct sheaf_text *environment = &hunt->environment;
    snprintf(path, sizeof path, "/proc/%d/environ", (int)pid);
    sheaf_text_clear(environment);
    if (read_file(path, environment) < 0)
        return false;
    for (size_t at = 0; at < environment->length; at += strlen(environment->data + at) + 1)
        if (strncmp(environment->data + at, TOKEN_VARIABLE "=", strlen(TOKEN_VARIABLE "=")) == 0)
            return is_wanted(hunt, mark_of_token(environment->data + at));
    return false;
}

static bool is_known_session(const struct hunt *hunt, pid_t session)
{
    for (size_t i = 0; i < hunt->session_count; i++)
        if (hunt->sessions[i] == session)
            return true;
    return false;
}

static void kill_if_survivor(void *data, const struct process *process)
{
    struct hunt *hunt = data;
    if (process->session == hunt->own_session || process->session <= 0)
        return;
    if (!is_known_session(hunt, process->session)) {
        if (!is_bearer(hunt, process->pid) ||
            SHEAF_RESERVE(hunt->ctx, hunt->sessions, hunt->session_capacity,
                          hunt->session_count + 1) < 0)
            return;
        hunt->sessions[hunt->session_count++] = process->session;
    }
    kill(process->pid, SIGKILL);
    hunt->found = process->pid;
}

static int end_marked(struct sheaf_ctx *ctx, uint64_t *marks, size_t count, uint64_t ignored)
{
    qsort(marks, count, sizeof *marks, compare_marks);
    struct hunt hunt = {ctx, marks, count, ignored, .own_session = getsid(0)};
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

int end_bearers(struct sheaf_ctx *ctx, const char *token)
{
    uint64_t mark = mark_of_token(token);
    return end_marked(ctx, &mark, 1, 0);
}

/* 0 on failure. */
static uint64_t mark_of_runner(const struct run *run, const char *name)
{
    SHEAF_AUTOFREE char *token = token_for(run, name);
    return token ? mark_of_token(token) : 0;
}

int end_survivors(const struct run *run, const char *runner_name)
{
    uint64_t mark = mark_of_runner(run, runner_name);
    return mark ? end_marked(run->ctx, &mark, 1, SLOT_BITS) : -1;
}

int end_all_survivors(const struct run *run)
{
    SHEAF_AUTOFREE char *directory = run_path(run, JOURNALS);
    struct sheaf_names *names = directory ? list_directory(run->ctx, directory) : NULL;
    SHEAF_AUTOFREE uint64_t *marks = sheaf_alloc(run->ctx, sheaf_names_count(names), sizeof *marks);
    size_t count = 0;
    for (uint32_t i = 0; marks && i < sheaf_names_count(names); i++)
        if (is_runner_name(sheaf_names_text(names, i)))
            marks[count++] = mark_of_runner(run, sheaf_names_text(names, i));
    sheaf_names_free(names);
    if (sheaf_fault(run->ctx))
        return -1;
    return count ? end_marked(run->ctx, marks, count, SLOT_BITS) : 0;
}
