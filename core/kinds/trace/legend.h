/* Making a legend. */
#ifndef CORE_KINDS_TRACE_LEGEND_H
#define CORE_KINDS_TRACE_LEGEND_H

#include <sheaf/trace.h>

/* `title` is borrowed. */
int legend_init(struct sheaf_ctx *ctx, struct sheaf_legend *legend, const char *title);
/* Freeing zeroes is harmless. */
void legend_free(struct sheaf_legend *legend);

#endif
