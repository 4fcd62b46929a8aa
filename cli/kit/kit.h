/* The two things that the kit does. Each returns an exit status, or -1. */
#ifndef CLI_KIT_KIT_H
#define CLI_KIT_KIT_H

#include "core/host/host.h"

int plugins_new(struct sheaf_ctx *ctx, struct sheaf_output *out, enum sheaf_kind kind,
                const char *name);
/* `samples` ends with NULL. */
int plugins_check(struct sheaf_ctx *ctx, struct sheaf_output *out, const char *file,
                  const char *const *samples, bool may_submit);

/* The files of starters/, which the build turns into strings: one for each kind, and "plugin". */
extern const struct starter {
    const char *stem, *text;
} starters[];

#endif
