/* Environments as variables that each end with a NUL, and changes to them: NAME=value to set one,
 * and NAME to unset it. */
#ifndef ENGINE_EXEC_VARIABLES_H
#define ENGINE_EXEC_VARIABLES_H

#include <sheaf/text.h>

void variables_add_all(struct sheaf_text *variables, char *const *environment);
/* Adds what would make `from` into `to`. */
void variables_add_changes(struct sheaf_text *changes, const struct sheaf_text *from,
                           const struct sheaf_text *to);
/* Replaces `changed` by `from` with these changes. */
void variables_change(struct sheaf_text *changed, const struct sheaf_text *from,
                      const char *changes, size_t length);
/* Whether a runner gives each task its own value of this variable. */
bool variable_is_runners(const char *variable);

#endif
