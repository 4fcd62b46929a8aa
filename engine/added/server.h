/* The runner's source of added tasks: it joins the docket, claims tasks and records their ends. */
#ifndef ENGINE_ADDED_SERVER_H
#define ENGINE_ADDED_SERVER_H

#include "engine/added/agenda.h"
#include "engine/exec/runner.h"

/* In place of the time at which it was queued, this marks a guest's second journal. */
enum { GUEST_QUEUED = 1 };

struct server_setup {
    const char *run_path;
    struct member member; /* without a key, it gets one */
    struct runner_record who;
    char *const *environment;  /* from which the runner's own was prepared */
    const struct sites *sites; /* borrowed; NULL if they make no difference */
    const char *program;       /* sheaf, for what takes a process of its own */
};

struct server;
/* A guest joins once there is a docket. Until then it costs a look now and then. */
struct server *server_new(struct sheaf_ctx *ctx, const struct server_setup *setup);
struct added_source server_source(struct server *server);
/* Tells a guest, before the first step, the id of its plan and the name of its own journal. */
void server_set_plan(struct server *server, uint64_t plan_id, const char *own_runner);
/* Joins at once, for one that is no guest, and takes the docket. Returns 1, or 0 if it is not
 * wanted. */
int server_join(struct server *server, struct docket *docket);
/* Its own journal, which is made if need be. */
struct journal *server_journal(struct server *server);

/* Whether it was told to stop, or the run was cancelled. */
bool server_must_stop(const struct server *server);
/* Returns 1 once it has been idle for long enough, and has left. No task is added unseen between
 * its last look and its leaving. */
int server_try_leaving(struct server *server);
/* Call when the runner is closed: hands back what it holds, leaves and frees. With `is_to_blame`,
 * tasks that had begun count as lost unless any was finished here. Accepts NULL. */
int server_close(struct server *server, bool is_to_blame);

#endif
