/* Running a campaign's `on_finish` command once, in whichever process first sees it end. */
#ifndef ENGINE_DISPATCH_FINALE_H
#define ENGINE_DISPATCH_FINALE_H

#include "engine/dispatch/campaign.h"

/* For the maker of a campaign whose end is that of the run. */
int finale_arrange(struct campaign *campaign);
/* Runs it if it is arranged, the campaign has ended, and nobody else has begun to. */
int finale_perform(struct campaign *campaign);
/* Whether it is arranged and not yet over. */
bool finale_is_awaited(const struct campaign *campaign);
/* Performs it, or waits for the worker that does. Call it before removing workers. */
int finale_see_out(struct campaign *campaign, int stop_fd);

#endif
