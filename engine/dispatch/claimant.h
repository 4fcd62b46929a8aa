/* Taking a job on: learning from other workers' journals what has happened before, and claiming. */
#ifndef ENGINE_DISPATCH_CLAIMANT_H
#define ENGINE_DISPATCH_CLAIMANT_H

#include "engine/dispatch/blame.h"
#include "engine/dispatch/segment_file.h"

struct claimant {
    struct claims *claims;
    struct segment_file *segments;
    struct ledger *ledger;
    struct journal *journal;
    struct ticket ticket; /* as last written */
};

/* Claims a ready job, and says what its earlier rounds come to. Returns 1, or 0 if another was
 * first or those rounds cannot be seen yet. */
int claimant_take(struct claimant *claimant, uint32_t job, struct blame *blame);
/* Puts the results of a job that is done in the ledger. Returns 1, or 0 if they cannot be seen yet.
 */
int claimant_learn(struct claimant *claimant, uint32_t job);

#endif
