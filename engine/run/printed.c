/* How much of a run's output its program has printed, so that the next start can tell if a kill cut
 * that short. It is only for a note, so no failure here matters. */
#include "engine/run/state.h"
#include "engine/rundir/layout.h"
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Then the first runner whose tasks count, and how many have been printed. */
#define MAGIC "sheaf printed "

static bool is_our_file(const struct sheaf_run *self, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/" PRINTED, self->path);
    return file_begins_with(path, MAGIC);
}

void forget_printed(struct sheaf_run *self)
{
    char path[PATH_MAX];
    close_fd(&self->printed_fd);
    if (is_our_file(self, path))
        unlink(path);
}

void sheaf_run_mark_printed(struct sheaf_run *run, uint32_t tasks)
{
    if (tasks == SHEAF_NONE) {
        if (run->printed_fd >= 0)
            forget_printed(run);
        return;
    }
    char text[sizeof MAGIC + 32], path[PATH_MAX];
    /* Always of one length, so that it is rewritten in place. */
    size_t length =
        (size_t)snprintf(text, sizeof text, MAGIC "%10u %10u\n", run->first_reporter, tasks);
    if (run->printed_fd >= 0)
        (void)!pwrite(run->printed_fd, text, length, 0);
    else if (tasks == 0 && run->backend.state && !is_our_file(run, path))
        run->printed_fd = create_once(AT_FDCWD, path, text, length);
}

uint32_t count_unprinted(const struct sheaf_run *self)
{
    char path[PATH_MAX], *rest;
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    if (!is_our_file(self, path) || read_file(path, &text) < 0 || text.length < strlen(MAGIC))
        return 0;
    unsigned long first_runner = strtoul(text.data + strlen(MAGIC), &rest, 10);
    unsigned long printed = strtoul(rest, NULL, 10);
    uint32_t ended = 0;
    for (uint32_t task = 0; task < self->run->count; task++) {
        const struct result *result = &self->run->results[task];
        ended += result_is_final(result) && result->output && result->runner >= first_runner;
    }
    return ended > printed ? ended - (uint32_t)printed : 0;
}
