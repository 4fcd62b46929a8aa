/* Calling the scheduler's commands. */
#include "state.h"
#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

int scheduler_run(struct sheaf_ctx *ctx, struct sheaf_command *command)
{
    command->time_limit = sheaf_option_real(ctx, "timeout");
    return sheaf_command_run(ctx, command);
}

static bool holds_any(const char *text, size_t length, const char *const *parts)
{
    for (; parts && *parts; parts++)
        if (memmem(text, length, *parts, strlen(*parts)))
            return true;
    return false;
}

bool scheduler_complained(const struct sheaf_command *command, const char *const *parts)
{
    return command->status != 0 &&
           (holds_any(command->errors.data, command->errors.length, parts) ||
            holds_any(command->output.data, command->output.length, parts));
}

/* One that a signal cut short may have done, or said, only part of what it had to. */
bool scheduler_was_unreachable(const struct sheaf_command *command)
{
    return command->timed_out || command->signal ||
           scheduler_complained(command, sheaf_scheduler_table->unreachable);
}

bool scheduler_await(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                     const struct sheaf_command *command, struct backoff *backoff)
{
    if (!campaign || campaign->hurried || !backoff_wait(ctx, backoff))
        return false;
    if (command->timed_out)
        backoff->waited += command->time_limit;
    return true;
}

static bool only_missed_jobs(const struct sheaf_command *command)
{
    const char *const *gone = sheaf_scheduler_table->gone;
    if (scheduler_was_unreachable(command) || !scheduler_complained(command, gone))
        return false;
    for (const char *line = command->errors.data; *(line += strspn(line, "\n"));) {
        size_t length = strcspn(line, "\n");
        if (!holds_any(line, length, gone))
            return false;
        line += length;
    }
    return true;
}

int sheaf_scheduler_ask(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                        struct sheaf_command *command)
{
    struct backoff backoff = {0};
    do {
        if (scheduler_run(ctx, command) < 0)
            return -1;
    } while (scheduler_was_unreachable(command) &&
             scheduler_await(ctx, campaign, command, &backoff));
    if (command->status == 0 || only_missed_jobs(command))
        return 0;
    sheaf_command_fail(ctx, command, SHEAF_FAULT_SYSTEM);
    /* Grid Engine, PBS and Torque all give their commands the same names. */
    if (scheduler_complained(command, (const char *const[]){"usage:", NULL}))
        return sheaf_fail_within(ctx, "this %s may be of another scheduler than %s",
                                 command->words.data, sheaf_name(ctx));
    return -1;
}

const char *sheaf_scheduler_user(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign)
{
    struct scheduler_state *state = scheduler_state(ctx);
    struct stat status;
    struct passwd entry, *found = NULL;
    char texts[16384];
    if (stat(campaign->directory, &status) < 0) {
        sheaf_fail_system(ctx, errno, "%s", campaign->directory);
        return NULL;
    }
    int error = getpwuid_r(status.st_uid, &entry, texts, sizeof texts, &found);
    if (!found) {
        sheaf_fail_system(ctx, error, "user %u, who owns %s, has no name here", status.st_uid,
                          campaign->directory);
        return NULL;
    }
    snprintf(state->user, sizeof state->user, "%s", found->pw_name);
    return state->user;
}
