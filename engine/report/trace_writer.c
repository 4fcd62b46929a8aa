/* A listener that passes timelines to a plugin that writes them. */
#include "core/host/host.h"
#include "engine/settings/choices.h"
#include <sheaf/trace.h>

struct sheaf_trace_writer {
    /* The plugin and the stream move from thread to thread while the reader goes on. */
    struct isolated context;
    struct sheaf_ctx *plugin;
    const struct sheaf_trace_format *format;
    struct sheaf_output *out;
    const struct sheaf_legend *legend;
    bool failed;
};

/* Flushes, so that the next program in a pipeline has each timeline as soon as it is ready. */
static int conclude(struct sheaf_ctx *ctx, struct sheaf_trace_writer *writer, int result)
{
    writer->failed =
        plugin_result(writer->plugin, result) < 0 || sheaf_output_flush(writer->out) < 0;
    return writer->failed ? context_adopt_failure(ctx, &writer->context.ctx) : 0;
}

static int begin(struct sheaf_ctx *ctx, void *data, const struct sheaf_legend *legend)
{
    struct sheaf_trace_writer *writer = data;
    writer->legend = legend;
    if (!writer->format->begin)
        return 0;
    return conclude(ctx, writer, writer->format->begin(writer->plugin, legend, writer->out));
}

static int write_timeline(struct sheaf_ctx *ctx, void *data, const struct sheaf_timeline *timeline)
{
    struct sheaf_trace_writer *writer = data;
    return conclude(ctx, writer,
                    writer->format->write(writer->plugin, writer->legend, timeline, writer->out));
}

static int end(struct sheaf_ctx *ctx, void *data)
{
    struct sheaf_trace_writer *writer = data;
    if (writer->failed)
        return -1;
    if (writer->format->end &&
        conclude(ctx, writer, writer->format->end(writer->plugin, writer->legend, writer->out)) < 0)
        return -1;
    int result = sheaf_output_close(writer->out);
    writer->out = NULL;
    return result < 0 ? context_adopt_failure(ctx, &writer->context.ctx) : 0;
}

static int open_writer(struct sheaf_trace_writer *writer, const char *path, const char *format)
{
    struct sheaf_ctx *ctx = &writer->context.ctx;
    struct choice choice = format_choice(ctx, "trace_to", "--to", format);
    if (!(writer->plugin = plugin_open(ctx, SHEAF_KIND_TRACE, choice.text, choice.origin)))
        return -1;
    writer->format = plugin_ops(writer->plugin);
    if (!writer->format->write)
        return sheaf_fail(ctx, "%s: trace format \"%s\" can be read but not written", choice.origin,
                          sheaf_name(writer->plugin));
    return (writer->out = sheaf_output_open(ctx, path)) ? 0 : -1;
}

struct sheaf_trace_writer *sheaf_trace_writer_new(struct sheaf_ctx *ctx, const char *path,
                                                  const char *format,
                                                  struct sheaf_listener *listener)
{
    struct sheaf_trace_writer *writer = sheaf_alloc(ctx, 1, sizeof *writer);
    if (!writer)
        return NULL;
    context_isolate(&writer->context, ctx);
    if (open_writer(writer, path, format) < 0) {
        context_adopt_failure(ctx, &writer->context.ctx);
        sheaf_trace_writer_free(writer);
        return NULL;
    }
    listener->data = writer;
    listener->in_order = true;
    listener->begin = begin;
    listener->timeline = write_timeline;
    listener->end = end;
    return writer;
}

void sheaf_trace_writer_free(struct sheaf_trace_writer *writer)
{
    if (!writer)
        return;
    sheaf_output_discard(writer->out);
    sheaf_close(writer->plugin);
    free(writer);
}
