/* The few things that are done to a campaign's files. Names are relative to its directory.
 * None of them answers from what this host has cached. */
#ifndef ENGINE_DISPATCH_FILES_H
#define ENGINE_DISPATCH_FILES_H

#include "engine/dispatch/campaign.h"
#include <sys/types.h>

struct file_name {
    char text[96];
};
struct file_name file_name(const char *format, ...) SHEAF_PRINTF(1, 2);

/* Replaces a file, whole and synced. */
int file_put(struct campaign *campaign, const char *name, const struct sheaf_text *content,
             mode_t mode);
/* Creates a file that holds `content`. Returns 1, or 0 if there already is one. */
int file_mark(struct campaign *campaign, const char *name, const char *content);
/* Appends a file to `content`, and returns 1; or 0 if there is none. */
int file_get(struct campaign *campaign, const char *name, struct sheaf_text *content);
/* The same, more cheaply, for a file that is never replaced. */
int file_get_fixed(struct campaign *campaign, const char *name, struct sheaf_text *content);
bool file_exists(const struct campaign *campaign, const char *name);

/* Tells `see` each name in a directory that starts with a digit. */
typedef void name_fn(void *data, const char *name);
int file_list(struct campaign *campaign, const char *directory, name_fn *see, void *data);

/* Takes a number, and the dot or blank after it, from the front of *text. SHEAF_NONE if there is
 * no number. */
uint32_t take_number(const char **text);

#endif
