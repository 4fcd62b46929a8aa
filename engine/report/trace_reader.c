/* Choosing the plugin that reads a trace, and running it. */
#include "engine/kinds/detect.h"
#include "engine/settings/choices.h"
#include <sheaf/trace.h>

static const struct sheaf_trace_format *format_of(const struct sheaf_ctx *plugin)
{
    return plugin_ops(plugin);
}

static int match(const struct sheaf_ctx *plugin, const struct sample *sample)
{
    const struct sheaf_trace_format *ops = format_of(plugin);
    return ops->match && ops->read ? (int)ops->match(sample->suffix, sample->head, sample->length)
                                   : SHEAF_MATCH_NONE;
}

/* Offers the plugins what is at hand, and waits for more only if none of them knows it. */
static struct sheaf_ctx *detect(struct sheaf_ctx *ctx, struct sheaf_input *in)
{
    const char *name = sheaf_input_name(in), *head;
    ssize_t seen = 0;
    for (ssize_t held;
         seen < SAMPLE_BYTES && (held = sheaf_input_peek(in, (size_t)seen + 1, &head)) > seen;
         seen = held) {
        struct sheaf_input *sample = sheaf_input_memory(ctx, name, head, (size_t)held);
        struct sheaf_ctx *plugin =
            sample ? plugin_detect(ctx, SHEAF_KIND_TRACE, sample, match, NULL) : NULL;
        sheaf_input_close(sample);
        if (plugin || sheaf_fault(ctx))
            return plugin;
    }
    sheaf_fail_at(ctx, name, 0, "%s",
                  seen ? "cannot tell its trace format; name it with --from" : "is empty");
    return NULL;
}

static int read_input(struct sheaf_ctx *ctx, struct sheaf_input *in, const char *format,
                      const struct sheaf_listener *listener)
{
    struct choice choice = format_choice(ctx, "trace_from", "--from", format);
    SHEAF_AUTOCLOSE struct sheaf_ctx *plugin =
        choice.text ? plugin_open(ctx, SHEAF_KIND_TRACE, choice.text, choice.origin)
                    : detect(ctx, in);
    if (!plugin)
        return -1;
    if (!format_of(plugin)->read)
        return sheaf_fail(ctx, "%s: trace format \"%s\" can be written but not read", choice.origin,
                          sheaf_name(plugin));
    struct sheaf_pool *pool = sheaf_pool_new(ctx, in, listener);
    if (!pool)
        return -1;
    plugin_result(plugin, format_of(plugin)->read(plugin, in, pool));
    return sheaf_pool_finish(pool);
}

int sheaf_trace_read(struct sheaf_ctx *ctx, const char *path, const char *format,
                     const struct sheaf_listener *listener)
{
    struct sheaf_input *in = sheaf_input_open(ctx, path);
    int result = in ? read_input(ctx, in, format, listener) : -1;
    sheaf_input_close(in);
    return result;
}
