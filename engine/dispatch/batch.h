/* Making the batch of requests that an executor submits. */
#ifndef ENGINE_DISPATCH_BATCH_H
#define ENGINE_DISPATCH_BATCH_H

#include "engine/dispatch/shortfall.h"

struct batch_entry {
    struct sheaf_request request;
    struct requested_worker requested;
    /* What entries are sorted by. */
    uint32_t job, level;
    uint64_t parents_hash;
};

/* Start from zeroes. */
struct batch {
    struct sheaf_batch view;     /* the caller sets `first` and `preview` */
    struct batch_entry *entries; /* as in the view */
    const struct sheaf_request **requests;
    uint32_t *after, *leaving;
    struct sheaf_text prologue, epilogue, avoid;
    bool of_standbys;
    struct sheaf_ctx *executor; /* of its site */
};

/* One request for each of these jobs, of which there is at least one. They share a site. */
int batch_build(struct batch *batch, struct campaign *campaign, const struct requests *requests,
                struct sheaf_span jobs);
int batch_build_standbys(struct batch *batch, struct campaign *campaign,
                         const struct requests *requests, uint32_t count);
/* Fills in only the view's prologue and epilogue. */
int batch_write_script(struct batch *batch, const struct campaign *campaign);
/* Both return how many requests the scheduler took. */
int64_t batch_submit(struct batch *batch, struct campaign *campaign, enum patience patience);
/* Also numbers the workers, adds them to those requested and its file, and keeps them from the
 * hosts on which others have failed. */
int64_t batch_enter(struct batch *batch, struct campaign *campaign, struct workers *workers,
                    enum patience patience);
void batch_free(struct batch *batch);

#endif
