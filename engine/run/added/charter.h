/* A run's charter: the settings under which tasks are added to it. `sheaf open` and `sheaf run`
 * leave it in a file, from which the first adder makes the docket. */
#ifndef ENGINE_RUN_ADDED_CHARTER_H
#define ENGINE_RUN_ADDED_CHARTER_H

#include "engine/added/docket.h"
#include "engine/dispatch/campaign.h"
#include "engine/plan/planner.h"

/* Start from zeroes, and free `storage`. */
struct stored_charter {
    struct charter charter;
    struct sheaf_text storage;
    bool is_cancelled;
    char writer[IDENTITY_SIZE]; /* an owner, whose plan was in force when it wrote this */
};

int charter_draw_up(struct stored_charter *stored, const struct planner *planner, bool has_input);
/* For the owner. A file of that name that is not sheaf's is left alone. */
int charter_store(struct sheaf_ctx *ctx, const char *run_path, struct stored_charter *stored);
/* Returns 1, or 0 if there is none. */
int charter_load(struct sheaf_ctx *ctx, const char *run_path, struct stored_charter *stored);
void charter_remove(struct sheaf_ctx *ctx, const char *run_path);
/* For a plan that a scheduler may yet refuse: keeps the file's bytes, and puts them back. */
int charter_remember(struct sheaf_ctx *ctx, const char *run_path, struct sheaf_text *bytes);
void charter_put_back(struct sheaf_ctx *ctx, const char *run_path, const struct sheaf_text *bytes);

/* Whether they differ in more than a name. */
bool charters_differ(const struct charter *left, const struct charter *right);
/* Gives one a name for its workers, and ties it to this directory. */
void charter_adopt(struct charter *charter, const char *run_path);
/* Its workers as a campaign, which is still to be joined or visited. */
struct campaign *charter_campaign(const struct docket *docket);

#endif
