/* sheaf exec: a worker, as a scheduler starts it; or a process that added tasks need. */
#include "engine/dispatch/worker.h"
#include "cli/cli.h"
#include "cli/signals.h"
#include "engine/added/tender.h"
#include "engine/run/added/added.h"
#include "engine/run/added/pool_worker.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

static int stop_fd;

static void stop(void)
{
    int error = errno;
    eventfd_write(stop_fd, 1);
    errno = error;
}

static int catch_signals(struct sheaf_ctx *ctx)
{
    if ((stop_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
        return sheaf_fail_system(ctx, errno, "cannot catch signals");
    stop_signals_catch(stop, 0);
    return 0;
}

static void heed_scheduler(const struct sheaf_self *self)
{
    stop_signals_catch(stop, self->stop_signal);
    sigset_t warning;
    sigemptyset(&warning);
    if (self->warning_signal)
        sigaddset(&warning, self->warning_signal);
    sigprocmask(SIG_BLOCK, &warning, NULL);
}

static int work_on_plan(struct sheaf_ctx *ctx, const char *run_path, const char *path,
                        uint32_t number)
{
    struct worker *worker = worker_open(ctx, path, number);
    if (!worker)
        return -1;
    heed_scheduler(worker_self(worker));
    int status = worker_serve(worker, stop_fd);
    if (status >= 0 && !worker_was_dismissed(worker))
        added_hand_over(ctx, run_path, FROM_WORKER);
    worker_free(worker);
    return status;
}

static int work_in_pool(struct sheaf_ctx *ctx, const char *run_path, const char *campaign,
                        uint32_t number)
{
    struct pool_worker *worker;
    int status = pool_worker_open(ctx, run_path, campaign, number, stop_fd, &worker);
    if (status > 0) {
        heed_scheduler(pool_worker_self(worker));
        status = pool_worker_serve(worker);
    }
    pool_worker_free(worker);
    return status;
}

/* `path` is RUN/dispatch/CAMPAIGN or RUN/added/CAMPAIGN. */
static int be_worker(struct sheaf_ctx *ctx, const char *path, uint32_t number)
{
    SHEAF_AUTOFREE char *copy = sheaf_strdup(ctx, path);
    if (!copy || catch_signals(ctx) < 0)
        return -1;
    const char *campaign = basename(copy);
    char *folder = dirname(copy);
    bool is_in_pool = strcmp(basename(folder), ADDED) == 0;
    const char *run_path = dirname(folder);
    return is_in_pool ? work_in_pool(ctx, run_path, campaign, number)
                      : work_on_plan(ctx, run_path, path, number);
}

/* Whoever reads from a pipe that the adder had would otherwise wait for the runner too. */
static void close_inherited(void)
{
    DIR *list = opendir("/proc/self/fd");
    for (const struct dirent *entry; list && (entry = readdir(list));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > STDERR_FILENO && fd != dirfd(list))
            close(fd);
    }
    if (list)
        closedir(list);
}

/* Its starter reads stderr to its end, which comes once it has joined. */
static int be_runner(struct sheaf_ctx *ctx, const char *run_path)
{
    close_inherited();
    pid_t pid = fork();
    if (pid != 0)
        return pid < 0 ? sheaf_fail_system(ctx, errno, "cannot detach") : EXIT_SUCCESS;
    setsid();
    SHEAF_AUTOFREE char *log = sheaf_asprintf(ctx, "%s/" ADDED "/" RUNNER_LOG, run_path);
    if (!log || catch_signals(ctx) < 0)
        return -1;
    struct pool_worker *worker;
    int status = pool_worker_open(ctx, run_path, NULL, 0, stop_fd, &worker);
    if (status > 0) {
        int fd = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        dup2(fd >= 0 ? fd : STDOUT_FILENO, STDERR_FILENO);
        if (fd >= 0)
            close(fd);
        status = pool_worker_serve(worker);
    }
    pool_worker_free(worker);
    return status;
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    const char *role = call->operands[1];
    int64_t number;
    if (sheaf_parse_integer(role, &number) && number >= 0 && number < SHEAF_NONE)
        return be_worker(ctx, *call->operands, (uint32_t)number);
    SHEAF_AUTOFREE char *copy = sheaf_strdup(ctx, *call->operands);
    if (!copy)
        return -1;
    const char *run_path = dirname(copy);
    if (strcmp(role, ROLE_RUNNER) == 0)
        return be_runner(ctx, run_path);
    if (strcmp(role, ROLE_TENDER) == 0 || strcmp(role, ROLE_WORKERS_TENDER) == 0)
        return added_tend_lightly(ctx, run_path,
                                  strcmp(role, ROLE_TENDER) == 0 ? FROM_OUTSIDE : FROM_WORKER);
    return sheaf_fail(ctx, "\"%s\" is not a worker's number", role);
}

const struct command worker_command = {
    .name = "exec",
    .operands = "CAMPAIGN WORKER",
    .least_operands = 2,
    .most_operands = 2,
    .heeds = HEEDS_NONE, /* it has the settings that it was submitted with */
    .run = run,
};
