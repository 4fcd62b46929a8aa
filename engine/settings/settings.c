#include "engine/settings/settings.h"
#include "engine/settings/choices.h"
#include <math.h>
#include <sheaf/cost.h>
#include <string.h>
#include <strings.h>

static double if_given(const struct sheaf_ctx *section, const char *key)
{
    return sheaf_option_given(section, key) ? sheaf_option_real(section, key) : -1;
}

static struct share share_of(const struct sheaf_ctx *section, const char *key)
{
    uint32_t count = (uint32_t)sheaf_option_integer(section, key);
    return (struct share){count, count ? 0 : sheaf_option_real(section, key)};
}

static bool says(const struct sheaf_ctx *section, const char *key, const char *word)
{
    return strcmp(sheaf_option_text(section, key), word) == 0;
}

static bool is_flag(const struct sheaf_ctx *section, const char *key)
{
    const char *origin = option_origin(section, key);
    return origin && strncmp(origin, "--", 2) == 0;
}

static const char *best_flag(const struct sheaf_ctx *run)
{
    if (is_flag(run, "budget"))
        return "--budget";
    return is_flag(run, "dispatch") && says(run, "dispatch", "best") ? "--dispatch best" : NULL;
}

static bool is_default_clusterer(const char *chain)
{
    size_t length = strcspn(chain, ",");
    return length == strlen(DEFAULT_CLUSTERER) && strncmp(chain, DEFAULT_CLUSTERER, length) == 0 &&
           !chain[chain_link_length(chain)];
}

struct plan_settings plan_settings(const struct sheaf_ctx *ctx)
{
    const struct sheaf_ctx *run = settings(ctx, SECTION_RUN);
    const char *clusterer = sheaf_option_text(settings(ctx, SECTION_PLUGINS), "clusterer");
    return (struct plan_settings){
        .clusterer = clusterer,
        .clusterer_is_default = is_default_clusterer(clusterer),
        .best_flag = best_flag(run),
        .slots = share_of(run, "slots"),
        .job_cores = if_given(run, "job_cores"),
        .overhead = if_given(run, "overhead"),
        .job_time = if_given(run, "job_time"),
        .dispatch = (enum dispatch_choice)sheaf_option_integer(run, "dispatch"),
        .runtime = if_given(run, "runtime"),
        .cores = if_given(run, "cores"),
        .memory = if_given(run, "memory"),
        .gpus = if_given(run, "gpus"),
    };
}

int read_budget(struct sheaf_ctx *ctx, double *budget)
{
    const struct sheaf_ctx *run = settings(ctx, SECTION_RUN);
    const char *text = sheaf_option_text(run, "budget");
    *budget = INFINITY;
    if (strcasecmp(text, "none") == 0 || (sheaf_parse_real(text, budget) && *budget > 0))
        return 0;
    return sheaf_fail(ctx, "%s: the budget \"%s\" is not a factor above 0, such as 1.5, or none",
                      option_origin(run, "budget"), text);
}

int files_setting(const struct sheaf_ctx *ctx)
{
    return (int)sheaf_option_integer(settings(ctx, SECTION_RUN), "files") - 1;
}

struct placement_settings placement_settings(const struct sheaf_ctx *ctx)
{
    const struct sheaf_ctx *placement = settings(ctx, SECTION_PLACEMENT);
    return (struct placement_settings){
        .weigh_bytes = says(placement, "weigh", "bytes"),
        .ignore_outage = says(placement, "if_down", "ignore"),
        .ignore_missing = says(placement, "if_missing", "ignore"),
        .short_names = sheaf_option_bool(placement, "short_names"),
        .names = sheaf_option_text(placement, "names"),
    };
}

struct learn_settings learn_settings(const struct sheaf_ctx *ctx)
{
    const struct sheaf_ctx *run = settings(ctx, SECTION_RUN);
    return (struct learn_settings){
        .history = sheaf_option_text(run, "history"),
        .sample = (uint32_t)sheaf_option_integer(run, "sample"),
    };
}

struct need_settings need_settings(const struct sheaf_ctx *ctx)
{
    const struct sheaf_ctx *run = settings(ctx, SECTION_RUN);
    return (struct need_settings){
        .margin = sheaf_option_real(settings(ctx, SECTION_DISPATCH), "margin"),
        .growth = sheaf_option_real(run, "memory_growth"),
        .max_memory = sheaf_option_integer(run, "max_memory"),
    };
}

struct exec_settings exec_settings(const struct sheaf_ctx *ctx)
{
    const struct sheaf_ctx *run = settings(ctx, SECTION_RUN);
    return (struct exec_settings){
        .need = need_settings(ctx),
        .retries = (uint32_t)sheaf_option_integer(run, "retries"),
        .timeout = sheaf_microseconds(sheaf_option_real(run, "timeout")),
        .delay = sheaf_microseconds(sheaf_option_real(run, "delay")),
        .max_failures = sheaf_option_bool(run, "fail_fast") ? (struct share){1, 0}
                                                            : share_of(run, "max_failures"),
        .on_finish = sheaf_option_text(run, "on_finish"),
        .pipefail = sheaf_option_bool(run, "pipefail"),
        .shell = sheaf_option_text(run, "shell"),
    };
}

uint32_t failure_limit(const struct exec_settings *settings, uint32_t tasks)
{
    const double slack = 1e-9; /* 7% of 100 is a little over 7 */
    struct share most = settings->max_failures;
    return most.fraction > 0
               ? (uint32_t)fmin(fmax(1, ceil(most.fraction * tasks - slack)), UINT32_MAX)
               : most.count;
}

bool shell_is_sh(const struct sheaf_ctx *ctx)
{
    static const char *const family[] = {"sh", "bash", "dash", "ash", "ksh", "mksh", "zsh"};
    const char *shell = exec_settings(ctx).shell;
    SHEAF_AUTOTEXT struct sheaf_text words = {0};
    if (!shell || sheaf_command_words(shell, &words) == 0 || words.failed)
        return true;
    for (size_t i = 0; i < SHEAF_COUNT_OF(family); i++)
        if (strcmp(basename(words.data), family[i]) == 0)
            return true;
    return false;
}

struct dispatch_settings dispatch_settings(const struct sheaf_ctx *ctx)
{
    const struct sheaf_ctx *dispatch = settings(ctx, SECTION_DISPATCH);
    return (struct dispatch_settings){
        .attempts = (uint32_t)sheaf_option_integer(dispatch, "attempts"),
        .standbys = (uint32_t)sheaf_option_integer(dispatch, "standbys"),
        .poll = sheaf_option_real(dispatch, "poll"),
        .margin = sheaf_option_real(dispatch, "margin"),
        .demand_hosts = says(settings(ctx, SECTION_PLACEMENT), "rule", "demand"),
        .overhead_is_given = sheaf_option_given(settings(ctx, SECTION_RUN), "overhead"),
    };
}
