/* Try it: sheaf run 1:3 --from range --command 'true {}' -d run &&
 *         SHEAF_PLUGIN_PATH=. sheaf trace run --to mine */
#include <inttypes.h>
#include <sheaf/trace.h>

static int begin(struct sheaf_ctx *ctx, const struct sheaf_legend *legend, struct sheaf_output *out)
{
    (void)ctx, (void)legend;
    sheaf_output_text(out, "rank,nanoseconds,context\n");
    return 0;
}

/* A rank may come as several timelines. To read a format too, add `read`: see <sheaf/trace.h>. */
static int write_timeline(struct sheaf_ctx *ctx, const struct sheaf_legend *legend,
                          const struct sheaf_timeline *timeline, struct sheaf_output *out)
{
    (void)ctx;
    for (size_t i = 0; i < timeline->count; i++)
        sheaf_output_printf(out, "%" PRId64 ",%.0Lf,%" PRId64 "\n", timeline->rank,
                            (long double)timeline->time[i] * (long double)legend->tick,
                            sheaf_context_number(legend, timeline->context[i]));
    return 0;
}

static const struct sheaf_trace_format ops = {.begin = begin, .write = write_timeline};
SHEAF_TRACE(ops, .name = "mine", .summary = "Records as CSV");
