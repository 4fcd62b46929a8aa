#include "engine/added/entry.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void code_charter(struct coder *coder, struct charter *charter)
{
    code_bytes(coder, &charter->about);
    CODE(coder, charter->slots);
    CODE(coder, charter->job_cores);
    CODE(coder, charter->attempts);
    CODE(coder, charter->overhead);
    CODE(coder, charter->job_time);
    CODE(coder, charter->linger);
    CODE(coder, charter->poll);
    code_flag(coder, &charter->has_workers);
    code_flag(coder, &charter->has_input);
    code_text(coder, charter->campaign, sizeof charter->campaign);
    CODE(coder, charter->inode);
}

bool shape_holds(struct shape worker, struct shape task)
{
    return task.site == worker.site && task.cores <= worker.cores && task.gpus <= worker.gpus &&
           task.memory <= worker.memory;
}

bool member_takes(const struct member *member, struct shape task)
{
    return member->takes_any || shape_holds(member->shape, task);
}

struct sheaf_shown member_name(uint64_t key)
{
    struct sheaf_shown name;
    snprintf(name.text, sizeof name.text, "%016" PRIx64, key);
    return name;
}

void code_member(struct coder *coder, struct member *member)
{
    CODE(coder, member->key);
    code_flag(coder, &member->is_worker);
    code_flag(coder, &member->is_guest);
    code_flag(coder, &member->is_submitted);
    code_flag(coder, &member->has_arrived);
    code_flag(coder, &member->has_notice);
    code_flag(coder, &member->takes_any);
    CODE(coder, member->shape.cores);
    CODE(coder, member->shape.gpus);
    CODE(coder, member->shape.site);
    CODE(coder, member->shape.memory);
    CODE(coder, member->lenders);
    CODE(coder, member->requested);
    CODE(coder, member->time);
    CODE(coder, member->number);
    CODE(coder, member->attempt);
    code_text(coder, member->id, sizeof member->id);
    code_text(coder, member->campaign, sizeof member->campaign);
    code_text(coder, member->process, sizeof member->process);
    code_text(coder, member->own_runner, sizeof member->own_runner);
}

void code_key(struct coder *coder, struct key *key)
{
    CODE(coder, key->low);
    CODE(coder, key->high);
}

void code_gate(struct coder *coder, struct gate *gate)
{
    CODE(coder, gate->task);
    code_key(coder, &gate->key);
}

static void code_caller(struct coder *coder, struct caller *caller)
{
    CODE(coder, caller->member);
    CODE(coder, caller->mark);
    CODE(coder, caller->origin);
    CODE(coder, caller->life);
    CODE(coder, caller->slot);
    CODE(coder, caller->attempt);
    CODE(coder, caller->depth);
}

static void code_addition(struct coder *coder, struct addition *addition)
{
    CODE(coder, addition->first);
    CODE(coder, addition->count);
    code_flag(coder, &addition->is_answered);
    code_caller(coder, &addition->caller);
    CODE(coder, addition->content);
    code_bytes(coder, &addition->ids);
    code_bytes(coder, &addition->keys);
    code_bytes(coder, &addition->after);
    code_bytes(coder, &addition->gates);
    code_bytes(coder, &addition->directory);
    code_bytes(coder, &addition->variables);
    CODE(coder, addition->umask);
    code_text(coder, addition->serializer, sizeof addition->serializer);
    code_bytes(coder, &addition->flow);
}

static void code_result(struct coder *coder, struct result *result)
{
    CODE(coder, result->state);
    CODE(coder, result->ending);
    CODE(coder, result->status);
    CODE(coder, result->attempt);
    CODE(coder, result->start);
    CODE(coder, result->wall);
    CODE(coder, result->cpu);
    CODE(coder, result->output);
    CODE(coder, result->peak_kib);
    CODE(coder, result->basis);
    CODE(coder, result->slot);
    coder->failed |= result->state > SHEAF_BLOCKED || result->ending > SHEAF_ENDING_CANCELLED;
}

static void code_entry(struct coder *coder, struct entry *entry)
{
    CODE(coder, entry->type);
    CODE(coder, entry->task);
    CODE(coder, entry->number);
    CODE(coder, entry->key);
    code_bytes(coder, &entry->bytes);
    switch (entry->type) {
    case ENTRY_CHARTER:
        code_charter(coder, &entry->charter);
        break;
    case ENTRY_ADD:
    case ENTRY_ADD_AGAIN:
        code_addition(coder, &entry->addition);
        break;
    case ENTRY_RELEASE:
    case ENTRY_END:
        code_result(coder, &entry->result);
        break;
    case ENTRY_MEMBER:
        code_member(coder, &entry->member);
        break;
    case ENTRY_LEND:
    case ENTRY_RECLAIM:
        code_caller(coder, &entry->caller);
        break;
    default:
        coder->failed |= entry->type == 0 || entry->type > ENTRY_NOTHING;
    }
}

void record_add(struct sheaf_text *record, struct entry entry)
{
    code_entry(&(struct coder){.out = record}, &entry);
}

bool record_next(struct coder *record, struct entry *entry)
{
    if (record->in.length == 0)
        return false;
    memset(entry, 0, sizeof *entry);
    code_entry(record, entry);
    return !record->failed;
}
