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

/* Since ABI 2. Rows to write, such as a run's results. The host owns these two structs, and later
 * releases may add fields. */
struct sheaf_piece {
    const char *bytes; /* of any value, and followed by a NUL */
    size_t length;
    bool is_number;  /* it is one of sheaf's own, as JSON would have it */
    bool is_missing; /* the cell does not apply to this row */
    bool is_last;    /* of its cell. Others hold thousands of bytes, and split no character */
};
struct sheaf_rows {
    const char *const *names; /* all different */
    uint32_t columns;
    /* Goes to the next row, and returns 1; or 0 after the last. */
    int (*next)(struct sheaf_rows *rows);
    /* The row's next piece, cell after cell. It is valid until the next call; NULL on failure. */
    const struct sheaf_piece *(*read)(struct sheaf_rows *rows);
};

/* At least one of read, read_argument, write and write_rows is required. */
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

    /* Since ABI 2. Asked as well as `match`, where there is a template: sheaf_workflow_wants() may
     * show that a file has the values that it names. */
    enum sheaf_match (*match_template)(const struct sheaf_workflow *flow, const char *head);
    /* Since ABI 2. For `sheaf results`. A cell may be larger than memory. */
    int (*write_rows)(struct sheaf_ctx *ctx, struct sheaf_rows *rows, struct sheaf_output *out);
};

#define SHEAF_FORMAT(operations, ...) SHEAF_PLUGIN(SHEAF_KIND_FORMAT, operations, __VA_ARGS__)

SHEAF_END_DECLS
#endif
