/* Plugins of kind "format" read a workflow, write a plan, or both. */
#ifndef SHEAF_FORMAT_H
#define SHEAF_FORMAT_H

#include <sheaf/plan.h>
#include <sheaf/plugin.h>
#include <sheaf/stream.h>

SHEAF_BEGIN_DECLS

/* How sure a format is that a file is its own. The surest one reads it. */
enum sheaf_match {
    SHEAF_MATCH_NONE = 0,
    SHEAF_MATCH_FALLBACK = 10, /* it can read any text */
    SHEAF_MATCH_NAME = 20,     /* the name suggests it */
    SHEAF_MATCH_CONTENT = 30,  /* the first bytes say so */
};

/* At least one of read, read_argument and write is required. */
struct sheaf_format {
    /* `suffix` follows the name's last dot, in lower case and less any ".gz"; it may be "". `head`
     * is up to 4096 bytes, unpacked, without a byte order mark, and followed by a NUL. Without this
     * operation the format is used only when it is named. */
    enum sheaf_match (*match)(const char *suffix, const char *head, size_t length);
    /* Adds the input's tasks and edges. The host then checks for unknown ids and cycles. */
    int (*read)(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow);
    /* Instead of `read`, where INPUT is not a stream to parse: a range, or files to cut up. */
    int (*read_argument)(struct sheaf_ctx *ctx, const char *argument, struct sheaf_workflow *flow);
    /* Refuses what the format cannot hold, rather than dropping it. */
    int (*write)(struct sheaf_ctx *ctx, const struct sheaf_plan *plan, struct sheaf_output *out);
};

#define SHEAF_FORMAT(operations, ...) SHEAF_PLUGIN(SHEAF_KIND_FORMAT, operations, __VA_ARGS__)

SHEAF_END_DECLS
#endif
