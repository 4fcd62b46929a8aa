/* Sections that the user names: [kind.NAME] and [site.NAME]. */
#ifndef ENGINE_SETTINGS_NAMED_H
#define ENGINE_SETTINGS_NAMED_H

#include "core/host/state.h"

#define KIND_PREFIX "kind."
#define SITE_PREFIX "site."

/* The NAME of each such section that sets something, once and in order. The caller frees the array,
 * whose texts are the host's. */
const char **named_sections(struct sheaf_ctx *ctx, const char *prefix, size_t *count);

/* One of them, whose `instance.ctx` is read like a plugin's options. It must not move. Close it
 * even if opening fails. */
struct named_section {
    char *name;
    struct sheaf_option *own_table;
    struct instance instance;
};
int named_section_open(struct sheaf_ctx *ctx, struct named_section *section, const char *prefix,
                       const char *name);
void named_section_close(struct named_section *section);

/* Refuses a key of a [site.NAME] that no executor has. */
int check_site_sections(struct sheaf_ctx *ctx, const struct sheaf_ctx *configured);
/* The `configured` executor once more, with the options of [site.NAME] on top. Those that it lacks
 * are another executor's, and are passed over. */
struct sheaf_ctx *open_executor_for(struct sheaf_ctx *ctx, const struct sheaf_ctx *configured,
                                    const char *site);

#endif
