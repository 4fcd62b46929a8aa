#include "engine/dispatch/fault.h"
#include "engine/dispatch/workers.h"

/* The file "fault" is these numbers and then the reason. Of two that write it at once either may
 * win, which costs at most another try. */
struct streak {
    uint32_t done;        /* jobs; one more ends the streak */
    uint32_t generations; /* of workers, each submitted after a fault of the one before */
    uint32_t next;        /* the first worker of the generation to come */
};

static int read_streak(struct campaign *campaign, struct streak *streak, struct sheaf_text *reason)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    if (file_get(campaign, "fault", &text) < 0)
        return -1;
    const char *at = text.length ? text.data : "";
    streak->done = take_number(&at);
    streak->generations = take_number(&at);
    streak->next = take_number(&at);
    if (reason)
        sheaf_text_add(reason, at);
    return 0;
}

static int extend_streak(const struct claims *claims, const struct requested *requested,
                         uint32_t worker, const char *reason)
{
    struct campaign *campaign = claims->campaign;
    struct streak streak;
    if (read_streak(campaign, &streak, NULL) < 0)
        return -1;
    if (streak.done != claims->done)
        streak = (struct streak){.done = claims->done};
    if (worker >= streak.next) {
        streak.generations++;
        streak.next = (uint32_t)requested->count;
    }
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    sheaf_text_printf(&text, "%u %u %u %s", streak.done, streak.generations, streak.next, reason);
    if (file_put(campaign, "fault", &text, 0666) < 0)
        return -1;
    if (streak.generations < campaign->settings.attempts)
        return FAULT_OF_ONE;
    return claims->held > 0 ? FAULT_OF_SOME : FAULT_OF_ALL;
}

int fault_record(struct campaign *campaign, const struct job_table *table, uint32_t worker,
                 const char *reason)
{
    struct claims claims;
    struct requested requested = {0};
    int reach = -1;
    if (claims_init(&claims, campaign, table) == 0 && claims_refresh(&claims) == 0 &&
        requested_read(campaign, &requested) == 0)
        reach = extend_streak(&claims, &requested, worker, reason);
    free(requested.at);
    claims_free(&claims);
    return reach;
}

int fault_describe(struct campaign *campaign, struct sheaf_text *text)
{
    struct streak streak;
    return read_streak(campaign, &streak, text);
}
