/* The runs that there are here, and removing one. */
#ifndef ENGINE_RUN_CATALOG_H
#define ENGINE_RUN_CATALOG_H

#include <sheaf/run.h>

/* The directories of those under .sheaf/, those just below this directory, and the latest; oldest
 * first. With an `input`, only those that it names, as for sheaf_run_find(). */
struct sheaf_names *catalog_list(struct sheaf_ctx *ctx, const char *input);

/* Of sheaf's own files in a run's directory. */
struct footprint {
    int64_t bytes;
    double age; /* seconds since one of them changed */
};
struct footprint catalog_measure(const char *directory);
/* NULL if it had none. */
const char *catalog_template(const struct sheaf_run *run);

/* removal.c: removes sheaf's own files, and then the directory if that is empty. Returns 1 if it
 * is gone, or 0 if other files keep it. A live run is refused. */
int catalog_remove(struct sheaf_ctx *ctx, const char *directory);

/* piped.c */
bool is_piped_file(const char *path);

#endif
