/* What a server's files share. */
#ifndef ENGINE_ADDED_SERVER_STATE_H
#define ENGINE_ADDED_SERVER_STATE_H

#include "engine/added/holdings.h"
#include "engine/added/server.h"
#include "engine/added/tender.h"

/* A task's request to have its slot back. */
struct reclaim {
    uint64_t key;
    struct caller caller;
    bool is_granted; /* though that is not on record yet */
};

/* Times are steady_clock()'s. */
struct server {
    struct sheaf_ctx *ctx;
    struct server_setup setup;
    uint64_t plan_id;
    char *run_path, *directory;
    struct sheaf_text environment;
    struct runner *runner; /* during a tick, and from then on */

    struct docket *docket; /* NULL until it has joined */
    bool has_given_up, has_searched_last, is_watching, has_left, is_to_blame;
    uint32_t tasks_when_idle;
    int watch_fd;
    int64_t look_at, active_at, idle_since;
    struct agenda agenda;
    struct tender tender;

    struct run *run;
    struct journal *journal;
    struct held_tasks held;
    int64_t written_at;   /* when its holdings were last put on record */
    int64_t pace;         /* of its own tasks; 0 if none has ended */
    uint32_t passed_over; /* ready tasks that were too large for it */
    bool has_withdrawals, must_let_go;

    struct reclaim *reclaims;
    size_t reclaim_count, reclaim_capacity;
};

/* claiming.c */
/* Records the ends and grants that are due; and, if `claims`, takes more tasks. */
int server_write(struct server *self, bool claims);
/* Whether that should wait no longer. Otherwise it lowers *due to when it should. */
bool server_write_is_due(const struct server *self, int64_t *due);
/* Returns 1 with a bundle of a task that it holds, or 0. */
int server_give(struct server *self, struct bundle **bundle);

#endif
