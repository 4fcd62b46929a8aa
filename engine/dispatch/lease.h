/* The lease on asking the scheduler and submitting. Leases are numbered files in turns/.
 *
 * Unlike a claim, a lease lapses, since its holder may be a login process whose death no node can
 * prove. Two holders at once could only submit a worker too many. */
#ifndef ENGINE_DISPATCH_LEASE_H
#define ENGINE_DISPATCH_LEASE_H

#include "engine/dispatch/campaign.h"

/* Only a holder of release 1, which has no heartbeat, says that it is submitting. */
enum lease_phase { LEASE_OVER, LEASE_HELD, LEASE_SUBMITTING };

/* Start from zeroes and the campaign. */
struct lease {
    struct campaign *campaign;
    uint32_t number; /* the latest seen; 0 for none */
    enum lease_phase phase;
    uint32_t beats;
    int64_t since; /* when it was last seen to change, on steady_clock() */
};

/* Finds the latest lease. Returns 1 if it is another than at the last look. */
int lease_look(struct lease *lease);
/* After a look, takes the next lease if the latest is over. Returns 1 if it did. */
int lease_take(struct lease *lease);
/* Returns 1, or 0 if the lease that this process took has lapsed. */
int lease_is_kept(const struct lease *lease);
int lease_end(struct lease *lease);
/* Passes on what has been seen, between two views of one campaign. */
void lease_copy(struct lease *to, const struct lease *from);

/* Shows that the holder lives. It records no failure, so any thread may call it. */
void lease_beat(struct lease *lease);

/* A thread that does so while the holder waits for a slow scheduler. It gives up after ten minutes,
 * in case that is for ever. */
struct heartbeat;
/* NULL if there can be no thread, and then the lease merely lapses sooner. */
struct heartbeat *heartbeat_start(const struct lease *lease);
void heartbeat_stop(struct heartbeat *heartbeat);

#endif
