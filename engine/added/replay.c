/* What each entry does to a docket. A record was written on top of all before it, so it is never
 * judged here. The tally must come out the same whichever tasks the reader knows. */
#include "engine/added/docket.h"
#include "engine/added/pack.h"
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

static int keep_charter(struct sheaf_ctx *ctx, struct tally *tally, struct charter charter)
{
    if (bytes_keep(ctx, &tally->about, charter.about) < 0)
        return -1;
    tally->charter = charter;
    tally->charter.about = bytes_of(&tally->about);
    return 0;
}

static struct member *new_member(struct sheaf_ctx *ctx, struct tally *tally)
{
    if (SHEAF_RESERVE(ctx, tally->members, tally->member_capacity, tally->member_count + 1) < 0)
        return NULL;
    return memset(&tally->members[tally->member_count++], 0, sizeof *tally->members);
}

int code_tally(struct sheaf_ctx *ctx, struct coder *coder, struct tally *tally)
{
    CODE(coder, tally->tasks);
    CODE(coder, tally->unfinished);
    CODE(coder, tally->last_id);
    CODE(coder, tally->next_worker);
    CODE(coder, tally->barren);
    code_flag(coder, &tally->is_cancelled);
    CODE(coder, tally->looked_at);
    CODE(coder, tally->pace);
    CODE(coder, tally->overhead);
    code_charter(coder, &tally->charter);
    struct bytes environment = bytes_of(&tally->environment);
    code_bytes(coder, &environment);
    uint64_t count = tally->member_count;
    CODE(coder, count);
    for (uint64_t i = 0; i < count && !coder->failed; i++) {
        struct member *member = coder->out ? &tally->members[i] : new_member(ctx, tally);
        if (!member)
            return -1;
        code_member(coder, member);
    }
    if (coder->out)
        return 0;
    return keep_charter(ctx, tally, tally->charter) |
           bytes_keep(ctx, &tally->environment, environment);
}

static int64_t moving_mean(int64_t mean, int64_t sample)
{
    sample = MIN(MAX(sample, 1), INT64_MAX / 8);
    return mean > 0 ? (mean * 7 + sample) / 8 : sample;
}

/* Additions. */

static int name_task(struct docket *docket, uint32_t number, const char *id)
{
    struct tally *tally = &docket->tally;
    struct sheaf_shown made;
    int64_t value;
    if (!id && tally->charter.has_input)
        return 0;
    if (!id) {
        made = sheaf_show_integer((int64_t)++tally->last_id);
        id = made.text;
    } else if (sheaf_parse_integer(id, &value) && value > 0 && value < INT64_MAX / 2) {
        tally->last_id = MAX(tally->last_id, (uint64_t)value);
    }
    uint32_t code = sheaf_names_find(docket->ids, id, strlen(id));
    if (code != SHEAF_NONE) /* a task's retry has given the id to another */
        docket_task(docket, docket->task_of_id[code])->id = 0;
    code = sheaf_names_add(docket->ids, id, strlen(id));
    if (code == SHEAF_NONE ||
        SHEAF_RESERVE(docket->ctx, docket->task_of_id, docket->id_capacity, (size_t)code + 1) < 0)
        return -1;
    docket->task_of_id[code] = number;
    docket_task(docket, number)->id = code + 1;
    add_id_row(&docket->page_ids, id, number);
    return 0;
}

static int name_tasks(struct docket *docket, const struct addition *addition)
{
    struct bytes ids = addition->ids;
    for (uint32_t i = 0; addition->keys.length == 0 && i < addition->count; i++) {
        const char *end = ids.length > 0 ? memchr(ids.at, '\0', ids.length) : NULL;
        if (name_task(docket, addition->first + i, end ? ids.at : NULL) < 0)
            return -1;
        if (end)
            ids = (struct bytes){end + 1, ids.length - (size_t)(end + 1 - ids.at)};
    }
    return 0;
}

static void set_gated(struct docket *docket, struct added_task *task, bool is_gated)
{
    docket->gated += (uint32_t)is_gated - task->is_gated;
    task->is_gated = is_gated;
}

/* Of one task of the addition, or of all for SHEAF_NONE. */
static void close_gates(struct docket *docket, const struct addition *addition, uint32_t only)
{
    for (struct coder gates = {.in = addition->gates}; gates.in.length > 0 && !gates.failed;) {
        struct gate gate = {0};
        code_gate(&gates, &gate);
        uint32_t place = gate.task == SHEAF_NONE ? only : gate.task;
        for (uint32_t i = 0; place == SHEAF_NONE && i < addition->count; i++)
            set_gated(docket, docket_task(docket, addition->first + i), true);
        if (place < addition->count && (only == SHEAF_NONE || only == place))
            set_gated(docket, docket_task(docket, addition->first + place), true);
    }
}

static int keep_bytes(struct sheaf_ctx *ctx, struct kept_addition *kept)
{
    struct addition *addition = &kept->addition;
    struct bytes *parts[] = {&addition->keys,      &addition->after,     &addition->gates,
                             &addition->directory, &addition->variables, &addition->flow};
    size_t size = 0;
    for (size_t i = 0; i < SHEAF_COUNT_OF(parts); i++)
        size += parts[i]->length + 1;
    char *at = kept->storage = sheaf_alloc(ctx, size, 1);
    for (size_t i = 0; at && i < SHEAF_COUNT_OF(parts); at += parts[i++]->length + 1)
        parts[i]->at = parts[i]->length ? memcpy(at, parts[i]->at, parts[i]->length) : at;
    addition->ids = (struct bytes){0};
    return at ? 0 : -1;
}

static int add(struct docket *docket, struct addition *addition)
{
    struct tally *tally = &docket->tally;
    if (addition->count > SHEAF_MAX_TASKS - tally->tasks)
        return pages_fail_damaged(&docket->pages, docket->pages.next - 1);
    if (addition->count == 0)
        return 0;
    size_t known = tally->tasks - docket->first_task;
    if (SHEAF_RESERVE(docket->ctx, docket->tasks, docket->task_capacity, known + addition->count) <
            0 ||
        SHEAF_RESERVE(docket->ctx, docket->additions, docket->addition_capacity,
                      docket->addition_count + 1) < 0)
        return -1;
    for (uint32_t i = 0; i < addition->count; i++)
        docket->tasks[known + i] =
            (struct added_task){.addition = (uint32_t)docket->addition_count};
    addition->first = tally->tasks;
    tally->tasks += addition->count;
    tally->unfinished += addition->count;
    tally->barren = 0;
    struct kept_addition *kept = &docket->additions[docket->addition_count++];
    *kept = (struct kept_addition){.addition = *addition, .unfinished = addition->count};
    close_gates(docket, addition, SHEAF_NONE);
    return name_tasks(docket, addition) < 0 ? -1 : keep_bytes(docket->ctx, kept);
}

static int add_again(struct docket *docket, const struct addition *again)
{
    if (!docket_task(docket, again->first))
        return 0;
    struct kept_addition *kept = docket_addition(docket, again->first);
    kept->is_forgotten = false;
    kept->addition.caller = again->caller;
    if (bytes_keep(docket->ctx, &kept->variables, again->variables) < 0)
        return -1;
    kept->addition.variables = bytes_of(&kept->variables);
    return 0;
}

/* A task's retry may have what it added run again, however that ended. */
static void shed_if_done(struct docket *docket, struct kept_addition *kept)
{
    struct addition *addition = &kept->addition;
    sheaf_workflow_free(kept->flow);
    kept->flow = NULL;
    if (docket->depth == DOCKET_WHOLE || addition->caller.origin || addition->keys.length > 0)
        return;
    for (uint32_t i = 0; i < addition->count; i++)
        if (docket_task(docket, addition->first + i)->result.state != SHEAF_DONE)
            return;
    free(kept->storage);
    kept->storage = NULL;
    *addition = (struct addition){.first = addition->first, .count = addition->count};
}

/* Single tasks. */

static void change_task(struct docket *docket, const struct entry *entry, struct added_task *task)
{
    struct kept_addition *kept = &docket->additions[task->addition];
    struct result pending = {.attempt = task->result.attempt};
    switch (entry->type) {
    case ENTRY_OPEN_GATE:
        set_gated(docket, task, false);
        task->gate_basis = entry->number;
        break;
    case ENTRY_CLAIM:
        task->member = entry->key;
        task->claimed_at = entry->number;
        task->result.state = SHEAF_RUNNING;
        break;
    case ENTRY_RELEASE:
        task->result = (struct result){.attempt = entry->result.attempt};
        task->losses += entry->number;
        break;
    case ENTRY_END:
        set_gated(docket, task, false);
        task->member = entry->key;
        task->result = entry->result;
        task->is_withdrawn = false;
        if (--kept->unfinished == 0)
            shed_if_done(docket, kept);
        break;
    case ENTRY_RESET:
        *task = (struct added_task){.addition = task->addition, .id = task->id, .result = pending};
        kept->unfinished++;
        close_gates(docket, &kept->addition, entry->task - kept->addition.first);
        break;
    case ENTRY_WITHDRAW:
        task->is_withdrawn = true;
        break;
    default:
        task->is_handed_back = true;
    }
}

static void apply_to_task(struct docket *docket, const struct entry *entry)
{
    struct tally *tally = &docket->tally;
    if (entry->type == ENTRY_END && entry->key)
        tally->pace = moving_mean(tally->pace, entry->result.wall);
    if (entry->type == ENTRY_CLAIM || entry->type == ENTRY_RESET)
        tally->barren = 0;
    tally->unfinished += entry->type == ENTRY_RESET;
    tally->unfinished -= entry->type == ENTRY_END;
    struct added_task *task = docket_task(docket, entry->task);
    if (task)
        change_task(docket, entry, task);
}

static int withdraw_planned(struct docket *docket, const struct entry *entry)
{
    if (!docket->withdrawn || docket->withdrawn_plan != entry->key) {
        sheaf_names_free(docket->withdrawn);
        docket->withdrawn = sheaf_names_new(docket->ctx);
        docket->withdrawn_plan = entry->key;
    }
    struct sheaf_shown number = sheaf_show_integer(entry->task);
    return docket->withdrawn && sheaf_names_add(docket->withdrawn, number.text,
                                                strlen(number.text)) != SHEAF_NONE
               ? 0
               : -1;
}

static int forget(struct docket *docket, struct bytes origins)
{
    struct sheaf_names *names = sheaf_names_new(docket->ctx);
    for (struct coder coder = {.in = origins}; names && coder.in.length > 0 && !coder.failed;) {
        uint64_t origin = 0;
        CODE(&coder, origin);
        sheaf_names_add(names, member_name(origin).text, RUNNER_NAME_SIZE - 1);
    }
    for (size_t i = 0; names && i < docket->addition_count; i++) {
        struct kept_addition *kept = &docket->additions[i];
        kept->is_forgotten |=
            sheaf_names_find(names, member_name(kept->addition.caller.origin).text,
                             RUNNER_NAME_SIZE - 1) != SHEAF_NONE;
    }
    sheaf_names_free(names);
    return sheaf_fault(docket->ctx) ? -1 : 0;
}

/* Members. */

static int set_member(struct docket *docket, const struct entry *entry)
{
    struct tally *tally = &docket->tally;
    const struct member *now = &entry->member;
    struct member *member = docket_member(docket, now->key);
    if (member && !member->has_arrived && now->has_arrived && entry->key > 0)
        tally->overhead = moving_mean(tally->overhead, (int64_t)entry->key);
    if (!member && !(member = new_member(docket->ctx, tally)))
        return -1;
    *member = *now;
    if (now->is_worker && !now->is_guest)
        tally->next_worker = MAX(tally->next_worker, now->number + 1);
    return 0;
}

static void remove_member(struct docket *docket, uint64_t key)
{
    struct tally *tally = &docket->tally;
    struct member *member = docket_member(docket, key);
    if (member)
        memmove(member, member + 1,
                (size_t)(tally->members + --tally->member_count - member) * sizeof *member);
}

static int keep_early_loan(struct docket *docket, const struct entry *entry)
{
    if (docket_member(docket, entry->caller.member))
        return 0;
    if (SHEAF_RESERVE(docket->ctx, docket->loans, docket->loan_capacity, docket->loan_count + 1) <
        0)
        return -1;
    docket->loans[docket->loan_count++] = *entry;
    return 0;
}

static int set_charter(struct docket *docket, const struct entry *entry)
{
    struct tally *tally = &docket->tally;
    if (strcmp(tally->charter.campaign, entry->charter.campaign) != 0)
        tally->next_worker = 0;
    tally->is_cancelled = false;
    tally->barren = 0;
    if (entry->bytes.length > 0 && bytes_keep(docket->ctx, &tally->environment, entry->bytes) < 0)
        return -1;
    return keep_charter(docket->ctx, tally, entry->charter);
}

static int apply(struct docket *docket, struct entry *entry)
{
    struct tally *tally = &docket->tally;
    switch (entry->type) {
    case ENTRY_CHARTER:
        return set_charter(docket, entry);
    case ENTRY_ADD:
        return add(docket, &entry->addition);
    case ENTRY_ADD_AGAIN:
        return add_again(docket, &entry->addition);
    case ENTRY_OPEN_GATE:
    case ENTRY_CLAIM:
    case ENTRY_RELEASE:
    case ENTRY_END:
    case ENTRY_RESET:
    case ENTRY_WITHDRAW:
    case ENTRY_HAND_BACK:
        apply_to_task(docket, entry);
        return 0;
    case ENTRY_WITHDRAW_PLANNED:
        return withdraw_planned(docket, entry);
    case ENTRY_FORGET:
        return forget(docket, entry->bytes);
    case ENTRY_MEMBER:
        return set_member(docket, entry);
    case ENTRY_LEAVE:
        remove_member(docket, entry->key);
        return 0;
    case ENTRY_LOOK:
        tally->looked_at = (int64_t)entry->key;
        tally->barren += entry->number;
        return 0;
    case ENTRY_LEND:
    case ENTRY_RECLAIM:
        return keep_early_loan(docket, entry);
    case ENTRY_CANCEL:
        tally->is_cancelled = true;
        return 0;
    default:
        return 0;
    }
}

int docket_apply(struct docket *docket, struct bytes record)
{
    struct coder coder = {.in = record};
    for (struct entry entry; record_next(&coder, &entry);)
        if (apply(docket, &entry) < 0 ||
            (docket->hear && docket->hear(docket->listener, &entry) < 0))
            return -1;
    if (coder.failed)
        return sheaf_fail_system(docket->ctx, 0, "%s is from a newer sheaf", docket->path);
    return 0;
}
