/* Nothing is submitted to a scheduler unless the user asks for it. */
#include "engine/kinds/executor.h"
#include "cli/kit/check/executor_runs.h"
#include "core/base/system.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WORKERS = 2, MOST_LISTED = 4 * WORKERS, POLL_MICROSECONDS = 200000 };

/* A campaign of the check's own, and what was last listed of it. */
struct trial {
    const struct subject *subject;
    struct sheaf_campaign campaign;
    struct worker_list workers;
};

/* A fault of the system here means that the scheduler is not on this machine. */
static int absent_or_failed(const struct sheaf_ctx *ctx)
{
    return sheaf_fault(ctx) == SHEAF_FAULT_SYSTEM ? CHECK_REFUSED : refused_or_failed(ctx);
}

static int describes_a_site(const struct subject *subject)
{
    struct sheaf_site site;
    if (executor_describe(subject->plugin, &site) < 0)
        return absent_or_failed(subject->ctx);
    return site.slots ? 0 : sheaf_fail(subject->ctx, "it offers no slots");
}

static int submit(struct trial *trial, const char *prologue, const char *epilogue,
                  struct sheaf_text *preview)
{
    static const struct sheaf_request request = {.cores = 1, .time = 120, .runtime = 1};
    const struct sheaf_batch batch = {
        .requests = (const struct sheaf_request *[WORKERS]){&request, &request},
        .count = WORKERS,
        .slots = WORKERS,
        .prologue = prologue,
        .epilogue = epilogue,
        .environment = environ,
        .preview = preview,
    };
    struct sheaf_ctx *plugin = trial->subject->plugin;
    int64_t taken = executor_submit(plugin, &trial->campaign, &batch);
    if (taken >= 0 && taken != WORKERS)
        return plugin_invalid(plugin, "it took %" PRId64 " of %d requests", taken, WORKERS);
    return plugin_result(plugin, (int)taken);
}

static int preview_batch(struct trial *trial)
{
    struct sheaf_ctx *ctx = trial->subject->ctx;
    SHEAF_AUTOTEXT struct sheaf_text preview = {0};
    if (submit(trial, ": prologue\n", ": epilogue\n", &preview) < 0)
        return absent_or_failed(ctx);
    const char *text = sheaf_text_get(ctx, &preview);
    const char *prologue = text ? strstr(text, ": prologue") : NULL;
    if (!prologue || !strstr(prologue, ": epilogue"))
        return sheaf_fail(ctx, "the preview lacks the prologue, or the epilogue after it");
    if (rmdir(trial->campaign.directory) < 0)
        return sheaf_fail(ctx, "it wrote files during a preview");
    return 0;
}

/* Returns how many workers are in a state from `least` to RUNNING, or -1. */
static int count_workers(struct trial *trial, enum sheaf_worker_state least)
{
    struct sheaf_ctx *plugin = trial->subject->plugin;
    if (executor_list(plugin, &trial->campaign, &trial->workers) < 0)
        return -1;
    if (trial->workers.count > MOST_LISTED)
        return plugin_invalid(plugin, "it lists workers that were never submitted");
    int count = 0;
    for (size_t i = 0; i < trial->workers.count; i++) {
        const struct sheaf_worker *worker = &trial->workers.at[i];
        if (worker->number >= WORKERS)
            return plugin_invalid(plugin, "worker %u in state %d", worker->number, worker->state);
        count += worker->state >= least && worker->state != SHEAF_WORKER_ENDED;
    }
    return count;
}

static bool has_started(const struct trial *trial, int worker)
{
    SHEAF_AUTOFREE char *path =
        sheaf_asprintf(trial->subject->ctx, "%s/started-%d", trial->campaign.directory, worker);
    return path && access(path, F_OK) == 0;
}

/* Waits until every worker has left its mark, during which none may drop off the list. */
static int see_running(struct trial *trial)
{
    int64_t give_up = steady_clock() + (int64_t)JOB_PATIENCE_SECONDS * SHEAF_SECOND;
    for (bool started = false; !started; usleep(POLL_MICROSECONDS)) {
        if (steady_clock() > give_up)
            return sheaf_fail(trial->subject->ctx, "its two workers did not start in %d seconds",
                              JOB_PATIENCE_SECONDS);
        started = has_started(trial, 0) && has_started(trial, 1);
        int count = count_workers(trial, started ? SHEAF_WORKER_RUNNING : SHEAF_WORKER_QUEUED);
        if (count != WORKERS)
            return sheaf_fail(trial->subject->ctx, "it lists %d of %d workers that are %s", count,
                              WORKERS, started ? "running" : "submitted");
    }
    return 0;
}

static int run_workers(struct trial *trial)
{
    struct sheaf_ctx *plugin = trial->subject->plugin;
    SHEAF_AUTOTEXT struct sheaf_text prologue = {0};
    sheaf_text_add(&prologue, "exec >/dev/null 2>&1\ncd ");
    sheaf_text_add_word(&prologue, trial->campaign.directory);
    sheaf_text_add(&prologue, " || exit\n");
    if (!sheaf_text_get(plugin, &prologue))
        return -1;
    /* A worker that is not cancelled ends by itself, but only after the check's time is up. */
    int result = submit(trial, prologue.data, ": >\"started-$sheaf_worker\"\nsleep 150\n", NULL);
    if (result == 0)
        result = see_running(trial);
    if (executor_cancel(plugin, &trial->campaign, NULL, 0) < 0)
        return -1;
    while (result == 0 && count_workers(trial, SHEAF_WORKER_QUEUED) > 0)
        usleep(POLL_MICROSECONDS);
    return sheaf_fault(plugin) ? -1 : 0;
}

static int with_a_campaign(const struct subject *subject, const struct sheaf_site *site,
                           int (*use)(struct trial *trial))
{
    char name[32];
    snprintf(name, sizeof name, "sheaf-check-%08" PRIx32, (uint32_t)unique_number());
    SHEAF_AUTOFREE char *directory = scratch_file(subject, name, NULL, 0);
    SHEAF_AUTOFREE char *here = getcwd(NULL, 0);
    if (!directory || !here || mkdir(directory, 0777) < 0)
        return sheaf_fail_system(subject->ctx, errno, "cannot make a temporary directory");
    struct trial trial = {
        .subject = subject,
        .campaign = {.name = name,
                     .directory = directory,
                     .allocation = site->allocation,
                     .working_directory = here},
    };
    int result = use(&trial);
    free(trial.workers.at);
    return result;
}

static int previews(const struct subject *subject)
{
    struct sheaf_site site;
    if (!executor_has_workers(subject->plugin))
        return CHECK_NOT_APPLICABLE;
    if (executor_describe(subject->plugin, &site) < 0)
        return absent_or_failed(subject->ctx);
    return with_a_campaign(subject, &site, preview_batch);
}

static int submits(const struct subject *subject)
{
    struct sheaf_site site;
    if (!executor_has_workers(subject->plugin))
        return CHECK_NOT_APPLICABLE;
    if (!subject->may_submit)
        return skip(subject->ctx, "allow it with --submit");
    if (executor_describe(subject->plugin, &site) < 0)
        return -1;
    return with_a_campaign(subject, &site, run_workers);
}

const struct check executor_checks[] = {
    {"describes what it offers", describes_a_site, 0, OF_CONDUCT},
    {"previews a batch without writing anything", previews, 0, OF_WORK},
    {"starts, lists and cancels two workers", submits, 0, OF_WORK},
    {"runs a graph, where a failure costs only its descendants", check_run, RUN_GRAPH, OF_WORK},
    {"replaces a worker that is killed", check_run, RUN_KILLED, OF_WORK},
    {"goes on past a worker's time limit", check_run, RUN_LATE, OF_WORK},
    {"attaches to a run, and cancels it", check_run, RUN_CANCELLED, OF_WORK},
    {0},
};
