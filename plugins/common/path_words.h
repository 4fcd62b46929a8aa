/* Paths as people list them: between blanks, and in quotes where they hold one. */
#ifndef PLUGINS_COMMON_PATH_WORDS_H
#define PLUGINS_COMMON_PATH_WORDS_H

#include <sheaf/text.h>

/* Adds each word and a NUL to `words`. Nothing is expanded, and a # that begins a word begins a
 * comment. Returns false if a quote is left open. */
bool split_path_words(const char *text, struct sheaf_text *words);

#endif
