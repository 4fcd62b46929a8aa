/* The waiting side of lending a slot. */
#include "core/base/system.h"
#include "engine/run/added/added.h"
#include <poll.h>
#include <sys/param.h>

/* A guest may take a moment to find the docket. Later, one that is not there has left. */
enum { JOINING_PATIENCE = 5 * SHEAF_SECOND, LONGEST_PAUSE_MS = 100 };

int loan_begin(struct sheaf_ctx *ctx, const char *run_path)
{
    SHEAF_AUTOFREE char *real = realpath(run_path, NULL);
    struct caller caller = real ? caller_of_self(real) : (struct caller){0};
    if (!caller.member)
        return 0;
    struct docket *docket = docket_ensure(ctx, run_path, DOCKET_RECENT);
    int result =
        docket ? docket_note(docket, (struct entry){.type = ENTRY_LEND, .caller = caller}) : -1;
    docket_close(docket);
    return result < 0 ? -1 : 1;
}

static int hear_grant(void *awaited, const struct entry *entry)
{
    if (entry->type == ENTRY_GRANT && entry->key == *(uint64_t *)awaited)
        *(uint64_t *)awaited = 0;
    return 0;
}

static int reclaim(struct docket *docket, int stop_fd)
{
    struct caller caller = caller_of_self(docket->run_path);
    uint64_t awaited = unique_number() | 1;
    docket->hear = hear_grant;
    docket->listener = &awaited;
    int result = docket_note(
        docket, (struct entry){.type = ENTRY_RECLAIM, .key = awaited, .caller = caller});
    for (int64_t began = steady_clock(); result >= 0 && awaited;) {
        int64_t waited = steady_clock() - began;
        if (waited > JOINING_PATIENCE && !docket_member(docket, caller.member))
            break;
        if (poll(&(struct pollfd){stop_fd, POLLIN, 0}, 1,
                 (int)MIN(1 + waited / 10000, LONGEST_PAUSE_MS)) > 0)
            break;
        result = docket_read(docket);
    }
    docket->hear = NULL;
    docket->listener = NULL;
    return result;
}

int loan_end(struct sheaf_ctx *ctx, const char *run_path, int stop_fd)
{
    struct docket *docket;
    int result = docket_open(ctx, run_path, DOCKET_RECENT, &docket);
    if (result > 0)
        result = reclaim(docket, stop_fd);
    docket_close(docket);
    return result < 0 ? -1 : 0;
}
