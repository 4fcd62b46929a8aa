/* Making and removing RUN/added/. It appears whole, and only its user can write to it. */
#include "engine/added/docket.h"
#include "engine/rundir/layout.h"
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "sheaf added tasks 1\n"

static int write_first_record(struct sheaf_ctx *ctx, const char *path,
                              const struct charter *charter, struct bytes environment)
{
    SHEAF_AUTOTEXT struct sheaf_text record = {0};
    record_add(&record,
               (struct entry){.type = ENTRY_CHARTER, .bytes = environment, .charter = *charter});
    struct pages pages;
    struct bytes written;
    bool is_stored = pages_open(ctx, &pages, path) > 0 && sheaf_text_get(ctx, &record) &&
                     pages_append(&pages, bytes_of(&record), &written) > 0 &&
                     pages_sync(&pages) == 0;
    pages_close(&pages);
    return is_stored ? 0 : -1;
}

static int furnish(struct sheaf_ctx *ctx, const char *path, const struct charter *charter,
                   struct bytes environment)
{
    SHEAF_AUTOFREE char *records = sheaf_asprintf(ctx, "%s/" DOCKET, path);
    if (!records)
        return -1;
    AUTOCLOSE_FD int fd = mkdir(path, 0755) < 0 ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    /* Records hold environments, which may hold secrets. */
    if (fd < 0 || mkdirat(fd, DOCKET, 0700) < 0 || mkdirat(fd, JOURNALS, 0755) < 0 ||
        mkdirat(fd, OUTPUTS, 0755) < 0 ||
        replace_file(fd, "about", MAGIC, strlen(MAGIC), 0644) < 0 || sync_directory(path) < 0)
        return sheaf_fail_system(ctx, errno, "cannot make %s", path);
    return write_first_record(ctx, records, charter, environment);
}

static bool is_ours(struct sheaf_ctx *ctx, const char *path)
{
    SHEAF_AUTOFREE char *about = sheaf_asprintf(ctx, "%s/about", path);
    return about && fresh_exists(AT_FDCWD, about) > 0 && file_begins_with(about, MAGIC);
}

int docket_create(struct sheaf_ctx *ctx, const char *run_path, const struct charter *charter,
                  struct bytes environment)
{
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/" ADDED, run_path);
    SHEAF_AUTOFREE char *draft =
        sheaf_asprintf(ctx, "%s/" ADDED ".%016" PRIx64, run_path, unique_number());
    if (!path || !draft)
        return -1;
    int result = furnish(ctx, draft, charter, environment);
    struct stat status;
    if (result == 0 && lstat(path, &status) < 0 && rename(draft, path) == 0)
        return sync_directory(run_path) < 0 ? sheaf_fail_system(ctx, errno, "%s", run_path) : 0;
    remove_tree(draft);
    if (result < 0 || is_ours(ctx, path))
        return result;
    return sheaf_fail_system(ctx, 0, "%s is in the way; sheaf needs that name for added tasks",
                             path);
}

int docket_erase(struct sheaf_ctx *ctx, const char *run_path)
{
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/" ADDED, run_path);
    SHEAF_AUTOFREE char *erased =
        sheaf_asprintf(ctx, "%s/" ADDED ".%016" PRIx64, run_path, unique_number());
    if (!path || !erased || !is_ours(ctx, path))
        return sheaf_fault(ctx) ? -1 : 0;
    if (rename(path, erased) < 0)
        return sheaf_fail_system(ctx, errno, "cannot remove %s", path);
    remove_tree(erased);
    return 0;
}
