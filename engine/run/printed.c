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

struct file {
    char path[PATH_MAX];
};

static struct file file_of(const struct sheaf_run *self)
{
    struct file file;
    snprintf(file.path, sizeof file.path, "%s/" PRINTED, self->path);
    return file;
}

void forget_printed(struct sheaf_run *self)
{
    close_fd(&self->printed_fd);
    if (file_begins_with(file_of(self).path, MAGIC))
        unlink(file_of(self).path);
}

void sheaf_run_mark_printed(struct sheaf_run *run, uint32_t tasks)
{
    if (tasks == SHEAF_NONE) {
        if (run->printed_fd >= 0)
            forget_printed(run);
        return;
    }
    char text[sizeof MAGIC + 32];
    /* Always of one length, so that it is rewritten in place. */
    size_t length =
        (size_t)snprintf(text, sizeof text, MAGIC "%10u %10u\n", run->first_reporter, tasks);
    bool is_first = run->printed_fd < 0 && tasks == 0 && run->backend.state;
    if (is_first)
        run->printed_fd = open(file_of(run).path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (run->printed_fd >= 0 && pwrite(run->printed_fd, text, length, 0) < 0 && is_first)
        unlink(file_of(run).path);
}

uint32_t count_unprinted(const struct sheaf_run *self)
{
    char *rest;
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    if (!file_begins_with(file_of(self).path, MAGIC) || read_file(file_of(self).path, &text) < 0 ||
        text.length < strlen(MAGIC))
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
