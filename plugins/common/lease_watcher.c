/* Listing and cancelling workers that hold leases. No two hosts' clocks are ever compared. */
#include "job.h"
#include "lease.h"
#include "words.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sheaf/stream.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* One for a renewal to be reported, one for the next to be missed, and one for tasks to end. */
enum { LEASES_TO_WAIT = 3 };

struct watch {
    struct sheaf_ctx *ctx;
    const struct sheaf_campaign *campaign;
    char *path; /* of this boot's file */
    /* For each worker a newline, its number, its count and when that was first seen. */
    struct sheaf_text before, now;
};

static int64_t milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static int mark(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign, const char *name)
{
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/%s", campaign->directory, name);
    int fd = path ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666) : -1;
    int result = fd >= 0 && write(fd, "\n", 1) == 1 ? 0 : -1;
    if (result < 0 && path)
        sheaf_fail_system(ctx, errno, "%s", path);
    if (fd >= 0)
        close(fd);
    return result;
}

static int read_whole(struct sheaf_ctx *ctx, const char *path, struct sheaf_text *text)
{
    struct sheaf_input *in = sheaf_input_open(ctx, path);
    const char *bytes;
    ssize_t length = -1;
    while (in && (length = sheaf_input_chunk(in, &bytes)) > 0)
        sheaf_text_add_bytes(text, bytes, (size_t)length);
    sheaf_input_close(in);
    return length < 0 || !sheaf_text_get(ctx, text) ? -1 : 0;
}

/* Without the file, the wait only begins anew. */
static int recall(struct watch *watch)
{
    struct sheaf_ctx *ctx = watch->ctx;
    SHEAF_AUTOTEXT struct sheaf_text boot = {0};
    if (read_whole(ctx, "/proc/sys/kernel/random/boot_id", &boot) < 0 ||
        !(watch->path = sheaf_asprintf(ctx, "%s/seen.%.36s", watch->campaign->directory,
                                       sheaf_text_get(ctx, &boot))))
        return -1;
    if (read_whole(ctx, watch->path, &watch->before) < 0) {
        sheaf_recover(ctx);
        sheaf_text_clear(&watch->before);
    }
    return 0;
}

/* Whoever only looks at a run may not be allowed to write to it. */
static void remember(struct watch *watch)
{
    struct sheaf_output *out = sheaf_output_open(watch->ctx, watch->path);
    if (out) {
        sheaf_output_write(out, watch->now.data, watch->now.length);
        sheaf_output_close(out);
    }
    sheaf_recover(watch->ctx);
}

static int read_record(const struct watch *watch, uint32_t number, const char *suffix,
                       char record[RECORD_SIZE])
{
    char name[32];
    snprintf(name, sizeof name, "%u.%s", number, suffix);
    return job_read_record(watch->ctx, watch->campaign, name, record);
}

/* Returns for how many milliseconds the worker's count is known to have stood still, or -1. Reading
 * may take long, so the span runs from after the first reading until before this one. */
static int64_t silence_of(struct watch *watch, uint32_t number)
{
    char beat[RECORD_SIZE], key[RECORD_SIZE + 16];
    int64_t asked = milliseconds();
    if (read_record(watch, number, "beat", beat) < 0)
        return -1;
    snprintf(key, sizeof key, "\n%u %u ", number, leading_number(beat));
    const char *known = watch->before.length ? strstr(watch->before.data, key) : NULL;
    int64_t since = known ? strtoll(known + strlen(key), NULL, 10) : milliseconds();
    sheaf_text_printf(&watch->now, "%s%" PRId64, key, since);
    return asked > since ? asked - since : 0;
}

/* Returns 1 if the worker is lost. */
static int judge_lease(struct watch *watch, const struct sheaf_worker *worker, uint32_t lease)
{
    char record[RECORD_SIZE];
    int lost = read_record(watch, worker->number, "lost", record);
    int64_t silence = lost == 0 ? silence_of(watch, worker->number) : 0;
    if (lost != 0 || silence < (int64_t)LEASES_TO_WAIT * lease * 1000)
        return silence < 0 ? -1 : lost;
    sheaf_warn(watch->ctx, "%s has been silent for %s; its tasks will run again", worker->host,
               sheaf_show_duration((double)silence / 1000).text);
    snprintf(record, sizeof record, "%u.lost", worker->number);
    return mark(watch->ctx, watch->campaign, record) < 0 ? -1 : 1;
}

static int add_worker(struct watch *watch, uint32_t number, struct sheaf_listing *listing)
{
    char grant[RECORD_SIZE], end[RECORD_SIZE];
    int ended =
        read_record(watch, number, "host", grant) < 0 ? -1 : read_record(watch, number, "end", end);
    struct sheaf_worker *worker = ended < 0 ? NULL : listing->add(listing);
    if (!worker)
        return -1;
    const char *host = strchr(grant, ' ');
    if (!host || leading_number(grant) == 0)
        return sheaf_fail_system(watch->ctx, 0, "%s/%u.host is damaged", watch->campaign->directory,
                                 number);
    worker->number = number;
    worker->exit_status = (int)leading_number(end);
    snprintf(worker->id, sizeof worker->id, "%u", number);
    snprintf(worker->host, sizeof worker->host, "%s", host + 1);

    int lost = ended ? 0 : judge_lease(watch, worker, leading_number(grant));
    worker->state = ended || lost ? SHEAF_WORKER_ENDED : SHEAF_WORKER_RUNNING;
    if (lost > 0) {
        worker->fate = SHEAF_FATE_NODE_LOST;
        snprintf(worker->reason, sizeof worker->reason, "its lease ran out");
    }
    return lost < 0 ? -1 : 0;
}

static int is_grant(const struct dirent *entry)
{
    size_t digits = strspn(entry->d_name, "0123456789");
    return digits > 0 && strcmp(entry->d_name + digits, ".host") == 0;
}

int lease_list(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
               struct sheaf_listing *listing)
{
    struct dirent **grants;
    int count = scandir(campaign->directory, &grants, is_grant, NULL);
    if (count < 0)
        return sheaf_fail_system(ctx, errno, "%s", campaign->directory);
    struct watch watch = {.ctx = ctx, .campaign = campaign};
    int result = recall(&watch);
    for (int i = 0; i < count; i++) {
        if (result == 0)
            result = add_worker(&watch, leading_number(grants[i]->d_name), listing);
        free(grants[i]);
    }
    if (result == 0 && watch.now.length > 0 && !watch.now.failed)
        remember(&watch);
    free(grants);
    free(watch.path);
    sheaf_text_free(&watch.before);
    sheaf_text_free(&watch.now);
    return result;
}

/* With `ids`, only workers that wait are to be removed, and none ever does. */
int lease_cancel(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                 const char *const *ids, size_t count)
{
    (void)count;
    return ids ? 0 : mark(ctx, campaign, "cancelled");
}
