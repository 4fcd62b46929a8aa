#include "engine/dispatch/lease.h"
#include "core/base/system.h"
#include "engine/dispatch/files.h"
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const int lapse_seconds[] = {[LEASE_ASKING] = 20, [LEASE_SUBMITTING] = 600};

static struct file_name lease_name(uint32_t number, enum lease_phase phase)
{
    static const char *const suffixes[] = {
        [LEASE_ASKING] = "", [LEASE_SUBMITTING] = ".submitting", [LEASE_OVER] = ".over"};
    return file_name("turns/%u%s", number, suffixes[phase]);
}

static void see_lease(void *data, const char *name)
{
    struct lease *latest = data;
    uint32_t number = take_number(&name);
    if (number == SHEAF_NONE || number < latest->number)
        return;
    if (number > latest->number)
        *latest = (struct lease){.number = number, .phase = LEASE_ASKING};
    if (strcmp(name, "over") == 0)
        latest->phase = LEASE_OVER;
    else if (*name && latest->phase != LEASE_OVER)
        latest->phase = LEASE_SUBMITTING;
}

int lease_look(struct lease *lease)
{
    struct lease latest = {0};
    if (file_list(lease->campaign, "turns", see_lease, &latest) < 0)
        return -1;
    bool changed = latest.number != lease->number;
    if (changed || lease->since == 0)
        lease->since = steady_clock();
    lease->number = latest.number;
    lease->phase = latest.phase;
    return changed;
}

static struct file_name this_host(void)
{
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, sizeof name - 1);
    return file_name("%s", name);
}

/* Returns 1 if its holder ran on this host and is gone. */
static int holder_died(struct lease *lease)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    int found = file_get(lease->campaign, lease_name(lease->number, LEASE_ASKING).text, &text);
    if (found <= 0 || text.length == 0)
        return found < 0 ? -1 : 0;
    const char *at = text.data;
    uint32_t pid = take_number(&at);
    return pid <= INT_MAX && strcmp(at, this_host().text) == 0 && kill((pid_t)pid, 0) < 0 &&
           errno == ESRCH;
}

int lease_take(struct lease *lease)
{
    if (lease->phase != LEASE_OVER &&
        steady_clock() - lease->since < (int64_t)lapse_seconds[lease->phase] * SHEAF_SECOND) {
        int died = holder_died(lease);
        if (died <= 0)
            return died;
    }
    struct file_name holder = file_name("%d %s", getpid(), this_host().text);
    int taken =
        file_mark(lease->campaign, lease_name(lease->number + 1, LEASE_ASKING).text, holder.text);
    if (taken <= 0)
        return taken;
    for (enum lease_phase phase = 0; lease->number > 1 && phase <= LEASE_SUBMITTING; phase++)
        unlinkat(lease->campaign->fd, lease_name(lease->number - 1, phase).text, 0);
    *lease = (struct lease){lease->campaign, lease->number + 1, LEASE_ASKING, steady_clock()};
    return 1;
}

int lease_extend(struct lease *lease)
{
    struct lease later = *lease;
    if (file_mark(lease->campaign, lease_name(lease->number, LEASE_SUBMITTING).text, "") < 0 ||
        lease_look(&later) < 0)
        return -1;
    return later.number <= lease->number;
}

int lease_end(struct lease *lease)
{
    lease->phase = LEASE_OVER;
    lease->since = steady_clock();
    return file_mark(lease->campaign, lease_name(lease->number, LEASE_OVER).text, "") < 0 ? -1 : 0;
}
