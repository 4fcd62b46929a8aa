/* Asking for memory as the site wants it asked, and learning that a job was killed for it. */
#include "slurm.h"
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

/* In the order of the option's words. */
enum memory_flag { FLAG_AUTO, FLAG_MEM, FLAG_MEM_PER_CPU, FLAG_NONE };

/* The three options for memory exclude each other, so one in `extra` is the only one. */
static enum memory_flag flag_in_force(struct sheaf_ctx *ctx)
{
    if (slurm_choice(ctx, CHOICE_MEM) || slurm_choice(ctx, CHOICE_MEM_PER_CPU) ||
        slurm_choice(ctx, CHOICE_MEM_PER_GPU))
        return FLAG_NONE;
    if (((struct slurm *)sheaf_state(ctx))->mem_was_refused)
        return FLAG_MEM_PER_CPU;
    return (enum memory_flag)sheaf_option_integer(ctx, "memory_flag");
}

void slurm_add_size(struct sheaf_ctx *ctx, const struct sheaf_request *shape,
                    struct sheaf_command *sbatch)
{
    /* Where each CPU brings so much, more CPUs are the only way to more. */
    int64_t cpus = shape->cores, per_cpu = slurm_chosen_memory(ctx, CHOICE_MEM_PER_CPU);
    if (per_cpu > 0)
        cpus = MAX(cpus, (shape->memory + per_cpu - 1) / per_cpu);
    sheaf_command_addf(sbatch, "--cpus-per-task=%lld", (long long)cpus);
    if (shape->time > 0)
        sheaf_command_addf(sbatch, "--time=%lld", ((long long)(shape->time + 0.999) + 59) / 60);
    enum memory_flag flag = shape->memory > 0 ? flag_in_force(ctx) : FLAG_NONE;
    if (flag == FLAG_MEM_PER_CPU)
        sheaf_command_addf(sbatch, "--mem-per-cpu=%lldM",
                           (long long)((mebibytes(shape->memory) + cpus - 1) / cpus));
    else if (flag != FLAG_NONE)
        sheaf_command_addf(sbatch, "--mem=%lldM", (long long)mebibytes(shape->memory));
}

bool slurm_respell_memory(struct sheaf_ctx *ctx, const struct sheaf_command *sbatch)
{
    static const char *const named[] = {"mem-per-cpu", NULL};
    if (flag_in_force(ctx) != FLAG_AUTO || !sheaf_command_said(sbatch, named))
        return false;
    ((struct slurm *)sheaf_state(ctx))->mem_was_refused = true;
    return true;
}

/* In a name with a backslash Slurm replaces no pattern, so there is no way to give that one. */
void slurm_add_error_file(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                          uint32_t first, bool is_array, struct sheaf_command *sbatch)
{
    if (!strcasestr(slurm_setting(ctx, "JobAcctGatherParams").text, "OverMemoryKill") ||
        strchr(campaign->directory, '\\'))
        return;
    sheaf_text_add(&sbatch->words, "--error=");
    for (const char *at = campaign->directory; *at; at++)
        sheaf_text_printf(&sbatch->words, *at == '%' ? "%%%c" : "%c", *at);
    sheaf_command_addf(sbatch, "/%u%s.err", first, is_array ? "_%a" : "");
}

bool slurm_killed_for_memory(const struct sheaf_campaign *campaign, uint32_t first,
                             const char *index)
{
    char path[PATH_MAX], line[512];
    snprintf(path, sizeof path, "%s/%u%s.err", campaign->directory, first, index ? index : "");
    FILE *errors = fopen(path, "re");
    bool found = false;
    while (errors && !found && fgets(line, sizeof line, errors))
        found = strstr(line, "error: Exceeded job memory limit") ||
                strstr(line, ".batch exceeded memory limit");
    if (errors)
        fclose(errors);
    return found;
}
