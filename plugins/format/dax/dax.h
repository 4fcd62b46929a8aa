/* The two halves of the plugin. */
#ifndef FORMAT_DAX_H
#define FORMAT_DAX_H

#include <sheaf/format.h>

int dax_read(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow);
int dax_write(struct sheaf_ctx *ctx, const struct sheaf_plan *plan, struct sheaf_output *out);

#endif
