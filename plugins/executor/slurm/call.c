/* Calling Slurm's commands. */
#include "slurm.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* A user's defaults for these commands would hide jobs, which would then be taken for dead. */
static const char *const filters[] = {"SQUEUE_", "SINFO_", "SCANCEL_", "SLURM_TIME_FORMAT=", NULL};

bool slurm_failed_for_now(const struct tool *tool)
{
    /* Every failure exits with 1, so only the text tells. */
    static const char *const passing[] = {
        "Unable to contact slurm controller",
        "Socket timed out",
        "Zero Bytes were transmitted or received",
        "Connection reset by peer",
        "Transport endpoint is not connected",
        "Resource temporarily unavailable",
        "temporarily unable to accept job",
        "backup controller in standby mode",
        NULL,
    };
    return tool->status != 0 && tool_said(tool, passing);
}

int slurm_ask(struct sheaf_ctx *ctx, struct tool *tool)
{
    struct backoff backoff = {0};
    tool->hide = filters;
    /* A worker is short of time, and another will ask again. */
    bool in_worker = ((struct slurm *)sheaf_state(ctx))->id[0];
    do {
        if (tool_run(ctx, tool) < 0)
            return -1;
    } while (!in_worker && !tool->hurried && slurm_failed_for_now(tool) &&
             backoff_wait(ctx, &backoff));
    return tool->status == 0 ? 0 : tool_fail(ctx, tool, SHEAF_FAULT_SYSTEM);
}

int slurm_begin_squeue(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                       struct tool *tool)
{
    struct stat status;
    if (stat(campaign->directory, &status) < 0)
        return sheaf_fail_system(ctx, errno, "%s", campaign->directory);
    tool->hurried = campaign->hurried;
    TOOL_ADD(tool, "squeue", "--noheader", "--all");
    tool_addf(tool, "--user=%u", status.st_uid);
    return 0;
}

double slurm_seconds(const char *text)
{
    char duration[32] = "";
    double seconds;
    sscanf(text, " %31[0-9:-]", duration);
    return sheaf_parse_duration(duration, &seconds) ? seconds : 0;
}
