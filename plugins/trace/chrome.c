/* Trace event JSON, which Perfetto opens: a host is a process, a rank is a thread, and each span is
 * a complete event. */
#include "spans.h"
#include <inttypes.h>
#include <string.h>

struct writer {
    const struct sheaf_legend *legend;
    struct sheaf_output *out;
    struct tracks tracks;
    struct sheaf_names *hosts;
    uint32_t *process; /* of each track */
    size_t process_capacity;
    bool has_events, has_origin;
    int64_t origin; /* readers parse doubles, in which a date has no room for nanoseconds */
};

static int begin(struct sheaf_ctx *ctx, const struct sheaf_legend *legend, struct sheaf_output *out)
{
    struct writer *writer = sheaf_state(ctx);
    writer->legend = legend;
    writer->out = out;
    if ((writer->has_origin = legend->run && legend->run->sitting_times))
        writer->origin = legend->run->sittings[0];
    sheaf_output_text(out, "{\"traceEvents\":[");
    return (writer->hosts = sheaf_names_new(ctx)) ? 0 : -1;
}

/* Process and thread ids count from 1, since Perfetto gives 0 a meaning of its own. */
static void begin_event(struct writer *writer, const char *phase, uint32_t track, const char *name)
{
    sheaf_output_printf(
        writer->out, "%s\n{\"ph\":\"%s\",\"pid\":%" PRIu32 ",\"tid\":%" PRIu32 ",\"name\":",
        writer->has_events ? "," : "", phase, writer->process[track] + 1, track + 1);
    sheaf_output_json(writer->out, name);
    writer->has_events = true;
}

static void write_member(struct sheaf_output *out, const char *key, const char *text)
{
    if (!text)
        return;
    sheaf_output_printf(out, ",\"%s\":", key);
    sheaf_output_json(out, text);
}

static void write_microseconds(const struct writer *writer, const char *key, int64_t from,
                               int64_t to)
{
    uint64_t ticks = to < from ? (uint64_t)from - (uint64_t)to : (uint64_t)to - (uint64_t)from;
    uint64_t tick = (uint64_t)writer->legend->tick, rest = ticks % 1000 * tick;
    sheaf_output_printf(writer->out, ",\"%s\":%s%" PRIu64, key, to < from ? "-" : "",
                        ticks / 1000 * tick + rest / 1000);
    if (rest % 1000)
        sheaf_output_printf(writer->out, ".%03" PRIu64, rest % 1000);
}

static int write_span(struct sheaf_ctx *ctx, void *data, uint32_t track, const struct span *span)
{
    (void)ctx;
    struct writer *writer = data;
    const struct sheaf_legend *legend = writer->legend;
    struct sheaf_output *out = writer->out;
    struct sheaf_shown buffer;
    begin_event(writer, "X", track, context_name(legend, span->context, &buffer));
    write_member(out, "cat", sheaf_label(legend, SHEAF_LABEL_KIND, span->context));
    write_microseconds(writer, "ts", writer->origin, span->begin);
    write_microseconds(writer, "dur", span->begin, span->end);
    sheaf_output_text(out, ",\"args\":{\"cpid\":");
    sheaf_output_integer(out, sheaf_context_number(legend, span->context));
    write_member(out, "command", sheaf_label(legend, SHEAF_LABEL_COMMAND, span->context));
    write_member(out, "result", sheaf_label(legend, SHEAF_LABEL_RESULT, span->context));
    write_member(out, "failure", sheaf_label(legend, SHEAF_LABEL_FAILURE, span->context));
    sheaf_output_text(out, "}}");
    return 0;
}

static void write_name(struct writer *writer, uint32_t track, const char *event, const char *name)
{
    begin_event(writer, "M", track, event);
    sheaf_output_text(writer->out, ",\"args\":{\"name\":");
    sheaf_output_json(writer->out, name);
    sheaf_output_text(writer->out, "}}");
}

static int introduce(struct sheaf_ctx *ctx, struct writer *writer, uint32_t track, int64_t rank)
{
    const char *host = sheaf_label(writer->legend, SHEAF_LABEL_HOST, rank);
    const char *slot = sheaf_label(writer->legend, SHEAF_LABEL_SLOT, rank);
    host = host ? host : writer->legend->title;
    uint32_t known = sheaf_names_count(writer->hosts);
    uint32_t process = sheaf_names_add(writer->hosts, host, strlen(host));
    if (process == SHEAF_NONE ||
        SHEAF_RESERVE(ctx, writer->process, writer->process_capacity, (size_t)track + 1) < 0)
        return -1;
    writer->process[track] = process;
    if (process == known)
        write_name(writer, track, "process_name", host);
    struct sheaf_shown buffer;
    write_name(writer, track, "thread_name", label_or_number(slot, "rank", rank, &buffer));
    return 0;
}

static int write_timeline(struct sheaf_ctx *ctx, const struct sheaf_legend *legend,
                          const struct sheaf_timeline *timeline, struct sheaf_output *out)
{
    (void)legend, (void)out;
    struct writer *writer = sheaf_state(ctx);
    size_t known = writer->tracks.count;
    uint32_t track = tracks_find(ctx, &writer->tracks, timeline->rank);
    if (track == SHEAF_NONE ||
        (track == known && introduce(ctx, writer, track, timeline->rank) < 0))
        return -1;
    if (!writer->has_origin && timeline->count) {
        /* Later ranks may begin earlier, and Perfetto drops negative times. So count from the
         * midnight before last. */
        int64_t day = INT64_C(86400000000000) / writer->legend->tick, first = timeline->time[0];
        writer->origin = day && first / day > 0 ? (first / day - 1) * day : 0;
        writer->has_origin = true;
    }
    return tracks_feed(ctx, &writer->tracks, track, timeline, write_span, writer);
}

static int end(struct sheaf_ctx *ctx, const struct sheaf_legend *legend, struct sheaf_output *out)
{
    struct writer *writer = sheaf_state(ctx);
    if (tracks_finish(ctx, &writer->tracks, write_span, writer) < 0)
        return -1;
    sheaf_output_printf(out,
                        "\n],\"displayTimeUnit\":\"ms\",\"otherData\":{\"origin\":\"%" PRId64
                        "\",\"tick_ns\":%" PRId64 "}}\n",
                        writer->origin, legend->tick);
    return 0;
}

static void close_writer(struct sheaf_ctx *ctx)
{
    struct writer *writer = sheaf_state(ctx);
    tracks_free(&writer->tracks);
    sheaf_names_free(writer->hosts);
    free(writer->process);
}

static const struct sheaf_trace_format ops = {.begin = begin, .write = write_timeline, .end = end};

SHEAF_TRACE(ops, .name = "chrome", .summary = "Trace event JSON, for Perfetto",
            .state_size = sizeof(struct writer), .close = close_writer);
