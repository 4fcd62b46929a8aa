/* Blocks and addresses from the saved output of `hdfs fsck`, Hadoop 2 or 3:
 *
 *   /data/a 268435533 bytes, [replicated: replication=3, ]3 block(s):  OK
 *   0. BP-1-192.0.2.9-17:blk_1073741825_1001 len=134217728 repl=2 [NODE, NODE]
 *
 * Remarks on a file's health and the summary are skipped. */
#include "common/wanted.h"
#include <inttypes.h>
#include <sheaf/stream.h>
#include <string.h>

#define DIGITS "0123456789"
#define REMEDY "save all that `hdfs fsck PATH -files -blocks -locations` prints"

struct report {
    struct sheaf_ctx *ctx;
    struct wanted wanted;
    int64_t offset;      /* of the present file's next block */
    int64_t blocks_left; /* that its line promised */
    bool summary_seen;   /* since the last file */
    struct host_name *nodes;
    size_t capacity;
};

static char *find_last(char *text, const char *part)
{
    char *last = NULL;
    while ((text = strstr(text, part)))
        last = text++;
    return last;
}

/* Cuts " NUMBER" and all that follows from the text, given where the number ends. */
static bool cut_number(char *text, char *end, int64_t *number)
{
    if (!end)
        return false;
    *end = '\0';
    char *blank = strrchr(text, ' ');
    if (!blank || !sheaf_parse_integer(blank + 1, number))
        return false;
    *blank = '\0';
    return true;
}

static int check_file_is_whole(struct report *r)
{
    return r->blocks_left > 0 ? sheaf_fail(r->ctx, "the file above lacks blocks; " REMEDY) : 0;
}

/* The path is not quoted and may hold anything, so the line is taken apart from the right. */
static int take_file(struct report *r, char *line)
{
    size_t length = strlen(line);
    int64_t blocks, size;
    if ((length > 6 && strcmp(line + length - 6, " <dir>") == 0) ||
        !cut_number(line, find_last(line, " block(s)"), &blocks) ||
        !cut_number(line, find_last(line, " bytes,"), &size))
        return 0;
    if (check_file_is_whole(r) < 0 || wanted_select(&r->wanted, line) < 0)
        return -1;
    r->offset = 0;
    r->blocks_left = blocks;
    r->summary_seen = false;
    return blocks == 0 ? wanted_block(&r->wanted, 0, 0, NULL, 0) : 0;
}

/* The address in "DatanodeInfoWithStorage[ADDRESS,ID,DISK]", "/RACK/ADDRESS" or "ADDRESS". In an
 * erasure-coded group each comes after "blk_ID:". */
static struct host_name address_of(const char *node)
{
    static const char storage[] = "DatanodeInfoWithStorage[";
    if (strncmp(node, "blk_", 4) == 0 && strchr(node, ':'))
        node = strchr(node, ':') + 1;
    if (strncmp(node, storage, strlen(storage)) == 0)
        node += strlen(storage);
    else if (*node == '/')
        node = strrchr(node, '/') + 1;
    return (struct host_name){node, strcspn(node, ",(")};
}

/* Reads "[NODE, NODE]", and returns how many. */
static ssize_t take_nodes(struct report *r, char *list)
{
    char *end = list ? list + strlen(list) - 1 : NULL, *rest;
    if (!end || *end != ']')
        return sheaf_fail(r->ctx, "the block has no list of locations; " REMEDY);
    *end = '\0';
    size_t count = 0;
    for (char *node = strtok_r(list + 1, " ", &rest); node; node = strtok_r(NULL, " ", &rest)) {
        if (SHEAF_RESERVE(r->ctx, r->nodes, r->capacity, count + 1) < 0)
            return -1;
        r->nodes[count++] = address_of(node);
    }
    return (ssize_t)count;
}

static int take_block(struct report *r, char *line)
{
    if (r->blocks_left <= 0)
        return sheaf_fail(r->ctx, "a block that no file's line accounts for; " REMEDY);
    r->blocks_left--;
    char *number = strstr(line, " len="), *rest = number ? strchr(number + 1, ' ') : NULL;
    int64_t length, start = r->offset;
    if (rest)
        *rest++ = '\0';
    if (!rest || !sheaf_parse_integer(number + strlen(" len="), &length) || length < 0 ||
        __builtin_add_overflow(start, length, &r->offset))
        return sheaf_fail(r->ctx, "the block has no proper length; " REMEDY);
    ssize_t count = strstr(rest, "MISSING!") ? 0 : take_nodes(r, strchr(rest, '['));
    return count < 0 ? -1 : wanted_block(&r->wanted, start, length, r->nodes, (size_t)count);
}

static int take_line(struct report *r, char *line)
{
    size_t digits = strspn(line, DIGITS);
    if (*line == '/')
        return take_file(r, line);
    if (digits > 0 && strncmp(line + digits, ". ", 2) == 0)
        return take_block(r, line);
    if (strncmp(line + strspn(line, "."), "Status:", strlen("Status:")) != 0)
        return 0;
    r->summary_seen = true;
    return check_file_is_whole(r);
}

static int read_report(struct report *r, const char *path)
{
    struct sheaf_input *in = sheaf_input_open(r->ctx, path);
    if (!in)
        return -1;
    int more;
    for (char *line; (more = sheaf_input_line(in, &line)) > 0;)
        if (take_line(r, sheaf_trim(line)) < 0) {
            more = sheaf_fail_within(r->ctx, "%s:%" PRIu64, path, sheaf_input_line_number(in));
            break;
        }
    sheaf_input_close(in);
    if (more == 0 && !r->summary_seen)
        return sheaf_fail_at(r->ctx, path, 0, "it ends before the line \"Status:\"; " REMEDY);
    return more;
}

static int locate(struct sheaf_ctx *ctx, const char *const *paths, uint32_t count,
                  struct sheaf_blocks *blocks)
{
    const char *saved = sheaf_option_text(ctx, "file"), *mount = sheaf_option_text(ctx, "mount");
    if (!saved)
        return sheaf_fail(
            ctx, "locality \"hdfs-fsck\" needs saved output: --locality hdfs-fsck,file=FILE");
    struct report report = {.ctx = ctx};
    struct speller speller = {.ctx = ctx};
    int result = wanted_open(ctx, &report.wanted, count, blocks);
    for (uint32_t file = 0; file < count && result == 0; file++) {
        const char *path = speller_in_service(&speller, paths[file], mount);
        result = path ? wanted_add(&report.wanted, file, path) : -1;
    }
    if (result == 0)
        result = read_report(&report, saved);
    speller_free(&speller);
    wanted_free(&report.wanted);
    free(report.nodes);
    return result;
}

static const struct sheaf_option options[] = {
    {"file", SHEAF_TEXT, NULL, "What `hdfs fsck PATH -files -blocks -locations` printed"},
    MOUNT_OPTION,
    {0},
};
static const struct sheaf_locality ops = {.locate = locate};
SHEAF_LOCALITY(ops, .name = "hdfs-fsck", .summary = "The saved output of hdfs fsck",
               .options = options);
