/* The scheduler's word on a campaign's workers. */
#ifndef ENGINE_DISPATCH_CENSUS_H
#define ENGINE_DISPATCH_CENSUS_H

#include "engine/dispatch/roster.h"

/* Start from zeroes. */
struct census {
    struct sheaf_listing listing;
    struct sheaf_ctx *ctx;
    struct sheaf_worker *workers; /* by ascending number */
    size_t count, capacity;
    struct roster roster; /* read after the scheduler answered */

    /* Those that may yet claim something. */
    uint32_t queued, held, running;
    uint32_t remaining; /* all that have not ended, even if they have departed */
};

int census_take(struct campaign *campaign, struct census *census);
void census_free(struct census *census);

bool census_is_live(const struct census *census, const struct sheaf_worker *worker);
uint32_t census_live(const struct census *census);
/* Whether the attempt may still have processes. The ticket must be older than the census. */
bool census_vouches_for(const struct census *census, const struct ticket *ticket);

/* The exit statuses of a worker's script that could not get as far as sheaf. */
enum { EXIT_NO_DIRECTORY = 97, EXIT_NO_PROGRAM, EXIT_SETUP_FAILED };
/* Says why the last worker that failed to start did so. Returns 1, or 0 if none is known to have.
 */
int census_explain(struct campaign *campaign, const struct census *census, struct sheaf_text *text);

/* Stops the campaign, removes its workers, waits until they have gone, and closes it. Returns how
 * many there were. */
int campaign_retire(struct campaign *campaign, enum stop_cause cause, const char *reason);
/* Closes a campaign whose jobs are all done. Its workers get a few seconds to go by themselves. */
int campaign_wind_up(struct campaign *campaign);

#endif
