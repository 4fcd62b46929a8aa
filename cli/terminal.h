/* The status line at the foot of a terminal. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <stdbool.h>

/* The width of stderr, or 0 if it is not a terminal that can redraw a line. */
int terminal_width(void);
/* False under NO_COLOR. */
bool terminal_has_colour(void);
/* Draws the status line, which say() and terminal_clear() remove again. */
void terminal_show(const char *line);
void terminal_clear(void);

#endif
