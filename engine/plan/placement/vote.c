#include "engine/plan/placement/vote.h"
#include "core/base/context.h"
#include <string.h>

enum { MANY_BLOCKS = 8 };

struct file_total {
    double bytes;
    size_t first_host, hosts;
};

struct host_total {
    struct votes tally;
    uint32_t host;
};

static void credit(struct ballot *ballot, uint32_t host, struct votes gain)
{
    struct votes *tally = &ballot->tally[host];
    if (tally->blocks == 0)
        ballot->voters[ballot->voter_count++] = host;
    tally->blocks += gain.blocks;
    tally->bytes += gain.bytes;
}

static void clear(struct ballot *ballot)
{
    for (uint32_t i = 0; i < ballot->voter_count; i++)
        ballot->tally[ballot->voters[i]] = (struct votes){0};
    ballot->voter_count = 0;
    ballot->bytes = 0;
}

/* The first block of the file that ends after the reading starts. */
static uint32_t first_block_read(const struct block_map *map, const struct reading *reading)
{
    uint32_t low = map->first_block[reading->file], high = map->first_block[reading->file + 1];
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (map->blocks[middle].offset + map->blocks[middle].length <= reading->start)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void cast_blocks(struct ballot *ballot, const struct reading *reading)
{
    const struct block_map *map = ballot->map;
    uint32_t last = map->first_block[reading->file + 1];
    double mapped = 0;
    for (uint32_t b = first_block_read(map, reading); b < last; b++) {
        int64_t start = map->blocks[b].offset, end = start + map->blocks[b].length;
        if (start >= reading->end)
            break;
        double bytes = (double)((end < reading->end ? end : reading->end) -
                                (start > reading->start ? start : reading->start));
        mapped += bytes;
        for (uint32_t r = map->hosts.start[b]; r < map->hosts.start[b + 1]; r++)
            credit(ballot, map->hosts.items[r], (struct votes){1, bytes});
    }
    /* Bytes that no block covers are read too, but only a reading with an end tells how many. */
    ballot->bytes += reading->end == INT64_MAX ? mapped : (double)(reading->end - reading->start);
}

void ballot_cast(struct ballot *ballot, const struct reading *reading)
{
    uint32_t known = ballot->totals ? ballot->total_of[reading->file] : 0;
    if (!known || reading->start != 0 || reading->end != INT64_MAX) {
        cast_blocks(ballot, reading);
        return;
    }
    const struct file_total *total = &ballot->totals[known - 1];
    ballot->bytes += total->bytes;
    for (size_t i = total->first_host; i < total->first_host + total->hosts; i++)
        credit(ballot, ballot->host_totals[i].host, ballot->host_totals[i].tally);
}

static int add_up_large_files(struct ballot *ballot, uint32_t files)
{
    struct sheaf_ctx *ctx = ballot->ctx;
    size_t totals = 0, total_capacity = 0, hosts = 0, host_capacity = 0;
    for (uint32_t file = 0; file < files; file++) {
        if (ballot->map->first_block[file + 1] - ballot->map->first_block[file] < MANY_BLOCKS)
            continue;
        cast_blocks(ballot, &(struct reading){0, INT64_MAX, file});
        if (SHEAF_RESERVE(ctx, ballot->totals, total_capacity, totals + 1) < 0 ||
            SHEAF_RESERVE(ctx, ballot->host_totals, host_capacity, hosts + ballot->voter_count) < 0)
            return -1;
        ballot->totals[totals++] = (struct file_total){ballot->bytes, hosts, ballot->voter_count};
        ballot->total_of[file] = (uint32_t)totals;
        for (uint32_t i = 0; i < ballot->voter_count; i++) {
            uint32_t host = ballot->voters[i];
            ballot->host_totals[hosts++] = (struct host_total){ballot->tally[host], host};
        }
        clear(ballot);
    }
    return 0;
}

int ballot_open(struct sheaf_ctx *ctx, struct ballot *ballot, const struct block_map *map,
                uint32_t files, uint32_t votes)
{
    uint32_t hosts = sheaf_names_count(map->host_names);
    *ballot = (struct ballot){.ctx = ctx, .map = map, .by_bytes = map->settings.weigh_bytes};
    ballot->tally = sheaf_alloc(ctx, hosts, sizeof *ballot->tally);
    ballot->voters = sheaf_alloc(ctx, hosts, sizeof *ballot->voters);
    ballot->total_of = sheaf_alloc(ctx, files, sizeof *ballot->total_of);
    ballot->winners.start = sheaf_alloc(ctx, (size_t)votes + 1, sizeof *ballot->winners.start);
    if (!ballot->tally || !ballot->voters || !ballot->total_of || !ballot->winners.start ||
        SHEAF_RESERVE(ctx, ballot->winners.items, ballot->winner_capacity, (size_t)votes + 1) < 0)
        return -1;
    return add_up_large_files(ballot, files);
}

int ballot_decide(struct ballot *ballot)
{
    struct sheaf_groups *winners = &ballot->winners;
    size_t first = winners->start[winners->count];
    if (first + ballot->voter_count > SHEAF_MAX_REPLICAS)
        return sheaf_fail(ballot->ctx, "the tasks have more than %s hosts between them",
                          sheaf_show_count(SHEAF_MAX_REPLICAS).text);
    if (SHEAF_RESERVE(ballot->ctx, winners->items, ballot->winner_capacity,
                      first + ballot->voter_count) < 0)
        return -1;
    uint32_t *tied = winners->items + first, count = 0;
    double most = 0, held = 0;
    for (uint32_t i = 0; i < ballot->voter_count; i++) {
        struct votes tally = ballot->tally[ballot->voters[i]];
        double votes = ballot->by_bytes ? tally.bytes : tally.blocks;
        if (votes > most) {
            most = votes;
            held = 0;
            count = 0;
        }
        if (votes == most) {
            tied[count++] = ballot->voters[i];
            held += tally.bytes;
        }
    }
    winners->start[++winners->count] = (uint32_t)first + sort_codes(tied, count);
    ballot->all_bytes += ballot->bytes;
    if (count > 0) /* any of the tied hosts may be the one that runs it */
        ballot->local_bytes += held / count;
    clear(ballot);
    return 0;
}

void ballot_free(struct ballot *ballot)
{
    free(ballot->tally);
    free(ballot->voters);
    free(ballot->totals);
    free(ballot->host_totals);
    free(ballot->total_of);
    sheaf_groups_free(&ballot->winners);
}
