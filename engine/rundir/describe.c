/* Results for other programs, and in words. */
#include "core/base/context.h"
#include "core/base/system.h"
#include "engine/rundir/run.h"
#include <signal.h>
#include <string.h>

const char *sheaf_state_name(enum sheaf_task_state state)
{
    static const char *const names[] = {"pending", "running", "done", "failed", "blocked"};
    return (size_t)state < SHEAF_COUNT_OF(names) ? names[state] : "";
}

const char *sheaf_ending_name(enum sheaf_ending ending)
{
    static const char *const names[] = {"",           "exit",        "signal", "timeout",
                                        "memory",     "interrupted", "lost",   "unrunnable",
                                        "incomplete", "cancelled"};
    return (size_t)ending < SHEAF_COUNT_OF(names) ? names[ending] : "";
}

struct sheaf_result result_publish(const struct run *run, const struct result *result)
{
    return (struct sheaf_result){
        .state = result->state,
        .ending = result->ending,
        .status = result->status,
        .attempts = result->attempt,
        .start = (double)result->start / SHEAF_SECOND,
        .runtime = (double)result->wall / SHEAF_SECOND,
        .cpu = (double)result->cpu / SHEAF_SECOND,
        .peak_memory = result->peak_kib * INT64_C(1024),
        .host = result->attempt ? run->runners[result->runner].host : NULL,
        .slot = result->slot,
        .has_output = result->output != 0,
    };
}

void sheaf_result_describe(const struct sheaf_result *result, struct sheaf_text *text)
{
    struct sheaf_shown peak = sheaf_show_size((double)result->peak_memory);
    switch (result->ending) {
    case SHEAF_ENDING_EXIT:
        sheaf_text_printf(text, "exit status %d", result->status);
        break;
    case SHEAF_ENDING_SIGNAL:
        sheaf_text_printf(text, "killed by signal %d (%s)", result->status,
                          strsignal(result->status));
        if (result->status == SIGKILL)
            sheaf_text_printf(text, ", by someone or for lack of memory; its peak was %s",
                              peak.text);
        break;
    case SHEAF_ENDING_TIMEOUT:
        sheaf_text_printf(text, "timed out after %s", sheaf_show_duration(result->runtime).text);
        break;
    case SHEAF_ENDING_MEMORY:
        sheaf_text_printf(text, "killed, probably for lack of memory; its peak was %s", peak.text);
        break;
    case SHEAF_ENDING_INTERRUPTED:
        sheaf_text_add(text, "interrupted");
        break;
    case SHEAF_ENDING_LOST:
        sheaf_text_add(text, "lost with its runner");
        break;
    case SHEAF_ENDING_UNRUNNABLE:
        sheaf_text_add(text, "could not run");
        break;
    case SHEAF_ENDING_INCOMPLETE:
        sheaf_text_add(text, "exit status 0, but an output is missing");
        break;
    case SHEAF_ENDING_CANCELLED:
        sheaf_text_add(text, "cancelled");
        break;
    default:
        sheaf_text_add(text, result->attempts ? "running" : "not started");
    }
}
