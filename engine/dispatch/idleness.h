/* What a worker does when it has cores to spare, and no job is ready for it. */
#ifndef ENGINE_DISPATCH_IDLENESS_H
#define ENGINE_DISPATCH_IDLENESS_H

#include "engine/dispatch/candidates.h"

/* Start from zeroes, and go back to them whenever the worker takes or finishes a job. */
struct idleness {
    int64_t since, pause; /* on steady_clock() */
    uint32_t needed_at;   /* 1 + the jobs that were done when it last found that it was needed */
    int64_t needed_until; /* when another job should be done by */
};

/* For a worker that holds no job. Returns 1 if it should leave, or 0 to wait on. */
int idleness_is_over(struct idleness *idleness, struct candidates *candidates, uint32_t worker);
/* The microseconds until it should look again, if listing the claims is due every `period`. */
int64_t idleness_next_pause(struct idleness *idleness, const struct requests *requests,
                            int64_t period);

#endif
