#include "engine/dispatch/batch.h"
#include "core/base/system.h"
#include <math.h>
#include <string.h>

/* Shares jobs out among the hosts that are tied for their data. */
struct spreader {
    struct sheaf_names *usable; /* the scheduler's nodes */
    double *load;               /* by the table's code */
};

static int spreader_open(struct spreader *spreader, struct campaign *campaign,
                         struct sheaf_ctx *executor, const struct job_table *table)
{
    if (!table->host_names || campaign->allocation)
        return 0;
    spreader->load =
        sheaf_alloc(campaign->ctx, sheaf_names_count(table->host_names), sizeof(double));
    if (!spreader->load || !(spreader->usable = sheaf_names_new(campaign->ctx)))
        return -1;
    return executor_hosts(executor, spreader->usable) < 0 ? -1 : 0;
}

static int choose_host(struct spreader *spreader, const struct requests *requests,
                       struct batch_entry *entry)
{
    const struct job_table *table = requests->table;
    struct sheaf_span hosts = job_hosts(table, entry->job);
    uint32_t best = SHEAF_NONE;
    for (uint32_t i = 0; spreader->load && i < hosts.count; i++) {
        const char *name = sheaf_names_text(table->host_names, hosts.at[i]);
        if (sheaf_names_find(spreader->usable, name, strlen(name)) != SHEAF_NONE &&
            (best == SHEAF_NONE || spreader->load[hosts.at[i]] < spreader->load[best]))
            best = hosts.at[i];
    }
    entry->requested.host = best;
    if (best != SHEAF_NONE) {
        spreader->load[best] += 1 + entry->request.runtime;
        entry->request.host = sheaf_names_text(table->host_names, best);
    } else if (requests->demand_hosts && hosts.count > 0) {
        return sheaf_fail(requests->claims->campaign->ctx,
                          "bundle %u must run on %s%s, which the scheduler does not offer; map the "
                          "names in [placement], or set its rule to prefer",
                          entry->job + 1, sheaf_names_text(table->host_names, hosts.at[0]),
                          hosts.count > 1 ? " or another of its hosts" : "");
    }
    return 0;
}

static struct batch_entry entry_for(const struct requests *requests, uint32_t job)
{
    const struct job_table *table = requests->table;
    struct worker_size size = request_for(requests, job);
    bool has_grown = claims_grown_memory(requests->claims, job) > 0;
    bool fixed = table->goal.dispatch == SHEAF_DISPATCH_FIXED && !requests->in_allocation;
    double runtime = fixed ? job_runtime(table, job) : -1;
    return (struct batch_entry){
        .job = job,
        .requested = {.job = fixed || has_grown ? job : SHEAF_NONE, .size = size},
        .request = {.cores = size.cores,
                    .gpus = size.gpus,
                    .memory = size.memory,
                    .time = size.time,
                    .runtime = runtime < 0 ? size.time : runtime + table->goal.overhead},
    };
}

/* Parents come first, and alike entries lie together, the longest leading. */
static int by_likeness(const void *left, const void *right)
{
    const struct batch_entry *entries[] = {left, right};
    double keys[2][8];
    for (int i = 0; i < 2; i++) {
        const struct batch_entry *o = entries[i];
        const double key[] = {o->level,
                              -(double)o->request.cores,
                              -(double)o->request.gpus,
                              o->requested.host,
                              -logb((double)o->request.memory + 1),
                              (double)(o->parents_hash >> 11),
                              -o->request.runtime,
                              o->job};
        memcpy(keys[i], key, sizeof key);
    }
    for (size_t k = 0; k < SHEAF_COUNT_OF(keys[0]); k++)
        if (keys[0][k] != keys[1][k])
            return keys[0][k] < keys[1][k] ? -1 : 1;
    return 0;
}

/* A worker that pulls waits for nothing, whichever job it was sized for. */
static struct sheaf_span awaited_by(const struct job_table *table, uint32_t job)
{
    bool pulls = table->goal.dispatch == SHEAF_DISPATCH_PULL;
    return pulls ? (struct sheaf_span){0} : job_parents(table, job);
}

/* `place` gives 1 + each job's index among the entries, or 0. */
static int sort_and_link(struct sheaf_ctx *ctx, struct batch *batch, const struct job_table *table,
                         uint32_t *place)
{
    uint32_t count = batch->view.count;
    size_t links = 0;
    for (struct batch_entry *entry = batch->entries; entry < batch->entries + count; entry++) {
        struct sheaf_span parents = awaited_by(table, entry->job);
        for (uint32_t i = 0; i < parents.count; i++) {
            if (!place[parents.at[i]])
                continue;
            uint32_t below = batch->entries[place[parents.at[i]] - 1].level + 1;
            uint64_t seed = entry->parents_hash + parents.at[i];
            entry->level = below > entry->level ? below : entry->level;
            entry->parents_hash = sheaf_random(&seed);
            links++;
        }
        place[entry->job] = (uint32_t)(entry - batch->entries) + 1;
    }
    qsort(batch->entries, count, sizeof *batch->entries, by_likeness);

    uint32_t *after = batch->after = sheaf_alloc(ctx, links, sizeof *after);
    for (uint32_t o = 0; after && o < count; o++) {
        struct batch_entry *entry = &batch->entries[o];
        struct sheaf_span parents = awaited_by(table, entry->job);
        entry->request.after.at = after;
        for (uint32_t i = 0; i < parents.count; i++)
            if (place[parents.at[i]])
                after[entry->request.after.count++] = place[parents.at[i]] - 1;
        after += entry->request.after.count;
        place[entry->job] = o + 1;
        batch->requests[o] = &entry->request;
        if (o < batch->view.slots && entry->level == 0)
            entry->requested.queued = wall_clock();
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

/* Adds each directory above `path` whose name has at least `shortest` bytes, as a word. */
static int add_ancestors(struct sheaf_ctx *ctx, struct sheaf_text *text, const char *path,
                         size_t shortest)
{
    SHEAF_AUTOFREE char *copy = sheaf_strdup(ctx, path);
    for (char *slash = copy; slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (strlen(copy) >= shortest) {
            sheaf_text_add(text, " ");
            sheaf_text_add_word(text, copy);
        }
        *slash = '/';
    }
    return copy ? 0 : -1;
}

/* What refresh_path() does, in the shell: the node may remember a directory that was moved aside.
 */
static int add_refreshing(struct sheaf_text *text, const struct campaign *campaign)
{
    size_t shared = 0;
    while (campaign->path[shared] && campaign->path[shared] == campaign->directory[shared])
        shared++;
    sheaf_text_add(text, "for sheaf_above in");
    if (add_ancestors(campaign->ctx, text, campaign->path, 0) < 0 ||
        add_ancestors(campaign->ctx, text, campaign->directory, shared) < 0)
        return -1;
    sheaf_text_add(text, "; do true <\"$sheaf_above\"; done 2>/dev/null\n");
    return 0;
}

int batch_write_script(struct batch *batch, const struct campaign *campaign)
{
    if (add_refreshing(&batch->prologue, campaign) < 0)
        return -1;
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

static int begin_batch(struct batch *batch, struct campaign *campaign,
                       const struct requests *requests, uint32_t site, uint32_t count)
{
    if (!(batch->executor = campaign_executor_at(campaign, site)))
        return -1;
    batch->entries = sheaf_alloc(campaign->ctx, count, sizeof *batch->entries);
    batch->requests = sheaf_alloc(campaign->ctx, count, sizeof *batch->requests);
    batch->view = (struct sheaf_batch){
        .requests = batch->requests,
        .count = count,
        .slots = requests->table->ceiling,
        .dispatch = requests->table->goal.dispatch,
        .demand_hosts = requests->demand_hosts,
        .environment = campaign->environment,
    };
    return batch->entries && batch->requests ? batch_write_script(batch, campaign) : -1;
}

int batch_build_standbys(struct batch *batch, struct campaign *campaign,
                         const struct requests *requests, uint32_t count)
{
    struct worker_size size = request_for_any(requests);
    if (begin_batch(batch, campaign, requests, size.site, count) < 0)
        return -1;
    batch->of_standbys = true;
    batch->view.slots = 1;
    for (uint32_t i = 0; i < count; i++) {
        batch->entries[i] = (struct batch_entry){
            .requested = {SHEAF_NONE, SHEAF_NONE, size, .is_standby = true},
            .request = {size.cores, size.gpus, size.memory, size.time, .runtime = size.time}};
        batch->requests[i] = &batch->entries[i].request;
    }
    return 0;
}

int batch_build(struct batch *batch, struct campaign *campaign, const struct requests *requests,
                struct sheaf_span jobs)
{
    const struct job_table *table = requests->table;
    SHEAF_AUTOFREE uint32_t *place = sheaf_alloc(campaign->ctx, table->count, sizeof *place);
    if (!place ||
        begin_batch(batch, campaign, requests, table->jobs[*jobs.at].site, jobs.count) < 0)
        return -1;

    struct spreader spreader = {0};
    int result = spreader_open(&spreader, campaign, batch->executor, table);
    for (uint32_t i = 0; result == 0 && i < jobs.count; i++) {
        batch->entries[i] = entry_for(requests, jobs.at[i]);
        result = choose_host(&spreader, requests, &batch->entries[i]);
    }
    sheaf_names_free(spreader.usable);
    free(spreader.load);
    return result < 0 ? -1 : sort_and_link(campaign->ctx, batch, table, place);
}

int64_t batch_submit(struct batch *batch, struct campaign *campaign, enum patience patience)
{
    struct sheaf_campaign view = campaign_view(campaign, patience);
    return batch->of_standbys ? executor_submit_standbys(batch->executor, &view, &batch->view)
                              : executor_submit(batch->executor, &view, &batch->view);
}

static int find_leaving(struct sheaf_ctx *ctx, struct batch *batch, const struct workers *workers)
{
    const struct worker_list *listed = &workers->listed;
    if (!(batch->leaving = sheaf_alloc(ctx, listed->count, sizeof *batch->leaving)))
        return -1;
    batch->view.leaving.at = batch->leaving;
    for (const struct sheaf_worker *w = listed->at; w < listed->at + listed->count; w++)
        if (w->state == SHEAF_WORKER_RUNNING && worker_has_departed(&workers->requested, w))
            batch->leaving[batch->view.leaving.count++] = w->number;
    return 0;
}

/* The record comes first, because a worker reads it as soon as it starts. After a failure it stays,
 * since some may have been taken. */
int64_t batch_enter(struct batch *batch, struct campaign *campaign, struct workers *workers,
                    enum patience patience)
{
    struct requested *requested = &workers->requested;
    int bad_hosts = workers_bad_hosts(campaign->ctx, workers, &batch->avoid);
    if (bad_hosts < 0 || find_leaving(campaign->ctx, batch, workers) < 0)
        return -1;
    batch->view.avoid = bad_hosts > 0 ? batch->avoid.data : NULL;
    uint32_t first = batch->view.first = (uint32_t)requested->count, count = batch->view.count;
    if (SHEAF_RESERVE(campaign->ctx, requested->at, requested->capacity, (size_t)first + count) < 0)
        return -1;
    for (uint32_t i = 0; i < count; i++)
        requested->at[requested->count++] = batch->entries[i].requested;
    int64_t taken =
        requested_write(campaign, requested) < 0 ? -1 : batch_submit(batch, campaign, patience);
    if (taken < 0)
        return -1;
    requested->count = first + (size_t)taken;
    if (taken < count && requested_write(campaign, requested) < 0)
        return -1;
    /* Whoever stopped the campaign meanwhile may have missed these. */
    int stopped = campaign_stopped(campaign, NULL);
    return stopped < 0 || (stopped > 0 && campaign_cancel(campaign, patience) < 0) ? -1 : taken;
}

void batch_free(struct batch *batch)
{
    free(batch->entries);
    free(batch->requests);
    free(batch->after);
    free(batch->leaving);
    sheaf_text_free(&batch->prologue);
    sheaf_text_free(&batch->epilogue);
    sheaf_text_free(&batch->avoid);
}
