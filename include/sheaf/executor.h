/* Plugins of kind "executor" supply workers. */
#ifndef SHEAF_EXECUTOR_H
#define SHEAF_EXECUTOR_H

#include <sheaf/plugin.h>

SHEAF_BEGIN_DECLS

/* What an executor has to offer. The host owns it; later releases may add fields. */
struct sheaf_site {
    /* Defaults for the settings of these names. */
    uint32_t slots;
    double overhead, job_time;
    /* What tasks on this machine may share. */
    int64_t memory;   /* bytes; 0 for no limit */
    const char *gpus; /* device names separated by commas, valid until close; NULL for none */
};

struct sheaf_executor {
    /* Required. Fills in the zeroed `site`. */
    int (*describe)(struct sheaf_ctx *ctx, struct sheaf_site *site);
};

#define SHEAF_EXECUTOR(operations, ...) SHEAF_PLUGIN(SHEAF_KIND_EXECUTOR, operations, __VA_ARGS__)

SHEAF_END_DECLS
#endif
