/* Numbered items that wait for one another: of those whose wait is over, the first. */
#ifndef ENGINE_EXEC_READY_H
#define ENGINE_EXEC_READY_H

#include <sheaf/collections.h>

/* Set the first two, and zero the rest. */
struct ready_queue {
    uint32_t count;
    uint32_t *waiting;          /* how many others each waits for; NULL if none waits */
    uint32_t cursor;            /* items from here on have not been looked at */
    struct sheaf_heap released; /* those that it passed, and whose wait is over */
};

/* SHEAF_NONE if all that are left wait. */
uint32_t ready_peek(struct ready_queue *queue);
/* Takes what ready_peek() gave. */
void ready_take(struct ready_queue *queue);
/* The item waits for one fewer. */
int ready_release(struct sheaf_ctx *ctx, struct ready_queue *queue, uint32_t item);
/* Makes an item that was taken ready again. */
int ready_return(struct sheaf_ctx *ctx, struct ready_queue *queue, uint32_t item);
void ready_free(struct ready_queue *queue);

#endif
