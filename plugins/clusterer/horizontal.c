/* Pegasus's horizontal clustering: each group of peers is cut into slices, by count alone. */
#include "common/peers.h"
#include <string.h>

struct horizontal {
    uint32_t size, num; /* the options; 0 if not given */
    struct sheaf_names *sites;
    uint32_t *site_size; /* by code in `sites` */
    size_t site_capacity;
    bool had_rule, lacked_rule; /* whether any group of two or more did */
};

static int add_site(struct sheaf_ctx *ctx, struct horizontal *self, char *entry)
{
    char *equals = strrchr(entry, '=');
    int64_t size;
    if (!equals || equals == entry || !sheaf_parse_integer(sheaf_trim(equals + 1), &size) ||
        size < 1 || size > UINT32_MAX)
        return sheaf_option_fail(ctx, "sites", "\"%s\" is not SITE=N with N above 0", entry);
    *equals = '\0';
    const char *site = sheaf_trim(entry);
    uint32_t code = sheaf_names_add(self->sites, site, strlen(site));
    if (code == SHEAF_NONE ||
        SHEAF_RESERVE(ctx, self->site_size, self->site_capacity, (size_t)code + 1) < 0)
        return -1;
    self->site_size[code] = (uint32_t)size;
    return 0;
}

static int open_horizontal(struct sheaf_ctx *ctx)
{
    struct horizontal *self = sheaf_state(ctx);
    self->size = (uint32_t)sheaf_option_integer(ctx, "size");
    self->num = (uint32_t)sheaf_option_integer(ctx, "num");
    if (!sheaf_option_given(ctx, "sites"))
        return 0;

    SHEAF_AUTOFREE char *table = sheaf_strdup(ctx, sheaf_option_text(ctx, "sites"));
    self->sites = sheaf_names_new(ctx);
    if (!table || !self->sites)
        return -1;
    for (char *rest = table; rest;) {
        char *entry = sheaf_trim(strsep(&rest, ","));
        if (*entry && add_site(ctx, self, entry) < 0)
            return -1;
    }
    return 0;
}

static void close_horizontal(struct sheaf_ctx *ctx)
{
    struct horizontal *self = sheaf_state(ctx);
    sheaf_names_free(self->sites);
    free(self->site_size);
}

static uint32_t configured_size(const struct horizontal *self, const struct peers *peers)
{
    const char *site = sheaf_task_text(peers->flow, peers->tasks.at[0], SHEAF_TASK_SITE);
    if (!site || !self->sites)
        return self->size;
    uint32_t code = sheaf_names_find(self->sites, site, strlen(site));
    return code == SHEAF_NONE ? self->size : self->site_size[code];
}

/* The first `longer` slices hold one task more than `size`. */
static int add_slices(const struct peers *peers, uint32_t size, uint32_t longer)
{
    const uint32_t *next = peers->tasks.at;
    for (uint32_t slice = 0, left = peers->tasks.count; left > 0; slice++) {
        uint32_t wanted = size + (slice < longer);
        uint32_t taken = wanted < left ? wanted : left;
        int result = wanted == 1 ? add_plain_job(peers->namer, *next)
                                 : add_merged_job(peers->namer, peers->level, next, taken);
        if (result < 0)
            return -1;
        next += taken;
        left -= taken;
    }
    return 0;
}

static int bundle(struct sheaf_ctx *ctx, const struct peers *peers)
{
    struct horizontal *self = sheaf_state(ctx);
    uint32_t count = peers->tasks.count;
    if (count == 1)
        return add_plain_job(peers->namer, peers->tasks.at[0]);

    uint32_t size = configured_size(self, peers);
    uint32_t num = self->num;
    if (read_peer_count(ctx, peers, "clusters.size", &size) < 0 ||
        read_peer_count(ctx, peers, "clusters.num", &num) < 0)
        return -1;
    self->had_rule |= size || num;
    self->lacked_rule |= !size && !num;
    if (num)
        return add_slices(peers, count / num, count % num);
    return add_slices(peers, size ? size : 1, 0);
}

static int cluster(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                   const struct sheaf_goal *goal, struct sheaf_plan *plan)
{
    (void)flow;
    (void)goal;
    struct horizontal *self = sheaf_state(ctx);
    self->had_rule = self->lacked_rule = false;
    if (for_each_peer_group(ctx, plan, bundle) < 0)
        return -1;
    if (self->lacked_rule && !self->had_rule)
        sheaf_warn(ctx, "horizontal merged nothing: give it size or num, as in horizontal,size=10");
    return 0;
}

static const struct sheaf_option options[] = {
    {"size", SHEAF_COUNT, NULL, "Tasks in each bundle; a clusters.size profile beats it"},
    {"num", SHEAF_COUNT, NULL,
     "Bundles for each level, kind and site; beats any size, and a clusters.num profile beats it"},
    {"sites", SHEAF_TEXT, NULL, "Sizes that replace size at some sites: SITE=N,SITE=N"},
    {0},
};
static const struct sheaf_clusterer operations = {.cluster = cluster};
SHEAF_CLUSTERER(operations, .name = "horizontal",
                .summary = "Bundle tasks of one level, kind and site by count", .options = options,
                .state_size = sizeof(struct horizontal), .open = open_horizontal,
                .close = close_horizontal);
