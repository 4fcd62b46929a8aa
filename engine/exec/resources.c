#include "engine/exec/resources.h"
#include "core/base/printable.h"
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

enum { MOST_SLOTS = 16384, DESCRIPTORS_PER_SLOT = 4, SPARE_DESCRIPTORS = 64 };

/* Raised only as far as needed, since tasks inherit it. */
static int allow_descriptors(struct sheaf_ctx *ctx, uint32_t slots)
{
    struct rlimit limit;
    rlim_t needed = (rlim_t)slots * DESCRIPTORS_PER_SLOT + SPARE_DESCRIPTORS;
    if (getrlimit(RLIMIT_NOFILE, &limit) < 0 || limit.rlim_cur >= needed)
        return 0;
    limit.rlim_cur = needed;
    if (setrlimit(RLIMIT_NOFILE, &limit) == 0)
        return 0;
    return sheaf_fail(ctx,
                      "running %u at once takes %ju open files, but the limit is %ju; lower -j, or "
                      "raise ulimit -n",
                      slots, (uintmax_t)needed, (uintmax_t)limit.rlim_max);
}

static int find_gpus(struct sheaf_ctx *ctx, struct resources *self, const char *list)
{
    if (!(self->gpu_names = sheaf_strdup(ctx, list ? list : "")))
        return -1;
    /* CUDA takes an empty or negative entry as the end of the list. */
    for (char *name = self->gpu_names; name && *name && *name != ',' && *name != '-';) {
        strsep(&name, ",");
        self->gpus++;
    }
    self->gpu_holder = sheaf_alloc(ctx, self->gpus, sizeof *self->gpu_holder);
    return self->gpu_holder ? 0 : -1;
}

int resources_init(struct resources *self, const struct runner_setup *setup)
{
    struct sheaf_ctx *ctx = setup->ctx;
    *self = (struct resources){.setup = setup,
                               .slots = MIN(setup->cores, setup->most_tasks),
                               .cores = setup->cores,
                               .memory = setup->memory};
    if (self->slots > MOST_SLOTS)
        return sheaf_fail(ctx, "%u tasks at once on one machine are above the limit of %d",
                          self->slots, MOST_SLOTS);
    if (allow_descriptors(ctx, self->slots) < 0 || find_gpus(ctx, self, setup->gpus) < 0)
        return -1;
    self->vacant = (struct need){.cores = self->cores,
                                 .gpus = self->gpus,
                                 .memory = self->memory ? self->memory : INT64_MAX};
    for (uint32_t slot = 0; slot < self->slots; slot++)
        if (sheaf_heap_push(ctx, &self->vacant_slots, slot, slot) < 0)
            return -1;
    return 0;
}

void resources_free(struct resources *self)
{
    free(self->vacant_slots.entries);
    free(self->gpu_names);
    free(self->gpu_holder);
}

enum fit need_of(const struct resources *self, const struct sheaf_workflow *flow,
                 const struct bundle_task *task, struct need *need)
{
    const struct runner_setup *setup = self->setup;
    struct evidence evidence = {0};
    if (setup->raised)
        evidence = raised_kinds_find(setup->raised, flow, task->task);
    evidence.starved = MAX(evidence.starved, task->starved_kib * INT64_C(1024));
    *need = need_for(&setup->settings.need, &setup->offer, flow, task->task, evidence);
    need->cores = MIN(need->cores, self->cores);
    if (need->gpus > self->gpus)
        return NEVER_FITS;
    if (setup->may_leave && !need->by_default &&
        need->memory > MAX(self->memory, setup->asked_memory))
        return NEEDS_LARGER_JOB;
    if (!self->memory || need->memory <= self->memory)
        return FITS;
    double stated = sheaf_task_number(flow, task->task, SHEAF_TASK_MEMORY, 0);
    if (!setup->may_leave && stated > (double)self->memory) {
        need->memory = (int64_t)stated;
        return NEVER_FITS;
    }
    need->memory = self->memory;
    return FITS;
}

void need_explain(const struct resources *self, const struct need *need, struct sheaf_text *reason)
{
    if (need->gpus > self->gpus)
        sheaf_text_printf(reason, "the task needs %u GPU%s, but this machine offers %u", need->gpus,
                          plural(need->gpus), self->gpus);
    else
        sheaf_text_printf(reason, "the task needs %s of memory, but this machine offers %s",
                          sheaf_show_size((double)need->memory).text,
                          sheaf_show_size((double)self->memory).text);
}

int resources_add_slot(struct resources *self)
{
    struct sheaf_ctx *ctx = self->setup->ctx;
    if (self->slots == MOST_SLOTS)
        return sheaf_fail(ctx, "the tasks at once on one machine have reached the limit of %d",
                          MOST_SLOTS);
    if (allow_descriptors(ctx, self->slots + 1) < 0 ||
        sheaf_heap_push(ctx, &self->vacant_slots, self->slots, self->slots) < 0)
        return -1;
    self->slots++;
    return 0;
}

uint32_t resources_take(struct resources *self, const struct need *need)
{
    uint32_t slot = sheaf_heap_pop(&self->vacant_slots).item;
    self->vacant.cores -= need->cores;
    self->vacant.memory -= need->memory;
    self->vacant.gpus -= need->gpus;
    for (uint32_t gpu = 0, wanted = need->gpus; wanted > 0; gpu++) {
        if (!self->gpu_holder[gpu]) {
            self->gpu_holder[gpu] = slot + 1;
            wanted--;
        }
    }
    return slot;
}

void resources_return(struct sheaf_ctx *ctx, struct resources *self, uint32_t slot,
                      const struct need *need)
{
    self->vacant.cores += need->cores;
    self->vacant.memory += need->memory;
    self->vacant.gpus += need->gpus;
    for (uint32_t gpu = 0; need->gpus && gpu < self->gpus; gpu++)
        if (self->gpu_holder[gpu] == slot + 1)
            self->gpu_holder[gpu] = 0;
    sheaf_heap_push(ctx, &self->vacant_slots, slot, slot);
}

void resources_list_gpus(const struct resources *self, uint32_t slot, struct sheaf_text *text)
{
    const char *name = self->gpu_names, *separator = "";
    for (uint32_t gpu = 0; gpu < self->gpus; gpu++, name += strlen(name) + 1) {
        if (self->gpu_holder[gpu] == slot + 1) {
            sheaf_text_printf(text, "%s%s", separator, name);
            separator = ",";
        }
    }
}
