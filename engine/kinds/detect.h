/* Telling which plugin reads a file, from its name and first bytes. */
#ifndef ENGINE_KINDS_DETECT_H
#define ENGINE_KINDS_DETECT_H

#include "core/host/host.h"

enum { SAMPLE_BYTES = 4096 };

struct sample {
    char suffix[16]; /* after the last dot, in lower case, less any ".gz" */
    char head[SAMPLE_BYTES + 1];
    size_t length;
    const void *purpose; /* as plugin_detect() was given it */
};

/* How sure a plugin is that the file is its own; 0 if it is not. The plugin is loaded but not open,
 * so only plugin_ops() works on it. */
typedef int match_fn(const struct sheaf_ctx *plugin, const struct sample *sample);

/* Opens the surest plugin. NULL without a failure if none matches. */
struct sheaf_ctx *plugin_detect(struct sheaf_ctx *ctx, enum sheaf_kind kind, struct sheaf_input *in,
                                match_fn *match, const void *purpose);

#endif
