/* The cores that Grid Engine, PBS or LSF has given to the job that this process is in. */
#ifndef PLUGINS_COMMON_SHARE_H
#define PLUGINS_COMMON_SHARE_H

#include <sheaf/context.h>

struct share {
    char host[64]; /* only letters, digits and -._ */
    uint32_t cores;
};

/* One for each host of a parallel job, in the order of $PE_HOSTFILE. The caller frees them. */
struct share *gridengine_shares(struct sheaf_ctx *ctx, size_t *count);
/* Those on this host; 0 outside such a job. */
uint32_t enclosing_cores(struct sheaf_ctx *ctx);
/* Domains are not compared. */
bool is_this_host(const char *name);

#endif
