#include "engine/run/added/charter.h"
#include "engine/rundir/layout.h"
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "sheaf charter 1\n"

int charter_draw_up(struct stored_charter *stored, const struct planner *planner, bool has_input)
{
    struct sheaf_ctx *ctx = planner->ctx;
    struct dispatch_settings dispatch = dispatch_settings(ctx);
    sheaf_text_clear(&stored->storage);
    if (campaign_describe(ctx, sheaf_name(planner->executor), planner->site.allocation,
                          &stored->storage) < 0)
        return -1;
    stored->charter = (struct charter){
        .about = bytes_of(&stored->storage),
        .slots = planner->goal.slots,
        .job_cores = planner->goal.job_cores,
        .attempts = dispatch.attempts,
        .overhead = sheaf_microseconds(planner->goal.overhead),
        .job_time = sheaf_microseconds(planner->goal.job_time),
        .linger = sheaf_microseconds(sheaf_option_real(settings(ctx, SECTION_RUN), "linger")),
        .poll = sheaf_microseconds(dispatch.poll),
        .has_workers = executor_has_workers(planner->executor),
        .has_input = has_input};
    return 0;
}

static void code_stored(struct coder *coder, struct stored_charter *stored)
{
    code_charter(coder, &stored->charter);
    code_flag(coder, &stored->is_cancelled);
    code_text(coder, stored->writer, sizeof stored->writer);
}

int charter_store(struct sheaf_ctx *ctx, const char *run_path, struct stored_charter *stored)
{
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/" CHARTER, run_path);
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    owner_describe_self(run_path, stored->writer);
    sheaf_text_add(&text, MAGIC);
    code_stored(&(struct coder){.out = &text}, stored);
    struct stat status;
    if (!path || !sheaf_text_get(ctx, &text))
        return -1;
    if (lstat(path, &status) == 0 && !file_begins_with(path, MAGIC))
        return 0;
    if (replace_file(AT_FDCWD, path, text.data, text.length, 0644) < 0)
        return sheaf_fail_system(ctx, errno, "cannot write %s", path);
    return 0;
}

/* It names programs to run, so only this user's own will do. */
int charter_load(struct sheaf_ctx *ctx, const char *run_path, struct stored_charter *stored)
{
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/" CHARTER, run_path);
    AUTOCLOSE_FD int fd = path ? fresh_open_latest(AT_FDCWD, path) : -1;
    struct sheaf_text *text = &stored->storage;
    struct stat status;
    if (fd < 0 || !file_begins_with(path, MAGIC))
        return path ? 0 : -1;
    sheaf_text_clear(text);
    if (fstat(fd, &status) < 0 || read_rest(fd, text) < 0)
        return sheaf_fail_system(ctx, errno, "cannot read %s", path);
    if (status.st_uid != geteuid())
        return sheaf_fail_system(ctx, 0, "%s is another user's run; only they can add to it",
                                 run_path);
    struct coder coder = {.failed = text->length < strlen(MAGIC)};
    if (!coder.failed)
        coder.in = (struct bytes){text->data + strlen(MAGIC), text->length - strlen(MAGIC)};
    code_stored(&coder, stored);
    return coder.failed
               ? sheaf_fail_system(
                     ctx, 0, "%s is damaged; sheaf open with the run's settings writes it anew",
                     path)
               : 1;
}

void charter_remove(struct sheaf_ctx *ctx, const char *run_path)
{
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/" CHARTER, run_path);
    if (path && file_begins_with(path, MAGIC))
        unlink(path);
}

int charter_remember(struct sheaf_ctx *ctx, const char *run_path, struct sheaf_text *bytes)
{
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/" CHARTER, run_path);
    if (path && file_begins_with(path, MAGIC) && read_file(path, bytes) < 0)
        return sheaf_fail_system(ctx, errno, "cannot read %s", path);
    return path ? 0 : -1;
}

void charter_put_back(struct sheaf_ctx *ctx, const char *run_path, const struct sheaf_text *bytes)
{
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/" CHARTER, run_path);
    if (path && bytes->length > 0)
        replace_file(AT_FDCWD, path, bytes->data, bytes->length, 0644);
    else
        charter_remove(ctx, run_path);
}

bool charters_differ(const struct charter *left, const struct charter *right)
{
    return !bytes_equal(left->about, right->about) || left->slots != right->slots ||
           left->job_cores != right->job_cores || left->job_time != right->job_time;
}

void charter_adopt(struct charter *charter, const char *run_path)
{
    struct stat status = {0};
    stat(run_path, &status);
    charter->inode = status.st_ino;
    snprintf(charter->campaign, sizeof charter->campaign, "sheaf-%010" PRIx64,
             unique_number() >> 24);
}

struct campaign *charter_campaign(const struct docket *docket)
{
    const struct tally *tally = &docket->tally;
    return campaign_from(
        docket->ctx, sheaf_asprintf(docket->ctx, "%s/%s", docket->path, tally->charter.campaign),
        &tally->about, &tally->environment);
}
