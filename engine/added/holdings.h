/* The added tasks that one member holds, from their claim to their end. */
#ifndef ENGINE_ADDED_HOLDINGS_H
#define ENGINE_ADDED_HOLDINGS_H

#include "engine/added/docket.h"

struct held_task {
    uint32_t task;
    bool is_given;        /* to the runner */
    struct result result; /* the latest in its member's journal */
};

/* Set `member`, zero the rest, and free `at`. They are in the order of their claims. */
struct held_tasks {
    uint64_t member;
    struct held_task *at;
    size_t count, capacity;
};

/* Keeps up with an entry that has taken effect. */
int held_hear(struct sheaf_ctx *ctx, struct held_tasks *held, const struct entry *entry);
/* A `take` for the run of the member's journal. */
int held_take_result(void *held, uint32_t task, const struct result *result);

/* The docket must know every task. */
bool member_holds_tasks(const struct docket *docket, uint64_t member);

/* Adds the entry that ends a task or hands it back. With `is_lost`, one that had begun has been
 * lost once more, and fails when that has happened too often. */
void record_let_go(struct sheaf_text *record, const struct docket *docket, uint64_t member,
                   const struct held_task *held, bool is_lost);
/* Adds those for all that a member which has gone was holding, as its journal tells, and its
 * leaving. The docket must know every task. */
int record_departure(struct sheaf_text *record, const struct docket *docket, uint64_t member,
                     bool is_lost);

#endif
