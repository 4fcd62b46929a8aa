/* What schedulers' commands print, and files of hosts. No command is really run. */
#include "engine/kinds/executor.h"
#include "fuzz.h"
#include <sheaf/command.h>
#include <string.h>
#include <sys/stat.h>

#define DIRECTORY "campaign"

/* What successive commands print, with a form feed after each. */
static const char *answers;

/* These two take the place of the host's. */
int sheaf_command_start(struct sheaf_ctx *ctx, struct sheaf_command *command)
{
    (void)ctx, (void)command;
    return 0;
}

int sheaf_command_wait(struct sheaf_ctx *ctx, struct sheaf_command *command)
{
    size_t length = strcspn(answers, "\f");
    sheaf_text_clear(&command->output);
    sheaf_text_add_bytes(&command->output, answers, length);
    sheaf_text_add(&command->errors, "");
    command->status = 0;
    answers += length + (answers[length] != '\0');
    return sheaf_text_get(ctx, &command->output) ? 0 : -1;
}

/* The host's would call its own two. */
int sheaf_command_run(struct sheaf_ctx *ctx, struct sheaf_command *command)
{
    return sheaf_command_wait(ctx, command);
}

/* An answer that makes no sense is a fault of the system, not of the user's input. */
static int ask(const struct trial *trial, const char *choice)
{
    static const struct sheaf_campaign campaign = {
        .name = "sheaf-0123456789", .directory = DIRECTORY, .hurried = true};
    SHEAF_AUTOCLOSE struct sheaf_ctx *executor =
        sheaf_open(trial->ctx, SHEAF_KIND_EXECUTOR, choice);
    REQUIRE(trial->ctx, executor);
    mkdir(DIRECTORY, 0700);
    /* Whatever happens, no ssh may call a host that the fuzzer made up. */
    setenv("PATH", DIRECTORY, 1);

    answers = trial->bytes;
    executor_describe(executor, &(struct sheaf_site){0});
    sheaf_recover(trial->ctx);

    struct worker_list list = {0};
    answers = trial->bytes;
    executor_list(executor, &campaign, &list);
    free(list.at);
    sheaf_recover(trial->ctx);
    return 0;
}

static int read_hosts(const struct trial *trial, const char *choice)
{
    (void)choice;
    SHEAF_AUTOFREE char *ssh = sheaf_asprintf(trial->ctx, "ssh,hosts=@%s", trial->path);
    return ask(trial, ssh);
}

const struct parser parsers[] = {
    {'s', ask, "slurm"},
    {'c', ask, "htcondor"},
    {'g', ask, "gridengine"},
    {'p', ask, "pbs"},
    {'h', ask, "ssh,hosts=a:b"},
    {'H', read_hosts, NULL},
    {0},
};
