#include "cli/signals.h"
#include <signal.h>
#include <stddef.h>

/* A handler has nowhere else to look. */
static volatile sig_atomic_t caught;
static void (*on_stop)(void);

static void handle(int number)
{
    if (!caught)
        caught = number;
    on_stop();
}

int stop_signal(void)
{
    return caught;
}

void stop_signals_catch(void (*stop)(void), int another)
{
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, another, 0};
    on_stop = stop;
    for (const int *number = numbers; *number; number++) {
        struct sigaction old, action = {.sa_handler = handle, .sa_flags = SA_RESTART};
        sigaction(*number, NULL, &old);
        if (*number == SIGHUP && old.sa_handler == SIG_IGN)
            continue; /* under nohup */
        if (*number == SIGINT)
            action.sa_flags |= (int)SA_RESETHAND;
        sigaction(*number, &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* If it was inherited as ignored, no child could be waited for. */
    signal(SIGCHLD, SIG_DFL);
}

static volatile sig_atomic_t suspending;

static void note_suspend(int number)
{
    suspending = number;
}

void suspend_signal_catch(void)
{
    struct sigaction old, action = {.sa_handler = note_suspend, .sa_flags = SA_RESTART};
    if (sigaction(SIGTSTP, NULL, &old) == 0 && old.sa_handler != SIG_IGN)
        sigaction(SIGTSTP, &action, NULL);
}

bool suspend_is_asked(void)
{
    return suspending;
}

/* SIGTSTP itself would be dropped where no shell controls this process's group. */
void suspend_now(void)
{
    suspending = 0;
    raise(SIGSTOP);
}
