#include "engine/added/holdings.h"
#include <string.h>
#include <sys/param.h>

static struct held_task *find(const struct held_tasks *held, uint32_t task)
{
    for (size_t i = 0; i < held->count; i++)
        if (held->at[i].task == task)
            return &held->at[i];
    return NULL;
}

static int hold(struct sheaf_ctx *ctx, struct held_tasks *held, uint32_t task)
{
    if (SHEAF_RESERVE(ctx, held->at, held->capacity, held->count + 1) < 0)
        return -1;
    held->at[held->count++] = (struct held_task){.task = task};
    return 0;
}

int held_hear(struct sheaf_ctx *ctx, struct held_tasks *held, const struct entry *entry)
{
    if (entry->type == ENTRY_CLAIM && entry->key == held->member)
        return hold(ctx, held, entry->task);
    struct held_task *gone =
        entry->type == ENTRY_END || entry->type == ENTRY_RELEASE ? find(held, entry->task) : NULL;
    if (gone)
        memmove(gone, gone + 1, (size_t)(held->at + --held->count - gone) * sizeof *gone);
    return 0;
}

int held_take_result(void *held, uint32_t task, const struct result *result)
{
    struct held_task *found = find(held, task);
    if (found)
        found->result = *result;
    return 0;
}

static bool holds(const struct docket *docket, uint64_t member, uint32_t task)
{
    const struct added_task *added = docket_task(docket, task);
    return added->result.state == SHEAF_RUNNING && added->member == member;
}

bool member_holds_tasks(const struct docket *docket, uint64_t member)
{
    for (uint32_t task = docket->tally.tasks; task-- > 0;)
        if (holds(docket, member, task))
            return true;
    return false;
}

void record_let_go(struct sheaf_text *record, const struct docket *docket, uint64_t member,
                   const struct held_task *held, bool is_lost)
{
    const struct added_task *task = docket_task(docket, held->task);
    /* The journal may also hold attempts from before the task was reset. */
    bool has_begun = held->result.attempt > task->result.attempt;
    struct entry entry = {.type = ENTRY_END,
                          .task = held->task,
                          .key = has_begun ? member : 0,
                          .result = has_begun ? held->result : task->result};
    is_lost &= has_begun;
    if (has_begun && result_is_final(&held->result)) {
        record_add(record, entry);
        return;
    }
    if (task->is_withdrawn || (is_lost && task->losses + 1 >= docket->tally.charter.attempts)) {
        entry.result.state = SHEAF_FAILED;
        entry.result.ending = task->is_withdrawn ? SHEAF_ENDING_CANCELLED : SHEAF_ENDING_LOST;
    } else {
        entry.type = ENTRY_RELEASE;
        entry.number = is_lost;
    }
    record_add(record, entry);
}

static int read_journal(const struct docket *docket, struct held_tasks *held)
{
    struct run *run = docket_run(docket);
    if (!run)
        return -1;
    run->count = SHEAF_MAX_TASKS;
    run->take = held_take_result;
    run->taker = held;
    int result = run_read_journal(run, member_name(held->member).text);
    run_free(run);
    return result < 0 ? -1 : 0;
}

int record_departure(struct sheaf_text *record, const struct docket *docket, uint64_t member,
                     bool is_lost)
{
    struct held_tasks held = {.member = member};
    int result = 0;
    for (uint32_t task = 0; result == 0 && task < docket->tally.tasks; task++)
        if (holds(docket, member, task))
            result = hold(docket->ctx, &held, task);
    if (result == 0 && held.count > 0)
        result = read_journal(docket, &held);
    for (size_t i = 0; result == 0 && i < held.count; i++)
        record_let_go(record, docket, member, &held.at[i], is_lost);
    record_add(record, (struct entry){.type = ENTRY_LEAVE, .key = member});
    free(held.at);
    return result;
}
