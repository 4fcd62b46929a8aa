/* Starting a worker under a lease. */
#include "job.h"
#include "lease.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sheaf/stream.h>
#include <stdio.h>
#include <unistd.h>

/* A renewal comes each second. sheaf cancel waits three minutes for workers to go. */
enum { SHORTEST_LEASE = 3, LONGEST_LEASE = 50 };

/* The renewer may hang in the file system, so another process keeps the time, with builtins alone.
 * The worker may hang there too, even as it dies, so its children are told directly: as when a
 * scheduler signals a whole job, they end the tasks. The count only grows, so writing it needs no
 * truncation that a reader could see. */
static const char keep_lease[] =
    "sheaf_renew() {\n"
    "    trap '' HUP INT TERM USR1 USR2\n"
    "    while sleep 1; kill -0 $$; do\n"
    "        true <\"$sheaf_dir\"\n"
    "        test ! -e \"$sheaf_file.lost\" || return\n"
    "        test -e \"$sheaf_file.host\" &&\n"
    "            echo $((++sheaf_beat)) 1<>\"$sheaf_file.beat\" &&\n"
    "            read -r sheaf_stored <\"$sheaf_file.beat\" &&\n"
    "            test \"$sheaf_stored\" = $sheaf_beat || continue\n"
    "        test -e \"$sheaf_dir/cancelled\" && sheaf_word=stop || sheaf_word=go\n"
    "        echo $sheaf_word || return\n"
    "    done\n"
    "}\n"
    "sheaf_guard() {\n"
    "    trap '' HUP INT TERM USR1 USR2\n"
    "    while read -r -t $sheaf_lease sheaf_word; do\n"
    "        test $sheaf_word = go && continue\n"
    "        kill -TERM $sheaf_pid\n"
    "        ((++sheaf_asked < sheaf_lease)) || break\n"
    "    done\n"
    "    kill -STOP $sheaf_pid\n"
    "    for sheaf_stat in /proc/[0-9]*/stat; do\n"
    "        read -r sheaf_line <$sheaf_stat || continue\n"
    "        set -- ${sheaf_line##*) }\n"
    "        test \"$2\" != $sheaf_pid || kill -TERM \"${sheaf_line%% *}\"\n"
    "    done\n"
    "    kill -KILL $sheaf_pid\n"
    "}\n"
    "sheaf_renew </dev/null | sheaf_guard &\n"
    "sheaf_guard_pid=$!\n";

static uint32_t lease_seconds(const struct sheaf_ctx *ctx)
{
    return (uint32_t)(sheaf_option_real(ctx, "lease") + 0.999);
}

int lease_check_option(struct sheaf_ctx *ctx)
{
    if (lease_seconds(ctx) < SHORTEST_LEASE || lease_seconds(ctx) > LONGEST_LEASE)
        return sheaf_option_fail(ctx, "lease", "must be from %d to %d seconds", SHORTEST_LEASE,
                                 LONGEST_LEASE);
    return 0;
}

static int write_record(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                        uint32_t number, const char *suffix, const char *line)
{
    SHEAF_AUTOFREE char *path =
        sheaf_asprintf(ctx, "%s/%u.%s", campaign->directory, number, suffix);
    struct sheaf_output *out = path ? sheaf_output_open(ctx, path) : NULL;
    if (!out)
        return -1;
    sheaf_output_printf(out, "%s\n", line);
    return sheaf_output_close(out);
}

int lease_grant(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign, uint32_t number,
                const struct berth *berth)
{
    char line[RECORD_SIZE];
    snprintf(line, sizeof line, "%u %s", lease_seconds(ctx), berth->host);
    return write_record(ctx, campaign, number, "host", line);
}

/* A script that starts late may find that it has been given up. */
void lease_add_script(struct sheaf_ctx *ctx, struct sheaf_text *script,
                      const struct sheaf_campaign *campaign, const struct sheaf_batch *batch,
                      uint32_t number, const struct berth *berth)
{
    char identity[256];
    snprintf(identity, sizeof identity, "%u 0 %s %u %u %" PRId64 " %.0f", number, berth->host,
             berth->cores, berth->gpus, berth->memory, berth->time_left);
    job_add_arrival(script, campaign, batch, sheaf_show_integer(number).text);
    sheaf_text_printf(script,
                      "cd /\n"
                      "exec >/dev/null 2>&1\n"
                      "sheaf_file=$sheaf_dir/$sheaf_worker sheaf_lease=%u\n"
                      "(set -C; echo 0 >\"$sheaf_file.beat\") || exit\n"
                      "test ! -e \"$sheaf_file.lost\" || exit\n",
                      lease_seconds(ctx));
    job_add_start(ctx, script, campaign, batch, identity);
    sheaf_text_add(script, keep_lease);
    job_add_wait(script);
    sheaf_text_add(script, "kill -KILL $sheaf_guard_pid\n"
                           "echo $sheaf_status >\"$sheaf_file.end\"\n");
}

void lease_add_revoking(struct sheaf_text *script)
{
    sheaf_text_printf(script,
                      "(set -C; : >\"$sheaf_dir/$sheaf_worker.beat\") 2>/dev/null &&\n"
                      "    echo %d >\"$sheaf_dir/$sheaf_worker.end\"\n",
                      EXIT_NOT_STARTED);
}

int lease_revoke(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign, uint32_t number)
{
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/%u.beat", campaign->directory, number);
    if (!path)
        return -1;
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno == EEXIST ? 0 : sheaf_fail_system(ctx, errno, "%s", path);
    close(fd);
    return write_record(ctx, campaign, number, "end", sheaf_show_integer(EXIT_NOT_STARTED).text);
}
