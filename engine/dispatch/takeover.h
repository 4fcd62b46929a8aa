/* Ending the rounds of workers that have gone, so that others can take their jobs. */
#ifndef ENGINE_DISPATCH_TAKEOVER_H
#define ENGINE_DISPATCH_TAKEOVER_H

#include "engine/dispatch/workers.h"
#include <sheaf/cost.h>

struct holding {
    uint32_t job, round;
    struct ticket ticket;
};

/* Start from zeroes, and free `at`. */
struct holdings {
    struct holding *at;
    size_t count, capacity;
};

int holdings_read(struct claims *claims, struct holdings *holdings);
/* The holdings must have been read before the workers were listed, so that a holder who is missing
 * has gone for good. Leaves in `holdings` those that stand. */
int holdings_release(struct claims *claims, struct holdings *holdings,
                     const struct workers *workers);
/* For a job that the scheduler has started again: releases what its earlier attempts hold. */
int holdings_release_own(struct claims *claims, const struct ticket *self);

/* A scheduler can give up on a job whose worker still runs, as when it loses touch with the node.
 * Such a worker is given notice before its jobs are released, and must look for it this often. */
enum { NOTICE_PERIOD = 2 * SHEAF_SECOND };
bool ticket_has_notice(const struct campaign *campaign, const struct ticket *ticket);

#endif
