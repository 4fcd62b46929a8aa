#include "model.h"
#include <math.h>
#include <string.h>

static double seconds_between(const struct model *model, int64_t from, int64_t to)
{
    int64_t ticks;
    double exact =
        __builtin_sub_overflow(to, from, &ticks) ? (double)to - (double)from : (double)ticks;
    return exact * (double)model->legend->tick / 1e9;
}

static size_t sitting_count(const struct model *model)
{
    return model->legend->run ? model->legend->run->sitting_times / 2 : 0;
}

double pause_before(const struct model *model, size_t sitting)
{
    const int64_t *times = model->legend->run->sittings;
    return seconds_between(model, times[2 * sitting - 1], times[2 * sitting]);
}

static double place(const struct model *model, int64_t time)
{
    size_t low = 0, high = sitting_count(model);
    if (!high)
        return seconds_between(model, model->origin, time);
    const int64_t *times = model->legend->run->sittings;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (times[2 * middle] <= time)
            low = middle;
        else
            high = middle;
    }
    double into = fmax(0, seconds_between(model, times[2 * low], time));
    return fmin(model->sitting_starts[low] + into, model->sitting_starts[low + 1]);
}

int model_begin(struct sheaf_ctx *ctx, struct model *model, const struct sheaf_legend *legend)
{
    model->legend = legend;
    size_t sittings = sitting_count(model);
    if (!(model->kind_names = sheaf_names_new(ctx)) ||
        !(model->sitting_starts = sheaf_alloc(ctx, sittings + 1, sizeof(double))))
        return -1;
    for (size_t i = 0; i < sittings; i++) {
        const int64_t *times = legend->run->sittings + 2 * i;
        model->last += seconds_between(model, times[0], times[1]);
        model->sitting_starts[i + 1] = model->last;
    }
    return 0;
}

/* Where contexts have no names, as in a sampled trace, each is a kind of its own. */
static const char *kind_name(const struct sheaf_legend *legend, uint32_t context,
                             struct sheaf_shown *buffer)
{
    const char *kind = sheaf_label(legend, SHEAF_LABEL_KIND, context);
    return kind ? kind : context_name(legend, context, buffer);
}

static int add_bar(struct sheaf_ctx *ctx, void *data, uint32_t track, const struct span *span)
{
    struct model *model = data;
    if (model->count == SHEAF_NONE - 1)
        return sheaf_fail(ctx, "the trace has too many records for a page");
    struct sheaf_shown buffer;
    const char *name = kind_name(model->legend, span->context, &buffer);
    uint32_t kind = sheaf_names_add(model->kind_names, name, strlen(name));
    if (kind == SHEAF_NONE ||
        SHEAF_RESERVE(ctx, model->bars, model->bar_capacity, model->count + 1) < 0 ||
        SHEAF_RESERVE(ctx, model->track_of, model->track_capacity, model->count + 1) < 0)
        return -1;
    model->track_of[model->count] = track;
    model->bars[model->count++] =
        (struct bar){place(model, span->begin), place(model, span->end), span->context, kind};
    return 0;
}

int model_add(struct sheaf_ctx *ctx, struct model *model, const struct sheaf_timeline *timeline)
{
    uint32_t track = tracks_find(ctx, &model->tracks, timeline->rank);
    if (track == SHEAF_NONE)
        return -1;
    if (!timeline->count)
        return 0;
    if (!model->has_origin)
        model->origin = timeline->time[0];
    model->has_origin = true;
    if (tracks_feed(ctx, &model->tracks, track, timeline, add_bar, model) < 0)
        return -1;
    model->first = fmin(model->first, place(model, timeline->time[0]));
    model->last = fmax(model->last, place(model, model->tracks.at[track].current.end));
    return 0;
}

const char *bar_failure(const struct model *model, const struct bar *bar)
{
    return sheaf_label(model->legend, SHEAF_LABEL_FAILURE, bar->context);
}

bool bar_complete(const struct model *model, const struct bar *bar)
{
    const char *result = sheaf_label(model->legend, SHEAF_LABEL_RESULT, bar->context);
    return !bar_failure(model, bar) && (!result || strcmp(result, "done") == 0);
}

const char *context_outcome(const struct model *model, uint32_t context)
{
    const char *failure = sheaf_label(model->legend, SHEAF_LABEL_FAILURE, context);
    return failure ? failure : sheaf_label(model->legend, SHEAF_LABEL_RESULT, context);
}

uint32_t bar_slots(const struct model *model, const struct bar *bar)
{
    return model->legend->run ? model->legend->run->cores[bar->context] : 1;
}

/* The numbers below `count`, greatest key first. */
static uint32_t *most_first(struct sheaf_ctx *ctx, const int64_t *key, size_t count)
{
    uint32_t *order = sheaf_alloc(ctx, count, sizeof *order);
    for (uint32_t i = 0; order && i < count; i++)
        order[i] = i;
    if (!order || sheaf_sort(ctx, order, count, key, SHEAF_DESCENDING) == 0)
        return order;
    free(order);
    return NULL;
}

static int64_t sort_key(double seconds)
{
    return (int64_t)fmin(seconds * 1e9, 9e18);
}

/* Renumbers the kinds by the time that they took. */
static int rank_kinds(struct sheaf_ctx *ctx, struct model *model)
{
    uint32_t count = model->kind_count = sheaf_names_count(model->kind_names);
    SHEAF_AUTOFREE double *total = sheaf_alloc(ctx, count, sizeof *total);
    SHEAF_AUTOFREE int64_t *key = sheaf_alloc(ctx, count, sizeof *key);
    SHEAF_AUTOFREE uint32_t *rank = sheaf_alloc(ctx, count, sizeof *rank);
    if (!total || !key || !rank || !(model->kinds = sheaf_alloc(ctx, count, sizeof *model->kinds)))
        return -1;
    for (const struct bar *bar = model->bars; bar != model->bars + model->count; bar++)
        key[bar->kind] =
            sort_key(total[bar->kind] += (bar->end - bar->begin) * bar_slots(model, bar));
    SHEAF_AUTOFREE uint32_t *order = most_first(ctx, key, count);
    if (!order)
        return -1;
    for (uint32_t i = 0; i < count; i++) {
        rank[order[i]] = i;
        model->kinds[i].name = sheaf_names_text(model->kind_names, order[i]);
        model->kinds[i].total = total[order[i]];
    }
    for (size_t i = 0; i < model->count; i++)
        model->bars[i].kind = rank[model->bars[i].kind];
    return 0;
}

static void count_bar(const struct model *model, const struct bar *bar)
{
    const struct sheaf_figures *run = model->legend->run;
    struct kind *kind = &model->kinds[bar->kind];
    kind->bars++;
    kind->failed += bar_failure(model, bar) != NULL;
    if (!bar_complete(model, bar))
        return;
    kind->complete++;
    if (run && run->expected[bar->context] >= 0) {
        kind->estimated++;
        kind->expected += run->expected[bar->context];
        kind->actual += bar->end - bar->begin;
    }
}

static int find_quartiles(struct sheaf_ctx *ctx, struct model *model)
{
    SHEAF_AUTOFREE uint32_t *seen = sheaf_alloc(ctx, model->kind_count, sizeof *seen);
    if (!seen)
        return -1;
    for (size_t i = model->count; i--;) {
        const struct bar *bar = &model->bars[model->longest[i]];
        if (!bar_complete(model, bar))
            continue;
        struct kind *kind = &model->kinds[bar->kind];
        double index = seen[bar->kind]++;
        /* A quartile that falls between two runtimes takes its share of each. */
        for (int q = 0; q <= 4; q++)
            kind->quartile[q] += (bar->end - bar->begin) *
                                 fmax(0, 1 - fabs((kind->complete - 1) * (q / 4.0) - index));
    }
    return 0;
}

int model_finish(struct sheaf_ctx *ctx, struct model *model)
{
    if (tracks_finish(ctx, &model->tracks, add_bar, model) < 0 || rank_kinds(ctx, model) < 0)
        return -1;
    SHEAF_AUTOFREE int64_t *key = sheaf_alloc(ctx, model->count, sizeof *key);
    if (!key)
        return -1;
    model->length = fmax(model->last - model->first, 1e-6);
    for (size_t i = 0; i < model->count; i++) {
        struct bar *bar = &model->bars[i];
        key[i] = sort_key(bar->end - bar->begin);
        count_bar(model, bar);
        model->has_wide |= bar_slots(model, bar) > 1;
        bar->begin -= model->first;
        bar->end -= model->first;
    }
    if (!(model->longest = most_first(ctx, key, model->count)) || find_quartiles(ctx, model) < 0)
        return -1;
    return sheaf_groups_build(ctx, &model->lanes, model->track_of, model->count,
                              (uint32_t)model->tracks.count);
}

void model_free(struct model *model)
{
    tracks_free(&model->tracks);
    sheaf_names_free(model->kind_names);
    sheaf_groups_free(&model->lanes);
    free(model->sitting_starts);
    free(model->bars);
    free(model->track_of);
    free(model->longest);
    free(model->kinds);
}
