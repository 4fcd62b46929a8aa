#include "engine/plan/placement/placement.h"
#include "core/base/context.h"
#include "core/base/names.h"
#include "engine/plan/placement/vote.h"
#include "engine/settings/choices.h"
#include <stdio.h>
#include <string.h>

struct placement {
    struct readings readings;
    struct block_map map; /* zeroes if nothing is placed */
};

static void cast_task(struct ballot *ballot, const struct readings *readings, uint32_t task)
{
    for (size_t i = readings->first[task]; i < readings->first[task + 1]; i++)
        ballot_cast(ballot, &readings->at[i]);
}

static struct sheaf_groups take_winners(struct ballot *ballot)
{
    struct sheaf_groups winners = ballot->winners;
    ballot->winners = (struct sheaf_groups){0};
    return winners;
}

static int place_tasks(struct sheaf_ctx *ctx, const struct placement *placement,
                       struct sheaf_workflow *flow)
{
    struct ballot ballot;
    int result = ballot_open(ctx, &ballot, &placement->map, placement->readings.files, flow->count);
    for (uint32_t task = 0; task < flow->count && result == 0; task++) {
        cast_task(&ballot, &placement->readings, task);
        result = ballot_decide(&ballot);
    }
    if (result == 0)
        workflow_set_hosts(flow, take_winners(&ballot), names_share(placement->map.host_names));
    ballot_free(&ballot);
    return result;
}

/* Turns a fault of the system into a warning if the user would rather plan on, or says how to. */
static int forgive_outage(struct sheaf_ctx *ctx, const struct placement_settings *settings)
{
    if (sheaf_fault(ctx) != SHEAF_FAULT_SYSTEM)
        return -1;
    char cause[MESSAGE_SIZE];
    snprintf(cause, sizeof cause, "%s", sheaf_error(ctx));
    sheaf_recover(ctx);
    if (!settings->ignore_outage)
        return sheaf_fail_system(ctx, 0, "%s; -s placement.if_down=ignore plans without placement",
                                 cause);
    sheaf_warn(ctx, "planning without placement: %s", cause);
    return 0;
}

static int survey(struct sheaf_ctx *ctx, struct placement *placement, struct sheaf_workflow *flow)
{
    SHEAF_AUTOCLOSE struct sheaf_ctx *locality =
        sheaf_open_configured(ctx, SHEAF_KIND_LOCALITY, NULL);
    if (!locality)
        return -1;
    if (!locality_knows_hosts(locality))
        return 0;
    struct readings *readings = &placement->readings;
    if (readings_gather(ctx, readings, flow) < 0)
        return -1;
    if (readings->files == 0 && flow->count > 0)
        note_idle_choice(ctx, SHEAF_KIND_LOCALITY, "no task names a file that it reads");
    if (readings->files == 0)
        return 0;
    if (block_map_ask(ctx, &placement->map, locality, readings->paths, readings->files) < 0) {
        int result = forgive_outage(ctx, &placement->map.settings);
        block_map_free(&placement->map);
        return result;
    }
    return place_tasks(ctx, placement, flow);
}

struct placement *placement_survey(struct sheaf_ctx *ctx, struct sheaf_workflow *flow)
{
    struct placement *placement = sheaf_alloc(ctx, 1, sizeof *placement);
    if (placement && survey(ctx, placement, flow) < 0) {
        placement_free(placement);
        return NULL;
    }
    return placement;
}

int placement_assign(struct sheaf_ctx *ctx, const struct placement *placement,
                     struct sheaf_plan *plan)
{
    plan->local_share = -1;
    if (!placement->map.blocks)
        return 0;
    uint32_t jobs = sheaf_job_count(plan);
    struct ballot ballot;
    int result = ballot_open(ctx, &ballot, &placement->map, placement->readings.files, jobs);
    for (uint32_t job = 0; job < jobs && result == 0; job++) {
        struct sheaf_span tasks = sheaf_job_tasks(plan, job);
        for (uint32_t i = 0; i < tasks.count; i++)
            cast_task(&ballot, &placement->readings, tasks.at[i]);
        result = ballot_decide(&ballot);
    }
    if (result == 0) {
        plan->hosts = take_winners(&ballot);
        plan->host_names = names_share(placement->map.host_names);
        if (ballot.all_bytes > 0)
            plan->local_share = ballot.local_bytes / ballot.all_bytes;
    }
    ballot_free(&ballot);
    return result;
}

void placement_free(struct placement *placement)
{
    if (!placement)
        return;
    readings_free(&placement->readings);
    block_map_free(&placement->map);
    free(placement);
}
