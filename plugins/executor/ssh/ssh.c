/* Workers on machines that ssh can log in to, one on each. They hold leases, so once they have been
 * started nobody needs to reach their hosts. */
#include "ssh.h"
#include "../../common/enclosing.h"
#include <string.h>

enum { OVERHEAD = 2 }; /* seconds */

static int describe(struct sheaf_ctx *ctx, struct sheaf_site *site)
{
    struct ssh *ssh = sheaf_state(ctx);
    if (read_hosts(ctx, NULL) < 0)
        return -1;
    for (size_t i = 0; i < ssh->count; i++)
        ssh->hosts[i].is_called = true;
    free(ssh->nodes);
    if (!(ssh->nodes = sheaf_alloc(ctx, ssh->count, sizeof *ssh->nodes)) ||
        probe_hosts(ctx, "", NULL) < 0)
        return -1;
    for (const struct host *host = ssh->hosts; host < ssh->hosts + ssh->count; host++) {
        const struct berth *berth = &host->berth;
        if (!host->is_ready)
            continue;
        ssh->nodes[site->node_count++] = (struct sheaf_node){.chosen = true,
                                                             .exclusive = true,
                                                             .cores = berth->cores,
                                                             .gpus = berth->gpus,
                                                             .memory = berth->memory};
        /* Bundles are made for the smallest. A larger host runs several. */
        if (site->job_cores == 0 || berth->cores < site->job_cores)
            site->job_cores = berth->cores;
    }
    site->nodes = ssh->nodes;
    site->slots = site->most_slots = (uint32_t)site->node_count;
    site->overhead = OVERHEAD;
    site->pull_only = site->fills_nodes = true;
    return report_hosts(ctx, site->slots == 0);
}

static int identify(struct sheaf_ctx *ctx, const struct sheaf_campaign *campaign,
                    struct sheaf_self *self)
{
    (void)campaign;
    self->keeps_watch = true;
    return job_identify(ctx, &((struct ssh *)sheaf_state(ctx))->identity, self);
}

static int add_hosts(struct sheaf_ctx *ctx, struct sheaf_names *names)
{
    const struct ssh *ssh = sheaf_state(ctx);
    if (read_hosts(ctx, NULL) < 0)
        return -1;
    for (const struct host *host = ssh->hosts; host < ssh->hosts + ssh->count; host++)
        if (sheaf_names_add(names, host->berth.host, strlen(host->berth.host)) == SHEAF_NONE)
            return -1;
    return 0;
}

static int open_ssh(struct sheaf_ctx *ctx)
{
    struct ssh *ssh = sheaf_state(ctx);
    return lease_check_option(ctx) < 0 ? -1 : read_extra(ctx, &ssh->extra);
}

static void close_ssh(struct sheaf_ctx *ctx)
{
    struct ssh *ssh = sheaf_state(ctx);
    for (size_t i = 0; i < ssh->count; i++) {
        sheaf_text_free(&ssh->hosts[i].script);
        sheaf_command_free(&ssh->hosts[i].call);
    }
    sheaf_text_free(&ssh->extra);
    free(ssh->hosts);
    free(ssh->nodes);
}

static const struct sheaf_option options[] = {
    {"hosts", SHEAF_TEXT, NULL,
     "Hosts separated by colons; or @FILE, with a host and optionally its cores on each line"},
    {"cores", SHEAF_COUNT, NULL, "The most cores to use on a host, unless the file gives its own"},
    {"setup", SHEAF_TEXT, NULL, "A bash command to run before each worker, such as module load"},
    {"extra", SHEAF_TEXT, NULL, "More options for ssh, quoted as in a shell"},
    LEASE_OPTION("How long a worker goes on without reaching the run directory"),
    {"timeout", SHEAF_DURATION, "30s", "How long one call of ssh may take"},
    {0},
};

static const struct sheaf_executor operations = {
    .describe = describe,
    .submit = ssh_submit,
    .list = lease_list,
    .cancel = lease_cancel,
    .identify = identify,
    .hosts = add_hosts,
    .withholds = describes_enclosing_job,
};

SHEAF_EXECUTOR(operations, .name = "ssh", .summary = "Run on a few machines, reached by ssh",
               .options = options, .state_size = sizeof(struct ssh), .open = open_ssh,
               .close = close_ssh);
