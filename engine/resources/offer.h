/* What a site gives to a job. */
#ifndef ENGINE_RESOURCES_OFFER_H
#define ENGINE_RESOURCES_OFFER_H

#include <sheaf/executor.h>

#define MOST_BYTES 0x1p60

/* As in sheaf_site. Zeroes where nothing is known. */
struct offer {
    int64_t job_memory, core_memory, gpu_memory;
    double time_limit;
    struct sheaf_node *nodes;
    size_t node_count;
    bool fills_nodes; /* only jobs' sizes follow from it, so it is not stored */
};

/* One for each site, in their order. Start from zeroes. */
struct offers {
    struct offer *at;
    uint32_t count;
};
int offers_init(struct sheaf_ctx *ctx, struct offers *offers, uint32_t count);
int offers_copy(struct sheaf_ctx *ctx, struct offers *copy, const struct offers *offers);
void offers_free(struct offers *offers);
int offer_take(struct sheaf_ctx *ctx, struct offer *offer, const struct sheaf_site *site);

/* What a job of this size gets if it asks for no memory; 0 if that is unknown. */
int64_t default_memory(const struct offer *offer, uint32_t cores, uint32_t gpus);

bool node_holds(const struct sheaf_node *node, uint32_t cores, uint32_t gpus, int64_t memory);
/* These look only at the nodes that a job may get, and give 0 or NULL if none is known to fit. */
int64_t largest_memory(const struct offer *offer, uint32_t cores, uint32_t gpus);
uint32_t most_gpus(const struct offer *offer, uint32_t cores, int64_t memory);
uint32_t most_cores(const struct offer *offer, uint32_t gpus, int64_t memory);
/* The least of each thing on any that holds this. */
struct sheaf_node common_to_nodes(const struct offer *offer, uint32_t cores, uint32_t gpus,
                                  int64_t memory);
/* The smallest that holds this, if every one that does is given whole. */
const struct sheaf_node *whole_node_for(const struct offer *offer, uint32_t cores, uint32_t gpus,
                                        int64_t memory);

#endif
