/* Handing out a machine's slots, cores, memory and GPUs. */
#ifndef ENGINE_EXEC_RESOURCES_H
#define ENGINE_EXEC_RESOURCES_H

#include "engine/exec/runner.h"

struct resources {
    const struct runner_setup *setup;
    uint32_t slots, cores, gpus;
    int64_t memory; /* 0 for no limit */
    struct need vacant;
    struct sheaf_heap vacant_slots;
    char *gpu_names;      /* each followed by a NUL */
    uint32_t *gpu_holder; /* a slot's number plus 1; 0 if free */
};

/* Call resources_free() even if this fails. */
int resources_init(struct resources *self, const struct runner_setup *setup);
void resources_free(struct resources *self);

enum fit { FITS, NEEDS_LARGER_JOB, NEVER_FITS, WITHDRAWN };
/* A task that wants more cores than there are takes them all, and runs alone. So does one that is
 * only thought to need more memory, or that could have no more in another job. */
enum fit need_of(const struct resources *self, const struct sheaf_workflow *flow,
                 const struct bundle_task *task, struct need *need);
/* Says why it never fits. */
void need_explain(const struct resources *self, const struct need *need, struct sheaf_text *reason);

/* Makes one more slot. */
int resources_add_slot(struct resources *self);
/* Returns the number of the slot that now holds `need`. */
uint32_t resources_take(struct resources *self, const struct need *need);
void resources_return(struct sheaf_ctx *ctx, struct resources *self, uint32_t slot,
                      const struct need *need);
/* Adds the names of a slot's GPUs, separated by commas. */
void resources_list_gpus(const struct resources *self, uint32_t slot, struct sheaf_text *text);

#endif
