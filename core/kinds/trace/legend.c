/* The names of a trace's ranks and contexts. */
#include "core/kinds/trace/legend.h"
#include "core/base/context.h"
#include <string.h>

enum { LABELS = SHEAF_LABEL_OUTPUT + 1 };

struct column {
    struct sheaf_text texts; /* each with its NUL */
    size_t *start;
    size_t count, capacity;
};

struct sheaf_labels {
    struct column column[LABELS];
};

int legend_init(struct sheaf_ctx *ctx, struct sheaf_legend *legend, const char *title)
{
    *legend = (struct sheaf_legend){.title = title, .tick = 1};
    legend->labels = sheaf_alloc(ctx, 1, sizeof *legend->labels);
    return legend->labels ? 0 : -1;
}

void legend_free(struct sheaf_legend *legend)
{
    for (size_t label = 0; legend->labels && label < LABELS; label++) {
        sheaf_text_free(&legend->labels->column[label].texts);
        free(legend->labels->column[label].start);
    }
    free(legend->labels);
    legend->labels = NULL;
}

int sheaf_label_add(struct sheaf_ctx *ctx, struct sheaf_legend *legend, enum sheaf_label label,
                    const char *text)
{
    /* A label of a later release is one that no writer here will ask for. */
    if ((unsigned)label >= LABELS)
        return 0;
    struct column *column = &legend->labels->column[label];
    size_t start = column->texts.length;
    sheaf_text_add_bytes(&column->texts, text ? text : "", text ? strlen(text) + 1 : 1);
    if (!sheaf_text_get(ctx, &column->texts) ||
        SHEAF_RESERVE(ctx, column->start, column->capacity, column->count + 1) < 0)
        return -1;
    column->start[column->count++] = start;
    return 0;
}

size_t sheaf_label_count(const struct sheaf_legend *legend, enum sheaf_label label)
{
    return (unsigned)label < LABELS ? legend->labels->column[label].count : 0;
}

const char *sheaf_label(const struct sheaf_legend *legend, enum sheaf_label label, int64_t index)
{
    if ((uint64_t)index >= sheaf_label_count(legend, label))
        return NULL;
    const struct column *column = &legend->labels->column[label];
    const char *text = column->texts.data + column->start[index];
    return *text ? text : NULL;
}

int64_t sheaf_context_number(const struct sheaf_legend *legend, uint32_t context)
{
    return legend->signed_contexts ? (int64_t)(int32_t)context : (int64_t)context;
}
