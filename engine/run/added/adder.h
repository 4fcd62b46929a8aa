/* The inside of an adder. */
#ifndef ENGINE_RUN_ADDED_ADDER_H
#define ENGINE_RUN_ADDED_ADDER_H

#include "engine/run/added/added.h"
#include "engine/rundir/output.h"

struct sheaf_adder {
    struct sheaf_ctx *ctx;
    struct docket *docket;
    struct campaign *pool;
    struct caller caller;

    uint32_t *tasks; /* the docket's numbers for its own */
    size_t count, capacity;
    uint32_t
        *own; /* 1 + its own number for each task that the docket knows, while that is awaited */
    size_t own_count, own_capacity;
    uint32_t awaited;
    uint32_t *ended; /* its own numbers, in the order that they did */
    size_t ended_count, ended_capacity, reported;

    int64_t active_at, waiting_since, tend_at; /* on steady_clock() */
    bool is_lending;
    atomic_bool stop_asked;
    int stop_fd;

    /* What is handed out. */
    struct sheaf_event event;
    struct sheaf_result result;
    struct sheaf_shown id;
    struct run *outputs;
    struct output_reader *reader;
};

/* awaiting.c: makes a task of the docket the adder's next. */
int adder_await(struct sheaf_adder *self, uint32_t task);
int adder_hear(void *adder, const struct entry *entry);

#endif
