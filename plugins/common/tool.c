#include "tool.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 3, LONGEST_WAIT = 30 };

void tool_free(struct tool *tool)
{
    sheaf_text_free(&tool->words);
    sheaf_text_free(&tool->output);
    sheaf_text_free(&tool->errors);
}

void tool_add_all(struct tool *tool, const char *const *words)
{
    for (; *words; words++)
        sheaf_text_add_bytes(&tool->words, *words, strlen(*words) + 1);
}

void tool_addf(struct tool *tool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *word;
    if (vasprintf(&word, format, arguments) < 0) {
        tool->words.failed = true;
    } else {
        TOOL_ADD(tool, word);
        free(word);
    }
    va_end(arguments);
}

void tool_show(const struct tool *tool, struct sheaf_text *text)
{
    text->failed |= tool->words.failed;
    for (size_t at = 0; at < tool->words.length; at += strlen(tool->words.data + at) + 1) {
        sheaf_text_add(text, at ? " " : "");
        sheaf_text_add_word(text, tool->words.data + at);
    }
    sheaf_text_add(text, "\n");
}

static char **argument_vector(struct sheaf_ctx *ctx, const struct sheaf_text *words)
{
    char **vector =
        sheaf_text_get(ctx, words) ? sheaf_alloc(ctx, words->length + 1, sizeof *vector) : NULL;
    for (size_t at = 0, count = 0; vector && at < words->length; at += strlen(words->data + at) + 1)
        vector[count++] = words->data + at;
    return vector;
}

static bool is_hidden(const struct tool *tool, const char *variable)
{
    for (const char *const *prefix = tool->hide; prefix && *prefix; prefix++)
        if (strncmp(variable, *prefix, strlen(*prefix)) == 0)
            return true;
    return false;
}

static char **visible_environment(struct sheaf_ctx *ctx, const struct tool *tool)
{
    char *const *all = tool->environment ? tool->environment : environ;
    size_t count = 0;
    while (all[count])
        count++;
    char **visible = sheaf_alloc(ctx, count + 1, sizeof *visible);
    for (size_t i = 0, kept = 0; visible && i < count; i++)
        if (!is_hidden(tool, all[i]))
            visible[kept++] = all[i];
    return visible;
}

/* Returns 0 or an errno. A stream of -1 is /dev/null. */
static int spawn(const struct tool *tool, char **arguments, char **environment,
                 const int streams[STREAMS], short flags, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, flags | POSIX_SPAWN_SETSIGMASK);

    posix_spawn_file_actions_init(&actions);
    int error = 0;
    for (int fd = 0; fd < STREAMS && !error; fd++)
        error = streams[fd] < 0
                    ? posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0)
                    : posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
    if (!error && tool->directory)
        error = posix_spawn_file_actions_addchdir_np(&actions, tool->directory);
    if (!error)
        error = posix_spawnp(pid, arguments[0], &actions, &attributes, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

pid_t tool_start(struct sheaf_ctx *ctx, const struct tool *tool, int log)
{
    SHEAF_AUTOFREE char **arguments = argument_vector(ctx, &tool->words);
    SHEAF_AUTOFREE char **environment = visible_environment(ctx, tool);
    if (!arguments || !environment)
        return -1;
    pid_t pid = -1;
    int error =
        spawn(tool, arguments, environment, (int[]){-1, log, log}, POSIX_SPAWN_SETSID, &pid);
    return error ? sheaf_fail_system(ctx, error, "cannot run %s", arguments[0]) : pid;
}

static int read_back(struct sheaf_ctx *ctx, int fd, struct sheaf_text *text)
{
    char buffer[16384];
    ssize_t got;
    sheaf_text_clear(text);
    sheaf_text_printf(text, "%s", "");
    while ((got = pread(fd, buffer, sizeof buffer, (off_t)text->length)) > 0 && !text->failed)
        sheaf_text_add_bytes(text, buffer, (size_t)got);
    if (got < 0)
        return sheaf_fail_system(ctx, errno, "cannot read a command's output");
    return sheaf_text_get(ctx, text) ? 0 : -1;
}

static int run_with(struct sheaf_ctx *ctx, struct tool *tool, const int streams[STREAMS])
{
    SHEAF_AUTOFREE char **arguments = argument_vector(ctx, &tool->words);
    SHEAF_AUTOFREE char **environment = visible_environment(ctx, tool);
    if (!arguments || !environment)
        return -1;
    size_t length = tool->input ? strlen(tool->input) : 0;
    if (length && pwrite(streams[0], tool->input, length, 0) != (ssize_t)length)
        return sheaf_fail_system(ctx, errno, "cannot prepare the input of %s", arguments[0]);

    pid_t pid = -1;
    int status, error = spawn(tool, arguments, environment, streams, 0, &pid);
    if (error) {
        tool->status = TOOL_MISSING;
        dprintf(streams[2], "cannot run %s: %s", arguments[0], strerror(error));
    } else if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0) {
        return sheaf_fail_system(ctx, errno, "cannot wait for %s", arguments[0]);
    } else {
        tool->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    if (read_back(ctx, streams[1], &tool->output) < 0)
        return -1;
    return read_back(ctx, streams[2], &tool->errors);
}

int tool_run(struct sheaf_ctx *ctx, struct tool *tool)
{
    /* Files in memory, unlike pipes, never fill up while we wait. */
    int streams[STREAMS], opened = 0;
    while (opened < STREAMS && (streams[opened] = memfd_create("sheaf", MFD_CLOEXEC)) >= 0)
        opened++;
    int result = opened == STREAMS ? run_with(ctx, tool, streams)
                                   : sheaf_fail_system(ctx, errno, "cannot run a command");
    while (opened > 0)
        close(streams[--opened]);
    if (result < 0)
        tool->status = 0; /* the failure is ours, and its output may be missing */
    return result;
}

bool tool_said(const struct tool *tool, const char *const *parts)
{
    for (; *parts; parts++)
        if (strstr(tool->errors.data, *parts))
            return true;
    return false;
}

int tool_fail(struct sheaf_ctx *ctx, const struct tool *tool, enum sheaf_fault fault)
{
    SHEAF_AUTOTEXT struct sheaf_text line = {0};
    for (const char *at = tool->errors.data; *(at += strspn(at, "\n "));) {
        size_t length = strcspn(at, "\n");
        sheaf_text_printf(&line, "%s%.*s", line.length ? "; " : "", (int)length, at);
        at += length;
    }
    if (line.length == 0)
        sheaf_text_printf(&line, "%s exited with status %d", tool->words.data, tool->status);
    if (!sheaf_text_get(ctx, &line))
        return -1;
    if (fault == SHEAF_FAULT_INPUT && tool->status != TOOL_MISSING)
        return sheaf_fail(ctx, "%s", line.data);
    return sheaf_fail_system(ctx, 0, "%s", line.data);
}

bool backoff_wait(struct sheaf_ctx *ctx, struct backoff *backoff)
{
    if (backoff->waited >= sheaf_option_real(ctx, "patience"))
        return false;
    if (backoff->waited == 0)
        sheaf_warn(ctx, "%s does not answer; trying for %s", sheaf_name(ctx),
                   sheaf_show_duration(sheaf_option_real(ctx, "patience")).text);
    unsigned seconds =
        backoff->waited < LONGEST_WAIT ? (unsigned)backoff->waited + 1 : LONGEST_WAIT;
    backoff->waited += seconds;
    return sleep(seconds) == 0;
}

void worker_script(struct sheaf_ctx *ctx, const struct sheaf_batch *batch, const char *number,
                   struct sheaf_text *script)
{
    const char *setup = sheaf_option_text(ctx, "setup");
    sheaf_text_printf(script, "#!/bin/bash\nsheaf_worker=%s\n%s%s%s%s", number, batch->prologue,
                      setup ? setup : "", setup ? "\n" : "", batch->epilogue);
}

uint32_t leading_number(const char *text)
{
    unsigned long long value = text ? strtoull(text, NULL, 10) : 0;
    return value <= UINT32_MAX ? (uint32_t)value : 0;
}

int64_t mebibytes(int64_t bytes)
{
    return (bytes + (1 << 20) - 1) >> 20;
}
