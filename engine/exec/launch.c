#include "engine/exec/launch.h"
#include "core/base/context.h"
#include "core/base/system.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Linux refuses a longer argument. */
enum { LONGEST_ARGUMENT = 128 * 1024 - 1 };

/* The builtins and reserved words of bash and dash that can stand first in a line of plain words.
 * Any other is found on no PATH, and so reaches the shell anyway. */
static const char shell_words[] =
    " . : alias bg bind break builtin caller case cd chdir command compgen complete compopt "
    "continue"
    " coproc declare dirs disown do done echo elif else enable esac eval exec exit export false fc "
    "fg"
    " fi for function getopts hash help history if in jobs kill let local logout mapfile popd "
    "printf"
    " pushd pwd read readarray readonly return select set shift shopt source suspend test then time"
    " times trap true type typeset ulimit umask unalias unset until wait while ";

/* A line of plain words has no pipeline for it to change. */
static bool is_only_pipefail(char *const *options)
{
    return options[0] && options[1] && !options[2] && strcmp(options[0], "-o") == 0 &&
           strcmp(options[1], "pipefail") == 0;
}

void launcher_init(struct launcher *self, struct sheaf_ctx *ctx, char **shell)
{
    const char *name = basename(shell[0]);
    bool known = !strcmp(name, "bash") || !strcmp(name, "sh") || !strcmp(name, "dash");
    bool plain = !shell[1] || is_only_pipefail(shell + 1);
    *self = (struct launcher){.ctx = ctx, .shell = shell, .plain_shell = known && plain};
}

void launcher_free(struct launcher *self)
{
    sheaf_text_free(&self->words);
    free(self->pointers);
}

static bool is_program(const char *file)
{
    struct stat status;
    return stat(file, &status) == 0 && S_ISREG(status.st_mode) && access(file, X_OK) == 0;
}

bool find_program(const char *name, const char *path, char *found)
{
    if (strchr(name, '/'))
        return snprintf(found, PATH_MAX, "%s", name) < PATH_MAX && is_program(found);
    for (int length; path && *name; path = path[length] ? path + length + 1 : NULL) {
        length = (int)strcspn(path, ":");
        if (snprintf(found, PATH_MAX, "%.*s/%s", length ? length : 1, length ? path : ".", name) <
                PATH_MAX &&
            is_program(found))
            return true;
    }
    return false;
}

static void push(struct launcher *self, const char *pointer)
{
    if (SHEAF_RESERVE(self->ctx, self->pointers, self->capacity, self->count + 1) == 0)
        self->pointers[self->count++] = (char *)pointer;
}

/* Among the first `count` pointers, the variable whose name is that of `assignment`. */
static char **find_variable(const struct launcher *self, size_t count, const char *assignment)
{
    for (size_t i = 0; i < count; i++) {
        const char *variable = self->pointers[i];
        size_t length = *variable == *assignment ? strcspn(assignment, "=") : 0;
        if (length && strcspn(variable, "=") == length && !memcmp(variable, assignment, length))
            return &self->pointers[i];
    }
    return NULL;
}

/* Returns how many variables there are. */
static size_t push_environment(struct launcher *self, char *at, const char *end)
{
    for (; at < end; at += strlen(at) + 1) {
        char **earlier = find_variable(self, self->count, at);
        if (earlier)
            *earlier = at;
        else
            push(self, at);
    }
    size_t own = self->count;
    for (char **variable = environ; *variable; variable++)
        if (!find_variable(self, own, *variable))
            push(self, *variable);
    for (size_t i = own; i-- > 0;)
        if (!strchr(self->pointers[i], '='))
            self->pointers[i] = self->pointers[--self->count];
    size_t count = self->count;
    push(self, NULL);
    return count;
}

/* Whether the shell would only find the program and run it. */
static bool find_directly(struct launcher *self, size_t variables, char *program)
{
    char key[128];
    const char *name = self->words.data;
    if (!self->plain_shell || find_variable(self, variables, "BASH_ENV="))
        return false;
    if (strchr(name, '/'))
        return snprintf(program, PATH_MAX, "%s", name) < PATH_MAX;
    if (snprintf(key, sizeof key, " %s ", name) >= (int)sizeof key || strstr(shell_words, key))
        return false;
    if (snprintf(key, sizeof key, "BASH_FUNC_%s%%%%=", name) >= (int)sizeof key ||
        find_variable(self, variables, key))
        return false;
    char **path = find_variable(self, variables, "PATH=");
    return path && find_program(name, *path + strlen("PATH="), program);
}

struct start {
    const char *files[3], *directory, *wrapper;
    int input;
    const char *program; /* NULL to go straight to the shell */
    char **environment, **direct, **through_shell;
};

static _Noreturn void give_up(const char *verb, const char *what, int status)
{
    dprintf(STDERR_FILENO, "sheaf: cannot %s %s: %s\n", verb, what, strerror(errno));
    _exit(status);
}

static void redirect(const struct start *start)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        const char *file = start->files[fd];
        if (!*file)
            continue;
        int mode = fd == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC;
        bool shared = fd == STDERR_FILENO && strcmp(file, start->files[STDOUT_FILENO]) == 0;
        int opened = shared ? STDOUT_FILENO : open(file, mode | O_CLOEXEC, 0666);
        if (opened < 0 || dup2(opened, fd) < 0)
            give_up("open", file, 1);
    }
}

/* If the direct way fails, the shell tries, and it is the shell that says what is wrong. */
static _Noreturn void become_task(const struct start *start)
{
    sigset_t none;
    sigemptyset(&none);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (start->input >= 0)
        dup2(start->input, STDIN_FILENO);
    redirect(start);
    if (*start->directory && chdir(start->directory) < 0)
        give_up("enter", start->directory, 1);
    if (start->program)
        execve(start->program, start->direct, start->environment);
    execve(start->through_shell[0], start->through_shell, start->environment);
    give_up("start", start->through_shell[0], 126);
}

static pid_t spawn(const struct start *start)
{
    /* Opening a pipe can block, and vfork() would make the shepherd wait with it. */
    if (*start->files[0] || *start->files[1] || *start->files[2]) {
        pid_t pid = fork();
        if (pid == 0)
            become_task(start);
        if (pid > 0)
            setpgid(pid, pid);
        return pid;
    }
    /* posix_spawn() can neither set the signal on its parent's death nor fall back to the shell. */
    pid_t pid = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (pid == 0)
        become_task(start); /* NOLINT(clang-analyzer-unix.Vfork) */
    return pid;
}

/* A wrapper is shell text, and the task's shell follows it. That goes by its bare name if the PATH
 * leads to it, since in a container it may lie elsewhere. */
static void push_wrapped_shell(struct launcher *self, size_t variables, const char *wrapper)
{
    char found[PATH_MAX], *name = basename(self->shell[0]);
    char **path = find_variable(self, variables, "PATH=");
    bool by_name = path && find_program(name, *path + strlen("PATH="), found) &&
                   strcmp(found, self->shell[0]) == 0;
    sheaf_text_clear(&self->words);
    /* The braces make it an error if a comment swallows the task. */
    sheaf_text_printf(&self->words, "{ %s \"$@\"; }", wrapper);
    push(self, self->plain_shell ? self->shell[0] : "/bin/sh");
    push(self, "-c");
    push(self, sheaf_text_get(self->ctx, &self->words));
    push(self, "wrapper");
    push(self, by_name ? name : self->shell[0]);
}

pid_t launch(struct launcher *self, char *strings, size_t size, int input)
{
    struct start start = {.input = input};
    char *at = strings, program[PATH_MAX], script_path[32];
    for (size_t i = 0; i < SHEAF_COUNT_OF(start.files); i++, at += strlen(at) + 1)
        start.files[i] = at;
    start.directory = at;
    start.wrapper = at += strlen(at) + 1;
    const char *command = at += strlen(at) + 1;
    size_t length = strlen(command);
    self->count = 0;
    size_t variables = push_environment(self, at + length + 1, strings + size);

    sheaf_text_clear(&self->words);
    size_t words = sheaf_command_words(command, &self->words), direct = self->count;
    bool is_bare = !*start.directory && !*start.wrapper;
    if (is_bare && words && !self->words.failed && find_directly(self, variables, program)) {
        start.program = program;
        for (at = self->words.data; words--; at += strlen(at) + 1)
            push(self, at);
    }
    push(self, NULL);

    size_t through_shell = self->count;
    if (*start.wrapper)
        push_wrapped_shell(self, variables, start.wrapper);
    else
        push(self, self->shell[0]);
    for (char **word = self->shell + 1; *word; word++)
        push(self, *word);
    AUTOCLOSE_FD int script = -1;
    if (length > LONGEST_ARGUMENT) {
        script = (int)syscall(SYS_memfd_create, "command", 0);
        if (script < 0 || write_all(script, command, length) < 0)
            return -1;
        snprintf(script_path, sizeof script_path, "/proc/self/fd/%d", script);
        push(self, script_path);
    } else {
        push(self, "-c");
        if (*command == '-' || *command == '+')
            push(self, "--");
        push(self, command);
    }
    push(self, NULL);
    if (sheaf_fault(self->ctx)) {
        errno = ENOMEM;
        return -1;
    }
    start.environment = self->pointers;
    start.direct = self->pointers + direct;
    start.through_shell = self->pointers + through_shell;
    return spawn(&start);
}
