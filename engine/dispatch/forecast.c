#include "engine/dispatch/forecast.h"
#include "core/base/printable.h"
#include "engine/dispatch/batch.h"
#include "engine/dispatch/standby.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SIZES_SHOWN = 20 };

struct forecaster {
    struct forecast *forecast;
    struct campaign *campaign;
    struct claims claims;
    struct requests requests;
    bool *requested; /* by job */
    uint32_t next_number;
};

/* Returns how many of the batch the scheduler would take. */
static int64_t show(struct forecaster *self, struct batch *batch, struct sheaf_span jobs)
{
    if (batch_build(batch, self->campaign, &self->requests, jobs) < 0)
        return -1;
    batch->view.first = self->next_number;
    batch->view.preview = &self->forecast->text;
    int64_t taken = batch_submit(batch, self->campaign, PATIENT);
    self->next_number += taken > 0 ? (uint32_t)taken : 0;
    return taken;
}

static int show_standbys(struct forecaster *self)
{
    uint32_t count = standbys_per_chain(self->campaign);
    if (count == 0)
        return 0;
    SHEAF_AUTOTEXT struct sheaf_text shown = {0};
    struct batch batch = {0};
    int64_t taken = batch_build_standbys(&batch, self->campaign, &self->requests, count);
    batch.view.first = self->next_number;
    batch.view.preview = &shown;
    if (taken == 0)
        taken = batch_submit(&batch, self->campaign, PATIENT);
    batch_free(&batch);
    if (taken <= 0 || !sheaf_text_get(self->campaign->ctx, &shown))
        return taken == 0 ? 0 : -1;
    self->next_number += (uint32_t)taken;
    sheaf_text_printf(&self->forecast->text,
                      "\n# Standby jobs, which start only if those leave work undone:\n%s",
                      shown.data);
    return 0;
}

static int show_at_first(struct forecaster *self, struct sheaf_span jobs)
{
    struct batch batch = {0};
    int64_t taken = show(self, &batch, jobs);
    for (int64_t i = 0; batch.entries && i < taken; i++) {
        self->requested[batch.entries[i].job] = true;
        self->forecast->core_seconds += batch.requests[i]->cores * batch.requests[i]->time;
    }
    batch_free(&batch);
    return taken < 0 ? -1 : 0;
}

static int show_first(struct forecaster *self)
{
    struct shortfall shortfall = {0};
    int result =
        shortfall_find(&shortfall, &self->requests, &(struct workers){0}, NULL, (struct pace){0});
    struct sheaf_span jobs;
    for (size_t first = 0; result == 0 && first < shortfall.wanted_count; first += jobs.count) {
        jobs = shortfall_at_site(&shortfall, self->claims.table, first);
        result = show_at_first(self, jobs);
    }
    self->forecast->workers = self->next_number;
    bool wants_standbys = self->next_number > 0 && self->next_number == shortfall.wanted_count;
    shortfall_free(&shortfall);
    return result == 0 && wants_standbys ? show_standbys(self) : result;
}

/* Jobs whose requests differ only in time, and in memory by less than a factor of two. */
struct size_group {
    uint32_t longest; /* the job that stands for them */
    double time;
    uint32_t waiting; /* that got no worker at first */
    bool has_worker;
};

static int add_to_group(const struct forecaster *self, uint32_t job, struct sheaf_names *sizes,
                        struct size_group *groups)
{
    struct worker_size size = request_for(&self->requests, job);
    char key[64];
    snprintf(key, sizeof key, "%u %u %u %d", size.site, size.cores, size.gpus,
             ilogb((double)size.memory + 1));
    uint32_t code = sheaf_names_add(sizes, key, strlen(key));
    if (code == SHEAF_NONE)
        return -1;
    struct size_group *group = &groups[code];
    if (self->requested[job]) {
        group->has_worker = true;
        return 0;
    }
    if (group->waiting++ == 0 || size.time > group->time) {
        group->longest = job;
        group->time = size.time;
    }
    return 0;
}

static int show_group(struct forecaster *self, struct size_group *group)
{
    sheaf_text_printf(&self->forecast->text, "\n# Later, for %s bundle%s, workers such as:\n",
                      sheaf_show_count(group->waiting).text, plural(group->waiting));
    struct batch batch = {0};
    int64_t taken = show(self, &batch, (struct sheaf_span){&group->longest, 1});
    batch_free(&batch);
    return taken < 0 ? -1 : 0;
}

/* Under pull, a size that has had its turn is only asked for again. */
static int show_later(struct forecaster *self)
{
    struct sheaf_ctx *ctx = self->campaign->ctx;
    bool pull = self->claims.table->goal.dispatch == SHEAF_DISPATCH_PULL;
    SHEAF_AUTOFREE struct size_group *groups = sheaf_alloc(ctx, self->claims.count, sizeof *groups);
    struct sheaf_names *sizes = groups ? sheaf_names_new(ctx) : NULL;
    int result = sizes ? 0 : -1;
    for (uint32_t job = 0; result == 0 && job < self->claims.count; job++)
        result = add_to_group(self, job, sizes, groups);
    uint32_t later = 0;
    for (uint32_t i = 0; result == 0 && i < sheaf_names_count(sizes); i++) {
        if (groups[i].waiting == 0 || (pull && groups[i].has_worker))
            continue;
        if (++later <= SIZES_SHOWN)
            result = show_group(self, &groups[i]);
    }
    if (later > SIZES_SHOWN)
        sheaf_text_printf(&self->forecast->text, "\n# Later, workers of %u more size%s\n",
                          later - SIZES_SHOWN, plural(later - SIZES_SHOWN));
    sheaf_names_free(sizes);
    return result;
}

int forecast_make(struct forecast *forecast, struct campaign *campaign,
                  const struct job_table *table)
{
    struct forecaster self = {
        .forecast = forecast,
        .campaign = campaign,
        .requested = sheaf_alloc(campaign->ctx, table->count, sizeof(bool)),
    };
    int result = -1;
    if (self.requested && claims_init(&self.claims, campaign, table) == 0 &&
        requests_init(&self.requests, &self.claims) == 0 && show_first(&self) == 0)
        result = campaign->allocation ? 0 : show_later(&self);
    requests_free(&self.requests);
    claims_free(&self.claims);
    free(self.requested);
    return result == 0 && sheaf_text_get(campaign->ctx, &forecast->text) ? 0 : -1;
}
