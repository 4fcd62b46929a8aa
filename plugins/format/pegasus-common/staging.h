/* Which jobs leave their files to Pegasus.
 *
 * By default Pegasus starts each job in an empty directory, brings in the inputs that it lists, and
 * keeps the outputs that it lists. That is right for a job whose files are all known and can be
 * listed. Any other runs "in place", in the directory where `sheaf run` would, and lists none. Jobs
 * that share a file are of the same sort, or they would not find it. */
#ifndef PEGASUS_COMMON_STAGING_H
#define PEGASUS_COMMON_STAGING_H

#include "nodes.h"

struct staging;
/* NULL on failure. */
struct staging *staging_new(const struct nodes *nodes);
void staging_free(struct staging *self);

bool runs_in_place(const struct staging *self, uint32_t job);
/* Adds the names of the files that a job lists, each followed by a NUL. */
int add_listed_files(struct staging *self, uint32_t job, struct sheaf_text *inputs,
                     struct sheaf_text *outputs);
/* Adds a name, a site and a URL for each copy of the files that are listed but that no job writes:
 * those that the workflow's own catalog had, or else the one in `directory`. */
int add_replicas(struct staging *self, const char *directory, struct sheaf_text *replicas);

#endif
