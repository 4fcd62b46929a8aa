/* Workers as background processes of this machine. For a scheduler, put its commands in the place
 * of start(), is_running() and kill().
 *
 * Try it: SHEAF_PLUGIN_PATH=. sheaf run 1:9 --from range --command 'echo {}' --executor @NAME@ */
#undef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <errno.h>
#include <fcntl.h>
#include <sheaf/executor.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

static int describe(struct sheaf_ctx *ctx, struct sheaf_site *site)
{
    (void)ctx;
    site->slots = 2;
    site->overhead = 1;
    return 0;
}

/* Each worker has a file that holds its process id, and that is locked while it lives. */
static int open_record(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                       uint32_t worker, int flags)
{
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/@NAME@-%u", campaign->directory, worker);
    int fd = path ? open(path, flags | O_CLOEXEC, 0666) : -1;
    if (fd < 0 && (errno != ENOENT || flags & O_CREAT))
        sheaf_fail_system(ctx, errno, "cannot open the record of worker %u", worker);
    return fd;
}

static bool is_running(int record)
{
    return flock(record, LOCK_SH | LOCK_NB) < 0;
}

/* The worker inherits the lock with its standard input. Returns 0 or an error number. */
static int start(const char *script, char *const *environment, int record)
{
    if (flock(record, LOCK_EX) < 0)
        return errno;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, record, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t pid;
    char *arguments[] = {(char *)"bash", (char *)"-c", (char *)script, NULL};
    int error = posix_spawnp(&pid, "bash", &actions, &attributes, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (!error && pwrite(record, &pid, sizeof pid, 0) < 0)
        error = errno;
    return error;
}

static int64_t submit(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                      const struct sheaf_batch *batch)
{
    for (uint32_t worker = batch->first; worker < batch->first + batch->count; worker++) {
        SHEAF_AUTOFREE char *script =
            sheaf_asprintf(ctx, "sheaf_worker=%u\nexport WORKER_ID=$sheaf_worker\n%s\n%s\n", worker,
                           batch->prologue, batch->epilogue);
        if (script && batch->preview) {
            sheaf_text_add(batch->preview, script);
            continue;
        }
        int record = script ? open_record(ctx, campaign, worker, O_RDWR | O_CREAT) : -1;
        if (record < 0)
            return -1;
        int error = start(script, batch->environment, record);
        close(record);
        if (error)
            return sheaf_fail_system(ctx, error, "cannot start worker %u", worker);
    }
    return batch->count;
}

static int list(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                struct sheaf_listing *listing)
{
    int record;
    for (uint32_t number = 0; (record = open_record(ctx, campaign, number, O_RDONLY)) >= 0;) {
        bool running = is_running(record);
        close(record);
        struct sheaf_worker *worker = listing->add(listing);
        if (!worker)
            return -1;
        worker->state = running ? SHEAF_WORKER_RUNNING : SHEAF_WORKER_ENDED;
        worker->number = number++;
        snprintf(worker->id, sizeof worker->id, "%u", worker->number);
    }
    return sheaf_fault(ctx) ? -1 : 0;
}

/* With `ids`, only workers that wait are to be removed, and none does here. */
static int cancel(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                  const char *const *ids, size_t count)
{
    (void)count;
    int record;
    for (uint32_t n = 0; !ids && (record = open_record(ctx, campaign, n, O_RDONLY)) >= 0; n++) {
        pid_t pid;
        if (is_running(record) && read(record, &pid, sizeof pid) == sizeof pid && pid > 1)
            kill(-pid, SIGTERM);
        close(record);
    }
    return sheaf_fault(ctx) ? -1 : 0;
}

static int identify(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                    struct sheaf_self *self)
{
    (void)campaign;
    self->host = "localhost";
    self->id = getenv("WORKER_ID");
    return self->id ? 0 : sheaf_fail(ctx, "this process is not a worker");
}

static const struct sheaf_executor ops = {
    .describe = describe, .submit = submit, .list = list, .cancel = cancel, .identify = identify};
SHEAF_EXECUTOR(ops, .name = "@NAME@", .summary = "Workers as background processes");
