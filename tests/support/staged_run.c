/* Writes the directory of a run that never took place, so that a report's figures can be checked
 * exactly, for any hosts and at any size.
 *
 *   staged_run DIRECTORY INPUT [KEY=VALUE of the run section]... < HISTORY
 *
 * The history has these lines, with times in seconds since the plan and numbers from 0:
 *
 *   runner HOST CORES QUEUED STARTED ENDED
 *   attempt TASK RUNNER SLOT START WALL EXIT-STATUS */
#include "core/host/host.h"
#include "engine/rundir/adopt.h"
#include "engine/rundir/checkpoint.h"
#include "engine/rundir/disk.h"
#include "engine/rundir/keys.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { WORDS = 7 };

static int64_t microseconds(const char *seconds)
{
    return llround(strtod(seconds, NULL) * SHEAF_SECOND);
}

static uint32_t number(const char *word)
{
    return (uint32_t)strtoul(word, NULL, 10);
}

static int add_runner(struct run *run, char **word)
{
    struct runner_record runner = {.cores = number(word[2]),
                                   .queued = run->planned_at + microseconds(word[3]),
                                   .started = run->planned_at + microseconds(word[4]),
                                   .ended = run->planned_at + microseconds(word[5]),
                                   .closed = true,
                                   .folded = true};
    snprintf(runner.name, sizeof runner.name, "%016zx", run->runner_count + 1);
    snprintf(runner.host, sizeof runner.host, "%s", word[1]);
    return run_add_runner(run, &runner) == SHEAF_NONE ? -1 : 0;
}

static int add_attempt(struct run *run, char **word)
{
    uint32_t task = number(word[1]);
    struct result result = {.start = run->planned_at + microseconds(word[4]),
                            .wall = microseconds(word[5]),
                            .cpu = microseconds(word[5]),
                            .peak_kib = 2048,
                            .attempt = run->results[task].attempt + 1,
                            .runner = number(word[2]),
                            .slot = (uint16_t)number(word[3]),
                            .state = number(word[6]) ? SHEAF_FAILED : SHEAF_DONE,
                            .ending = SHEAF_ENDING_EXIT,
                            .status = (uint8_t)number(word[6])};
    result.basis = run_basis(run, task);
    if (!run_parents_done(run, task))
        return sheaf_fail(run->ctx, "task %u comes before its parents", task);
    return run_apply(run, task, &result);
}

static int add_line(struct run *run, char *line)
{
    char *word[WORDS];
    size_t count = 0;
    for (char *rest; count < WORDS && (word[count] = strtok_r(line, " ", &rest)); line = NULL)
        count++;
    if (count == 6 && strcmp(word[0], "runner") == 0)
        return add_runner(run, word);
    if (count == 7 && strcmp(word[0], "attempt") == 0)
        return add_attempt(run, word);
    return count ? sheaf_fail(run->ctx, "a line of the history is neither runner nor attempt") : 0;
}

static int stage(struct run *run, const char *input)
{
    struct sheaf_ctx *ctx = run->ctx;
    struct sheaf_workflow *flow = sheaf_workflow_read(ctx, input, NULL);
    struct key *keys = flow ? workflow_keys(ctx, flow) : NULL;
    struct sheaf_plan *plan =
        keys && run_adopt(run, flow, keys) >= 0 ? sheaf_plan_make(ctx, run->flow) : NULL;
    if (!plan || run_set_plan(run, plan) < 0)
        return -1;
    struct sheaf_input *history = sheaf_input_open(ctx, "-");
    for (char *line; history && sheaf_input_line(history, &line) > 0 && add_line(run, line) == 0;)
        continue;
    sheaf_input_close(history);
    return sheaf_fault(ctx) ? -1 : run_checkpoint(run, NULL);
}

int main(int argc, char **argv)
{
    struct sheaf_ctx *ctx = sheaf_host_new(NULL);
    if (!ctx || argc < 3 || make_directories(argv[1]) < 0)
        return EXIT_FAILURE;
    for (int i = 3; i < argc; i++) {
        char *value = argv[i], *key = strsep(&value, "=");
        sheaf_host_set(ctx, "run", key, value ? value : "", "the command line");
    }
    struct run *run = sheaf_host_check(ctx) == 0 ? run_recover(ctx, argv[1]) : NULL;
    int result = run ? stage(run, argv[2]) : -1;
    if (result < 0)
        fprintf(stderr, "%s\n", sheaf_error(ctx));
    run_free(run);
    sheaf_host_free(ctx);
    return result < 0;
}
