/* One record a line. */
#include <sheaf/trace.h>

static int begin(struct sheaf_ctx *ctx, const struct sheaf_legend *legend, struct sheaf_output *out)
{
    (void)ctx, (void)legend;
    sheaf_output_text(out, "rank\ttime\tcpid\n");
    return 0;
}

static int write_timeline(struct sheaf_ctx *ctx, const struct sheaf_legend *legend,
                          const struct sheaf_timeline *timeline, struct sheaf_output *out)
{
    (void)ctx;
    struct sheaf_shown rank = sheaf_show_integer(timeline->rank);
    for (size_t i = 0; i < timeline->count; i++) {
        sheaf_output_text(out, rank.text);
        sheaf_output_write(out, "\t", 1);
        sheaf_output_integer(out, timeline->time[i]);
        sheaf_output_write(out, "\t", 1);
        sheaf_output_integer(out, sheaf_context_number(legend, timeline->context[i]));
        sheaf_output_write(out, "\n", 1);
    }
    return 0;
}

static const struct sheaf_trace_format ops = {.begin = begin, .write = write_timeline};

SHEAF_TRACE(ops, .name = "tsv", .summary = "Rank, time and context, separated by tabs");
