/* What the parts of the HTCondor executor share. Its commands run in the campaign's directory and
 * name files relative to it, so that no path has to survive a submit file's quoting. */
#ifndef PLUGINS_EXECUTOR_HTCONDOR_HTCONDOR_H
#define PLUGINS_EXECUTOR_HTCONDOR_HTCONDOR_H

#include "../../common/entry.h"
#include "../../common/patience.h"
#include "../../common/words.h"
#include <sheaf/executor.h>

/* Sites differ in their setup, so each batch has a script, named for its first worker. */
#define SCRIPT_FORMAT "%u.sh"
#define USER_LOG "workers.log"
/* Every job of a campaign has this attribute, whose value is the campaign's name. */
#define CAMPAIGN_ATTRIBUTE "SheafCampaign"
/* This is true of a job that was submitted only to see whether it would be refused. */
#define TRIAL_ATTRIBUTE "SheafTrial"
/* A DAG for COUNT workers from number FIRST is named FIRST-COUNT.dag, and its nodes wNUMBER. */
#define DAG_SUFFIX ".dag"

struct htcondor {
    char id[48], host[256]; /* in a worker, its own */
    bool no_room_noted, script_shown, has_tried;
    struct sheaf_node *nodes; /* as last described */
    size_t node_capacity;
};

bool htcondor_in_worker(const struct sheaf_ctx *ctx);

/* The hold of a job that went over its memory: by HTCondor itself, or by its stock policy. */
enum { HOLD_OUT_OF_MEMORY = 34, HOLD_BY_STARTD = 21, SUBCODE_MEMORY = 102 };

/* pool.c */

int htcondor_describe(struct sheaf_ctx *ctx, struct sheaf_site *site);
/* The MiB that a job gets if it asks for none. */
uint32_t htcondor_default_memory(struct sheaf_ctx *ctx);
int htcondor_hosts(struct sheaf_ctx *ctx, struct sheaf_names *hosts);

/* description.c */

/* Adds a submit description, short of the line that queues it. */
void describe_job(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                  const struct sheaf_batch *batch, struct sheaf_text *text);
/* Each queues it: for every request, or on hold for those that ask for the most of something. */
void add_queue_table(const struct sheaf_batch *batch, struct sheaf_text *text);
void add_trial_table(const struct sheaf_batch *batch, struct sheaf_text *text);
/* `description` is the name of the file that every node is submitted from. */
void describe_dag(const struct sheaf_batch *batch, const char *description,
                  struct sheaf_text *text);

/* environment.c */

/* Writes ENTRY_SCRIPT, which takes on the environment and runs a batch's script, unless it is
 * there. */
int store_environment(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                      char *const *environment);

/* userlog.c */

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

/* submit.c */

int64_t htcondor_submit(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                        const struct sheaf_batch *batch);

#endif
