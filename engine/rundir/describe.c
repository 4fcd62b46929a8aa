/* Results in words. */
#include "core/base/system.h"
#include "engine/rundir/run.h"
#include <signal.h>
#include <string.h>

const char *state_name(enum task_state state)
{
    static const char *const names[] = {"pending", "running", "done", "failed", "blocked"};
    return names[state];
}

void describe_ending(const struct result *result, struct sheaf_text *text)
{
    struct sheaf_shown peak = sheaf_show_size(result->peak_kib * 1024.0);
    switch (result->ending) {
    case ENDING_EXIT:
        sheaf_text_printf(text, "exit status %d", result->status);
        break;
    case ENDING_SIGNAL:
        sheaf_text_printf(text, "killed by signal %d (%s)", result->status,
                          strsignal(result->status));
        if (result->status == SIGKILL)
            sheaf_text_printf(text, ", by someone or for lack of memory; its peak was %s",
                              peak.text);
        break;
    case ENDING_TIMEOUT:
        sheaf_text_printf(text, "timed out after %s",
                          sheaf_show_duration((double)result->wall / MICROSECONDS).text);
        break;
    case ENDING_MEMORY:
        sheaf_text_printf(text, "killed, probably for lack of memory; its peak was %s", peak.text);
        break;
    case ENDING_INTERRUPTED:
        sheaf_text_add(text, "interrupted");
        break;
    case ENDING_LOST:
        sheaf_text_add(text, "lost with its runner");
        break;
    case ENDING_UNRUNNABLE:
        sheaf_text_add(text, "could not run");
        break;
    default:
        sheaf_text_add(text, result->attempt ? "running" : "not started");
    }
}
