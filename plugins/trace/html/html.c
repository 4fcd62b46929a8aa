/* One page that needs no network: a timeline, and figures that need no script either. All markup is
 * in page.html. */
#include "page.h"

static int begin(struct sheaf_ctx *ctx, const struct sheaf_legend *legend, struct sheaf_output *out)
{
    (void)out;
    return model_begin(ctx, sheaf_state(ctx), legend);
}

static int add(struct sheaf_ctx *ctx, const struct sheaf_legend *legend,
               const struct sheaf_timeline *timeline, struct sheaf_output *out)
{
    (void)legend, (void)out;
    return model_add(ctx, sheaf_state(ctx), timeline);
}

static void write_timeline_frame(const struct model *model, struct sheaf_output *out)
{
    PART(out, "timeline");
    for (uint32_t kind = 0; kind < model->kind_count && kind < COLOURS; kind++)
        PART(out, "key", {"colour", INDEX(kind)}, {"name", model->kinds[kind].name});
    if (model->kind_count > COLOURS)
        PART(out, "key-others", {"colour", INDEX(COLOURS)},
             {"count", COUNT(model->kind_count - COLOURS)});
    uint32_t failed = 0;
    for (uint32_t kind = 0; kind < model->kind_count; kind++)
        failed += model->kinds[kind].failed;
    if (failed)
        PART(out, "key-failed");
    PART(out, "timeline-canvas");
    if (model->has_wide)
        PART(out, "wide-tasks");
    if (model->lanes.count > MAX_LANES)
        PART(out, "lanes-left-out", {"shown", COUNT(MAX_LANES)},
             {"all", COUNT(model->lanes.count)});
}

static int write_page(struct sheaf_ctx *ctx, const struct sheaf_legend *legend,
                      struct sheaf_output *out)
{
    struct model *model = sheaf_state(ctx);
    if (model_finish(ctx, model) < 0)
        return -1;
    PART(out, "head", {"title", legend->title});
    sheaf_output_text(out, (const char *)page_css);
    PART(out, "body", {"title", legend->title});
    write_summary(model, out);
    if (model->count) {
        write_timeline_frame(model, out);
        if (write_usage(ctx, model, out) < 0)
            return -1;
        write_losses(model, out);
        if (write_tables(ctx, model, out) < 0)
            return -1;
        PART(out, "data");
        if (write_lanes(ctx, model, out) < 0)
            return -1;
        if (write_catalog(ctx, model, out) < 0)
            return -1;
        PART(out, "script");
        sheaf_output_text(out, (const char *)page_js);
        PART(out, "script-end");
    } else {
        PART(out, "empty");
    }
    PART(out, "end");
    return 0;
}

static void close_model(struct sheaf_ctx *ctx)
{
    model_free(sheaf_state(ctx));
}

static const struct sheaf_trace_format ops = {.begin = begin, .write = add, .end = write_page};

SHEAF_TRACE(ops, .name = "html", .summary = "One page with a timeline and figures",
            .state_size = sizeof(struct model), .close = close_model);
