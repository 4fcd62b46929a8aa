#include "engine/exec/ready.h"

uint32_t ready_peek(struct ready_queue *queue)
{
    if (queue->released.count)
        return queue->released.entries[0].item;
    while (queue->cursor < queue->count && queue->waiting && queue->waiting[queue->cursor])
        queue->cursor++;
    return queue->cursor < queue->count ? queue->cursor : SHEAF_NONE;
}

void ready_take(struct ready_queue *queue)
{
    if (queue->released.count)
        sheaf_heap_pop(&queue->released);
    else
        queue->cursor++;
}

int ready_release(struct sheaf_ctx *ctx, struct ready_queue *queue, uint32_t item)
{
    if (--queue->waiting[item] > 0 || item >= queue->cursor)
        return 0;
    return ready_return(ctx, queue, item);
}

int ready_return(struct sheaf_ctx *ctx, struct ready_queue *queue, uint32_t item)
{
    return sheaf_heap_push(ctx, &queue->released, item, item);
}

void ready_free(struct ready_queue *queue)
{
    free(queue->waiting);
    free(queue->released.entries);
}
