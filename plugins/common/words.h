/* Taking apart options, environments and what commands print. */
#ifndef PLUGINS_COMMON_WORDS_H
#define PLUGINS_COMMON_WORDS_H

#include <sheaf/text.h>

/* Points at each word of a text in which a NUL follows each, and ends with NULL. Free it. */
char **split_at_nuls(struct sheaf_ctx *ctx, const struct sheaf_text *words);
/* Adds each word of the plugin's `extra` option, and a NUL. */
int read_extra(struct sheaf_ctx *ctx, struct sheaf_text *words);
/* Points at this process's variables but for those that `drops`, and ends with NULL. Free it. */
char **environment_without(struct sheaf_ctx *ctx, bool (*drops)(const char *variable));
/* `prefixes` ends with NULL. */
bool starts_with_any(const char *text, const char *const *prefixes);
/* Whether NAME=VALUE has one of `names`, which ends with NULL or is NULL. */
bool has_any_name(const char *variable, const char *const *names);
/* The number that `text` starts with; 0 for NULL or anything else. */
uint32_t leading_number(const char *text);
int64_t mebibytes(int64_t bytes);

#endif
