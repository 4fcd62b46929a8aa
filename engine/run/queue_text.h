/* What a person is told of a campaign's jobs in the scheduler's queue. */
#ifndef ENGINE_RUN_QUEUE_TEXT_H
#define ENGINE_RUN_QUEUE_TEXT_H

#include "engine/dispatch/workers.h"

/* Adds "job ID" or "jobs ID to ID, ID" for those that have not ended; nothing if none has an id. */
void describe_worker_ids(const struct worker_list *listed, struct sheaf_text *text);
/* "is held" or "waits", or NULL unless it waits for more than its turn. */
const char *unusual_wait(const struct sheaf_worker *worker);
const char *id_to_show(const struct sheaf_worker *worker);

#endif
