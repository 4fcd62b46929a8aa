/* The places where tasks run: the executor as it is configured, and once more for each [site.NAME],
 * with that section's options on top. */
#ifndef ENGINE_RESOURCES_SITES_H
#define ENGINE_RESOURCES_SITES_H

#include <sheaf/workflow.h>

struct site {
    const char *name; /* NULL for the first */
    struct sheaf_ctx *executor;
};

struct sites {
    struct site *at; /* numbered in the order of the settings, so workers agree */
    uint32_t count;
};

/* Borrows the configured executor. Call sites_close() even if this fails. */
int sites_open(struct sheaf_ctx *ctx, struct sites *sites, struct sheaf_ctx *executor);
/* Closing zeroes is harmless. */
void sites_close(struct sites *sites);

/* A task whose site has no section runs at the first. */
uint32_t site_of(const struct sites *sites, const struct sheaf_workflow *flow, uint32_t task);
/* Warns of each site of a task that has no section, but nearly the name of one. */
int sites_check_spelling(struct sheaf_ctx *ctx, const struct sites *sites,
                         const struct sheaf_workflow *flow);
/* Marks, by site, those at which some task runs. The caller frees it. */
bool *sites_in_use(struct sheaf_ctx *ctx, const struct sites *sites,
                   const struct sheaf_workflow *flow);

#endif
