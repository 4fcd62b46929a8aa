#include "engine/dispatch/background.h"
#include "engine/rundir/process.h"
#include <pthread.h>
#include <stdatomic.h>

struct background {
    struct reconciler *principal;
    pthread_t thread;
    bool busy;
    atomic_bool finished;

    /* The thread's own, while it is busy. */
    struct isolated context;
    struct campaign *campaign;
    const struct job_table *table; /* the principal's, which nobody changes */
    struct ticket self;
    struct lease lease;
    struct pace pace;
    struct reconciler reconciler;
    bool prepared;
};

struct background *background_new(struct reconciler *reconciler)
{
    struct sheaf_ctx *ctx = reconciler->campaign->ctx;
    struct background *self = sheaf_alloc(ctx, 1, sizeof *self);
    if (!self)
        return NULL;
    self->principal = reconciler;
    self->self = *reconciler->self;
    self->table = reconciler->claims.table;
    struct sheaf_ctx *own = context_isolate(&self->context, ctx);
    /* Here, because only one thread may load plugins. */
    self->campaign = campaign_open(own, reconciler->campaign->path);
    if (self->campaign && campaign_join(self->campaign) == 0)
        return self;
    context_adopt_failure(ctx, own);
    background_free(self);
    return NULL;
}

void background_free(struct background *background)
{
    if (!background)
        return;
    if (background->busy)
        pthread_join(background->thread, NULL);
    reconciler_free(&background->reconciler);
    campaign_free(background->campaign);
    free(background);
}

/* The executor must know that it is in a worker, and may ask the scheduler even for that. */
static int prepare(struct background *self)
{
    struct sheaf_self unused;
    reconciler_free(&self->reconciler);
    if (campaign_identify(self->campaign, &unused) < 0 ||
        reconciler_init(&self->reconciler, self->campaign, self->table) < 0)
        return -1;
    self->reconciler.self = &self->self;
    return 0;
}

static void *work(void *data)
{
    struct background *self = data;
    self->prepared = self->prepared || prepare(self) == 0;
    if (self->prepared) {
        lease_copy(&self->reconciler.lease, &self->lease);
        self->reconciler.pace = self->pace;
        reconcile(&self->reconciler, HURRIED);
        lease_copy(&self->lease, &self->reconciler.lease);
    }
    self->finished = true;
    return NULL;
}

int background_start(struct background *background)
{
    background->finished = false;
    lease_copy(&background->lease, &background->principal->lease);
    background->pace = background->principal->pace;
    int error = start_thread(&background->thread, work, background);
    background->busy = error == 0;
    if (error)
        return sheaf_fail_system(background->principal->campaign->ctx, error,
                                 "cannot start a thread to ask the scheduler");
    return 0;
}

bool background_is_busy(const struct background *background)
{
    return background && background->busy;
}

bool background_collect(struct background *background)
{
    if (!background_is_busy(background) || !background->finished)
        return false;
    pthread_join(background->thread, NULL);
    background->busy = false;
    struct reconciler *principal = background->principal;
    lease_copy(&principal->lease, &background->lease);
    principal->self_is_gone |= background->reconciler.self_is_gone;
    principal->withholds = background->reconciler.withholds;
    struct sheaf_ctx *ctx = &background->context.ctx;
    if (sheaf_fault(ctx))
        sheaf_warn(ctx, "%s", sheaf_error(ctx));
    sheaf_recover(ctx);
    return true;
}
