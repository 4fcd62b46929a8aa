/* The lease on asking the scheduler and submitting. Leases are numbered files in turns/.
 *
 * Unlike a claim, a lease lapses, since its holder may be a login process whose death no node can
 * prove. Two holders at once could only submit a worker too many. */
#ifndef ENGINE_DISPATCH_LEASE_H
#define ENGINE_DISPATCH_LEASE_H

#include "engine/dispatch/campaign.h"

enum lease_phase { LEASE_OVER, LEASE_ASKING, LEASE_SUBMITTING };

/* Start from zeroes and the campaign. */
struct lease {
    struct campaign *campaign;
    uint32_t number; /* the latest seen; 0 for none */
    enum lease_phase phase;
    int64_t since; /* when it was first seen, on steady_clock() */
};

/* Finds the latest lease. Returns 1 if it is another than at the last look. */
int lease_look(struct lease *lease);
/* After a look, takes the next lease if the latest is over. Returns 1 if it did. */
int lease_take(struct lease *lease);
/* Gives the lease time enough to submit. Returns 1, or 0 if it had already lapsed. */
int lease_extend(struct lease *lease);
int lease_end(struct lease *lease);

#endif
