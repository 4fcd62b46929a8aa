/* Handing out slots, cores, memory and GPUs. */
#include "engine/exec/state.h"
#include <math.h>
#include <sheaf/cost.h>
#include <string.h>
#include <sys/resource.h>

enum { MOST_SLOTS = 16384, SPARE_DESCRIPTORS = 64 };

/* Raised only as far as needed, since tasks inherit it. */
static int allow_descriptors(struct runner *self, uint32_t slots)
{
    struct rlimit limit;
    rlim_t needed = (rlim_t)slots * (CHANNELS + 1) + SPARE_DESCRIPTORS;
    if (getrlimit(RLIMIT_NOFILE, &limit) < 0 || limit.rlim_cur >= needed)
        return 0;
    limit.rlim_cur = needed;
    if (setrlimit(RLIMIT_NOFILE, &limit) == 0)
        return 0;
    return sheaf_fail(self->ctx,
                      "%u tasks at once need %ju open files, but the limit is %ju; lower -j, or "
                      "raise ulimit -n",
                      slots, (uintmax_t)needed, (uintmax_t)limit.rlim_max);
}

static int list_gpus(struct runner *self)
{
    if (!(self->gpu_names = sheaf_strdup(self->ctx, self->setup.gpus ? self->setup.gpus : "")))
        return -1;
    /* CUDA takes an empty or negative entry as the end of the list. */
    for (char *name = self->gpu_names; name && *name && *name != ',' && *name != '-';) {
        strsep(&name, ",");
        self->gpu_count++;
    }
    self->free_gpus = self->gpu_count;
    self->gpu_holder = sheaf_alloc(self->ctx, self->gpu_count, sizeof *self->gpu_holder);
    return self->gpu_holder ? 0 : -1;
}

int resources_init(struct runner *self)
{
    uint32_t slots = self->setup.cores < self->flow->count ? self->setup.cores : self->flow->count;
    if (slots > MOST_SLOTS)
        return sheaf_fail(self->ctx, "%u tasks at once on one machine are above the limit of %d",
                          slots, MOST_SLOTS);
    self->free_cores = self->setup.cores;
    self->free_memory = self->setup.memory ? self->setup.memory : INT64_MAX;
    if (allow_descriptors(self, slots) < 0 || list_gpus(self) < 0 ||
        !(self->slots = sheaf_alloc(self->ctx, slots, sizeof *self->slots)))
        return -1;
    for (; self->slot_count < slots; self->slot_count++) {
        uint16_t number = (uint16_t)self->slot_count;
        self->slots[number] = (struct slot){.number = number, .fds = {-1, -1, -1}};
        if (sheaf_heap_push(self->ctx, &self->free_slots, number, number) < 0)
            return -1;
    }
    return 0;
}

/* A task that wants more cores than there are takes them all, and runs alone. */
struct need need_of(const struct runner *self, uint32_t task)
{
    return (struct need){
        .cores = sheaf_task_width(self->flow, task, self->setup.cores),
        .gpus = (uint32_t)ceil(sheaf_task_number(self->flow, task, SHEAF_TASK_GPUS, 0)),
        .memory = (int64_t)sheaf_task_number(self->flow, task, SHEAF_TASK_MEMORY, 0),
    };
}

bool can_never_fit(const struct runner *self, const struct need *need, struct sheaf_text *reason)
{
    if (need->gpus > self->gpu_count)
        sheaf_text_printf(reason, "the task needs %u GPU%s, but this machine offers %u", need->gpus,
                          need->gpus == 1 ? "" : "s", self->gpu_count);
    else if (self->setup.memory && need->memory > self->setup.memory)
        sheaf_text_printf(reason, "the task needs %s of memory, but this machine offers %s",
                          sheaf_show_size((double)need->memory).text,
                          sheaf_show_size((double)self->setup.memory).text);
    else
        return false;
    return true;
}

struct slot *slot_acquire(struct runner *self, struct held_job *job, const struct need *need)
{
    struct slot *slot = &self->slots[sheaf_heap_pop(&self->free_slots).item];
    slot->job = job;
    slot->need = *need;
    job->busy_cores += need->cores;
    self->running++;
    self->free_cores -= need->cores;
    self->free_memory -= need->memory;
    self->free_gpus -= need->gpus;
    for (uint32_t gpu = 0, wanted = need->gpus; wanted > 0; gpu++) {
        if (!self->gpu_holder[gpu]) {
            self->gpu_holder[gpu] = slot->number + 1U;
            wanted--;
        }
    }
    return slot;
}

void slot_release(struct runner *self, struct slot *slot)
{
    slot->job->busy_cores -= slot->need.cores;
    slot->job = NULL;
    self->running--;
    self->free_cores += slot->need.cores;
    self->free_memory += slot->need.memory;
    self->free_gpus += slot->need.gpus;
    for (uint32_t gpu = 0; slot->need.gpus && gpu < self->gpu_count; gpu++)
        if (self->gpu_holder[gpu] == slot->number + 1U)
            self->gpu_holder[gpu] = 0;
    /* It was in the heap before, so there is room. */
    sheaf_heap_push(self->ctx, &self->free_slots, slot->number, slot->number);
}

void slot_list_gpus(const struct runner *self, const struct slot *slot, struct sheaf_text *text)
{
    const char *name = self->gpu_names, *separator = "";
    for (uint32_t gpu = 0; gpu < self->gpu_count; gpu++, name += strlen(name) + 1) {
        if (self->gpu_holder[gpu] == slot->number + 1U) {
            sheaf_text_printf(text, "%s%s", separator, name);
            separator = ",";
        }
    }
}
