#include "spans.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

uint32_t tracks_find(struct sheaf_ctx *ctx, struct tracks *tracks, int64_t rank)
{
    struct sheaf_shown key = sheaf_show_integer(rank);
    if ((!tracks->ranks && !(tracks->ranks = sheaf_names_new(ctx))) ||
        SHEAF_RESERVE(ctx, tracks->at, tracks->capacity, tracks->count + 1) < 0)
        return SHEAF_NONE;
    uint32_t track = sheaf_names_add(tracks->ranks, key.text, strlen(key.text));
    if (track == tracks->count)
        tracks->at[tracks->count++] = (struct track){.rank = rank};
    return track;
}

int tracks_feed(struct sheaf_ctx *ctx, struct tracks *tracks, uint32_t track,
                const struct sheaf_timeline *timeline, span_fn *take, void *data)
{
    struct track *self = &tracks->at[track];
    struct span *span = &self->current;
    if (!self->open && timeline->count) {
        *span = (struct span){timeline->time[0], timeline->time[0], timeline->context[0]};
        self->open = true;
    }
    for (size_t i = 0; i < timeline->count; i++) {
        if (timeline->time[i] > span->end)
            span->end = timeline->time[i];
        if (timeline->context[i] == span->context)
            continue;
        if (span->context != SHEAF_IDLE && take(ctx, data, track, span) < 0)
            return -1;
        *span = (struct span){span->end, span->end, timeline->context[i]};
    }
    return 0;
}

int tracks_finish(struct sheaf_ctx *ctx, struct tracks *tracks, span_fn *take, void *data)
{
    for (uint32_t track = 0; track < tracks->count; track++) {
        const struct span *span = &tracks->at[track].current;
        if (span->context != SHEAF_IDLE && take(ctx, data, track, span) < 0)
            return -1;
    }
    return 0;
}

void tracks_free(struct tracks *tracks)
{
    sheaf_names_free(tracks->ranks);
    free(tracks->at);
}

const char *label_or_number(const char *label, const char *noun, int64_t number,
                            struct sheaf_shown *buffer)
{
    if (label)
        return label;
    snprintf(buffer->text, sizeof buffer->text, "%s %" PRId64, noun, number);
    return buffer->text;
}

const char *context_name(const struct sheaf_legend *legend, uint32_t context,
                         struct sheaf_shown *buffer)
{
    return label_or_number(sheaf_label(legend, SHEAF_LABEL_NAME, context), "context",
                           sheaf_context_number(legend, context), buffer);
}
