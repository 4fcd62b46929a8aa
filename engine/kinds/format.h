/* Calling a format plugin. `choice` is NAME[,KEY=VALUE...], and `origin` says who chose it. */
#ifndef ENGINE_KINDS_FORMAT_H
#define ENGINE_KINDS_FORMAT_H

#include <sheaf/format.h>

/* Adds an input's tasks. With no choice, the format is detected. */
int format_read(struct sheaf_ctx *ctx, const char *choice, const char *origin, const char *input,
                struct sheaf_workflow *flow);
/* The same from bytes at hand. */
int format_read_bytes(struct sheaf_ctx *ctx, const char *choice, const char *origin,
                      const char *bytes, size_t length, struct sheaf_workflow *flow);
int format_write(struct sheaf_ctx *ctx, const char *choice, const char *origin,
                 const struct sheaf_plan *plan, struct sheaf_output *out);
int format_write_rows(struct sheaf_ctx *ctx, const char *choice, const char *origin,
                      struct sheaf_rows *rows, struct sheaf_output *out);

#endif
