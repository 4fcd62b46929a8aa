/* Running bash on the hosts. A script goes by standard input, so no login shell parses it. */
#include "ssh.h"
#include <string.h>
#include <unistd.h>

#define REPLY "\nsheaf-host "
enum { CALLS_AT_ONCE = 32, TRIES = 3 };

/* Whatever a profile prints comes before the reply. nproc would heed OpenMP's variables. */
static const char measure[] = "shopt -s nullglob\n"
                              "unset OMP_NUM_THREADS OMP_THREAD_LIMIT\n"
                              "set -- /dev/nvidia[0-9]*\n"
                              "read -r _ sheaf_kib _ </proc/meminfo\n"
                              "echo \"" REPLY "$(nproc) $# $sheaf_kib\"\n";

/* A worker may not be able to log in anywhere, but its own host needs no ssh. Of an option that is
 * given twice, ssh takes the first. */
void add_call(struct sheaf_ctx *ctx, const struct host *host, struct sheaf_command *command)
{
    const struct ssh *ssh = sheaf_state(ctx);
    if (strcmp(host->berth.host, ssh->identity.host) != 0) {
        SHEAF_COMMAND_ADD(command, "ssh");
        if (ssh->extra.length > 0)
            sheaf_text_add_bytes(&command->words, ssh->extra.data, ssh->extra.length);
        SHEAF_COMMAND_ADD(command, "-T", "-x", "-o", "BatchMode=yes", "-o", "ConnectTimeout=10",
                          "--", host->berth.host);
    }
    SHEAF_COMMAND_ADD(command, "/bin/bash");
}

/* A server with too many logins under way drops the next, before anything has run. */
static bool was_turned_away(const struct host *host)
{
    static const char *const dropped[] = {"_exchange_identification", NULL};
    return host->call.status == 255 && sheaf_command_said(&host->call, dropped);
}

static int call_some(struct sheaf_ctx *ctx, struct host *hosts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (hosts[i].is_called && sheaf_command_start(ctx, &hosts[i].call) < 0)
            return -1;
    for (size_t i = 0; i < count; i++)
        if (hosts[i].is_called && sheaf_command_wait(ctx, &hosts[i].call) < 0)
            return -1;
    for (int tries = 1; tries < TRIES; tries++) {
        bool has_paused = false;
        for (size_t i = 0; i < count; i++) {
            if (!hosts[i].is_called || !was_turned_away(&hosts[i]))
                continue;
            if (!has_paused)
                usleep((useconds_t)tries * 300000);
            has_paused = true;
            if (sheaf_command_run(ctx, &hosts[i].call) < 0)
                return -1;
        }
    }
    return 0;
}

int call_hosts(struct sheaf_ctx *ctx, char *const *environment)
{
    struct ssh *ssh = sheaf_state(ctx);
    for (struct host *host = ssh->hosts; host < ssh->hosts + ssh->count; host++) {
        if (!host->is_called)
            continue;
        sheaf_command_free(&host->call);
        host->call = (struct sheaf_command){.environment = environment,
                                            .input = sheaf_text_get(ctx, &host->script),
                                            .time_limit = sheaf_option_real(ctx, "timeout")};
        add_call(ctx, host, &host->call);
        if (!host->call.input)
            return -1;
    }
    for (size_t first = 0; first < ssh->count; first += CALLS_AT_ONCE) {
        size_t left = ssh->count - first;
        if (call_some(ctx, ssh->hosts + first, left < CALLS_AT_ONCE ? left : CALLS_AT_ONCE) < 0)
            return -1;
    }
    return 0;
}

static bool read_reply(struct sheaf_ctx *ctx, struct host *host)
{
    char *at = host->call.status == 0 ? strstr(host->call.output.data, REPLY) : NULL;
    if (!at)
        return false;
    struct berth *berth = &host->berth;
    uint32_t most = (uint32_t)sheaf_option_integer(ctx, "cores");
    berth->cores = (uint32_t)strtoul(at + strlen(REPLY), &at, 10);
    berth->gpus = (uint32_t)strtoul(at, &at, 10);
    berth->memory = (int64_t)leading_number(at) << 10;
    if (host->stated_cores)
        berth->cores = host->stated_cores;
    else if (most && berth->cores > most)
        berth->cores = most;
    return berth->cores > 0 && berth->memory > 0;
}

int probe_hosts(struct sheaf_ctx *ctx, const char *check, char *const *environment)
{
    struct ssh *ssh = sheaf_state(ctx);
    for (struct host *host = ssh->hosts; host < ssh->hosts + ssh->count; host++) {
        sheaf_text_clear(&host->script);
        if (host->is_called)
            sheaf_text_printf(&host->script, "%s%s", check, measure);
    }
    if (call_hosts(ctx, environment) < 0)
        return -1;
    for (struct host *host = ssh->hosts; host < ssh->hosts + ssh->count; host++) {
        host->is_ready = host->is_called && read_reply(ctx, host);
        if (host->is_called)
            host->failed_at = host->is_ready ? 0 : time(NULL);
    }
    return 0;
}

void explain_host(const struct host *host, struct sheaf_text *text)
{
    sheaf_text_printf(text, "%s: ", host->berth.host);
    if (host->call.status == SHEAF_EXIT_NO_DIRECTORY)
        sheaf_text_add(text, "it cannot see or write to the run directory; choose one on a shared "
                             "file system with -d");
    else if (host->call.status == 0)
        sheaf_text_add(text, "it did not give its cores and memory; it must run Linux");
    else
        sheaf_command_explain(&host->call, text);
    if (host->call.status == 255 && access(host->berth.host, F_OK) == 0)
        sheaf_text_printf(text, " (if it is a file of hosts, write @%s)", host->berth.host);
}

int report_hosts(struct sheaf_ctx *ctx, bool is_fatal)
{
    const struct ssh *ssh = sheaf_state(ctx);
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    for (const struct host *host = ssh->hosts; host < ssh->hosts + ssh->count; host++) {
        if (!host->is_called || host->is_ready)
            continue;
        if (!is_fatal)
            sheaf_text_clear(&text);
        sheaf_text_add(&text, text.length ? "; " : "");
        explain_host(host, &text);
        if (!sheaf_text_get(ctx, &text))
            return -1;
        if (!is_fatal)
            sheaf_warn(ctx, "leaving out %s", text.data);
    }
    if (!is_fatal)
        return 0;
    return sheaf_fail_system(ctx, 0, "no host can take a worker: %s",
                             text.length ? text.data : "none that answers is large enough");
}
