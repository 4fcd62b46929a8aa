#include "engine/resources/offer.h"
#include <math.h>
#include <sys/param.h>

int offers_init(struct sheaf_ctx *ctx, struct offers *offers, uint32_t count)
{
    offers->at = sheaf_alloc(ctx, count, sizeof *offers->at);
    offers->count = offers->at ? count : 0;
    return offers->at ? 0 : -1;
}

static int copy_nodes(struct sheaf_ctx *ctx, struct offer *offer, const struct sheaf_node *nodes,
                      size_t count)
{
    offer->nodes = sheaf_alloc(ctx, count, sizeof *nodes);
    offer->node_count = offer->nodes ? count : 0;
    for (size_t i = 0; i < offer->node_count; i++) {
        offer->nodes[i] = nodes[i];
        offer->nodes[i].partition[sizeof nodes->partition - 1] = '\0';
    }
    return offer->nodes ? 0 : -1;
}

int offers_copy(struct sheaf_ctx *ctx, struct offers *copy, const struct offers *offers)
{
    int result = offers_init(ctx, copy, offers->count);
    for (uint32_t i = 0; result == 0 && i < offers->count; i++) {
        copy->at[i] = offers->at[i];
        result = copy_nodes(ctx, &copy->at[i], offers->at[i].nodes, offers->at[i].node_count);
    }
    return result;
}

void offers_free(struct offers *offers)
{
    for (uint32_t i = 0; i < offers->count; i++)
        free(offers->at[i].nodes);
    free(offers->at);
    *offers = (struct offers){0};
}

int offer_take(struct sheaf_ctx *ctx, struct offer *offer, const struct sheaf_site *site)
{
    *offer = (struct offer){.job_memory = site->job_memory,
                            .core_memory = site->core_memory,
                            .gpu_memory = site->gpu_memory,
                            .time_limit = site->time_limit,
                            .fills_nodes = site->fills_nodes};
    return copy_nodes(ctx, offer, site->nodes, site->node_count);
}

int64_t default_memory(const struct offer *offer, uint32_t cores, uint32_t gpus)
{
    if (gpus > 0 && offer->gpu_memory > 0)
        return (int64_t)fmin((double)offer->gpu_memory * gpus, MOST_BYTES);
    if (offer->job_memory == 0)
        return 0;
    double unit = (double)offer->job_memory;
    return (int64_t)fmin(unit * fmax(1, ceil((double)offer->core_memory * cores / unit)),
                         MOST_BYTES);
}

bool node_holds(const struct sheaf_node *node, uint32_t cores, uint32_t gpus, int64_t memory)
{
    return node->cores >= cores && node->gpus >= gpus && node->memory >= memory;
}

/* The most of each thing on any chosen node that holds this. */
static struct sheaf_node greatest(const struct offer *offer, uint32_t cores, uint32_t gpus,
                                  int64_t memory)
{
    struct sheaf_node most = {0};
    for (size_t i = 0; i < offer->node_count; i++) {
        const struct sheaf_node *node = &offer->nodes[i];
        if (!node->chosen || !node_holds(node, cores, gpus, memory))
            continue;
        most.cores = MAX(most.cores, node->cores);
        most.gpus = MAX(most.gpus, node->gpus);
        most.memory = MAX(most.memory, node->memory);
    }
    return most;
}

int64_t largest_memory(const struct offer *offer, uint32_t cores, uint32_t gpus)
{
    return greatest(offer, cores, gpus, 0).memory;
}

uint32_t most_gpus(const struct offer *offer, uint32_t cores, int64_t memory)
{
    return greatest(offer, cores, 0, memory).gpus;
}

uint32_t most_cores(const struct offer *offer, uint32_t gpus, int64_t memory)
{
    return greatest(offer, 0, gpus, memory).cores;
}

struct sheaf_node common_to_nodes(const struct offer *offer, uint32_t cores, uint32_t gpus,
                                  int64_t memory)
{
    struct sheaf_node least = greatest(offer, cores, gpus, memory);
    for (size_t i = 0; i < offer->node_count; i++) {
        const struct sheaf_node *node = &offer->nodes[i];
        if (!node->chosen || !node_holds(node, cores, gpus, memory))
            continue;
        least.cores = MIN(least.cores, node->cores);
        least.gpus = MIN(least.gpus, node->gpus);
        least.memory = MIN(least.memory, node->memory);
    }
    return least;
}

const struct sheaf_node *whole_node_for(const struct offer *offer, uint32_t cores, uint32_t gpus,
                                        int64_t memory)
{
    const struct sheaf_node *least = NULL;
    for (size_t i = 0; i < offer->node_count; i++) {
        const struct sheaf_node *node = &offer->nodes[i];
        if (!node->chosen || !node_holds(node, cores, gpus, memory))
            continue;
        if (!node->exclusive)
            return NULL;
        if (!least || node->cores < least->cores ||
            (node->cores == least->cores && node->memory < least->memory))
            least = node;
    }
    return least;
}
