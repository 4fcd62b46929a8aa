#include "core/base/system.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/memfd.h>
#include <math.h>
#include <sheaf/command.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 3, FIRST_PAUSE = 500, LONGEST_PAUSE = 20000 };

struct sheaf_process {
    int streams[STREAMS]; /* -1 is /dev/null */
    bool own_session;
    pid_t pid;          /* 0 unless it is still to be reaped */
    int64_t deadline;   /* on steady_clock(); 0 for none */
    volatile int error; /* the child shares our memory until it has started */
};

static void end_process(struct sheaf_command *command)
{
    struct sheaf_process *process = command->process;
    if (process && process->pid > 0) {
        kill(process->own_session ? -process->pid : process->pid, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(process->pid, NULL, 0));
    }
    for (int i = 0; process && i < STREAMS; i++)
        close_fd(&process->streams[i]);
    free(process);
    command->process = NULL;
}

void sheaf_command_free(struct sheaf_command *command)
{
    end_process(command);
    sheaf_text_free(&command->words);
    sheaf_text_free(&command->output);
    sheaf_text_free(&command->errors);
}

void sheaf_command_add(struct sheaf_command *command, const char *const *words)
{
    for (; *words; words++)
        sheaf_text_add_bytes(&command->words, *words, strlen(*words) + 1);
}

void sheaf_command_addf(struct sheaf_command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *word;
    if (vasprintf(&word, format, arguments) < 0) {
        command->words.failed = true;
    } else {
        SHEAF_COMMAND_ADD(command, word);
        free(word);
    }
    va_end(arguments);
}

void sheaf_command_show(const struct sheaf_command *command, struct sheaf_text *text)
{
    const struct sheaf_text *words = &command->words;
    text->failed |= words->failed;
    for (size_t at = 0; at < words->length; at += strlen(words->data + at) + 1) {
        sheaf_text_add(text, at ? " " : "");
        sheaf_text_add_word(text, words->data + at);
    }
    sheaf_text_add(text, "\n");
}

static char **visible_environment(struct sheaf_ctx *ctx, const struct sheaf_command *command)
{
    char *const *all = command->environment ? command->environment : environ;
    size_t count = 0;
    while (all[count])
        count++;
    char **visible = sheaf_alloc(ctx, count + 1, sizeof *visible);
    for (size_t i = 0, kept = 0; visible && i < count; i++) {
        const char *const *prefix = command->hide;
        while (prefix && *prefix && strncmp(all[i], *prefix, strlen(*prefix)) != 0)
            prefix++;
        if (!prefix || !*prefix)
            visible[kept++] = all[i];
    }
    return visible;
}

static bool redirect(const int streams[STREAMS])
{
    for (int fd = 0; fd < STREAMS; fd++) {
        int source = streams[fd] >= 0 ? streams[fd] : open("/dev/null", O_RDWR | O_CLOEXEC);
        if (source < 0 || dup2(source, fd) < 0 || fcntl(fd, F_SETFD, 0) < 0)
            return false;
    }
    return true;
}

static _Noreturn void become(struct sheaf_process *process, const char *directory, char **arguments,
                             char **environment)
{
    if (process->own_session)
        setsid();
    /* None of the parent's handlers may run in the child. */
    struct sigaction action;
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            signal(number, SIG_DFL);
    sigemptyset(&action.sa_mask);
    sigprocmask(SIG_SETMASK, &action.sa_mask, NULL);
    if (redirect(process->streams) && (!directory || chdir(directory) == 0))
        execvpe(arguments[0], arguments, environment);
    process->error = errno;
    _exit(SHEAF_COMMAND_MISSING);
}

/* Sets `pid` or `error`. Before glibc 2.29, posix_spawn() cannot change the directory. */
static int spawn(struct sheaf_ctx *ctx, const struct sheaf_command *command,
                 struct sheaf_process *process)
{
    const struct sheaf_text *words = &command->words;
    SHEAF_AUTOFREE char **arguments = sheaf_alloc(ctx, words->length + 1, sizeof *arguments);
    SHEAF_AUTOFREE char **environment = visible_environment(ctx, command);
    if (!arguments || !environment || !sheaf_text_get(ctx, words))
        return -1;
    if (words->length == 0)
        return sheaf_fail(ctx, "a command has no words");
    for (size_t at = 0, count = 0; at < words->length; at += strlen(words->data + at) + 1)
        arguments[count++] = words->data + at;

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t pid = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (pid == 0)        /* NOLINTNEXTLINE(clang-analyzer-unix.Vfork) */
        become(process, command->directory, arguments, environment);
    if (pid < 0)
        process->error = errno;
    else if (process->error)
        waitpid(pid, NULL, 0);
    else
        process->pid = pid;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return 0;
}

pid_t sheaf_command_detach(struct sheaf_ctx *ctx, const struct sheaf_command *command, int log)
{
    struct sheaf_process process = {{-1, log, log}, .own_session = true};
    if (spawn(ctx, command, &process) < 0)
        return -1;
    if (process.error)
        return sheaf_fail_system(ctx, process.error, "cannot run %s", command->words.data);
    return process.pid;
}

int sheaf_command_start(struct sheaf_ctx *ctx, struct sheaf_command *command)
{
    end_process(command);
    command->status = command->signal = 0;
    command->timed_out = false;
    struct sheaf_process *process = command->process = sheaf_alloc(ctx, 1, sizeof *process);
    if (!process)
        return -1;
    *process = (struct sheaf_process){{-1, -1, -1}, .own_session = command->time_limit > 0};
    if (command->time_limit > 0)
        process->deadline =
            steady_clock() + (int64_t)(fmin(command->time_limit, 1e9) * SHEAF_SECOND);
    /* Unlike pipes these never fill up while we wait. glibc has the function only from 2.27. */
    for (int i = 0; i < STREAMS; i++)
        if ((process->streams[i] = (int)syscall(SYS_memfd_create, "sheaf", MFD_CLOEXEC)) < 0)
            return sheaf_fail_system(ctx, errno, "cannot run a command");
    size_t length = command->input ? strlen(command->input) : 0;
    if (length && pwrite(process->streams[0], command->input, length, 0) != (ssize_t)length)
        return sheaf_fail_system(ctx, errno, "cannot prepare a command's input");
    return spawn(ctx, command, process);
}

static int reap(struct sheaf_ctx *ctx, struct sheaf_command *command)
{
    struct sheaf_process *process = command->process;
    int status;
    long ended = 0;
    for (useconds_t pause = FIRST_PAUSE; ended == 0; pause += pause < LONGEST_PAUSE ? pause : 0) {
        bool may_block = !process->deadline || command->timed_out;
        ended = TEMP_FAILURE_RETRY(waitpid(process->pid, &status, may_block ? 0 : WNOHANG));
        if (ended == 0 && (command->timed_out = steady_clock() >= process->deadline))
            kill(-process->pid, SIGKILL);
        else if (ended == 0)
            usleep(pause);
    }
    process->pid = 0;
    if (ended < 0)
        return sheaf_fail_system(ctx, errno, "cannot wait for %s", command->words.data);
    command->signal = WIFEXITED(status) ? 0 : WTERMSIG(status);
    command->status = command->signal ? 128 + command->signal : WEXITSTATUS(status);
    return 0;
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

int sheaf_command_wait(struct sheaf_ctx *ctx, struct sheaf_command *command)
{
    const int *streams = command->process->streams;
    int error = command->process->error;
    if (error) {
        command->status = SHEAF_COMMAND_MISSING;
        dprintf(streams[2], "cannot run %s: %s", command->words.data, strerror(error));
    }
    bool failed = (!error && reap(ctx, command) < 0) ||
                  read_back(ctx, streams[1], &command->output) < 0 ||
                  read_back(ctx, streams[2], &command->errors) < 0;
    end_process(command);
    if (failed)
        command->status = command->signal =
            0; /* the failure is ours, and its output may be missing */
    return failed ? -1 : 0;
}

int sheaf_command_run(struct sheaf_ctx *ctx, struct sheaf_command *command)
{
    return sheaf_command_start(ctx, command) < 0 ? -1 : sheaf_command_wait(ctx, command);
}

bool sheaf_command_said(const struct sheaf_command *command, const char *const *parts)
{
    while (*parts && !strstr(command->errors.data, *parts))
        parts++;
    return *parts != NULL;
}

void sheaf_command_explain(const struct sheaf_command *command, struct sheaf_text *text)
{
    size_t start = text->length;
    if (command->timed_out)
        sheaf_text_printf(text, "%s gave no answer in %s", command->words.data,
                          sheaf_show_duration(command->time_limit).text);
    else if (command->signal)
        sheaf_text_printf(text, "%s was ended by signal %d", command->words.data, command->signal);
    for (const char *at = command->errors.data; *(at += strspn(at, "\r\n "));) {
        size_t length = strcspn(at, "\r\n");
        sheaf_text_printf(text, "%s%.*s", text->length > start ? "; " : "", (int)length, at);
        at += length;
    }
    if (text->length == start)
        sheaf_text_printf(text, "%s exited with status %d", command->words.data, command->status);
}

int sheaf_command_fail(struct sheaf_ctx *ctx, const struct sheaf_command *command,
                       enum sheaf_fault fault)
{
    SHEAF_AUTOTEXT struct sheaf_text line = {0};
    sheaf_command_explain(command, &line);
    if (!sheaf_text_get(ctx, &line))
        return -1;
    if (fault == SHEAF_FAULT_INPUT && command->status != SHEAF_COMMAND_MISSING &&
        !command->signal && !command->timed_out)
        return sheaf_fail(ctx, "%s", line.data);
    return sheaf_fail_system(ctx, 0, "%s", line.data);
}
