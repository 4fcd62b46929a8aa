/* Everything that sheaf itself says on stderr. */
#include "cli/terminal.h"
#include "cli/cli.h"
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

/* There is one terminal, however many threads warn. */
static atomic_bool showing;

int terminal_width(void)
{
    const char *type = getenv("TERM");
    struct winsize size;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) < 0 || (type && strcmp(type, "dumb") == 0))
        return 0;
    return size.ws_col ? size.ws_col : 80;
}

bool terminal_has_colour(void)
{
    const char *refused = getenv("NO_COLOR");
    return terminal_width() && !(refused && *refused);
}

void terminal_show(const char *line)
{
    fprintf(stderr, "\r%s\033[K", line);
    showing = true;
}

void terminal_clear(void)
{
    if (atomic_exchange(&showing, false))
        fputs(ERASE_LINE, stderr);
}

void say(const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    SHEAF_AUTOTEXT struct sheaf_text safe = {0};
    sheaf_text_add_printable(&safe, text, strlen(text));
    terminal_clear();
    fprintf(stderr, "sheaf: %s\n", safe.failed ? "out of memory" : safe.length ? safe.data : "");
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
