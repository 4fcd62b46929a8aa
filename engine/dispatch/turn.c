#include "engine/dispatch/turn.h"
#include "core/base/system.h"
#include "engine/dispatch/files.h"
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const int lapse_seconds[] = {[TURN_ASKING] = 20, [TURN_SUBMITTING] = 600};

static struct file_name turn_name(uint32_t number, enum turn_phase phase)
{
    static const char *const suffixes[] = {
        [TURN_ASKING] = "", [TURN_SUBMITTING] = ".submitting", [TURN_OVER] = ".over"};
    return file_name("turns/%u%s", number, suffixes[phase]);
}

static void see_turn(void *data, const char *name)
{
    struct turn *latest = data;
    uint32_t number = take_number(&name);
    if (number == SHEAF_NONE || number < latest->number)
        return;
    if (number > latest->number)
        *latest = (struct turn){.number = number, .phase = TURN_ASKING};
    if (strcmp(name, "over") == 0)
        latest->phase = TURN_OVER;
    else if (*name && latest->phase != TURN_OVER)
        latest->phase = TURN_SUBMITTING;
}

int turn_look(struct turn *turn)
{
    struct turn latest = {0};
    if (file_list(turn->campaign, "turns", see_turn, &latest) < 0)
        return -1;
    bool changed = latest.number != turn->number;
    if (changed || turn->since == 0)
        turn->since = steady_clock();
    turn->number = latest.number;
    turn->phase = latest.phase;
    return changed;
}

static struct file_name this_host(void)
{
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, sizeof name - 1);
    return file_name("%s", name);
}

/* Returns 1 if its holder ran on this host and is gone. */
static int holder_died(struct turn *turn)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    int found = file_get(turn->campaign, turn_name(turn->number, TURN_ASKING).text, &text);
    if (found <= 0 || text.length == 0)
        return found < 0 ? -1 : 0;
    const char *at = text.data;
    uint32_t pid = take_number(&at);
    return pid <= INT_MAX && strcmp(at, this_host().text) == 0 && kill((pid_t)pid, 0) < 0 &&
           errno == ESRCH;
}

int turn_take(struct turn *turn)
{
    if (turn->phase != TURN_OVER &&
        steady_clock() - turn->since < (int64_t)lapse_seconds[turn->phase] * MICROSECONDS) {
        int died = holder_died(turn);
        if (died <= 0)
            return died;
    }
    struct file_name holder = file_name("%d %s", getpid(), this_host().text);
    int taken =
        file_mark(turn->campaign, turn_name(turn->number + 1, TURN_ASKING).text, holder.text);
    if (taken <= 0)
        return taken;
    for (enum turn_phase phase = 0; turn->number > 1 && phase <= TURN_SUBMITTING; phase++)
        unlinkat(turn->campaign->fd, turn_name(turn->number - 1, phase).text, 0);
    *turn = (struct turn){turn->campaign, turn->number + 1, TURN_ASKING, steady_clock()};
    return 1;
}

int turn_extend(struct turn *turn)
{
    struct turn later = *turn;
    if (file_mark(turn->campaign, turn_name(turn->number, TURN_SUBMITTING).text, "") < 0 ||
        turn_look(&later) < 0)
        return -1;
    return later.number <= turn->number;
}

int turn_end(struct turn *turn)
{
    turn->phase = TURN_OVER;
    turn->since = steady_clock();
    return file_mark(turn->campaign, turn_name(turn->number, TURN_OVER).text, "") < 0 ? -1 : 0;
}
