/* Calling Slurm's commands. */
#include "slurm.h"
#include <errno.h>
#include <sheaf/stream.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A user's defaults for these commands would hide jobs, which would then be taken for dead. */
static const char *const filters[] = {"SQUEUE_", "SINFO_", "SCANCEL_", "SLURM_TIME_FORMAT=", NULL};

bool slurm_failed_for_now(const struct sheaf_command *tool)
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
    return tool->status != 0 && sheaf_command_said(tool, passing);
}

bool slurm_in_worker(const struct sheaf_ctx *ctx)
{
    return ((const struct slurm *)sheaf_state(ctx))->id[0];
}

static int try_unless_hurried(struct sheaf_ctx *ctx, struct sheaf_command *tool, bool hurried)
{
    struct backoff backoff = {0};
    tool->hide = filters;
    /* A worker is short of time, and another will ask again. */
    bool patient = !slurm_in_worker(ctx) && !hurried;
    do {
        if (sheaf_command_run(ctx, tool) < 0)
            return -1;
    } while (patient && slurm_failed_for_now(tool) && backoff_wait(ctx, &backoff));
    return 0;
}

int slurm_try(struct sheaf_ctx *ctx, struct sheaf_command *tool)
{
    return try_unless_hurried(ctx, tool, PATIENT);
}

int slurm_ask(struct sheaf_ctx *ctx, struct sheaf_command *tool, bool hurried)
{
    if (try_unless_hurried(ctx, tool, hurried) < 0)
        return -1;
    return tool->status == 0 ? 0 : sheaf_command_fail(ctx, tool, SHEAF_FAULT_SYSTEM);
}

int slurm_read_settings(struct sheaf_ctx *ctx, bool hurried)
{
    struct slurm *slurm = sheaf_state(ctx);
    if (slurm->settings.data)
        return 0;
    SHEAF_AUTOCOMMAND struct sheaf_command scontrol = {0};
    SHEAF_COMMAND_ADD(&scontrol, "scontrol", "show", "config");
    if (slurm_ask(ctx, &scontrol, hurried) < 0)
        return -1;
    slurm->settings = scontrol.output;
    scontrol.output = (struct sheaf_text){0};
    return 0;
}

struct slurm_setting slurm_setting(const struct sheaf_ctx *ctx, const char *name)
{
    const char *settings = ((const struct slurm *)sheaf_state(ctx))->settings.data;
    struct slurm_setting setting = {""};
    char start[NAME_SIZE];
    snprintf(start, sizeof start, "\n%s ", name);
    const char *at = settings ? strstr(settings, start) : NULL;
    if (at && (at = strstr(at, "= ")))
        snprintf(setting.text, sizeof setting.text, "%.*s", (int)strcspn(at + 2, "\n"), at + 2);
    return setting;
}

static int save_line(struct sheaf_ctx *ctx, const char *path, const char *line)
{
    struct sheaf_output *out = sheaf_output_open(ctx, path);
    if (!out)
        return -1;
    sheaf_output_printf(out, "%s\n", line);
    return sheaf_output_close(out);
}

/* Clusters may share a file system, and another one would list none of the campaign's jobs. The
 * first to ask, who is about to submit, records which cluster it is. */
static int check_cluster(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign)
{
    static const char *const marks[] = {"ClusterName", "SlurmctldHost[0]", "SlurmctldPort", NULL};
    if (slurm_read_settings(ctx, campaign->hurried) < 0)
        return -1;
    SHEAF_AUTOTEXT struct sheaf_text here = {0};
    sheaf_text_add(&here, "cluster");
    for (const char *const *name = marks; *name; name++) {
        struct slurm_setting value = slurm_setting(ctx, *name);
        if (*value.text)
            sheaf_text_printf(&here, " %s", value.text);
    }
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/cluster", campaign->directory);
    if (!path || !sheaf_text_get(ctx, &here))
        return -1;
    if (access(path, F_OK) < 0)
        return save_line(ctx, path, here.data);

    struct sheaf_input *in = sheaf_input_open(ctx, path);
    char *there;
    int result = in ? sheaf_input_line(in, &there) : -1;
    if (result > 0 && strcmp(there, here.data) != 0)
        result = sheaf_fail_system(ctx, 0, "the jobs are on %s, but this is %s", there, here.data);
    sheaf_input_close(in);
    return result;
}

int slurm_begin_squeue(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                       struct sheaf_command *tool)
{
    struct slurm *slurm = sheaf_state(ctx);
    if (!slurm->id[0] && !slurm->cluster_checked && check_cluster(ctx, campaign) < 0)
        return -1;
    slurm->cluster_checked = true;
    struct stat status;
    if (stat(campaign->directory, &status) < 0)
        return sheaf_fail_system(ctx, errno, "%s", campaign->directory);
    SHEAF_COMMAND_ADD(tool, "squeue", "--noheader", "--all");
    sheaf_command_addf(tool, "--user=%u", status.st_uid);
    return 0;
}

double slurm_seconds(const char *text)
{
    char duration[32] = "";
    double seconds;
    sscanf(text, " %31[0-9:-]", duration);
    return sheaf_parse_duration(duration, &seconds) ? seconds : 0;
}
