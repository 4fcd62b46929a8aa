/* Giving runners their ranks, and each rank its records. */
#include "engine/report/timeline.h"
#include <sheaf/codec.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

struct record {
    int64_t time;
    uint32_t context;
};

static int by_host_then_time(const void *left, const void *right, void *data)
{
    const struct timeline *timeline = data;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int64_t begin_a = timeline->stays[a].begin, begin_b = timeline->stays[b].begin;
    int hosts = strverscmp(timeline->run->runners[a].host, timeline->run->runners[b].host);
    return hosts                ? hosts
           : begin_a != begin_b ? (begin_a > begin_b) - (begin_a < begin_b)
                                : (a > b) - (a < b);
}

/* One host's slots, each with the time from which it is free. */
struct host_slots {
    int64_t *free_from;
    size_t count, capacity;
};

/* The first of the lowest neighbouring slots that are free for this stay. Some may be new. */
static size_t find_room(const struct host_slots *slots, const struct stay *stay)
{
    size_t first = 0;
    for (size_t slot = 0; slot < slots->count && slot < first + stay->width; slot++)
        if (slots->free_from[slot] > stay->begin)
            first = slot + 1;
    return first;
}

static int add_rank(struct sheaf_ctx *ctx, struct sheaf_legend *legend, const char *host,
                    struct host_slots *slots)
{
    char name[32];
    snprintf(name, sizeof name, "slot %zu", slots->count);
    if (sheaf_label_add(ctx, legend, SHEAF_LABEL_HOST, host) < 0 ||
        sheaf_label_add(ctx, legend, SHEAF_LABEL_SLOT, name) < 0 ||
        SHEAF_RESERVE(ctx, slots->free_from, slots->capacity, slots->count + 1) < 0)
        return -1;
    slots->count++;
    return 0;
}

/* Runners that follow one another on a host share its ranks. */
static int assign_ranks(struct timeline *timeline, struct sheaf_legend *legend)
{
    const struct run *run = timeline->run;
    SHEAF_AUTOFREE uint32_t *order = sheaf_alloc(timeline->ctx, run->runner_count, sizeof *order);
    if (!order)
        return -1;
    for (uint32_t i = 0; i < run->runner_count; i++)
        order[i] = i;
    qsort_r(order, run->runner_count, sizeof *order, by_host_then_time, timeline);
    struct host_slots slots = {0};
    int result = 0;
    for (size_t i = 0, base = 0; result == 0 && i < run->runner_count; i++) {
        const char *host = run->runners[order[i]].host;
        struct stay *stay = &timeline->stays[order[i]];
        if (i && strcmp(host, run->runners[order[i - 1]].host) != 0) {
            base += slots.count;
            slots.count = 0;
        }
        size_t first = find_room(&slots, stay);
        stay->first_rank = (uint32_t)(base + first);
        for (size_t slot = first; result == 0 && slot < first + stay->width; slot++)
            if (slot < slots.count || (result = add_rank(timeline->ctx, legend, host, &slots)) == 0)
                slots.free_from[slot] = stay->end;
    }
    free(slots.free_from);
    return result;
}

/* Each rank's contexts, in order of time. */
static int group_by_rank(const struct timeline *timeline, uint32_t ranks,
                         struct sheaf_groups *groups)
{
    struct sheaf_ctx *ctx = timeline->ctx;
    uint32_t count = timeline->contexts;
    SHEAF_AUTOFREE int64_t *begin = sheaf_alloc(ctx, count, sizeof *begin);
    SHEAF_AUTOFREE uint32_t *rank = sheaf_alloc(ctx, count, sizeof *rank);
    for (uint32_t context = 1; begin && context < count; context++)
        begin[context] = episode_of(timeline, context).begin;
    SHEAF_AUTOFREE uint32_t *order = begin && rank ? order_by(ctx, begin, count) : NULL;
    if (!order)
        return -1;
    uint32_t started = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct result *result = order[i] ? episode_of(timeline, order[i]).result : NULL;
        rank[i] = result ? timeline->stays[result->runner].first_rank + result->slot : SHEAF_NONE;
        started += result != NULL;
    }
    if (sheaf_groups_build(ctx, groups, rank, count, ranks) < 0)
        return -1;
    for (uint32_t i = 0; i < started; i++)
        groups->items[i] = order[groups->items[i]];
    return 0;
}

static int decode_records(struct sheaf_ctx *ctx, const struct sheaf_packet *packet,
                          const uint8_t *bytes, int64_t *time, uint32_t *context)
{
    (void)ctx;
    for (size_t i = 0; i < (size_t)packet->count; i++) {
        struct record record;
        memcpy(&record, bytes + i * sizeof record, sizeof record);
        time[i] = record.time;
        context[i] = record.context;
    }
    return 0;
}

/* A rank is idle from the start of the run, and after each attempt. Times never go back. */
static int add_timeline(const struct timeline *timeline, struct sheaf_pool *pool, uint32_t rank,
                        struct sheaf_span contexts)
{
    SHEAF_AUTOFREE struct record *records =
        sheaf_alloc(timeline->ctx, 2 * (size_t)contexts.count + 1, sizeof *records);
    if (!records)
        return -1;
    int64_t count = 0, now = timeline->sittings[0];
    records[count++] = (struct record){now, SHEAF_IDLE};
    for (uint32_t i = 0; i < contexts.count; i++) {
        struct episode episode = episode_of(timeline, contexts.at[i]);
        count -= episode.begin * TICKS <= now; /* no idleness came between */
        now = MAX(now, episode.begin * TICKS);
        records[count++] = (struct record){now, contexts.at[i]};
        now = MAX(now, episode.end * TICKS);
        records[count++] = (struct record){now, SHEAF_IDLE};
    }
    for (int64_t first = 0; first < count; first += SHEAF_MAX_RECORDS) {
        int64_t piece = MIN(count - first, SHEAF_MAX_RECORDS);
        struct sheaf_packet packet = {.size = sizeof packet,
                                      .rank = rank,
                                      .count = piece,
                                      .begin = records[first].time,
                                      .end = records[first + piece - 1].time,
                                      .compression = SHEAF_WIRE_RAW,
                                      .length = piece * (int64_t)sizeof *records,
                                      .body = records + first,
                                      .decode = decode_records,
                                      .unpacked = piece * (int64_t)sizeof *records};
        if (sheaf_pool_add(pool, &packet) < 0)
            return -1;
    }
    return 0;
}

static void add_timelines(struct timeline *timeline, const struct sheaf_counts *counts,
                          struct sheaf_pool *pool)
{
    struct sheaf_legend *legend = sheaf_pool_legend(pool);
    legend->title = sheaf_workflow_source(timeline->run->flow);
    legend->run = &timeline->figures;
    if (timeline_init(timeline) < 0 || work_out_figures(timeline, counts) < 0 ||
        assign_ranks(timeline, legend) < 0 || label_contexts(timeline, legend) < 0)
        return;
    uint32_t ranks = (uint32_t)sheaf_label_count(legend, SHEAF_LABEL_SLOT);
    struct sheaf_groups groups = {0};
    int result = group_by_rank(timeline, ranks, &groups);
    for (uint32_t rank = 0; result == 0 && rank < ranks; rank++)
        result = add_timeline(timeline, pool, rank, sheaf_groups_get(&groups, rank));
    sheaf_groups_free(&groups);
}

int run_trace(const struct run *run, const struct sheaf_counts *counts, bool is_going, int64_t now,
              const struct sheaf_listener *listener)
{
    struct sheaf_pool *pool = sheaf_pool_new(run->ctx, NULL, listener);
    if (!pool)
        return -1;
    struct timeline timeline = {.ctx = run->ctx, .run = run, .now = now, .is_going = is_going};
    add_timelines(&timeline, counts, pool);
    int result = sheaf_pool_finish(pool);
    timeline_free(&timeline);
    return result;
}
