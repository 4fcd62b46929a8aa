/* The shepherd's side: start a task, see it to its end, report, and leave nothing behind. */
#include "core/base/context.h"
#include "core/base/system.h"
#include "engine/exec/launch.h"
#include "engine/exec/protocol.h"
#include "engine/exec/task_files.h"
#include "engine/rundir/process.h"
#include "engine/rundir/survivors.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    GRACE = 2 * SHEAF_SECOND, /* between SIGTERM and SIGKILL */
    GROUP_CHECK = SHEAF_SECOND / 10,
};

struct shepherd {
    struct isolated context;
    struct launcher launcher;
    struct task_files files;
    int socket, signals;
    char *strings;
    size_t capacity;
    bool orphaned; /* the runner has gone */

    /* The task at hand. */
    pid_t group;
    bool leader_ended, has_children;
    int64_t deadline;            /* 0 for none */
    int64_t began, suspended_at; /* the latter is 0 unless it is */
    struct outcome outcome;
};

static int64_t microseconds(struct timeval time)
{
    return (int64_t)time.tv_sec * SHEAF_SECOND + time.tv_usec;
}

static void reap(struct shepherd *self)
{
    struct rusage usage;
    int status;
    pid_t pid;
    while ((pid = wait4(-1, &status, WNOHANG, &usage)) > 0) {
        self->outcome.cpu += microseconds(usage.ru_utime) + microseconds(usage.ru_stime);
        if (usage.ru_maxrss > self->outcome.peak_kib)
            self->outcome.peak_kib = usage.ru_maxrss;
        if (pid == self->group) {
            self->outcome.status = status;
            self->leader_ended = true;
        }
    }
    self->has_children = pid == 0;
}

struct killing {
    pid_t parent;
    unsigned killed;
};

static void kill_if_child(void *data, const struct process *process)
{
    struct killing *killing = data;
    killing->killed += process->parent == killing->parent && kill(process->pid, SIGKILL) == 0;
}

/* Orphans become our children, so killing children until there are none kills every descendant.
 * One that we may not signal is left. */
static void kill_descendants(struct shepherd *self)
{
    enum { PAUSE = 500, FRUITLESS_ROUNDS = 20 };
    if (self->group)
        kill(-self->group, SIGKILL);
    for (int fruitless = 0; fruitless < FRUITLESS_ROUNDS; usleep(PAUSE)) {
        reap(self);
        if (!self->has_children)
            return;
        struct killing killing = {getpid(), 0};
        processes_visit(kill_if_child, &killing);
        fruitless = killing.killed ? 0 : fruitless + 1;
    }
}

/* The time in between counts neither toward its runtime nor toward its timeout. */
static void suspend(struct shepherd *self, bool suspended)
{
    if (suspended == (self->suspended_at > 0))
        return;
    /* SIGTSTP would be ignored, since the group has no terminal. */
    kill(-self->group, suspended ? SIGSTOP : SIGCONT);
    int64_t now = steady_clock(), pause = suspended ? 0 : now - self->suspended_at;
    self->began += pause;
    self->deadline += self->deadline ? pause : 0;
    self->suspended_at = suspended ? now : 0;
}

static void ask_to_end(struct shepherd *self, bool *reason)
{
    if (self->outcome.timed_out || self->outcome.stopped)
        return;
    *reason = true;
    suspend(self, false);
    kill(-self->group, SIGTERM);
    kill(-self->group, SIGCONT);
    self->deadline = steady_clock() + GRACE;
}

/* Returns whether a SIGTERM came, as a scheduler sends to every process of a job. */
static bool drain_signals(struct shepherd *self)
{
    struct signalfd_siginfo signals[4];
    bool terminated = false;
    ssize_t got = read(self->signals, signals, sizeof signals);
    for (ssize_t i = 0; i < got / (ssize_t)sizeof *signals; i++) {
        uint32_t number = signals[i].ssi_signo;
        terminated |= number == SIGTERM;
        if (number == SIGTSTP || number == SIGCONT)
            suspend(self, number == SIGTSTP);
    }
    return terminated;
}

static bool task_has_ended(const struct shepherd *self)
{
    return self->leader_ended && (!self->has_children || kill(-self->group, 0) < 0);
}

static void await_event(struct shepherd *self)
{
    struct pollfd watched[] = {{self->signals, POLLIN, 0}, {self->socket, POLLIN, 0}};
    int64_t wait =
        self->deadline && !self->suspended_at ? self->deadline - steady_clock() : INT64_MAX;
    /* The group's last member may be a daemon's child, of whose end we hear nothing. */
    if (self->leader_ended && wait > GROUP_CHECK)
        wait = GROUP_CHECK;
    wait = wait < 0 ? 0 : wait;
    struct timespec timeout = {wait / SHEAF_SECOND, wait % SHEAF_SECOND * 1000};
    ppoll(watched, SHEAF_COUNT_OF(watched), wait == INT64_MAX ? NULL : &timeout, NULL);

    bool terminated = watched[0].revents && drain_signals(self);
    struct order order;
    if (watched[1].revents)
        self->orphaned = recv(self->socket, &order, sizeof order, MSG_WAITALL) != sizeof order;
    reap(self);
    /* A task that the same SIGTERM has ended did not finish, whatever its exit status. */
    if (terminated || (watched[1].revents && !task_has_ended(self)))
        ask_to_end(self, &self->outcome.stopped);
}

static bool exited_well(const struct shepherd *self)
{
    const struct outcome *outcome = &self->outcome;
    return self->leader_ended && !outcome->status && !outcome->timed_out && !outcome->stopped;
}

static void see_task_out(struct shepherd *self, bool tolerate_strays)
{
    struct outcome *outcome = &self->outcome;
    while (!self->orphaned && !task_has_ended(self)) {
        if (self->deadline && !self->suspended_at && steady_clock() >= self->deadline) {
            if (outcome->timed_out || outcome->stopped)
                break;
            ask_to_end(self, &outcome->timed_out);
        }
        await_event(self);
    }
    if (!self->orphaned && !outcome->timed_out && !outcome->stopped)
        outcome->status = launcher_status(&self->launcher, outcome->status);
    /* What may run again must leave nothing. A success may leave a daemon until the run ends. */
    bool succeeded = exited_well(self);
    if (task_has_ended(self))
        self->group = 0;
    if ((self->group || self->has_children) && !(succeeded && tolerate_strays))
        kill_descendants(self);
    outcome->strays = self->has_children;
    self->group = 0;
}

/* Returns false once the runner has gone. */
static bool receive_order(struct shepherd *self, struct order *order, int *input)
{
    int fds[3];
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fds)];
    struct iovec piece = {order, sizeof *order};
    struct msghdr message = {.msg_iov = &piece,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    if (recvmsg(self->socket, &message, MSG_WAITALL | MSG_CMSG_CLOEXEC) != sizeof *order ||
        message.msg_flags & MSG_CTRUNC)
        return false;
    if (order->sends) {
        const int *fd = memcpy(fds, CMSG_DATA((struct cmsghdr *)control), sizeof fds);
        for (int to = STDOUT_FILENO; order->sends & SENDS_OUTPUT && to <= STDERR_FILENO; to++) {
            dup2(*fd, to);
            close(*fd++);
        }
        if (order->sends & SENDS_INPUT)
            *input = *fd;
    }
    return order->size == 0 ||
           (SHEAF_RESERVE(&self->context.ctx, self->strings, self->capacity, order->size) == 0 &&
            recv(self->socket, self->strings, order->size, MSG_WAITALL) == (ssize_t)order->size);
}

static void run_task(struct shepherd *self, const struct order *order, int *input)
{
    self->began = steady_clock();
    self->suspended_at = 0;
    self->deadline = order->timeout ? self->began + order->timeout : 0;
    pid_t pid = launch(&self->launcher, self->strings, order->size - order->files.size, *input);
    self->outcome.error = pid < 0 ? errno : 0;
    close_fd(input);
    if (pid > 0) {
        self->group = pid;
        /* A daemon that held the task's stdin would keep its feeder waiting. */
        see_task_out(self, !(order->sends & SENDS_INPUT));
    }
    self->outcome.wall = steady_clock() - self->began;
}

/* Reading large inputs takes time, in which the runner may have had enough. */
static void run_with_files(struct shepherd *self, const struct order *order, int *input)
{
    struct outcome *outcome = &self->outcome;
    const char *strings = self->strings + order->size - order->files.size;
    outcome->unprepared = !task_files_prepare(&self->files, order->files, strings);
    outcome->stopped = poll(&(struct pollfd){self->socket, POLLIN, 0}, 1, 0) > 0;
    if (!outcome->unprepared && !outcome->stopped)
        run_task(self, order, input);
    close_fd(input);
    if (task_files_finish(&self->files, exited_well(self)))
        outcome->stamps = order->files.inputs;
    else if ((outcome->incomplete = exited_well(self)) && outcome->strays)
        kill_descendants(self);
}

static void serve(struct shepherd *self)
{
    struct order order;
    for (int input = -1; !self->orphaned && receive_order(self, &order, &input);) {
        /* A STOP may cross the outcome of the task that it was meant for. */
        if (order.type != ORDER_START)
            continue;
        /* The last task may have made the pipes, which it shared with us, non-blocking. */
        fcntl(STDOUT_FILENO, F_SETFL, 0);
        fcntl(STDERR_FILENO, F_SETFL, 0);
        memset(&self->outcome, 0, sizeof self->outcome);
        self->leader_ended = false;
        mode_t own_umask = order.umask ? umask((mode_t)order.umask - 1) : 0;
        (order.files.size > 0 ? run_with_files : run_task)(self, &order, &input);
        if (order.umask)
            umask(own_umask);
        send(self->socket, &self->outcome, sizeof self->outcome, MSG_NOSIGNAL);
        if (self->outcome.stamps > 0)
            send(self->socket, self->files.stamps,
                 self->outcome.stamps * sizeof *self->files.stamps, MSG_NOSIGNAL);
    }
}

/* Moves the socket out of the tasks' reach, and gives them /dev/null in its place. */
static int take_socket(void)
{
    int socket = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    close(STDIN_FILENO);
    return open("/dev/null", O_RDWR) == STDIN_FILENO ? socket : -1;
}

int main(int argc, char **argv)
{
    struct shepherd self = {0};
    sigset_t all, heard;
    sigfillset(&all);
    sigemptyset(&heard);
    sigaddset(&heard, SIGCHLD);
    sigaddset(&heard, SIGTERM);
    sigaddset(&heard, SIGTSTP);
    sigaddset(&heard, SIGCONT);
    sigprocmask(SIG_SETMASK, &all, NULL);
    /* Keeps the terminal's signals, and kills aimed at the runner's group, from reaching it. */
    setsid();
    prctl(PR_SET_NAME, SHEPHERD_NAME);
    mark_own_process();
    self.socket = take_socket();
    self.signals = signalfd(-1, &heard, SFD_CLOEXEC | SFD_NONBLOCK);
    if (argc < 2 || self.socket < 0 || self.signals < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
        return EXIT_FAILURE;
    /* As a shell would, for the tasks that start without one. */
    SHEAF_AUTOFREE char *directory = get_current_dir_name();
    if (directory)
        setenv("PWD", directory, 1);

    launcher_init(&self.launcher, context_isolate(&self.context, NULL), argv + 1);
    self.files = (struct task_files){.ctx = &self.context.ctx, .stamper.abandon_fd = &self.socket};
    serve(&self);
    kill_descendants(&self);
    launcher_free(&self.launcher);
    task_files_free(&self.files);
    free(self.strings);
    return EXIT_SUCCESS;
}
