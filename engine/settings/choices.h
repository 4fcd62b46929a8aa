/* The choices of [plugins]: which one is in force, and telling the user of one that is idle. */
#ifndef ENGINE_SETTINGS_CHOICES_H
#define ENGINE_SETTINGS_CHOICES_H

#include <sheaf/plugin.h>

/* "NAME[,key=value...]", or NULL for none; and the file and line, or the flag, that it came from.
 */
struct choice {
    const char *text, *origin;
};
/* The format for a key such as "from". What `flag` has `given` beats the setting, unless it is
 * NULL; "" stands for the built-in default. */
struct choice format_choice(const struct sheaf_ctx *ctx, const char *key, const char *flag,
                            const char *given);
/* The length of the first choice in a chain of clusterers. */
size_t chain_link_length(const char *chain);

/* Whether anything, a plugin included, has opened the configured plugin of this kind. */
bool choice_was_opened(const struct sheaf_ctx *ctx, enum sheaf_kind kind);
bool choice_is_flag(const struct sheaf_ctx *ctx, enum sheaf_kind kind);

/* These two speak of a choice at most once in a host's life. */

/* Notes that the user's choice has no effect, or warns if there is no such plugin. A choice in the
 * system's file gets no note, since it is not made for the work at hand. */
void note_idle_choice(struct sheaf_ctx *ctx, enum sheaf_kind kind, const char *reason, ...)
    SHEAF_PRINTF(3, 4);
/* Warns of each chosen plugin that does not exist. Call it after the work, when any that was needed
 * has already been an error. */
void warn_of_missing_choices(struct sheaf_ctx *ctx);

#endif
