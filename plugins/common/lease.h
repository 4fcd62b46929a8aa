/* Workers on hosts that no scheduler watches. Each renews a lease in the campaign's directory, and
 * has its tasks ended once it has failed to for as long as the `lease` option says. Others take it
 * for lost after three times as long. Listing and cancelling need only these files:
 *
 *   N.host      seconds of lease, and the host of worker N
 *   N.beat      a count of renewals; whoever makes the file decides whether the worker starts
 *   N.end       its exit status
 *   N.lost      its lease has run out
 *   seen.BOOT   since when each count has stood still, by the clock of one boot of one host
 *   cancelled   every worker is to stop */
#ifndef PLUGINS_COMMON_LEASE_H
#define PLUGINS_COMMON_LEASE_H

#include <sheaf/executor.h>

/* An entry for a plugin's table of options. */
#define LEASE_OPTION(help)                                                                         \
    {                                                                                              \
        "lease", SHEAF_DURATION, "20s", help                                                       \
    }
/* The exit status of a worker whose host could not be made to start it. */
enum { EXIT_NOT_STARTED = 255 };

/* Where a worker runs, and what it gets there. Zero for no limit. */
struct berth {
    char host[64]; /* one word with nothing special to bash between double quotes */
    uint32_t cores, gpus;
    int64_t memory;
    double time_left;
};

int lease_check_option(struct sheaf_ctx *ctx);
/* Records a worker, before its script is started. */
int lease_grant(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign, uint32_t number,
                const struct berth *berth);
/* Adds the script, which lasts as long as the worker. */
void lease_add_script(struct sheaf_ctx *ctx, struct sheaf_text *script,
                      const struct sheaf_campaign *campaign, const struct sheaf_batch *batch,
                      uint32_t number, const struct berth *berth);
/* Makes sure that the worker has ended, unless its script has begun. The first adds bash that does
 * so with the variables of job_add_arrival(). */
void lease_add_revoking(struct sheaf_text *script);
int lease_revoke(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign, uint32_t number);

/* As an executor's operations. */
int lease_list(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
               struct sheaf_listing *listing);
int lease_cancel(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                 const char *const *ids, size_t count);

#endif
