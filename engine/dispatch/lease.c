#include "engine/dispatch/lease.h"
#include "core/base/system.h"
#include "engine/dispatch/files.h"
#include "engine/rundir/process.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#define BEAT "beat."
enum { BEAT_MS = 4000, MOST_BEATS = 150 };

static const int lapse_seconds[] = {[LEASE_HELD] = 20, [LEASE_SUBMITTING] = 600};

static struct file_name lease_name(uint32_t number, enum lease_phase phase)
{
    static const char *const suffixes[] = {
        [LEASE_HELD] = "", [LEASE_SUBMITTING] = ".submitting", [LEASE_OVER] = ".over"};
    return file_name("turns/%u%s", number, suffixes[phase]);
}

static void see_lease(void *data, const char *name)
{
    struct lease *latest = data;
    uint32_t number = take_number(&name);
    if (number == SHEAF_NONE || number < latest->number)
        return;
    if (number > latest->number)
        *latest = (struct lease){.number = number, .phase = LEASE_HELD};
    if (strncmp(name, BEAT, strlen(BEAT)) == 0) {
        name += strlen(BEAT);
        uint32_t beat = take_number(&name);
        latest->beats = MAX(latest->beats, beat);
        return;
    }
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
    if (changed || latest.beats != lease->beats || lease->since == 0)
        lease->since = steady_clock();
    lease->number = latest.number;
    lease->phase = latest.phase;
    lease->beats = latest.beats;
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
    int found = file_get(lease->campaign, lease_name(lease->number, LEASE_HELD).text, &text);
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
        file_mark(lease->campaign, lease_name(lease->number + 1, LEASE_HELD).text, holder.text);
    if (taken <= 0)
        return taken;
    for (enum lease_phase phase = 0; lease->number > 1 && phase <= LEASE_SUBMITTING; phase++)
        unlinkat(lease->campaign->fd, lease_name(lease->number - 1, phase).text, 0);
    *lease = (struct lease){lease->campaign, lease->number + 1, LEASE_HELD, 0, steady_clock()};
    return 1;
}

int lease_is_kept(const struct lease *lease)
{
    struct lease later = *lease;
    return lease_look(&later) < 0 ? -1 : later.number <= lease->number;
}

int lease_end(struct lease *lease)
{
    lease->phase = LEASE_OVER;
    lease->since = steady_clock();
    return file_mark(lease->campaign, lease_name(lease->number, LEASE_OVER).text, "") < 0 ? -1 : 0;
}

void lease_copy(struct lease *to, const struct lease *from)
{
    struct campaign *own = to->campaign;
    *to = *from;
    to->campaign = own;
}

static struct file_name beat_name(const struct lease *lease, uint32_t beat)
{
    return file_name("turns/%u." BEAT "%u", lease->number, beat);
}

void lease_beat(struct lease *lease)
{
    int directory = lease->campaign->fd;
    int fd = openat(directory, beat_name(lease, ++lease->beats).text,
                    O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    close_fd(&fd);
    unlinkat(directory, beat_name(lease, lease->beats - 1).text, 0);
}

struct heartbeat {
    struct lease lease;
    pthread_t thread;
    int stop_fd;
};

static void *keep_beating(void *data)
{
    struct heartbeat *self = data;
    struct pollfd stop = {self->stop_fd, POLLIN, 0};
    while (self->lease.beats < MOST_BEATS && poll(&stop, 1, BEAT_MS) == 0)
        lease_beat(&self->lease);
    if (self->lease.beats > 0)
        unlinkat(self->lease.campaign->fd, beat_name(&self->lease, self->lease.beats).text, 0);
    return NULL;
}

struct heartbeat *heartbeat_start(const struct lease *lease)
{
    struct heartbeat *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (struct heartbeat){.lease = *lease, .stop_fd = eventfd(0, EFD_CLOEXEC)};
    if (self->stop_fd >= 0 && start_thread(&self->thread, keep_beating, self) == 0)
        return self;
    close_fd(&self->stop_fd);
    free(self);
    return NULL;
}

void heartbeat_stop(struct heartbeat *heartbeat)
{
    if (!heartbeat)
        return;
    eventfd_write(heartbeat->stop_fd, 1);
    pthread_join(heartbeat->thread, NULL);
    close_fd(&heartbeat->stop_fd);
    free(heartbeat);
}
