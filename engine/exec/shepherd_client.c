/* Starting a slot's shepherd, and talking to it. */
#include "core/base/system.h"
#include "core/host/host.h"
#include "engine/exec/launch.h"
#include "engine/exec/state.h"
#include "engine/rundir/survivors.h"
#include "engine/settings/settings.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

int choose_shell(struct runner *self)
{
    const char *setting = sheaf_option_text(settings(self->ctx, SECTION_RUN), "shell");
    SHEAF_AUTOTEXT struct sheaf_text words = {0};
    char program[PATH_MAX] = "/bin/sh";
    const char *path = getenv("PATH");
    size_t count = sheaf_command_words(setting ? setting : "bash", &words);
    if (!sheaf_text_get(self->ctx, &words))
        return -1;
    if (!count || !find_program(words.data, path, program)) {
        if (setting)
            return sheaf_option_fail(settings(self->ctx, SECTION_RUN), "shell",
                                     "\"%s\" is not a program that can be found", setting);
        if (!find_program("bash", "/bin:/usr/bin", program))
            memcpy(program, "/bin/sh", sizeof "/bin/sh");
    }
    size_t first = strlen(words.data);
    sheaf_text_add(&self->shell_words, program);
    sheaf_text_add_bytes(&self->shell_words, words.data + first, words.length - first);
    char **arguments = self->shepherd_arguments = sheaf_alloc(self->ctx, count + 2, sizeof(char *));
    if (!arguments || !sheaf_text_get(self->ctx, &self->shell_words))
        return -1;
    *arguments++ = SHEPHERD_NAME;
    for (char *word = self->shell_words.data; count--; word += strlen(word) + 1)
        *arguments++ = word;
    return 0;
}

int check_shell(struct sheaf_ctx *ctx)
{
    struct runner trial = {.ctx = ctx};
    int result = choose_shell(&trial);
    sheaf_text_free(&trial.shell_words);
    free(trial.shepherd_arguments);
    return result;
}

static char **environment_with(struct sheaf_ctx *ctx, char *token)
{
    size_t count = 0, kept = 0;
    while (environ[count])
        count++;
    char **environment = token ? sheaf_alloc(ctx, count + 2, sizeof *environment) : NULL;
    if (!environment)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (strncmp(environ[i], token, strcspn(token, "=") + 1) != 0)
            environment[kept++] = environ[i];
    environment[kept] = token;
    return environment;
}

/* A session of its own keeps the terminal's signals, and kills aimed at our group, from reaching
 * it. Returns 0 or an error number. */
static int spawn_shepherd(struct runner *self, struct slot *slot, int socket, char **environment)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all;
    sigfillset(&all);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawn_file_actions_adddup2(&actions, socket, SHEPHERD_SOCKET);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO && !error; fd++)
        error = posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    if (!error)
        error = posix_spawn(&slot->shepherd, "/proc/self/exe", &actions, &attributes,
                            self->shepherd_arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int watch(struct runner *self, struct slot *slot, enum channel channel, int fd)
{
    struct epoll_event event = {EPOLLIN, {.u32 = (uint32_t)slot->number * CHANNELS + channel}};
    slot->fds[channel] = fd;
    return epoll_ctl(self->epoll, EPOLL_CTL_ADD, fd, &event);
}

static char *slot_token(const struct runner *self, const struct slot *slot)
{
    return token_for(self->setup.run, journal_name(self->setup.journal), slot->number);
}

static int open_link(struct runner *self, struct slot *slot)
{
    SHEAF_AUTOFREE char *token = slot_token(self, slot);
    SHEAF_AUTOFREE char **environment = environment_with(self->ctx, token);
    int ends[2];
    if (!environment || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return sheaf_fail_system(self->ctx, errno, "cannot start a task");
    int error = watch(self, slot, CHANNEL_SOCKET, ends[0]) < 0
                    ? errno
                    : spawn_shepherd(self, slot, ends[1], environment);
    close(ends[1]);
    return error ? sheaf_fail_system(self->ctx, error, "cannot start a task") : 0;
}

static int open_pipe(struct runner *self, struct slot *slot, enum channel channel, int *far_end)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    *far_end = ends[1];
    return watch(self, slot, channel, ends[0]) < 0 ? -1 : fcntl(ends[0], F_SETFL, O_NONBLOCK);
}

/* A shepherd that has died is noticed when its socket is next read. */
static int send_order(const struct slot *slot, const struct order *order, const char *strings,
                      const int *fds, size_t fd_count)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(3 * sizeof *fds)] = {0};
    struct iovec pieces[] = {{(void *)order, sizeof *order}, {(void *)strings, order->size}};
    struct msghdr message = {.msg_iov = pieces, .msg_iovlen = COUNT_OF(pieces)};
    if (fd_count) {
        message.msg_control = control;
        message.msg_controllen = CMSG_SPACE(fd_count * sizeof *fds);
        struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
        rights->cmsg_len = CMSG_LEN(fd_count * sizeof *fds);
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(rights), fds, fd_count * sizeof *fds);
    }
    int socket = slot->fds[CHANNEL_SOCKET];
    ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL));
    size_t done = sent < 0 ? 0 : (size_t)sent - sizeof *order;
    if (sent >= 0 && write_all(socket, strings + done, order->size - done) == 0)
        return 0;
    return errno == EPIPE || errno == ECONNRESET ? 0 : -1;
}

int link_start(struct runner *self, struct slot *slot, int input)
{
    if (!slot->shepherd && open_link(self, slot) < 0)
        return -1;
    struct order order = {ORDER_START, 0, self->strings.length, self->timeout};
    AUTOCLOSE_FD int out = -1;
    AUTOCLOSE_FD int err = -1;
    int fds[3];
    size_t fd_count = 0;
    if (slot->fds[CHANNEL_STDOUT] < 0) {
        if (open_pipe(self, slot, CHANNEL_STDOUT, &out) < 0 ||
            open_pipe(self, slot, CHANNEL_STDERR, &err) < 0)
            return sheaf_fail_system(self->ctx, errno, "cannot start a task");
        order.sends |= SENDS_OUTPUT;
        fds[fd_count++] = out;
        fds[fd_count++] = err;
    }
    if (input >= 0) {
        order.sends |= SENDS_INPUT;
        fds[fd_count++] = input;
    }
    if (send_order(slot, &order, self->strings.data, fds, fd_count) < 0)
        return sheaf_fail_system(self->ctx, errno, "cannot start a task");
    return 0;
}

void link_stop(const struct slot *slot)
{
    send_order(slot, &(struct order){.type = ORDER_STOP}, "", NULL, 0);
}

bool link_receive(const struct slot *slot, struct outcome *outcome)
{
    int socket = slot->fds[CHANNEL_SOCKET];
    return TEMP_FAILURE_RETRY(recv(socket, outcome, sizeof *outcome, MSG_WAITALL)) ==
           sizeof *outcome;
}

/* Removed by hand, since a child between fork and exec would keep it in the set. */
static void close_channel(struct runner *self, struct slot *slot, enum channel channel)
{
    if (slot->fds[channel] >= 0)
        epoll_ctl(self->epoll, EPOLL_CTL_DEL, slot->fds[channel], NULL);
    close_fd(&slot->fds[channel]);
}

void link_close_output(struct runner *self, struct slot *slot)
{
    close_channel(self, slot, CHANNEL_STDOUT);
    close_channel(self, slot, CHANNEL_STDERR);
}

int link_end(struct runner *self, struct slot *slot)
{
    int status = 0;
    close_channel(self, slot, CHANNEL_SOCKET);
    if (slot->shepherd)
        TEMP_FAILURE_RETRY(waitpid(slot->shepherd, &status, 0));
    slot->shepherd = 0;
    if (status == 0)
        return 0;
    /* It was killed before it could clear up. */
    SHEAF_AUTOFREE char *token = slot_token(self, slot);
    return token ? end_bearers(self->ctx, token) : -1;
}
