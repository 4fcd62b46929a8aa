/* The timeline as JSON, within a budget of bytes. While it does not fit, bars shorter than a
 * growing resolution are merged with their neighbours. data.js describes the arrays. */
#include "page.h"

enum { FAILED = 1, CRITICAL = 2, UNFINISHED = 4, MERGED = 8 };

enum {
    BUDGET = 6500000,    /* for the items; the rest of the page is under 3.5 MB at its limits */
    ITEM_SIZE = 84,      /* the most that an item takes beside its texts */
    TEXT_SIZE = 240,     /* what an item's texts may always take */
    SHORT_TEXT = 48,     /* and a name or a result */
    MAX_FAILURES = 3000, /* up to here, no failure is merged */
};

struct drawing {
    const struct model *model;
    struct sheaf_output *out;
    uint32_t lanes;
    uint8_t *text_size; /* of each bar, up to TEXT_SIZE */
    bool *critical;     /* by context; NULL unless this is a run */
    bool keep_failures;
    double resolution;
    size_t text_limit;
};

static const struct bar *bar_at(const struct drawing *drawing, struct sheaf_span lane, uint32_t i)
{
    return &drawing->model->bars[lane.at[i]];
}

static bool stands_alone(const struct drawing *drawing, const struct bar *bar)
{
    return bar->end - bar->begin >= drawing->resolution ||
           (drawing->keep_failures && bar_failure(drawing->model, bar));
}

/* Where the item that begins with bar `first` ends. */
static uint32_t item_end(const struct drawing *drawing, struct sheaf_span lane, uint32_t first)
{
    const struct bar *leader = bar_at(drawing, lane, first);
    uint32_t end = first + 1;
    if (stands_alone(drawing, leader))
        return end;
    while (end < lane.count && !stands_alone(drawing, bar_at(drawing, lane, end)) &&
           bar_at(drawing, lane, end)->begin < leader->begin + drawing->resolution)
        end++;
    return end;
}

/* Shares what the items leave of the budget among texts that would be cut. False if they exceed it.
 */
static bool share_budget(struct drawing *drawing)
{
    size_t size = 0, cut = 1;
    for (uint32_t track = 0; track < drawing->lanes && size <= BUDGET; track++) {
        struct sheaf_span lane = sheaf_groups_get(&drawing->model->lanes, track);
        for (uint32_t i = 0, end; i < lane.count && size <= BUDGET; i = end) {
            end = item_end(drawing, lane, i);
            size_t text = end == i + 1 ? drawing->text_size[lane.at[i]] : 0;
            size += ITEM_SIZE + text;
            cut += text == TEXT_SIZE;
        }
    }
    drawing->text_limit = TEXT_SIZE + (size < BUDGET ? (BUDGET - size) / cut : 0);
    return size <= BUDGET;
}

static void measure_texts(struct drawing *drawing)
{
    const struct model *model = drawing->model;
    uint32_t failures = 0;
    for (size_t i = 0; i < model->count; i++) {
        const struct bar *bar = &model->bars[i];
        const char *name = sheaf_label(model->legend, SHEAF_LABEL_NAME, bar->context);
        const char *command = sheaf_label(model->legend, SHEAF_LABEL_COMMAND, bar->context);
        size_t size = (name ? json_size(name, TEXT_SIZE) : sizeof "context -2147483648") +
                      json_size(context_outcome(model, bar->context), TEXT_SIZE) +
                      json_size(command, 2 * TEXT_SIZE);
        drawing->text_size[i] = (uint8_t)(size < TEXT_SIZE ? size : TEXT_SIZE);
        failures += bar_failure(model, bar) != NULL;
    }
    drawing->keep_failures = failures <= MAX_FAILURES;
}

static unsigned flags_of(const struct drawing *drawing, const struct bar *bar)
{
    const struct model *model = drawing->model;
    bool critical = drawing->critical && bar->context <= model->legend->run->tasks &&
                    drawing->critical[bar->context];
    unsigned flags = critical ? CRITICAL : 0;
    if (bar_failure(model, bar))
        return flags | FAILED;
    return bar_complete(model, bar) ? flags : flags | UNFINISHED;
}

static void begin_item(struct sheaf_output *out, double begin, double end, uint32_t kind,
                       unsigned flags)
{
    sheaf_output_text(out, ",[");
    sheaf_output_seconds(out, begin);
    sheaf_output_text(out, ",");
    sheaf_output_seconds(out, end - begin);
    sheaf_output_printf(out, ",%u,%u,", kind < MAX_KINDS ? kind : MAX_KINDS, flags);
}

static void write_single(const struct drawing *drawing, const struct bar *bar)
{
    const struct sheaf_legend *legend = drawing->model->legend;
    struct sheaf_output *out = drawing->out;
    struct sheaf_shown buffer;
    size_t left = drawing->text_limit;
    begin_item(out, bar->begin, bar->end, bar->kind, flags_of(drawing, bar));
    left -= write_clipped_json(out, context_name(legend, bar->context, &buffer), left / 3);
    sheaf_output_text(out, ",");
    left -= write_clipped_json(out, context_outcome(drawing->model, bar->context), left / 2);
    sheaf_output_text(out, ",");
    write_clipped_json(out, sheaf_label(legend, SHEAF_LABEL_COMMAND, bar->context), left);
    sheaf_output_printf(out, ",%u", bar->context);
    if (legend->run)
        sheaf_output_printf(out, ",%.4g,%.3g,%u", legend->run->cpu_time[bar->context],
                            legend->run->peak_memory[bar->context],
                            legend->run->cores[bar->context]);
    sheaf_output_text(out, "]");
}

static void write_merged(const struct drawing *drawing, struct sheaf_span bars)
{
    double busy = 0, slot_time = 0, of_colour[COLOURS + 1] = {0};
    uint32_t failed = 0, colours = 0;
    unsigned flags = MERGED;
    for (uint32_t i = 0; i < bars.count; i++) {
        const struct bar *bar = bar_at(drawing, bars, i);
        uint32_t colour = kind_colour(bar->kind);
        busy += bar->end - bar->begin;
        slot_time += (bar->end - bar->begin) * bar_slots(drawing->model, bar);
        of_colour[colour] += bar->end - bar->begin;
        colours = colour < colours ? colours : colour + 1;
        flags |= flags_of(drawing, bar) & (FAILED | CRITICAL);
        failed += bar_failure(drawing->model, bar) != NULL;
    }
    begin_item(drawing->out, bar_at(drawing, bars, 0)->begin,
               bar_at(drawing, bars, bars.count - 1)->end, 0, flags);
    sheaf_output_printf(drawing->out, "%u,%u,%.6g,%.0f", bars.count, failed, busy,
                        busy > 0 ? slot_time / busy : 1);
    for (uint32_t colour = 0; colour < colours; colour++)
        sheaf_output_printf(drawing->out, ",%.0f",
                            of_colour[colour] > 0 ? fmax(1, 100 * of_colour[colour] / busy) : 0);
    sheaf_output_text(drawing->out, "]");
}

static void write_lane(const struct drawing *drawing, uint32_t track)
{
    const struct model *model = drawing->model;
    struct sheaf_output *out = drawing->out;
    int64_t rank = model->tracks.at[track].rank;
    const char *slot = sheaf_label(model->legend, SHEAF_LABEL_SLOT, rank);
    struct sheaf_shown buffer;
    sheaf_output_text(out, track ? ",\n[" : "\n[");
    write_clipped_json(out, sheaf_label(model->legend, SHEAF_LABEL_HOST, rank), SHORT_TEXT);
    sheaf_output_text(out, ",");
    write_clipped_json(out, label_or_number(slot, "rank", rank, &buffer), SHORT_TEXT / 2);
    struct sheaf_span lane = sheaf_groups_get(&model->lanes, track);
    for (uint32_t i = 0, end; i < lane.count; i = end) {
        end = item_end(drawing, lane, i);
        if (end == i + 1)
            write_single(drawing, bar_at(drawing, lane, i));
        else
            write_merged(drawing, (struct sheaf_span){lane.at + i, end - i});
    }
    sheaf_output_text(out, "]");
}

static void write_frame(const struct drawing *drawing)
{
    const struct model *model = drawing->model;
    const struct sheaf_figures *run = model->legend->run;
    struct sheaf_output *out = drawing->out;
    sheaf_output_printf(out, "{\"length\":%.12g,\"resolution\":%.3g,\"noun\":\"%s\",\"kinds\":[",
                        model->length, drawing->resolution,
                        sheaf_label_count(model->legend, SHEAF_LABEL_NAME) ? "tasks" : "spans");
    for (uint32_t kind = 0; kind < model->kind_count && kind < MAX_KINDS; kind++) {
        sheaf_output_text(out, kind ? "," : "");
        write_clipped_json(out, model->kinds[kind].name, SHORT_TEXT);
    }
    sheaf_output_text(out, "],\"pauses\":[");
    for (size_t i = 1; run && i < run->sitting_times / 2; i++)
        sheaf_output_printf(out, "%s[%.12g,%.6g]", i > 1 ? "," : "", model->sitting_starts[i],
                            pause_before(model, i));
    sheaf_output_printf(out, "],\"tasks\":%u,\"wide\":%d,\"directory\":", run ? run->tasks : 0,
                        model->has_wide);
    sheaf_output_json(out, run ? run->directory : "");
    sheaf_output_text(out, ",\"lanes\":[");
}

int write_lanes(struct sheaf_ctx *ctx, const struct model *model, struct sheaf_output *out)
{
    const struct sheaf_figures *run = model->legend->run;
    SHEAF_AUTOFREE uint8_t *text_size = sheaf_alloc(ctx, model->count, sizeof *text_size);
    SHEAF_AUTOFREE bool *critical = run ? sheaf_alloc(ctx, (size_t)run->tasks + 1, 1) : NULL;
    if (!text_size || (run && !critical))
        return -1;
    for (uint32_t i = 0; run && i < run->critical_path.count; i++)
        critical[run->critical_path.at[i]] = true;
    struct drawing drawing = {.model = model,
                              .out = out,
                              .lanes =
                                  model->lanes.count < MAX_LANES ? model->lanes.count : MAX_LANES,
                              .text_size = text_size,
                              .critical = critical};
    measure_texts(&drawing);
    /* Past the whole length, a lane is one item beside its failures, and MAX_LANES of those fit. */
    while (!share_budget(&drawing) && drawing.resolution <= model->length)
        drawing.resolution = fmax(drawing.resolution * 1.25, model->length / 1e6);
    write_frame(&drawing);
    for (uint32_t track = 0; track < drawing.lanes; track++)
        write_lane(&drawing, track);
    sheaf_output_text(out, "]}\n");
    return 0;
}
