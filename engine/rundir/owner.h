/* Owning a run directory. Only the owner changes the plan and writes snapshots. */
#ifndef ENGINE_RUNDIR_OWNER_H
#define ENGINE_RUNDIR_OWNER_H

#include <sheaf/context.h>

struct ownership;

/* Makes the directory if need be, and claims it. An owner that is provably dead, or whose
 * directory this is a copy of, gives way by itself; one that cannot be seen from here gives way
 * only to `take_over`. */
struct ownership *owner_claim(struct sheaf_ctx *ctx, const char *path, bool take_over);
/* The same for a moment's work, which others wait out instead of giving up. */
struct ownership *owner_claim_briefly(struct sheaf_ctx *ctx, const char *path);
/* The same, but it waits for another such owner. */
struct ownership *owner_claim_patiently(struct sheaf_ctx *ctx, const char *path);
/* Accepts NULL. */
void owner_release(struct ownership *ownership);
/* Whether `sheaf cancel` has asked the owner to stop, or another has taken over. */
bool owner_must_stop(const struct ownership *ownership);
/* Whether another has taken over, so that this process must change nothing more. */
bool owner_is_deposed(const struct ownership *ownership);

enum owner_state { OWNER_NONE, OWNER_ALIVE, OWNER_UNSEEN };
struct owner {
    enum owner_state state;
    uint64_t generation; /* of its file */
    uint64_t latest;     /* the highest of any owner file; 0 if there never was an owner */
    char host[128];
    long pid;
    bool is_brief;
};
/* The same judgement of any process that works on a run, by what it wrote of itself. */
enum { IDENTITY_SIZE = 384 };
void owner_describe_self(const char *path, char identity[IDENTITY_SIZE]);
enum owner_state owner_judge(const char *path, const char *identity, struct owner *owner);
int owner_find(struct sheaf_ctx *ctx, const char *path, struct owner *owner);
/* Leaves a request that the owner sees within a second, from any host. */
int owner_ask_to_stop(struct sheaf_ctx *ctx, const char *path, const struct owner *owner);
/* Whether the latest owner was asked so. */
bool owner_was_cancelled(struct sheaf_ctx *ctx, const char *path);
/* For an owner that has removed the run: leaves no trace of any ownership, and frees. */
void owner_vanish(struct sheaf_ctx *ctx, const char *path, struct ownership *ownership);

#endif
