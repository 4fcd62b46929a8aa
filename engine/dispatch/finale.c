#include "engine/dispatch/finale.h"
#include "engine/dispatch/files.h"
#include "engine/dispatch/workers.h"
#include "engine/exec/hook.h"
#include <poll.h>
#include <sys/param.h>

#define DUE "finale.due"
#define BEGUN "finale.begun"
#define OVER "finale.over"

enum { FIRST_PAUSE_MS = 100, LONGEST_PAUSE_MS = 5000 };

int finale_arrange(struct campaign *campaign)
{
    return exec_settings(campaign->ctx).on_finish && file_mark(campaign, DUE, "") < 0 ? -1 : 0;
}

bool finale_is_awaited(const struct campaign *campaign)
{
    return file_exists(campaign, DUE) && !file_exists(campaign, OVER);
}

/* As `sheaf run` would exit. */
static int status_of(struct campaign *campaign, const char *run_path, enum stop_cause cause)
{
    if (cause != STOP_NONE)
        return cause == STOP_FAULT ? SHEAF_FAULT_SYSTEM : 1;
    struct run *run = run_open(campaign->ctx, run_path, RUN_JOURNALS);
    int status = run ? 0 : SHEAF_FAULT_SYSTEM;
    for (uint32_t task = 0; run && task < run->count; task++)
        status |= run->results[task].state == SHEAF_FAILED &&
                  run->results[task].runner >= run->first_runner;
    run_free(run);
    sheaf_recover(campaign->ctx);
    return status;
}

int finale_perform(struct campaign *campaign)
{
    if (!exec_settings(campaign->ctx).on_finish || !finale_is_awaited(campaign))
        return 0;
    int cause = campaign_stopped(campaign, NULL);
    if (cause < 0 || cause == STOP_CANCELLED || (cause == STOP_NONE && !campaign_closed(campaign)))
        return cause < 0 ? -1 : 0;
    SHEAF_AUTOFREE char *run_path = campaign_run_path(campaign);
    int is_first = run_path ? file_mark(campaign, BEGUN, "") : -1;
    if (is_first <= 0)
        return is_first;
    hook_run(campaign->ctx, run_path, status_of(campaign, run_path, (enum stop_cause)cause));
    /* The command may have started the run anew, or removed it. */
    return campaign_is_displaced(campaign) || file_mark(campaign, OVER, "") >= 0 ? 0 : -1;
}

int finale_see_out(struct campaign *campaign, int stop_fd)
{
    int result = finale_perform(campaign);
    struct workers workers = {.remaining = 1};
    for (int pause = FIRST_PAUSE_MS;
         result == 0 && workers.remaining > workers.standing_by && file_exists(campaign, BEGUN) &&
         finale_is_awaited(campaign) && poll(&(struct pollfd){stop_fd, POLLIN, 0}, 1, pause) == 0;
         pause = MIN(2 * pause, LONGEST_PAUSE_MS))
        result = workers_list(campaign, &workers, HURRIED);
    workers_free(&workers);
    return result;
}
