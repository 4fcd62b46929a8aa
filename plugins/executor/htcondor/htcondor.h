/* What the parts of the HTCondor executor share. Its commands run in the campaign's directory and
 * name files relative to it, so that no path has to survive a submit file's quoting. */
#ifndef PLUGINS_EXECUTOR_HTCONDOR_HTCONDOR_H
#define PLUGINS_EXECUTOR_HTCONDOR_HTCONDOR_H

#include "../../common/tool.h"

#define USER_LOG "workers.log"
/* Every job of a campaign has this attribute, whose value is the campaign's name. */
#define CAMPAIGN_ATTRIBUTE "SheafCampaign"
/* A DAG for COUNT workers from number FIRST is named FIRST-COUNT.dag, and its nodes wNUMBER. */
#define DAG_SUFFIX ".dag"

struct jobs {
    struct sheaf_worker *at;
    size_t count, capacity;
};
/* The jobs in a user log of the campaign, as of its last whole event. A missing log has none. The
 * caller frees jobs->at. */
int userlog_read(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign, const char *name,
                 struct jobs *jobs);

int htcondor_list(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                  struct sheaf_listing *listing);
int64_t htcondor_submit(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                        const struct sheaf_batch *batch);

#endif
