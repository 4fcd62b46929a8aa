/* sheaf exec: a worker, as a scheduler starts it. */
#include "engine/dispatch/worker.h"
#include "cli/cli.h"
#include "cli/signals.h"
#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>

static int stop_fd;

static void stop(void)
{
    int error = errno;
    eventfd_write(stop_fd, 1);
    errno = error;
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

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    int64_t number;
    if (!sheaf_parse_integer(call->operands[1], &number) || number < 0 || number >= SHEAF_NONE)
        return sheaf_fail(ctx, "\"%s\" is not a worker's number", call->operands[1]);
    if ((stop_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
        return sheaf_fail_system(ctx, errno, "cannot catch signals");
    stop_signals_catch(stop, 0);
    struct worker *worker = worker_open(ctx, call->operands[0], (uint32_t)number);
    if (!worker)
        return -1;
    heed_scheduler(worker_self(worker));
    int status = worker_serve(worker, stop_fd);
    worker_free(worker);
    return status;
}

const struct command worker_command = {
    .name = "exec",
    .operands = "CAMPAIGN WORKER",
    .least_operands = 2,
    .most_operands = 2,
    .heeds = HEEDS_NONE, /* it has the settings that it was submitted with */
    .run = run,
};
