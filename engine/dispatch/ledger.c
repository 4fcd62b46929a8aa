#include "engine/dispatch/ledger.h"
#include <sys/param.h>

enum { FIRST_CAPACITY = 1024 };

/* The task's entry, or the empty one where it belongs. */
static struct ledger_entry *probe(const struct ledger *ledger, uint32_t task)
{
    if (ledger->capacity == ledger->run->count)
        return &ledger->entries[task];
    for (size_t i = (task * UINT64_C(0x9E3779B97F4A7C15)) >> 32;; i++) {
        struct ledger_entry *entry = &ledger->entries[i & (ledger->capacity - 1)];
        if (entry->attempt == 0 || entry->task == task)
            return entry;
    }
}

struct ledger_entry ledger_find(const struct ledger *ledger, uint32_t task)
{
    return ledger->count > 0 && task < ledger->run->count ? *probe(ledger, task)
                                                          : (struct ledger_entry){0};
}

static int make_room(struct ledger *ledger)
{
    size_t tasks = ledger->run->count, before = ledger->capacity;
    if (before == tasks || ledger->count < before / 4 * 3)
        return 0;
    size_t capacity = MIN(before ? 2 * before : FIRST_CAPACITY, tasks);
    struct ledger_entry *old = ledger->entries;
    struct ledger_entry *entries = sheaf_alloc(ledger->run->ctx, capacity, sizeof *entries);
    if (!entries)
        return -1;
    ledger->entries = entries;
    ledger->capacity = capacity;
    for (size_t i = 0; i < before; i++)
        if (old[i].attempt > 0)
            *probe(ledger, old[i].task) = old[i];
    free(old);
    return 0;
}

/* Only an attempt's first record has neither output nor age. One that never started has no runtime.
 */
static int count_in_flight(struct ledger *ledger, const struct result *result)
{
    if (SHEAF_RESERVE(ledger->run->ctx, ledger->in_flight, ledger->runner_capacity,
                      ledger->run->runner_count) < 0)
        return -1;
    while (ledger->runner_count < ledger->run->runner_count)
        ledger->in_flight[ledger->runner_count++] = 0;
    uint32_t *count = &ledger->in_flight[result->runner];
    if (result->state == SHEAF_RUNNING)
        *count += result->output == 0 && result->wall == 0;
    else if (result->wall > 0 && result->ending != SHEAF_ENDING_INTERRUPTED)
        *count -= *count > 0;
    return 0;
}

uint32_t ledger_in_flight(const struct ledger *ledger, uint32_t runner)
{
    return runner < ledger->runner_count ? ledger->in_flight[runner] : 0;
}

bool entry_is_final(struct ledger_entry entry)
{
    return entry.state == SHEAF_DONE || entry.state == SHEAF_FAILED;
}

struct evidence entry_evidence(struct ledger_entry entry)
{
    int64_t bytes = entry.kib * INT64_C(1024);
    return (struct evidence){.peak = bytes, .starved = entry.kills > 0 ? bytes : 0};
}

/* Journals are read in any order. Of two attempts with one number, a success is what counts. */
static void update(struct ledger_entry *entry, const struct result *result, bool is_own)
{
    if (result->ending == SHEAF_ENDING_MEMORY) {
        entry->kib = MAX(entry->kills > 0 ? entry->kib : 0, result->peak_kib);
        entry->kills = (uint8_t)MIN(entry->kills + 1, UINT8_MAX);
    } else if (entry->kills == 0) {
        entry->kib = MAX(entry->kib, result->peak_kib);
    }
    bool continues = result->attempt == entry->attempt &&
                     (!entry_is_final(*entry) || result->state == SHEAF_DONE);
    if (result->attempt <= entry->attempt && !continues)
        return;
    if (!continues && entry->is_cut_short && result->state == SHEAF_RUNNING)
        entry->cuts = (uint8_t)MIN(entry->cuts + 1, UINT8_MAX);
    entry->attempt = result->attempt;
    entry->state = result->state;
    entry->is_own = is_own;
    entry->is_cut_short =
        result->state == SHEAF_RUNNING || result->ending == SHEAF_ENDING_INTERRUPTED;
    if (result->state == SHEAF_DONE)
        entry->completion = completion_hash(result);
    else
        entry->runner = result->runner;
}

static int take(void *taker, uint32_t task, const struct result *result)
{
    struct ledger *ledger = taker;
    bool is_own = ledger->run->runners[result->runner].is_own;
    ledger->own_kills += is_own && result->ending == SHEAF_ENDING_MEMORY;
    ledger->own_done += is_own && result->state == SHEAF_DONE;
    if (count_in_flight(ledger, result) < 0)
        return -1;
    if (ledger_find(ledger, task).attempt == 0) {
        bool has_use = !is_own || ledger->keeps_own || result->ending == SHEAF_ENDING_UNRUNNABLE;
        if (!has_use || result->attempt == 0 || (ledger->most && ledger->count >= ledger->most))
            return 0;
        if (make_room(ledger) < 0)
            return -1;
        ledger->count++;
    }
    struct ledger_entry *entry = probe(ledger, task);
    entry->task = task;
    update(entry, result, is_own);
    return 0;
}

int ledger_init(struct ledger *ledger, const struct campaign *campaign,
                const struct job_table *table)
{
    SHEAF_AUTOFREE char *path = campaign_run_path(campaign);
    *ledger = (struct ledger){.run = path ? run_new(campaign->ctx, path) : NULL,
                              .keeps_own = table->tasks_have_edges};
    if (!ledger->run)
        return -1;
    ledger->run->plan_id = table->plan_id;
    ledger->run->count = table->task_count;
    ledger->run->take = take;
    ledger->run->taker = ledger;
    return 0;
}

void ledger_free(struct ledger *ledger)
{
    run_free(ledger->run);
    free(ledger->entries);
    free(ledger->in_flight);
    *ledger = (struct ledger){0};
}
