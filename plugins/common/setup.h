/* The `setup` option that every executor here has. */
#ifndef PLUGINS_COMMON_SETUP_H
#define PLUGINS_COMMON_SETUP_H

#include <sheaf/executor.h>

/* Adds lines of bash that run it, if it is given, and export the functions that it defines. They
 * leave its status in $?. */
void add_setup(struct sheaf_ctx *ctx, struct sheaf_text *script);
/* Adds a worker's script. `number` is shell text for its number, and `first` is lines that come
 * before all else. */
void worker_script(struct sheaf_ctx *ctx, const struct sheaf_batch *batch, const char *number,
                   const char *first, struct sheaf_text *script);

#endif
