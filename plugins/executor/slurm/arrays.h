/* Turning a batch into few job arrays that together keep to its `slots`.
 *
 * Slurm throttles each array on its own. So there are `slots` lanes: an array takes as many as it
 * may run at once, and waits for whatever had them before. */
#ifndef PLUGINS_EXECUTOR_SLURM_ARRAYS_H
#define PLUGINS_EXECUTOR_SLURM_ARRAYS_H

#include <sheaf/executor.h>

struct array {
    uint32_t first, count;      /* requests of the batch */
    struct sheaf_request shape; /* enough for each of them; `after` is unused */
    uint32_t throttle;
    char id[24];
};

struct lane {
    double free_at;        /* predicted seconds */
    uint32_t first, count; /* the requests that must end before it is free */
};

struct arrays {
    const struct sheaf_batch *batch;
    uint32_t max_size;
    /* Requests may share an array even if they wait for different ones, or differ in time too. */
    enum { EXACT, ANY_PARENTS, ANY_TIME } grain;

    struct array *at; /* those accepted, then the one proposed */
    uint32_t count;
    uint32_t taken;     /* requests in the accepted arrays */
    double *ends_at;    /* by request */
    struct lane *lanes; /* none if the whole batch may run at once */
    uint32_t lane_count;
    uint32_t *awaited; /* by request: the last proposal that waits for it */
    uint32_t proposals;
};

int arrays_begin(struct sheaf_ctx *ctx, struct arrays *arrays, const struct sheaf_batch *batch,
                 uint32_t max_size);
/* The next array, of at most `most` requests. It adds ":ID" to `dependency` for all that the array
 * must wait for. Proposing again drops the last proposal. */
struct array *arrays_propose(struct arrays *arrays, uint32_t most, struct sheaf_text *dependency);
/* Call once the proposed array has its id. */
void arrays_accept(struct arrays *arrays);
void arrays_free(struct arrays *arrays);

#endif
