/* A listing that a plugin keeps for its own use. */
#ifndef PLUGINS_COMMON_ROLL_H
#define PLUGINS_COMMON_ROLL_H

#include <sheaf/executor.h>

struct roll {
    struct sheaf_listing listing; /* that adds to it */
    struct sheaf_ctx *ctx;
    struct sheaf_worker *at;
    size_t count, capacity;
};

/* `AUTOROLL struct roll roll = roll_new(ctx);` is freed when it goes out of scope. */
#define AUTOROLL __attribute__((cleanup(roll_free)))
struct roll roll_new(struct sheaf_ctx *ctx);
void roll_free(struct roll *roll);

#endif
