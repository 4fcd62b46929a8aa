/* Slots in use over time, stacked by kind, as SVG. */
#include "page.h"

/* page.html gives the drawing this size. */
enum { COLUMNS = 800, HEIGHT = 1000 };

/* The mean number of busy slots in each column, for each colour and those before it. */
struct usage {
    double busy[COLOURS + 1][COLUMNS + 2];
};

/* Records a change in the number of busy slots, sharing it between the two columns it affects. */
static void add_step(double *busy, double column, double change)
{
    column = fmin(fmax(column, 0), COLUMNS);
    size_t whole = (size_t)column;
    double part = column - (double)whole;
    busy[whole] += change * (1 - part);
    busy[whole + 1] += change * part;
}

static void measure(const struct model *model, struct usage *usage)
{
    double scale = COLUMNS / model->length;
    for (const struct bar *bar = model->bars; bar < model->bars + model->count; bar++) {
        double slots = bar_slots(model, bar);
        add_step(usage->busy[kind_colour(bar->kind)], bar->begin * scale, slots);
        add_step(usage->busy[kind_colour(bar->kind)], bar->end * scale, -slots);
    }
    for (size_t colour = 0; colour <= COLOURS; colour++) {
        double now = 0;
        for (size_t x = 0; x < COLUMNS; x++) {
            now += usage->busy[colour][x];
            usage->busy[colour][x] = now + (colour ? usage->busy[colour - 1][x] : 0);
        }
    }
}

static void write_ticks(double length, struct sheaf_output *out)
{
    /* The same steps as in draw.js, so that the two axes agree. */
    static const double steps[] = {1,   2,   5,    10,   15,   30,    60,    120,   300,
                                   600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400};
    double least = length / 8, power = pow(10, floor(log10(least)));
    double step = 10 * power;
    if (least <= 2 * power)
        step = 2 * power;
    else if (least <= 5 * power)
        step = 5 * power;
    for (size_t i = SHEAF_COUNT_OF(steps); least > 1 && i-- && steps[i] >= least;)
        step = steps[i];
    for (int i = 0; i * step < length * 0.94; i++)
        PART(out, "usage-tick", {"left", WIDTH(i * step, length)}, {"time", DURATION(i * step)});
}

int write_usage(struct sheaf_ctx *ctx, const struct model *model, struct sheaf_output *out)
{
    SHEAF_AUTOFREE struct usage *usage = sheaf_alloc(ctx, 1, sizeof *usage);
    SHEAF_AUTOTEXT struct sheaf_text outline = {0};
    if (!usage)
        return -1;
    measure(model, usage);
    /* A very large runner has fewer lanes than slots. */
    double slots = model->lanes.count;
    for (size_t x = 0; x < COLUMNS; x++)
        slots = fmax(slots, round(usage->busy[COLOURS][x]));
    PART(out, "usage", {"slots", COUNT((uint64_t)slots)},
         {"noun", sheaf_label_count(model->legend, SHEAF_LABEL_SLOT) ? "Slots" : "Ranks"});
    for (uint32_t colour = kind_colour(model->kind_count - 1) + 1; colour--;) {
        sheaf_text_clear(&outline);
        for (long x = 0, drawn = HEIGHT; x < COLUMNS; x++) {
            long y = lround(HEIGHT * (1 - usage->busy[colour][x] / slots));
            if (y != drawn)
                sheaf_text_printf(&outline, "H%ldV%ld", x, drawn = y);
        }
        if (!sheaf_text_get(ctx, &outline))
            return -1;
        PART(out, "usage-area", {"colour", INDEX(colour)}, {"outline", outline.data});
    }
    PART(out, "usage-axis");
    write_ticks(model->length, out);
    PART(out, "usage-end");
    return 0;
}
