/* A line that starts one program: literal words, perhaps with `cd DIR &&` and assignments before
 * them, and redirections among them. Anything else, and anything in doubt, is for the shell. */
#ifndef ENGINE_EXEC_SIMPLE_LINE_H
#define ENGINE_EXEC_SIMPLE_LINE_H

#include <sheaf/text.h>

struct redirection {
    int fd;
    int source; /* the descriptor to copy, or -1 to open the next of the line's paths */
    int flags;
};

/* Each text holds strings, one after another. Start from zeroes; it serves for line after line. */
struct simple_line {
    struct sheaf_text words, assignments, paths;
    struct sheaf_text directory; /* empty without a cd */
    struct redirection redirections[8];
    size_t redirection_count;
    bool needs_bash; /* it is more than words, so another shell might read it otherwise */
};

/* Whether the command is such a line. Whether its first word is a builtin is not considered. */
bool simple_line_parse(struct simple_line *line, const char *command);
void simple_line_free(struct simple_line *line);

/* In a new process: makes the redirections, left to right. Returns false at the first that fails,
 * or that might block. Making them a second time changes nothing more. */
bool simple_line_redirect(const struct simple_line *line);

#endif
