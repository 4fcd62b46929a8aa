/* The two halves of the plugin. */
#ifndef FORMAT_PEGASUS_H
#define FORMAT_PEGASUS_H

#include <sheaf/format.h>

int pegasus_read(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow);
int pegasus_write(struct sheaf_ctx *ctx, const struct sheaf_plan *plan, struct sheaf_output *out);

#endif
