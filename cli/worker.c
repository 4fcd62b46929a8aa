/* sheaf exec: a worker, as a scheduler starts it. */
#include "engine/dispatch/worker.h"
#include "cli/cli.h"
#include "cli/signals.h"
#include <signal.h>

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    int64_t number;
    if (!sheaf_parse_integer(call->operands[1], &number) || number < 0 || number >= SHEAF_NONE)
        return sheaf_fail(ctx, "\"%s\" is not a worker's number", call->operands[1]);
    /* The runner takes a pending SIGCONT as a warning that the job is about to be ended. */
    sigset_t warning;
    sigemptyset(&warning);
    sigaddset(&warning, SIGCONT);
    sigprocmask(SIG_BLOCK, &warning, NULL);
    int stop_fd = stop_signals_catch(ctx);
    struct campaign *campaign = stop_fd < 0 ? NULL : campaign_open(ctx, call->operands[0]);
    int status = campaign ? campaign_work(campaign, (uint32_t)number, stop_fd) : -1;
    campaign_free(campaign);
    return status;
}

const struct command exec_command = {
    .name = "exec",
    .operands = "CAMPAIGN WORKER",
    .least_operands = 2,
    .most_operands = 2,
    .run = run,
};
