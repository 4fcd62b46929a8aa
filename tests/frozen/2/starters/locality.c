/* Try it: SHEAF_PLUGIN_PATH=. sheaf locate Makefile --locality mine,host=node1 */
#include <sheaf/locality.h>
#include <string.h>
#include <sys/stat.h>

/* Say nothing of a file that is missing: the host reports it. */
static int locate(struct sheaf_ctx *ctx, const char *const *paths, uint32_t count,
                  struct sheaf_blocks *blocks)
{
    const char *host = sheaf_option_text(ctx, "host");
    for (uint32_t file = 0; file < count; file++) {
        struct stat status;
        if (stat(paths[file], &status) < 0)
            continue;
        if (sheaf_block_add(blocks, file, 0, status.st_size) < 0 ||
            sheaf_block_add_host(blocks, host, strlen(host)) < 0)
            return -1;
    }
    return 0;
}

static const struct sheaf_option options[] = {
    {"host", SHEAF_TEXT, "localhost", "The host that holds every file"}, {0}};
static const struct sheaf_locality ops = {.locate = locate};
SHEAF_LOCALITY(ops, .name = "mine", .summary = "All files are on one host", .options = options);
