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
#include <sys/wait.h>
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
    *self = (struct launcher){.ctx = ctx,
                              .shell = shell,
                              .plain_shell = known && plain,
                              .is_bash = !strcmp(name, "bash")};
}

void launcher_free(struct launcher *self)
{
    simple_line_free(&self->line);
    sheaf_text_free(&self->wrapper);
    sheaf_text_free(&self->places);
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

static const char *value_of(const struct launcher *self, size_t variables, const char *name)
{
    char **variable = find_variable(self, variables, name);
    return variable ? *variable + strlen(name) : NULL;
}

static bool is_function(const struct launcher *self, size_t variables, const char *name)
{
    char key[128];
    return snprintf(key, sizeof key, "BASH_FUNC_%s%%%%=", name) >= (int)sizeof key ||
           value_of(self, variables, key);
}

/* Whether the shell would only look for a program of that name. */
static bool names_a_program(const struct launcher *self, size_t variables, const char *name)
{
    char key[128];
    if (strchr(name, '/'))
        return true;
    return snprintf(key, sizeof key, " %s ", name) < (int)sizeof key && !strstr(shell_words, key) &&
           !is_function(self, variables, name);
}

/* Adds a path's parts as cd keeps them. Returns false at "..", where links make it subtle. */
static bool add_parts(struct sheaf_text *text, const char *path)
{
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length == 2 && strncmp(path, "..", 2) == 0)
            return false;
        if (length > 1 || *path != '.')
            sheaf_text_printf(text, "/%.*s", (int)length, path);
    }
    return true;
}

/* Works out PWD and OLDPWD as the line's cd would leave them, unless that is in doubt. */
static bool follow_cd(struct launcher *self, size_t variables)
{
    const char *here = value_of(self, variables, "PWD="), *to = self->line.directory.data;
    const char *own = getenv("PWD"); /* known to be right, unlike one that a task was given */
    if (!here || !own || strcmp(here, own) != 0 || strstr(here, "//") || strstr(here, "/.") ||
        strncmp(to, "//", 2) == 0 || value_of(self, variables, "CDPATH=") ||
        is_function(self, variables, "cd"))
        return false;
    struct sheaf_text *places = &self->places;
    sheaf_text_clear(places);
    sheaf_text_add(places, "PWD=");
    if ((*to != '/' && !add_parts(places, here)) || !add_parts(places, to))
        return false;
    sheaf_text_printf(places, "%s%cOLDPWD=%s%c", places->length == strlen("PWD=") ? "/" : "", '\0',
                      here, '\0');
    return !places->failed;
}

/* Whether the command, now parsed into the launcher's line, can do without the shell. */
static bool is_simple(struct launcher *self, size_t variables, const char *command)
{
    const struct simple_line *line = &self->line;
    if (!self->plain_shell || value_of(self, variables, "BASH_ENV=") ||
        !simple_line_parse(&self->line, command) ||
        !names_a_program(self, variables, line->words.data))
        return false;
    if (!line->needs_bash)
        return true;
    return self->is_bash && !value_of(self, variables, "SHELLOPTS=") &&
           !value_of(self, variables, "BASHOPTS=") && !is_function(self, variables, "set") &&
           (line->directory.length == 0 || follow_cd(self, variables));
}

/* Sets variables in the environment that is being pushed, which begins at `first`. */
static void push_settings(struct launcher *self, size_t first, const struct sheaf_text *settings)
{
    for (size_t at = 0; at < settings->length; at += strlen(settings->data + at) + 1) {
        char *setting = settings->data + at;
        size_t i = first, length = strcspn(setting, "=") + 1;
        while (i < self->count && strncmp(self->pointers[i], setting, length) != 0)
            i++;
        if (i < self->count)
            self->pointers[i] = setting;
        else
            push(self, setting);
    }
}

/* Returns where the program's environment begins among the pointers. */
static size_t push_program_environment(struct launcher *self, size_t variables)
{
    const struct simple_line *line = &self->line;
    if (line->assignments.length == 0 && line->directory.length == 0)
        return 0;
    size_t first = self->count;
    for (size_t i = 0; i < variables; i++)
        push(self, self->pointers[i]);
    if (line->directory.length > 0)
        push_settings(self, first, &self->places);
    push_settings(self, first, &line->assignments);
    push(self, NULL);
    return first;
}

struct start {
    const char *files[3], *directory, *wrapper;
    int input;
    const struct simple_line *line; /* NULL to go straight to the shell */
    const char *path;               /* where to look for its program */
    char **program_environment, **program_arguments;
    char **environment, **through_shell;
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

/* Returns only if that fails, with the directory and the streams as they were. */
static void become_program(const struct start *start)
{
    const struct simple_line *line = start->line;
    int home = -1, streams[] = {-1, -1, -1};
    for (int fd = STDIN_FILENO; line->redirection_count > 0 && fd <= STDERR_FILENO; fd++)
        if ((streams[fd] = fcntl(fd, F_DUPFD_CLOEXEC, 0)) < 0)
            return;
    if (line->directory.length > 0 &&
        ((home = open(".", O_PATH | O_CLOEXEC)) < 0 || chdir(line->directory.data) < 0))
        return;

    char found[PATH_MAX];
    const char *name = line->words.data;
    bool is_path = strchr(name, '/');
    if ((is_path || find_program(name, start->path, found)) && simple_line_redirect(line))
        execve(is_path ? name : found, start->program_arguments, start->program_environment);

    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO && streams[fd] >= 0; fd++)
        dup2(streams[fd], fd);
    if (home >= 0 && fchdir(home) < 0)
        give_up("return to", "the task's directory", 1);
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
    if (start->line)
        become_program(start);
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
    const char *path = value_of(self, variables, "PATH=");
    bool by_name = path && find_program(name, path, found) && strcmp(found, self->shell[0]) == 0;
    sheaf_text_clear(&self->wrapper);
    /* The braces make it an error if a comment swallows the task. */
    sheaf_text_printf(&self->wrapper, "{ %s \"$@\"; }", wrapper);
    push(self, self->plain_shell ? self->shell[0] : "/bin/sh");
    push(self, "-c");
    push(self, sheaf_text_get(self->ctx, &self->wrapper));
    push(self, "wrapper");
    push(self, by_name ? name : self->shell[0]);
}

pid_t launch(struct launcher *self, char *strings, size_t size, int input)
{
    struct start start = {.input = input};
    char *at = strings, script_path[32];
    for (size_t i = 0; i < SHEAF_COUNT_OF(start.files); i++, at += strlen(at) + 1)
        start.files[i] = at;
    start.directory = at;
    start.wrapper = at += strlen(at) + 1;
    const char *command = at += strlen(at) + 1;
    size_t length = strlen(command);
    self->count = 0;
    size_t variables = push_environment(self, at + length + 1, strings + size);

    const struct simple_line *line = &self->line;
    size_t program_arguments = self->count, program_environment = 0;
    bool is_bare = !*start.directory && !*start.wrapper;
    bool has_files = *start.files[0] || *start.files[1] || *start.files[2];
    if (is_bare && is_simple(self, variables, command) && !(has_files && line->needs_bash)) {
        start.line = line;
        start.path = value_of(self, variables, "PATH=");
        for (at = line->words.data; at < line->words.data + line->words.length;
             at += strlen(at) + 1)
            push(self, at);
        push(self, NULL);
        program_environment = push_program_environment(self, variables);
    }
    self->stands_for_bash = start.line && line->redirection_count > 0;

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
    start.program_environment = self->pointers + program_environment;
    start.program_arguments = self->pointers + program_arguments;
    start.through_shell = self->pointers + through_shell;
    return spawn(&start);
}

int launcher_status(const struct launcher *self, int status)
{
    if (!self->stands_for_bash || !WIFSIGNALED(status))
        return status;
    int number = WTERMSIG(status);
    if (number != SIGINT && number != SIGPIPE)
        dprintf(STDERR_FILENO, "%s\n", strsignal(number));
    return W_EXITCODE(128 + number, 0);
}
