/* Stopping a campaign, and seeing its workers out. */
#include "core/base/system.h"
#include "engine/dispatch/workers.h"
#include <unistd.h>

enum { RETIRE_SECONDS = 180, FIRST_PAUSE = 100000, LONGEST_PAUSE = 5 * SHEAF_SECOND };

int campaign_cancel(struct campaign *campaign, enum patience patience)
{
    struct sheaf_campaign view = campaign_view(campaign, patience);
    return executor_cancel(campaign->executor, &view, NULL, 0);
}

int campaign_stop(struct campaign *campaign, enum stop_cause cause, const char *reason)
{
    if (file_exists(campaign, "stopped"))
        return 0;
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    sheaf_text_printf(&text, "%d %s", cause, reason);
    /* On a full disk an empty file may still fit. */
    if (file_put(campaign, "stopped", &text, 0666) == 0)
        return 0;
    return file_mark(campaign, "stopped", "") < 0 ? -1 : 0;
}

int campaign_stopped(struct campaign *campaign, struct sheaf_text *reason)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    int found = file_get(campaign, "stopped", &text);
    if (found <= 0)
        return found;
    const char *rest = text.length ? text.data : "a worker could not write to the run directory";
    uint32_t cause = take_number(&rest);
    if (reason)
        sheaf_text_add(reason, rest);
    return cause > STOP_NONE && cause < STOP_FAULT ? (int)cause : STOP_FAULT;
}

int campaign_close(struct campaign *campaign)
{
    return file_mark(campaign, "closed", "") < 0 ? -1 : 0;
}

bool campaign_closed(const struct campaign *campaign)
{
    return campaign->copied || file_exists(campaign, "closed");
}

static int remove_workers(struct campaign *campaign, struct workers *workers,
                          enum patience patience)
{
    int64_t give_up = steady_clock() + (int64_t)RETIRE_SECONDS * SHEAF_SECOND;
    int at_first = -1;
    for (useconds_t pause = FIRST_PAUSE;; pause += pause < LONGEST_PAUSE ? pause / 2 : 0) {
        if (workers_list(campaign, workers, patience) < 0)
            return -1;
        if (at_first < 0)
            at_first = (int)workers_live(workers);
        if (workers->remaining == 0)
            return at_first;
        if (steady_clock() > give_up)
            return sheaf_fail_system(campaign->ctx, 0,
                                     "%s still lists %u of this run's jobs; try again when they "
                                     "have gone",
                                     campaign->executor_name, workers->remaining);
        /* Each time, because a worker may have been submitting others just then. */
        if (campaign_cancel(campaign, patience) < 0)
            return -1;
        usleep(pause);
    }
}

int campaign_retire(struct campaign *campaign, enum stop_cause cause, const char *reason,
                    enum patience patience)
{
    if (campaign_stop(campaign, cause, reason) < 0)
        return -1;
    struct workers workers = {0};
    int count = remove_workers(campaign, &workers, patience);
    workers_free(&workers);
    return count < 0 || campaign_close(campaign) < 0 ? -1 : count;
}

int campaign_wind_up(struct campaign *campaign)
{
    struct workers workers = {0};
    int result = campaign_close(campaign);
    for (useconds_t pause = FIRST_PAUSE / 2; result == 0 && pause < LONGEST_PAUSE; pause *= 2) {
        usleep(pause);
        result = workers_list(campaign, &workers, HURRIED);
        if (workers.remaining == workers.standing_by)
            break;
    }
    workers_free(&workers);
    /* Even if none remains: an executor may have jobs of its own, such as a DAG's manager. */
    return result < 0 ? -1 : campaign_cancel(campaign, HURRIED);
}
