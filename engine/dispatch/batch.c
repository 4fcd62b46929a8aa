#include "engine/dispatch/batch.h"
#include "core/base/system.h"
#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/* Shares jobs out among the hosts that are tied for their data. */
struct spreader {
    struct sheaf_names *usable; /* the scheduler's nodes */
    double *load;               /* by the plan's code */
};

static int spreader_open(struct spreader *spreader, struct campaign *campaign,
                         const struct sheaf_plan *plan)
{
    if (!plan->host_names || !campaign->ops->hosts || campaign->view.allocation)
        return 0;
    spreader->load =
        sheaf_alloc(campaign->ctx, sheaf_names_count(plan->host_names), sizeof(double));
    if (!spreader->load || !(spreader->usable = sheaf_names_new(campaign->ctx)))
        return -1;
    return plugin_result(campaign->executor,
                         campaign->ops->hosts(campaign->executor, spreader->usable));
}

static int choose_host(struct spreader *spreader, const struct needs *needs, struct order *order)
{
    const struct sheaf_plan *plan = needs->plan;
    struct sheaf_span hosts = sheaf_job_hosts(plan, order->job);
    uint32_t best = SHEAF_NONE;
    for (uint32_t i = 0; spreader->usable && i < hosts.count; i++) {
        const char *name = sheaf_plan_host(plan, hosts.at[i]);
        if (sheaf_names_find(spreader->usable, name, strlen(name)) != SHEAF_NONE &&
            (best == SHEAF_NONE || spreader->load[hosts.at[i]] < spreader->load[best]))
            best = hosts.at[i];
    }
    order->recruit.host = best;
    if (best != SHEAF_NONE) {
        spreader->load[best] += 1 + order->request.runtime;
        order->request.host = sheaf_plan_host(plan, best);
    } else if (needs->demand_hosts && hosts.count > 0) {
        struct sheaf_shown buffer;
        return sheaf_fail(plan->ctx,
                          "job %s must run on %s%s, which the scheduler does not offer; map the "
                          "names in [placement], or set its rule to prefer",
                          sheaf_job_id(plan, order->job, &buffer),
                          sheaf_plan_host(plan, hosts.at[0]),
                          hosts.count > 1 ? " or another of its hosts" : "");
    }
    return 0;
}

static struct order order_for(const struct board *board, const struct needs *needs, uint32_t job)
{
    struct shape shape = needs_request(needs, job, board_next_round(board, job));
    bool fixed = board->plan->goal.dispatch == SHEAF_DISPATCH_FIXED && !needs->anything_fits;
    double runtime = fixed ? needs_runtime(needs, job) : -1;
    return (struct order){
        .job = job,
        .recruit = {.job = fixed ? job : SHEAF_NONE, .shape = shape},
        .request = {.cores = shape.cores,
                    .gpus = shape.gpus,
                    .memory = shape.memory,
                    .time = shape.time,
                    .runtime = runtime < 0 ? shape.time : runtime + board->plan->goal.overhead},
    };
}

/* Parents come first, and alike orders lie together, the longest leading. */
static int by_likeness(const void *left, const void *right)
{
    const struct order *orders[] = {left, right};
    double keys[2][8];
    for (int i = 0; i < 2; i++) {
        const struct order *o = orders[i];
        const double key[] = {o->level,
                              -(double)o->request.cores,
                              -(double)o->request.gpus,
                              o->recruit.host,
                              -logb((double)o->request.memory + 1),
                              (double)(o->parents_hash >> 11),
                              -o->request.runtime,
                              o->job};
        memcpy(keys[i], key, sizeof key);
    }
    for (size_t k = 0; k < COUNT_OF(keys[0]); k++)
        if (keys[0][k] != keys[1][k])
            return keys[0][k] < keys[1][k] ? -1 : 1;
    return 0;
}

/* `place` gives 1 + each job's index among the orders, or 0. */
static int sort_and_link(struct batch *batch, const struct sheaf_plan *plan, uint32_t *place)
{
    uint32_t count = batch->view.count;
    size_t links = 0;
    for (struct order *order = batch->orders; order < batch->orders + count; order++) {
        struct sheaf_span parents = sheaf_job_parents(plan, order->job);
        for (uint32_t i = 0; i < parents.count; i++) {
            if (!place[parents.at[i]])
                continue;
            uint32_t below = batch->orders[place[parents.at[i]] - 1].level + 1;
            uint64_t seed = order->parents_hash + parents.at[i];
            order->level = below > order->level ? below : order->level;
            order->parents_hash = sheaf_random(&seed);
            links++;
        }
        place[order->job] = (uint32_t)(order - batch->orders) + 1;
    }
    qsort(batch->orders, count, sizeof *batch->orders, by_likeness);

    uint32_t *after = batch->after = sheaf_alloc(plan->ctx, links, sizeof *after);
    for (uint32_t o = 0; after && o < count; o++) {
        struct order *order = &batch->orders[o];
        struct sheaf_span parents = sheaf_job_parents(plan, order->job);
        order->request.after.at = after;
        for (uint32_t i = 0; i < parents.count; i++)
            if (place[parents.at[i]])
                after[order->request.after.count++] = place[parents.at[i]] - 1;
        after += order->request.after.count;
        place[order->job] = o + 1;
        batch->requests[o] = &order->request;
        if (o < batch->view.slots && order->level == 0)
            order->recruit.queued = wall_clock();
    }
    return after ? 0 : -1;
}

static void add_line(struct sheaf_text *text, const char *before, const char *word,
                     const char *after, int failure)
{
    sheaf_text_add(text, before);
    sheaf_text_add_word(text, word);
    sheaf_text_printf(text, failure ? "%s || exit %d\n" : "%s\n", after, failure);
}

static int write_script(struct batch *batch, const struct campaign *campaign)
{
    add_line(&batch->prologue, "command exec >>", campaign->path, "/logs/$sheaf_worker 2>&1",
             EXIT_NO_DIRECTORY);
    add_line(&batch->prologue, "cd ", campaign->directory, "", EXIT_SETUP_FAILED);
    add_line(&batch->epilogue, "test $? = ", "0", "", EXIT_SETUP_FAILED);
    add_line(&batch->epilogue, "cd ", campaign->directory, "", EXIT_SETUP_FAILED);
    add_line(&batch->epilogue, "test -x ", campaign->program, "", EXIT_NO_PROGRAM);
    sheaf_text_add(&batch->epilogue, "exec ");
    sheaf_text_add_word(&batch->epilogue, campaign->program);
    add_line(&batch->epilogue, " exec ", campaign->path, " $sheaf_worker", 0);
    batch->view.prologue = sheaf_text_get(campaign->ctx, &batch->prologue);
    batch->view.epilogue = sheaf_text_get(campaign->ctx, &batch->epilogue);
    return batch->view.prologue && batch->view.epilogue ? 0 : -1;
}

int batch_build(struct batch *batch, struct campaign *campaign, const struct board *board,
                const struct needs *needs, const struct staffing *staffing)
{
    struct sheaf_ctx *ctx = campaign->ctx;
    uint32_t count = (uint32_t)staffing->wanted_count;
    SHEAF_AUTOFREE uint32_t *place = sheaf_alloc(ctx, board->count, sizeof *place);
    batch->orders = sheaf_alloc(ctx, count, sizeof *batch->orders);
    batch->requests = sheaf_alloc(ctx, count, sizeof *batch->requests);
    batch->view = (struct sheaf_batch){
        .requests = batch->requests,
        .count = count,
        .slots = board->plan->goal.slots,
        .dispatch = board->plan->goal.dispatch,
        .demand_hosts = needs->demand_hosts,
        .environment = campaign->environment,
    };
    if (!place || !batch->orders || !batch->requests)
        return -1;

    struct spreader spreader = {0};
    int result = spreader_open(&spreader, campaign, board->plan);
    for (uint32_t i = 0; result == 0 && i < count; i++) {
        batch->orders[i] = order_for(board, needs, staffing->wanted[i]);
        result = choose_host(&spreader, needs, &batch->orders[i]);
    }
    sheaf_names_free(spreader.usable);
    free(spreader.load);
    if (result < 0 || sort_and_link(batch, board->plan, place) < 0)
        return -1;
    return write_script(batch, campaign);
}

int64_t batch_submit(struct batch *batch, struct campaign *campaign)
{
    int64_t taken = campaign->ops->submit(campaign->executor, &campaign->view, &batch->view);
    if (taken > batch->view.count)
        return plugin_invalid(campaign->executor, "it took more requests than there were");
    return taken < 0 ? plugin_result(campaign->executor, -1) : taken;
}

void batch_free(struct batch *batch)
{
    free(batch->orders);
    free(batch->requests);
    free(batch->after);
    sheaf_text_free(&batch->prologue);
    sheaf_text_free(&batch->epilogue);
}

static int preview_first_batch(struct campaign *campaign, const struct sheaf_plan *plan,
                               struct preview *preview)
{
    struct board board = {0};
    struct needs needs = {0};
    struct staffing staffing = {0};
    struct batch batch = {0};
    int result = -1;
    if (board_init(&board, campaign->ctx, NULL, plan) == 0 &&
        needs_init(&needs, campaign->ctx, plan, campaign->view.allocation) == 0 &&
        staffing_decide(&staffing, &board, &needs, &(struct census){0}, NULL) == 0 &&
        batch_build(&batch, campaign, &board, &needs, &staffing) == 0) {
        batch.view.preview = &preview->text;
        result =
            batch_submit(&batch, campaign) >= 0 && sheaf_text_get(campaign->ctx, &preview->text)
                ? 0
                : -1;
        preview->workers = batch.view.count;
        for (uint32_t i = 0; i < batch.view.count; i++)
            preview->core_seconds += batch.requests[i]->cores * batch.requests[i]->time;
    }
    batch_free(&batch);
    staffing_free(&staffing);
    needs_free(&needs);
    board_free(&board);
    return result;
}

int batch_preview(struct sheaf_ctx *executor, const char *allocation, const struct sheaf_plan *plan,
                  const char *run_path, struct preview *preview)
{
    static const char name[] = "sheaf-preview";
    SHEAF_AUTOFREE char *directory = getcwd(NULL, 0);
    SHEAF_AUTOFREE char *program = directory ? realpath("/proc/self/exe", NULL) : NULL;
    if (!program)
        return sheaf_fail_system(plan->ctx, errno, "cannot find this directory or this program");
    bool relative = run_path[0] != '/';
    SHEAF_AUTOFREE char *path =
        sheaf_asprintf(plan->ctx, "%s%s%s/dispatch/%s", relative ? directory : "",
                       relative ? "/" : "", run_path, name);
    struct campaign imagined = {
        .ctx = plan->ctx,
        .path = path,
        .directory = directory,
        .program = program,
        .executor = executor,
        .ops = plugin_ops(executor),
        .view = {name, path, allocation},
        .environment = environ,
    };
    return path ? preview_first_batch(&imagined, plan, preview) : -1;
}
