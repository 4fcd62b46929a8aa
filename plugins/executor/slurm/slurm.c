/* Workers as Slurm jobs, or as steps of the allocation that sheaf was started in. */
#include "slurm.h"
#include <string.h>

/* With one of these, workers would be misnumbered or could not be found again. */
static const char *reserved_option(const char *word)
{
    static const char *const ours[] = {"-a", "--array",      "-J",     "--job-name",
                                       "-M", "--clusters",   "-W",     "--wait",
                                       "-d", "--dependency", "--wrap", NULL};
    size_t length = strncmp(word, "--", 2) == 0 ? strcspn(word, "=") : 2;
    const char *const *option = ours;
    while (*option && (strlen(*option) != length || strncmp(word, *option, length) != 0))
        option++;
    return *option;
}

static int open_slurm(struct sheaf_ctx *ctx)
{
    if (!sheaf_option_text(ctx, "extra"))
        return 0;
    /* As a whole command, or a first word such as --mem=1G would be read as an assignment. */
    SHEAF_AUTOFREE char *command =
        sheaf_asprintf(ctx, "sbatch %s", sheaf_option_text(ctx, "extra"));
    SHEAF_AUTOTEXT struct sheaf_text words = {0};
    size_t count = command ? sheaf_command_words(command, &words) : 0;
    if (!command || !sheaf_text_get(ctx, &words))
        return -1;
    if (count == 0)
        return sheaf_option_fail(ctx, "extra", "must be plain words; quote $, ; and the like");

    struct sheaf_text *extra = &((struct slurm *)sheaf_state(ctx))->extra;
    for (const char *word = words.data; --count > 0;) {
        word += strlen(word) + 1;
        if (reserved_option(word))
            return sheaf_option_fail(ctx, "extra", "cannot hold %s, which sheaf relies on",
                                     reserved_option(word));
        sheaf_text_add_bytes(extra, word, strlen(word) + 1);
    }
    return sheaf_text_get(ctx, extra) ? 0 : -1;
}

static void close_slurm(struct sheaf_ctx *ctx)
{
    sheaf_text_free(&((struct slurm *)sheaf_state(ctx))->extra);
}

static const struct sheaf_option options[] = {
    {"partition", SHEAF_TEXT, NULL, "The partition, or several separated by commas"},
    {"account", SHEAF_TEXT, NULL, "The account to charge"},
    {"qos", SHEAF_TEXT, NULL, "The quality of service"},
    {"setup", SHEAF_TEXT, NULL, "A bash command to run before each worker, such as module load"},
    {"extra", SHEAF_TEXT, NULL, "More options for sbatch, quoted as in a shell"},
    {"max_queued", SHEAF_COUNT, NULL, "The most jobs to submit at a time"},
    {"host_feature", SHEAF_TEXT, NULL,
     "If each node has a feature that is this prefix and its name, hosts are preferred by that"},
    {"allocation", SHEAF_CHOICE, "use|ignore",
     "Inside a Slurm job: run on its nodes, or submit new jobs"},
    {"patience", SHEAF_DURATION, "3m", "How long to keep trying a controller that does not answer"},
    {0},
};

static const struct sheaf_executor operations = {
    .describe = slurm_describe,
    .submit = slurm_submit,
    .list = slurm_list,
    .cancel = slurm_cancel,
    .identify = slurm_identify,
    .needs_successor = slurm_needs_successor,
    .hosts = slurm_hosts,
};

SHEAF_EXECUTOR(operations, .name = "slurm", .summary = "Run on Slurm, as job arrays or job steps",
               .options = options, .state_size = sizeof(struct slurm), .open = open_slurm,
               .close = close_slurm);
