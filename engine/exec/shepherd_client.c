#include "engine/exec/shepherd_client.h"
#include "core/base/system.h"
#include "engine/exec/launch.h"
#include "engine/exec/spawn.h"
#include "engine/rundir/survivors.h"
#include "engine/settings/installation.h"
#include <argz.h>
#include <envz.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Not every sh has it, and then every task would fail. */
static int check_pipefail(struct sheaf_ctx *ctx, char *shell)
{
    pid_t pid;
    int status = 0;
    char *const words[] = {shell, "-o", "pipefail", "-c", ":", NULL};
    struct spawning how = {shell, words, (char *const[]){NULL},
                           .streams = {STREAM_NULL, STREAM_NULL, STREAM_NULL}};
    if (spawn_helper(how, &pid) == 0)
        TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    if (!WIFEXITED(status) || WEXITSTATUS(status) == 0)
        return 0;
    return sheaf_option_fail(settings(ctx, SECTION_RUN), "pipefail",
                             "%s has no such option; choose a shell that has, such as bash", shell);
}

static int choose_shell(struct shepherds *all, const char *setting, bool pipefail)
{
    SHEAF_AUTOTEXT struct sheaf_text words = {0};
    char program[PATH_MAX];
    size_t count = sheaf_command_words(setting ? setting : "bash", &words);
    if (!sheaf_text_get(all->ctx, &words))
        return -1;
    if (!count || !find_program(words.data, shepherds_getenv(all, "PATH"), program)) {
        if (setting)
            return sheaf_option_fail(settings(all->ctx, SECTION_RUN), "shell",
                                     "\"%s\" is not a program that can be found", setting);
        if (!find_program("bash", "/bin:/usr/bin", program))
            memcpy(program, "/bin/sh", sizeof "/bin/sh");
    }
    size_t first = strlen(words.data);
    sheaf_text_add(&all->shell_words, program);
    sheaf_text_add_bytes(&all->shell_words, words.data + first, words.length - first);
    char **arguments = all->arguments = sheaf_alloc(all->ctx, count + 4, sizeof(char *));
    if (!arguments || !sheaf_text_get(all->ctx, &all->shell_words))
        return -1;
    *arguments++ = SHEPHERD_NAME;
    for (char *word = all->shell_words.data; count--; word += strlen(word) + 1)
        *arguments++ = word;
    if (!pipefail)
        return 0;
    *arguments++ = "-o";
    *arguments++ = "pipefail";
    return check_pipefail(all->ctx, program);
}

const char *shepherds_getenv(const struct shepherds *all, const char *name)
{
    return envz_get(all->variables.data, all->variables.length, name);
}

int shepherds_init(struct shepherds *all, struct sheaf_ctx *ctx, const struct exec_settings *given,
                   char *const *environment)
{
    *all = (struct shepherds){.ctx = ctx, .program = -1, .epoll = epoll_create1(EPOLL_CLOEXEC)};
    if (all->epoll < 0)
        return sheaf_fail_system(ctx, errno, "cannot wait for tasks");
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/" SHEPHERD_NAME, installation.helpers);
    if (!path)
        return -1;
    /* Above the standard streams, which a new shepherd replaces before it is run. */
    AUTOCLOSE_FD int fd = open(path, O_PATH | O_CLOEXEC);
    if (fd < 0 || (all->program = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) < 0)
        return sheaf_fail_system(ctx, errno, "sheaf is not installed whole: %s", path);
    for (; *environment; environment++)
        sheaf_text_add_bytes(&all->variables, *environment, strlen(*environment) + 1);
    if (!sheaf_text_get(ctx, &all->variables))
        return -1;
    return choose_shell(all, given->shell, given->pipefail);
}

void shepherds_free(struct shepherds *all)
{
    close_fd(&all->program);
    close_fd(&all->epoll);
    sheaf_text_free(&all->shell_words);
    sheaf_text_free(&all->variables);
    free(all->arguments);
}

static char **environment_with(const struct shepherds *all, char *token)
{
    size_t count = argz_count(all->variables.data, all->variables.length), kept = 0;
    char **environment = token ? sheaf_alloc(all->ctx, count + 2, sizeof *environment) : NULL;
    if (!environment)
        return NULL;
    for (char *variable = all->variables.data; count--; variable += strlen(variable) + 1)
        if (strncmp(variable, token, strcspn(token, "=") + 1) != 0)
            environment[kept++] = variable;
    environment[kept] = token;
    return environment;
}

/* Returns 0 or an error number. */
static int spawn(struct shepherd *self, int socket, char **environment)
{
    char program[32];
    snprintf(program, sizeof program, "/proc/self/fd/%d", self->all->program);
    return spawn_helper((struct spawning){program, self->all->arguments, environment,
                                          .streams = {socket, STREAM_NULL, STREAM_NULL},
                                          .blocks_signals = true},
                        &self->pid);
}

static int watch(struct shepherd *self, enum channel channel, int fd)
{
    struct epoll_event event = {EPOLLIN, {.u32 = self->number * CHANNELS + channel}};
    self->fds[channel] = fd;
    return epoll_ctl(self->all->epoll, EPOLL_CTL_ADD, fd, &event);
}

static char *own_token(const struct shepherd *self)
{
    return sheaf_asprintf(self->all->ctx, "%s%u.", self->all->token, self->number);
}

static int fail_to_start(const struct shepherd *self, int error)
{
    return sheaf_fail_system(self->all->ctx, error, "cannot start a task");
}

static int start_shepherd(struct shepherd *self)
{
    SHEAF_AUTOFREE char *token = own_token(self);
    SHEAF_AUTOFREE char **environment = environment_with(self->all, token);
    int ends[2];
    if (!environment || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_to_start(self, errno);
    AUTOCLOSE_FD int far_end = ends[1];
    if (watch(self, CHANNEL_SOCKET, ends[0]) < 0)
        return fail_to_start(self, errno);
    int error = spawn(self, far_end, environment);
    return error ? fail_to_start(self, error) : 0;
}

static int open_pipe(struct shepherd *self, enum channel channel, int *far_end)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    *far_end = ends[1];
    return watch(self, channel, ends[0]) < 0 ? -1 : fcntl(ends[0], F_SETFL, O_NONBLOCK);
}

/* A shepherd that has died is noticed when its socket is next read. */
static int send_order(const struct shepherd *self, const struct order *order, const char *strings,
                      const int *fds, size_t fd_count)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(3 * sizeof *fds)] = {0};
    struct iovec pieces[] = {{(void *)order, sizeof *order}, {(void *)strings, order->size}};
    struct msghdr message = {.msg_iov = pieces, .msg_iovlen = SHEAF_COUNT_OF(pieces)};
    if (fd_count) {
        message.msg_control = control;
        message.msg_controllen = CMSG_SPACE(fd_count * sizeof *fds);
        struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
        rights->cmsg_len = CMSG_LEN(fd_count * sizeof *fds);
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(rights), fds, fd_count * sizeof *fds);
    }
    int socket = self->fds[CHANNEL_SOCKET];
    ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL));
    size_t done = sent < 0 ? 0 : (size_t)sent - sizeof *order;
    for (; sent >= 0 && done < order->size; done += (size_t)sent)
        sent = TEMP_FAILURE_RETRY(send(socket, strings + done, order->size - done, MSG_NOSIGNAL));
    return sent >= 0 || errno == EPIPE || errno == ECONNRESET ? 0 : -1;
}

int shepherd_start_task(struct shepherd *self, const struct sheaf_text *strings, struct order order,
                        int input)
{
    if (!self->pid && start_shepherd(self) < 0)
        return -1;
    order.type = ORDER_START;
    order.size = strings->length;
    AUTOCLOSE_FD int out = -1;
    AUTOCLOSE_FD int err = -1;
    int fds[3];
    size_t fd_count = 0;
    if (self->fds[CHANNEL_STDOUT] < 0) {
        if (open_pipe(self, CHANNEL_STDOUT, &out) < 0 || open_pipe(self, CHANNEL_STDERR, &err) < 0)
            return fail_to_start(self, errno);
        order.sends |= SENDS_OUTPUT;
        fds[fd_count++] = out;
        fds[fd_count++] = err;
    }
    if (input >= 0) {
        order.sends |= SENDS_INPUT;
        fds[fd_count++] = input;
    }
    if (send_order(self, &order, strings->data, fds, fd_count) < 0)
        return fail_to_start(self, errno);
    return 0;
}

void shepherd_stop_task(const struct shepherd *self)
{
    send_order(self, &(struct order){.type = ORDER_STOP}, "", NULL, 0);
}

bool shepherd_receive(const struct shepherd *self, void *bytes, size_t length)
{
    int socket = self->fds[CHANNEL_SOCKET];
    for (size_t done = 0; done < length;) {
        ssize_t got =
            TEMP_FAILURE_RETRY(recv(socket, (char *)bytes + done, length - done, MSG_WAITALL));
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

/* Removed by hand, since a child between fork and exec would keep it in the set. */
static void close_channel(struct shepherd *self, enum channel channel)
{
    if (self->fds[channel] >= 0)
        epoll_ctl(self->all->epoll, EPOLL_CTL_DEL, self->fds[channel], NULL);
    close_fd(&self->fds[channel]);
}

void shepherd_close_output(struct shepherd *self)
{
    close_channel(self, CHANNEL_STDOUT);
    close_channel(self, CHANNEL_STDERR);
}

void shepherd_dismiss(struct shepherd *self)
{
    /* Closing would not do if the program has forked, and so shares the socket. */
    if (self->fds[CHANNEL_SOCKET] >= 0)
        shutdown(self->fds[CHANNEL_SOCKET], SHUT_RDWR);
    close_channel(self, CHANNEL_SOCKET);
}

int shepherd_end(struct shepherd *self)
{
    int status = 0;
    shepherd_dismiss(self);
    if (self->pid)
        TEMP_FAILURE_RETRY(waitpid(self->pid, &status, 0));
    self->pid = 0;
    if (status == 0)
        return 0;
    /* It was killed before it could clear up. */
    SHEAF_AUTOFREE char *token = own_token(self);
    return token ? end_bearers(self->all->ctx, token) : -1;
}
