/* Everything that sheaf itself says on stderr. */
#include "cli/terminal.h"
#include "cli/cli.h"
#include "core/base/printable.h"
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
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
    char text[2 * MESSAGE_SIZE], safe[2 * MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    printable_copy(safe, sizeof safe, text, strlen(text));
    terminal_clear();
    fprintf(stderr, "sheaf: %s\n", safe);
}

void write_printable(struct sheaf_output *out, const char *text)
{
    char piece[256];
    for (size_t done = 0, length = strlen(text); done < length; sheaf_output_text(out, piece))
        done += printable_copy(piece, sizeof piece, text + done, length - done);
}
