/* One literal word of the shell's. */
#ifndef CORE_BASE_SHELL_H
#define CORE_BASE_SHELL_H

#include <sheaf/text.h>

/* Adds the word at `at`, which ends before any byte of `ends`, and a NUL. Returns what follows it,
 * or NULL if the shell would do more than unquote it. */
const char *shell_add_literal(const char *at, const char *ends, bool first_word,
                              struct sheaf_text *words);

#endif
