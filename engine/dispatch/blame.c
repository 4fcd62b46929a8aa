#include "engine/dispatch/blame.h"
#include "core/base/printable.h"
#include "core/base/system.h"
#include "engine/resources/need.h"
#include <sys/param.h>

enum { MOST_SUSPICION = 8 };

static enum verdict verdict_after_stalls(uint32_t in_flight, bool was_late, struct standing now)
{
    if (was_late || in_flight == 0)
        return now.cut_short > 0 ? FAIL_ALL_CUT : FAIL_FIRST;
    return in_flight == 1 ? FAIL_LAST : BLAME_NONE;
}

struct blame blame_find(const struct claims *claims, const struct ledger *ledger, uint32_t job,
                        const struct ticket *last, struct standing now)
{
    const struct claim *claim = &claims->jobs[job];
    struct blame blame = {.runner = run_find_runner(ledger->run, last->runner),
                          .memory = last->memory,
                          .was_starved = claim->starved_rounds > 0};
    uint32_t in_flight = ledger_in_flight(ledger, blame.runner);
    bool was_lost = claim->state == CLAIM_LOST, was_late = claim->late_rounds == claim->round + 1;
    /* That has bounds of its own: suspects run ever further apart, and memory grows so far. */
    bool for_memory =
        claim->starved_rounds == claim->round + 1 && last->memory > 0 && in_flight > 0;
    uint32_t before = claim->round == 0 ? claims->table->jobs[job].tasks : last->unfinished;
    if (now.unfinished >= before)
        blame.stalls = last->stalls + (was_lost && !for_memory);

    uint32_t attempts = claims->campaign->settings.attempts;
    if (for_memory)
        blame.verdict = in_flight == 1 ? BLAME_FOR_MEMORY : BLAME_NONE;
    else if (was_lost && blame.stalls >= attempts)
        blame.verdict = verdict_after_stalls(in_flight, was_late, now);
    if (!was_late && blame.stalls > 0 && blame.stalls + 1 >= attempts)
        blame.suspicion = (uint8_t)MIN(blame.stalls + 2 - attempts, MOST_SUSPICION);
    return blame;
}

uint8_t blame_suspicion(const struct blame *blame, struct ledger_entry entry)
{
    if (!entry.is_cut_short)
        return 0;
    int for_memory = blame->was_starved ? MIN(entry.cuts + 1, MOST_SUSPICION) : 0;
    return (uint8_t)MAX(blame->suspicion, for_memory);
}

static int give_up(const struct blame *blame, const struct claims *claims, struct journal *journal,
                   const struct accused *accused)
{
    double limit = time_limit_at(claims->table, claims->table->jobs[accused->job].site);
    SHEAF_AUTOFREE char *reason = sheaf_asprintf(
        claims->campaign->ctx,
        "%u scheduler job%s in a row ended before this task did%s%s; if it needs longer raise "
        "--job-time, and if it needs more memory raise --memory",
        blame->stalls, plural(blame->stalls), limit > 0 ? ", under a time limit of " : "",
        limit > 0 ? sheaf_show_duration(limit).text : "");
    return reason ? journal_refuse(journal, accused->number, accused->attempts + 1, reason) : -1;
}

/* The attempt itself is in a journal that nobody may add to, so this is recorded as another. */
static int blame_for_memory(const struct blame *blame, const struct claims *claims,
                            struct journal *journal, const struct accused *accused)
{
    struct sheaf_ctx *ctx = claims->campaign->ctx;
    const struct job_table *table = claims->table;
    struct need_settings settings = need_settings(ctx);
    struct kill kill = {blame->memory, entry_evidence(accused->entry).starved,
                        accused->entry.kills + 1U};
    int64_t grown = grown_memory(&settings, &table->offers.at[table->jobs[accused->job].site],
                                 accused->flow, accused->task, kill);
    struct result result = {.start = wall_clock(),
                            .peak_kib = kibibytes(blame->memory),
                            .attempt = accused->attempts + 1,
                            .state = grown > 0 ? SHEAF_PENDING : SHEAF_FAILED,
                            .ending = SHEAF_ENDING_MEMORY};
    SHEAF_AUTOTEXT struct sheaf_text remark = {0};
    explain_growth(blame->memory, grown, &remark);
    if (!sheaf_text_get(ctx, &remark) ||
        journal_add_remark(journal, remark.data, &result.output) < 0)
        return -1;
    return journal_record(journal, accused->number, &result);
}

int blame_apply(struct blame *blame, const struct claims *claims, struct journal *journal,
                const struct accused *accused)
{
    bool was_cut = accused->entry.is_cut_short;
    bool was_last = was_cut && accused->entry.runner == blame->runner;
    switch (blame->verdict) {
    case BLAME_FOR_MEMORY:
        return was_last ? blame_for_memory(blame, claims, journal, accused) : 0;
    case FAIL_LAST:
        return was_last ? give_up(blame, claims, journal, accused) : 0;
    case FAIL_ALL_CUT:
        return was_cut ? give_up(blame, claims, journal, accused) : 0;
    case FAIL_FIRST:
        blame->verdict = BLAME_NONE;
        return give_up(blame, claims, journal, accused);
    default:
        return 0;
    }
}
