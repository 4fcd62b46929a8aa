#include "cli/task_table.h"
#include "cli/cli.h"
#include "core/base/system.h"

static void text_cell(struct sheaf_output *out, const char *text)
{
    sheaf_output_text(out, "\t");
    write_printable(out, text ? text : "");
}

/* A negative number leaves the cell empty. */
static void number_cell(struct sheaf_output *out, int64_t number)
{
    sheaf_output_text(out, "\t");
    if (number >= 0)
        sheaf_output_integer(out, number);
}

static void time_cell(struct sheaf_output *out, int64_t microseconds)
{
    sheaf_output_text(out, "\t");
    if (microseconds >= 0)
        sheaf_output_seconds(out, (double)microseconds / MICROSECONDS);
}

static void write_row(struct sheaf_output *out, const struct run *run, uint32_t task)
{
    static const char *const endings[] = {"",       "exit",        "signal", "timeout",
                                          "memory", "interrupted", "lost",   "unrunnable"};
    const struct result *result = &run->results[task];
    enum ending ending = result->ending;
    bool started = result->attempt != 0;
    bool measured = ending != ENDING_NONE && ending != ENDING_LOST && ending != ENDING_UNRUNNABLE;
    uint32_t job = sheaf_job_of(run->plan, task);
    struct sheaf_shown buffer;

    write_printable(out, sheaf_task_id(run->flow, task));
    text_cell(out, state_name(result->state));
    text_cell(out, endings[ending]);
    number_cell(out, ending == ENDING_EXIT ? result->status : -1);
    number_cell(out, ending == ENDING_SIGNAL ? result->status : -1);
    number_cell(out, result->attempt);
    text_cell(out, job == SHEAF_NONE ? NULL : sheaf_job_id(run->plan, job, &buffer));
    text_cell(out, started ? run->runners[result->runner].host : NULL);
    number_cell(out, started ? result->slot : -1);
    time_cell(out, started ? result->start : -1);
    time_cell(out, measured ? result->wall : -1);
    time_cell(out, measured ? result->cpu : -1);
    number_cell(out, measured ? result->peak_kib * INT64_C(1024) : -1);
    text_cell(out, sheaf_task_text(run->flow, task, SHEAF_TASK_COMMAND));
    sheaf_output_text(out, "\n");
}

void write_task_table(struct sheaf_output *out, const struct run *run)
{
    sheaf_output_text(out, "id\tstate\tending\texit\tsignal\tattempts\tjob\thost\tslot\tstart\t"
                           "runtime\tcpu\tpeak_memory\tcommand\n");
    for (uint32_t task = 0; task < run->count; task++)
        write_row(out, run, task);
}
