/* The two halves of the plugin. */
#ifndef FORMAT_PMC_H
#define FORMAT_PMC_H

#include <sheaf/format.h>

/* The property that holds a task's -p, under the name of Pegasus's profile for it. */
#define PRIORITY "pmc_priority"

int pmc_read(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow);
int pmc_write(struct sheaf_ctx *ctx, const struct sheaf_plan *plan, struct sheaf_output *out);

#endif
