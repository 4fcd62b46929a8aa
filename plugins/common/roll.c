#include "roll.h"
#include <string.h>

static struct sheaf_worker *add(struct sheaf_listing *listing)
{
    struct roll *roll = (struct roll *)listing;
    if (SHEAF_RESERVE(roll->ctx, roll->at, roll->capacity, roll->count + 1) < 0)
        return NULL;
    return memset(&roll->at[roll->count++], 0, sizeof *roll->at);
}

struct roll roll_new(struct sheaf_ctx *ctx)
{
    return (struct roll){.listing = {add}, .ctx = ctx};
}

void roll_free(struct roll *roll)
{
    free(roll->at);
}
