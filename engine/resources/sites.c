#include "engine/resources/sites.h"
#include "engine/settings/named.h"
#include <strings.h>

int sites_open(struct sheaf_ctx *ctx, struct sites *sites, struct sheaf_ctx *executor)
{
    *sites = (struct sites){0};
    size_t named;
    SHEAF_AUTOFREE const char **names = named_sections(ctx, SITE_PREFIX, &named);
    if (!names || check_site_sections(ctx, executor) < 0 ||
        !(sites->at = sheaf_alloc(ctx, 1 + named, sizeof *sites->at)))
        return -1;
    sites->at[sites->count++].executor = executor;
    for (size_t i = 0; i < named; i++) {
        struct site site = {names[i], open_executor_for(ctx, executor, names[i])};
        if (!site.executor)
            return -1;
        sites->at[sites->count++] = site;
    }
    return 0;
}

void sites_close(struct sites *sites)
{
    for (uint32_t i = 1; i < sites->count; i++)
        sheaf_close(sites->at[i].executor);
    free(sites->at);
    *sites = (struct sites){0};
}

uint32_t site_of(const struct sites *sites, const struct sheaf_workflow *flow, uint32_t task)
{
    const char *name = sites->count > 1 ? sheaf_task_text(flow, task, SHEAF_TASK_SITE) : NULL;
    for (uint32_t i = 1; name && i < sites->count; i++)
        if (strcasecmp(name, sites->at[i].name) == 0)
            return i;
    return 0;
}

bool *sites_in_use(struct sheaf_ctx *ctx, const struct sites *sites,
                   const struct sheaf_workflow *flow)
{
    bool *used = sheaf_alloc(ctx, sites->count, sizeof *used);
    if (used && (sites->count == 1 || sheaf_task_count(flow) == 0))
        used[0] = true;
    for (uint32_t task = 0; used && sites->count > 1 && task < sheaf_task_count(flow); task++)
        used[site_of(sites, flow, task)] = true;
    return used;
}

int sites_check_spelling(struct sheaf_ctx *ctx, const struct sites *sites,
                         const struct sheaf_workflow *flow)
{
    if (sites->count == 1)
        return 0;
    SHEAF_AUTOFREE const char **names = sheaf_alloc(ctx, sites->count, sizeof *names);
    SHEAF_AUTOFREE bool *seen =
        sheaf_alloc(ctx, sheaf_text_code_limit(flow, SHEAF_TASK_SITE), sizeof *seen);
    if (!names || !seen)
        return -1;
    for (uint32_t i = 1; i < sites->count; i++)
        names[i - 1] = sites->at[i].name;
    for (uint32_t task = 0; task < sheaf_task_count(flow); task++) {
        uint32_t code = sheaf_task_text_code(flow, task, SHEAF_TASK_SITE);
        if (code == 0 || seen[code] || site_of(sites, flow, task) > 0)
            continue;
        seen[code] = true;
        const char *name = sheaf_task_text(flow, task, SHEAF_TASK_SITE);
        const char *nearest = sheaf_nearest(name, names, sites->count - 1);
        if (nearest)
            sheaf_warn(ctx, "there is no [" SITE_PREFIX "%s]; did you mean the site \"%s\"?", name,
                       nearest);
    }
    return 0;
}
