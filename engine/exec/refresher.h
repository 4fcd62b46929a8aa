/* Lets a task see what other hosts have written. A file system's client may remember for a minute
 * that a name was absent, or which file it was, unless the name's own directory is opened. */
#ifndef ENGINE_EXEC_REFRESHER_H
#define ENGINE_EXEC_REFRESHER_H

#include <sheaf/collections.h>
#include <sheaf/text.h>
#include <sheaf/workflow.h>

/* Set `ctx` and zero the rest. It does nothing before the first refresher_doubt(). */
struct refresher {
    struct sheaf_ctx *ctx;
    struct sheaf_names *fresh; /* the directories that have been refreshed since then */
    unsigned guesses;          /* how many more paths may be tried as directories themselves */
    const char *directory;     /* of the task at hand, if it has one of its own */
    struct sheaf_text word, path;
};

/* Says that another host may have written anywhere, up to now. */
int refresher_doubt(struct refresher *refresher);
/* Refreshes the working directory, and those that lead to a task's files and to the paths in its
 * command. Each costs one call to the server for each doubt, however many tasks name it. */
int refresher_prepare(struct refresher *refresher, const char *home,
                      const struct sheaf_workflow *flow, uint32_t task);
void refresher_free(struct refresher *refresher);

#endif
