/* Reconciling on another thread, so that a slow scheduler never keeps a worker from its tasks. The
 * thread joins the campaign for itself, as another process would, and shares only the plan. */
#ifndef ENGINE_DISPATCH_BACKGROUND_H
#define ENGINE_DISPATCH_BACKGROUND_H

#include "engine/dispatch/reconcile.h"

struct background;

/* It acts for `reconciler`, which is a worker's and must outlive it. */
struct background *background_new(struct reconciler *reconciler);
/* Waits for the thread. Accepts NULL, as the last two do. */
void background_free(struct background *background);

/* Begins what reconcile() would do. It must not be busy. */
int background_start(struct background *background);
bool background_is_busy(const struct background *background);
/* Returns true, once, when it has finished. The reconciler then has its lease and what was
 * found, and a failure has been given as a warning. */
bool background_collect(struct background *background);

#endif
