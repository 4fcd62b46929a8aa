/* Faults of workers themselves, such as too few open files or a failed write. One may be the doing
 * of a bad node. One that its successors meet again and again is the whole campaign's. */
#ifndef ENGINE_DISPATCH_FAULT_H
#define ENGINE_DISPATCH_FAULT_H

#include "engine/dispatch/job_table.h"

enum fault_reach {
    FAULT_OF_ONE,  /* so far: a successor is worth a try */
    FAULT_OF_SOME, /* successors keep meeting it, but other workers are getting on */
    FAULT_OF_ALL,
};

/* Call when the worker of this number holds no claim any more. Returns a fault_reach or -1. */
int fault_record(struct campaign *campaign, const struct job_table *table, uint32_t worker,
                 const char *reason);
/* Adds the reason of the latest, if there was one. */
int fault_describe(struct campaign *campaign, struct sheaf_text *text);

#endif
