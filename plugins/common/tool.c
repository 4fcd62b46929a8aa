#include "tool.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/memfd.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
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

char **split_at_nuls(struct sheaf_ctx *ctx, const struct sheaf_text *words)
{
    char **vector =
        sheaf_text_get(ctx, words) ? sheaf_alloc(ctx, words->length + 1, sizeof *vector) : NULL;
    for (size_t at = 0, count = 0; vector && at < words->length; at += strlen(words->data + at) + 1)
        vector[count++] = words->data + at;
    return vector;
}

bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (strncmp(text, *prefixes, strlen(*prefixes)) == 0)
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
        if (!tool->hide || !starts_with_any(all[i], tool->hide))
            visible[kept++] = all[i];
    return visible;
}

struct start {
    char **arguments, **environment;
    const char *directory;
    const int *streams; /* -1 is /dev/null */
    bool own_session;
    volatile int error; /* the child shares our memory until it has started */
};

static bool redirect(const int streams[STREAMS])
{
    for (int fd = 0; fd < STREAMS; fd++) {
        int source = streams[fd] >= 0 ? streams[fd] : open("/dev/null", O_RDWR | O_CLOEXEC);
        if (source < 0 || dup2(source, fd) < 0 || fcntl(fd, F_SETFD, 0) < 0)
            return false;
    }
    return true;
}

/* None of the parent's handlers may run in the child. */
static void reset_signals(void)
{
    struct sigaction action;
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void become_tool(struct start *start)
{
    if (start->own_session)
        setsid();
    reset_signals();
    if (redirect(start->streams) && (!start->directory || chdir(start->directory) == 0))
        execvpe(start->arguments[0], start->arguments, start->environment);
    start->error = errno;
    _exit(TOOL_MISSING);
}

/* Returns its pid, or -1 with `error` set. Before glibc 2.29, posix_spawn() cannot change the
 * directory. */
static pid_t spawn(struct start *start)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t pid = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (pid == 0)
        become_tool(start); /* NOLINT(clang-analyzer-unix.Vfork) */
    if (pid < 0)
        start->error = errno;
    else if (start->error)
        waitpid(pid, NULL, 0);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return start->error ? -1 : pid;
}

pid_t tool_start(struct sheaf_ctx *ctx, const struct tool *tool, int log)
{
    SHEAF_AUTOFREE char **arguments = split_at_nuls(ctx, &tool->words);
    SHEAF_AUTOFREE char **environment = visible_environment(ctx, tool);
    if (!arguments || !environment)
        return -1;
    struct start start = {arguments, environment, tool->directory, (int[]){-1, log, log},
                          .own_session = true};
    pid_t pid = spawn(&start);
    return pid < 0 ? sheaf_fail_system(ctx, start.error, "cannot run %s", arguments[0]) : pid;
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
    SHEAF_AUTOFREE char **arguments = split_at_nuls(ctx, &tool->words);
    SHEAF_AUTOFREE char **environment = visible_environment(ctx, tool);
    if (!arguments || !environment)
        return -1;
    size_t length = tool->input ? strlen(tool->input) : 0;
    if (length && pwrite(streams[0], tool->input, length, 0) != (ssize_t)length)
        return sheaf_fail_system(ctx, errno, "cannot prepare the input of %s", arguments[0]);

    struct start start = {arguments, environment, tool->directory, streams, .own_session = false};
    pid_t pid = spawn(&start);
    int status;
    if (pid < 0) {
        tool->status = TOOL_MISSING;
        dprintf(streams[2], "cannot run %s: %s", arguments[0], strerror(start.error));
    } else if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0) {
        return sheaf_fail_system(ctx, errno, "cannot wait for %s", arguments[0]);
    } else {
        tool->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    if (read_back(ctx, streams[1], &tool->output) < 0)
        return -1;
    return read_back(ctx, streams[2], &tool->errors);
}

/* Unlike a pipe it never fills up while we wait. glibc has the function only from 2.27. */
static int memory_file(void)
{
    return (int)syscall(SYS_memfd_create, "sheaf", MFD_CLOEXEC);
}

int tool_run(struct sheaf_ctx *ctx, struct tool *tool)
{
    int streams[STREAMS], opened = 0;
    while (opened < STREAMS && (streams[opened] = memory_file()) >= 0)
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

static void quote_errors(const struct tool *tool, struct sheaf_text *line)
{
    for (const char *at = tool->errors.data; *(at += strspn(at, "\n "));) {
        size_t length = strcspn(at, "\n");
        sheaf_text_printf(line, "%s%.*s", line->length ? "; " : "", (int)length, at);
        at += length;
    }
    if (line->length == 0)
        sheaf_text_printf(line, "%s exited with status %d", tool->words.data, tool->status);
}

void tool_note_no_room(struct sheaf_ctx *ctx, const struct tool *tool, bool *noted)
{
    SHEAF_AUTOTEXT struct sheaf_text line = {0};
    quote_errors(tool, &line);
    if (!*noted && !line.failed)
        sheaf_note(ctx, "no more jobs are taken for now: %s", line.data);
    *noted = true;
}

int tool_fail(struct sheaf_ctx *ctx, const struct tool *tool, enum sheaf_fault fault)
{
    SHEAF_AUTOTEXT struct sheaf_text line = {0};
    quote_errors(tool, &line);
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

uint32_t leading_number(const char *text)
{
    unsigned long long value = text ? strtoull(text, NULL, 10) : 0;
    return value <= UINT32_MAX ? (uint32_t)value : 0;
}

int64_t mebibytes(int64_t bytes)
{
    return (bytes + (1 << 20) - 1) >> 20;
}
