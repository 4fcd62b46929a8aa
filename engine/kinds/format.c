#include "engine/kinds/format.h"
#include "core/model/workflow.h"
#include "engine/kinds/detect.h"
#include <sheaf/format.h>
#include <string.h>

static int match_format(const struct sheaf_ctx *plugin, const struct sample *sample)
{
    const struct sheaf_format *ops = plugin_ops(plugin);
    bool marked = sample->length >= 3 && memcmp(sample->head, "\xEF\xBB\xBF", 3) == 0;
    size_t skipped = marked ? 3 : 0;
    if (!ops->match || !ops->read)
        return SHEAF_MATCH_NONE;
    const char *head = sample->head + skipped;
    enum sheaf_match match = ops->match(sample->suffix, head, sample->length - skipped);
    const struct sheaf_workflow *flow = sample->purpose;
    if (match == SHEAF_MATCH_NONE && ops->match_template && flow->bindings.command)
        match = ops->match_template(flow, head);
    return (int)match;
}

/* Takes `in`, which is NULL after a failure. */
static int read_stream(struct sheaf_ctx *ctx, struct sheaf_ctx *named, struct sheaf_input *in,
                       struct sheaf_workflow *flow)
{
    SHEAF_AUTOCLOSE struct sheaf_ctx *detected = NULL;
    if (in && !named) {
        detected = plugin_detect(ctx, SHEAF_KIND_FORMAT, in, match_format, flow);
        if (!detected && !sheaf_fault(ctx) && sheaf_input_expect_text(in) == 0)
            sheaf_fail_at(ctx, flow->source, 0, "cannot tell its format; name it with --from");
    }
    struct sheaf_ctx *format = named ? named : detected;
    int result = -1;
    if (in && format) {
        const struct sheaf_format *ops = plugin_ops(format);
        result = plugin_result(format, ops->read(format, in, flow));
    }
    sheaf_input_close(in);
    return result;
}

int format_read(struct sheaf_ctx *ctx, const char *choice, const char *origin, const char *input,
                struct sheaf_workflow *flow)
{
    flow->bindings.format_was_named = choice != NULL;
    if (!choice)
        return read_stream(ctx, NULL, sheaf_input_open(ctx, input), flow);
    SHEAF_AUTOCLOSE struct sheaf_ctx *format = plugin_open(ctx, SHEAF_KIND_FORMAT, choice, origin);
    if (!format)
        return -1;
    const struct sheaf_format *ops = plugin_ops(format);
    if (ops->read_argument)
        return plugin_result(format, ops->read_argument(format, input, flow));
    if (!ops->read)
        return sheaf_fail(ctx, "%s: format \"%s\" can be written but not read", origin,
                          sheaf_name(format));
    return read_stream(ctx, format, sheaf_input_open(ctx, input), flow);
}

int format_read_bytes(struct sheaf_ctx *ctx, const char *choice, const char *origin,
                      const char *bytes, size_t length, struct sheaf_workflow *flow)
{
    flow->bindings.format_was_named = choice != NULL;
    SHEAF_AUTOCLOSE struct sheaf_ctx *format =
        choice ? plugin_open(ctx, SHEAF_KIND_FORMAT, choice, origin) : NULL;
    if (choice && !format)
        return -1;
    if (format && !((const struct sheaf_format *)plugin_ops(format))->read)
        return sheaf_fail(ctx, "%s: format \"%s\" cannot read a stream", origin,
                          sheaf_name(format));
    return read_stream(ctx, format, sheaf_input_memory(ctx, flow->source, bytes, length), flow);
}

int format_write(struct sheaf_ctx *ctx, const char *choice, const char *origin,
                 const struct sheaf_plan *plan, struct sheaf_output *out)
{
    SHEAF_AUTOCLOSE struct sheaf_ctx *format = plugin_open(ctx, SHEAF_KIND_FORMAT, choice, origin);
    if (!format)
        return -1;
    const struct sheaf_format *ops = plugin_ops(format);
    if (!ops->write)
        return sheaf_fail(ctx, "%s: format \"%s\" %s", origin, sheaf_name(format),
                          ops->write_rows ? "writes results, but no plan"
                                          : "can be read but not written");
    return plugin_result(format, ops->write(format, plan, out));
}

int format_write_rows(struct sheaf_ctx *ctx, const char *choice, const char *origin,
                      struct sheaf_rows *rows, struct sheaf_output *out)
{
    SHEAF_AUTOCLOSE struct sheaf_ctx *format = plugin_open(ctx, SHEAF_KIND_FORMAT, choice, origin);
    if (!format)
        return -1;
    const struct sheaf_format *ops = plugin_ops(format);
    if (!ops->write_rows)
        return sheaf_fail(ctx, "%s: format \"%s\" cannot write results", origin,
                          sheaf_name(format));
    return plugin_result(format, ops->write_rows(format, rows, out));
}
