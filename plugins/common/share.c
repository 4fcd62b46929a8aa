#include "share.h"
#include "enclosing.h"
#include "words.h"
#include <sheaf/stream.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool is_this_host(const char *name)
{
    char own[256] = "";
    gethostname(own, sizeof own - 1);
    size_t length = strcspn(own, ".");
    return strcspn(name, ". ") == length && strncasecmp(name, own, length) == 0;
}

/* A line begins with a host and its slots in one queue. */
static bool read_share(const char *line, struct share *share)
{
    int end = 0;
    sscanf(line, "%63[-._a-zA-Z0-9]%n", share->host, &end);
    share->cores = end > 0 && line[end] == ' ' ? leading_number(line + end) : 0;
    return share->cores > 0 && *line != '-';
}

struct share *gridengine_shares(struct sheaf_ctx *ctx, size_t *count)
{
    const char *path = getenv("PE_HOSTFILE");
    struct sheaf_input *in = sheaf_input_open(ctx, path ? path : "$PE_HOSTFILE");
    struct share *shares = NULL, share;
    size_t capacity = 0;
    char *line;
    *count = 0;
    while (in && sheaf_input_line(in, &line) > 0 &&
           SHEAF_RESERVE(ctx, shares, capacity, *count + 1) == 0) {
        if (!read_share(line, &share)) {
            sheaf_fail_at(ctx, path, sheaf_input_line_number(in), "expected a host and its slots");
            break;
        }
        size_t i = 0;
        while (i < *count && strcmp(shares[i].host, share.host) != 0)
            i++;
        if (i < *count)
            shares[i].cores += share.cores;
        else
            shares[(*count)++] = share;
    }
    sheaf_input_close(in);
    if (*count > 0 && !sheaf_fault(ctx))
        return shares;
    sheaf_fail(ctx, "%s names no host", path);
    free(shares);
    return NULL;
}

/* On the job's first host NSLOTS counts those of all hosts. The others have no file. */
static uint32_t gridengine_cores(struct sheaf_ctx *ctx)
{
    uint32_t cores = leading_number(getenv("NSLOTS"));
    size_t count;
    SHEAF_AUTOFREE struct share *shares =
        getenv("PE_HOSTFILE") ? gridengine_shares(ctx, &count) : NULL;
    sheaf_recover(ctx);
    for (size_t i = 0; shares && i < count; i++)
        if (is_this_host(shares[i].host) && shares[i].cores < cores)
            cores = shares[i].cores;
    return cores;
}

/* The list is each host and its cores. The job's script runs on the first. */
static uint32_t lsf_cores(void)
{
    const char *at = getenv("LSB_MCPU_HOSTS");
    uint32_t first = 0;
    while (at && *(at += strspn(at, " "))) {
        char *end;
        uint32_t cores = (uint32_t)strtoul(at + strcspn(at, " "), &end, 10);
        if (is_this_host(at))
            return cores;
        first = first ? first : cores;
        at = end;
    }
    return first ? first : leading_number(getenv("LSB_DJOB_NUMPROC"));
}

uint32_t enclosing_cores(struct sheaf_ctx *ctx)
{
    if (in_gridengine_job())
        return gridengine_cores(ctx);
    if (getenv("PBS_JOBID"))
        return leading_number(getenv("NCPUS"));
    return getenv("LSB_JOBID") ? lsf_cores() : 0;
}
