#include "cli/signals.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/* A handler has nowhere else to look. */
static volatile sig_atomic_t caught;
static int wake[2] = {-1, -1};

void stop_as_if(int number)
{
    int error = errno;
    if (!caught)
        caught = number;
    (void)!write(wake[1], "", 1);
    errno = error;
}

int stop_signal(void)
{
    return caught;
}

int stop_signals_catch(struct sheaf_ctx *ctx)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1};
    if (wake[0] >= 0)
        return wake[0];
    if (pipe2(wake, O_CLOEXEC | O_NONBLOCK) < 0)
        return sheaf_fail_system(ctx, errno, "cannot catch signals");
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction old, action = {.sa_handler = stop_as_if, .sa_flags = SA_RESTART};
        sigaction(numbers[i], NULL, &old);
        if (numbers[i] == SIGHUP && old.sa_handler == SIG_IGN)
            continue; /* under nohup */
        if (numbers[i] == SIGINT)
            action.sa_flags |= (int)SA_RESETHAND;
        sigaction(numbers[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* If it was inherited as ignored, no child could be waited for. */
    signal(SIGCHLD, SIG_DFL);
    return wake[0];
}
