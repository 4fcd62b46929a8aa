/* A task that waits for others lends them its slot, so that waiting never uses up the slots. */
#include "engine/exec/state.h"

static struct slot *slot_of(const struct runner *self, const struct caller *caller)
{
    struct slot *slot = caller->slot < self->resources.slots ? &self->slots[caller->slot] : NULL;
    return slot && slot->bundle && (uint64_t)slot->result.start == caller->mark ? slot : NULL;
}

void runner_lend(struct runner *runner, const struct caller *caller)
{
    struct slot *slot = slot_of(runner, caller);
    if (!slot || slot->loans++ > 0)
        return;
    runner->lenders++;
    runner->resources.vacant.cores += slot->need.cores;
    runner->resources.vacant.memory += slot->need.memory;
}

bool runner_reclaim(struct runner *runner, const struct caller *caller)
{
    struct slot *slot = slot_of(runner, caller);
    struct need *vacant = &runner->resources.vacant;
    if (!slot || slot->loans == 0)
        return true;
    if (slot->loans == 1 &&
        (vacant->cores < slot->need.cores || vacant->memory < slot->need.memory)) {
        runner->owes_slot = true;
        return false;
    }
    if (--slot->loans == 0) {
        runner->lenders--;
        vacant->cores -= slot->need.cores;
        vacant->memory -= slot->need.memory;
    }
    return true;
}

void loans_settle(struct runner *self, struct slot *slot)
{
    if (slot->loans == 0)
        return;
    self->lenders--;
    slot->loans = 0;
    slot->need.cores = 0;
    slot->need.memory = 0;
}

uint32_t runner_lenders(const struct runner *runner)
{
    return runner->lenders;
}
