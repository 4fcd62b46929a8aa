/* Every task with its whole command, drawn or not, packed small enough to hold millions. There is a
 * row for each context, in order. catalog.js unpacks it, and only once it is needed. */
#include "page.h"
#include <errno.h>
#include <sheaf/run.h>
#include <string.h>
#include <zlib.h>

/* Each column is stored as four planes of a byte for each row, the least significant first. */
enum column {
    CONTEXT, /* less that of the row before */
    LANE,    /* from 1; 0 if it never ran */
    BEGIN,   /* in GRAINS of the whole length, less that of the row before */
    TOOK,    /* coded, in microseconds */
    CPU,     /* the same, less TOOK */
    MEMORY,  /* coded, in bytes */
    CORES,
    KIND,
    BLOCKER,
    LOST, /* 1 if TOOK is only a lower bound */
    COLUMNS
};
/* Then come each row's texts: a byte for how much of the same text in the row before begins this
 * one, the rest, and a NUL. */
enum { NAME, RESULT, COMMAND, TEXTS };

enum {
    GRAINS = 1 << 24,
    MAX_UNPACKED = 256 << 20, /* a browser must hold it all */
    ROW_SIZE = 4 * COLUMNS + TEXTS,
    LEVEL = 4, /* higher ones take much longer, and save little */
};

struct catalog {
    const struct model *model;
    uint32_t rows;
    size_t unpacked;
    bool is_full;
    struct sheaf_text planes[4 * COLUMNS], texts;
    /* Of the row before. */
    uint32_t context;
    int64_t begin;
    char starts[TEXTS][UINT8_MAX + 1];
};

/* Three significant digits, as the page shows them. 0 stands for unknown. */
static uint32_t coded(double value)
{
    if (!(value >= 0))
        return 0;
    uint32_t code = 1;
    value = fmin(value, 1e30);
    while (value >= 999.5) {
        value /= 10;
        code += 1000;
    }
    return code + (uint32_t)lround(value);
}

/* Keeps a small difference small, whatever its sign. */
static uint32_t zigzag(int64_t difference)
{
    return (uint32_t)(difference < 0 ? -2 * difference - 1 : 2 * difference);
}

static void add_numbers(struct catalog *self, uint32_t context, const struct bar *bar)
{
    const struct model *model = self->model;
    const struct sheaf_figures *run = model->legend->run;
    uint32_t number[COLUMNS] = {[CONTEXT] = context - self->context};
    self->context = context;
    if (bar) {
        int64_t begin = llround(bar->begin / model->length * GRAINS);
        number[LANE] = model->track_of[bar - model->bars] + 1;
        number[BEGIN] = zigzag(begin - self->begin);
        number[TOOK] = coded((bar->end - bar->begin) * 1e6);
        number[KIND] = bar->kind;
        self->begin = begin;
    }
    number[CPU] = zigzag((int64_t)coded(run ? run->cpu_time[context] * 1e6 : -1) - number[TOOK]);
    if (run) {
        number[MEMORY] = coded(run->peak_memory[context]);
        number[CORES] = run->cores[context];
        number[BLOCKER] = run->blocker[context];
        number[LOST] = run->ending[context] == SHEAF_ENDING_LOST;
    }
    for (unsigned plane = 0; plane < 4 * COLUMNS; plane++)
        sheaf_text_add_bytes(&self->planes[plane],
                             &(uint8_t){(uint8_t)(number[plane / 4] >> plane % 4 * 8)}, 1);
}

static void add_text(struct catalog *self, char *before, const char *text)
{
    uint8_t shared = 0;
    while (before[shared] && before[shared] == text[shared])
        shared++;
    sheaf_text_add_bytes(&self->texts, &shared, 1);
    sheaf_text_add_bytes(&self->texts, text + shared, strlen(text + shared) + 1);
    *(char *)mempcpy(before, text, strnlen(text, UINT8_MAX)) = '\0';
}

/* `bar` is the context's first, or NULL. */
static void add_row(struct catalog *self, uint32_t context, const struct bar *bar)
{
    const struct sheaf_legend *legend = self->model->legend;
    struct sheaf_shown buffer;
    const char *texts[TEXTS] = {[NAME] = context_name(legend, context, &buffer),
                                [RESULT] = context_outcome(self->model, context),
                                [COMMAND] = sheaf_label(legend, SHEAF_LABEL_COMMAND, context)};
    if (legend->run && legend->run->blocker[context])
        texts[RESULT] = "blocked"; /* whatever came of an earlier attempt */
    self->unpacked += ROW_SIZE;
    for (int i = 0; i < TEXTS; i++)
        self->unpacked += texts[i] ? strlen(texts[i]) : 0;
    if ((self->is_full = self->unpacked > MAX_UNPACKED))
        return;
    add_numbers(self, context, bar);
    for (int i = 0; i < TEXTS; i++)
        add_text(self, self->starts[i], texts[i] ? texts[i] : "");
    self->rows++;
}

/* Adds the named contexts that come before `end` and after the last row. They never ran. */
static void add_unstarted(struct catalog *self, size_t end)
{
    const struct sheaf_legend *legend = self->model->legend;
    size_t named = sheaf_label_count(legend, SHEAF_LABEL_NAME);
    for (size_t context = self->context + 1; context < end && context < named; context++)
        if (!self->is_full && sheaf_label(legend, SHEAF_LABEL_NAME, (int64_t)context))
            add_row(self, (uint32_t)context, NULL);
}

static int add_rows(struct sheaf_ctx *ctx, struct catalog *self)
{
    const struct model *model = self->model;
    SHEAF_AUTOFREE int64_t *key = sheaf_alloc(ctx, model->count, sizeof *key);
    SHEAF_AUTOFREE uint32_t *order = sheaf_alloc(ctx, model->count, sizeof *order);
    if (!key || !order)
        return -1;
    for (uint32_t i = 0; i < model->count; i++)
        key[order[i] = i] = model->bars[i].context;
    if (sheaf_sort(ctx, order, model->count, key, SHEAF_ASCENDING) < 0)
        return -1;
    for (size_t i = 0; i < model->count && !self->is_full; i++) {
        const struct bar *bar = &model->bars[order[i]];
        if (bar->context == self->context)
            continue;
        add_unstarted(self, bar->context);
        add_row(self, bar->context, bar);
    }
    add_unstarted(self, SIZE_MAX);
    return 0;
}

static void write_base64(struct sheaf_output *out, const uint8_t *bytes, size_t length)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < length; at += 3) {
        size_t left = length - at;
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (i < left ? bytes[at + i] : 0);
        char group[] = "====";
        for (size_t i = 0; i < 4 && i <= left; i++)
            group[i] = digits[bits >> (18 - 6 * i) & 63];
        sheaf_output_write(out, group, 4);
    }
}

/* Writes the part as a zlib stream of its own, and a space. */
static int write_packed(struct sheaf_ctx *ctx, const struct sheaf_text *part,
                        struct sheaf_output *out)
{
    uLongf length = compressBound(part->length);
    const char *plain = sheaf_text_get(ctx, part);
    SHEAF_AUTOFREE uint8_t *packed = plain ? sheaf_alloc(ctx, length, 1) : NULL;
    if (!packed)
        return -1;
    if (compress2(packed, &length, (const uint8_t *)plain, part->length, LEVEL) != Z_OK)
        return sheaf_fail_system(ctx, ENOMEM, "cannot compress the list of tasks");
    write_base64(out, packed, length);
    sheaf_output_text(out, " ");
    return 0;
}

int write_catalog(struct sheaf_ctx *ctx, const struct model *model, struct sheaf_output *out)
{
    struct catalog catalog = {.model = model};
    int result = add_rows(ctx, &catalog);
    PART(out, "catalog", {"rows", INDEX(catalog.rows)}, {"full", catalog.is_full ? "yes" : ""});
    for (size_t plane = 0; plane < SHEAF_COUNT_OF(catalog.planes); plane++) {
        if (result == 0)
            result = write_packed(ctx, &catalog.planes[plane], out);
        sheaf_text_free(&catalog.planes[plane]);
    }
    if (result == 0)
        result = write_packed(ctx, &catalog.texts, out);
    sheaf_text_free(&catalog.texts);
    return result;
}
