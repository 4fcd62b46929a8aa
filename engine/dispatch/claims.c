#include "engine/dispatch/claims.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *const suffixes[] = {
    [CLAIM_HELD] = "", [CLAIM_LOST] = "lost", [CLAIM_LEFT] = "left", [CLAIM_DONE] = "done"};

static struct file_name claim_name(uint32_t job, uint32_t round, enum claim_state state)
{
    return file_name("claims/%u.%u%s%s", job, round, state == CLAIM_HELD ? "" : ".",
                     suffixes[state]);
}

int claims_init(struct claims *claims, struct campaign *campaign, const struct sheaf_plan *plan)
{
    *claims = (struct claims){.campaign = campaign, .plan = plan, .count = sheaf_job_count(plan)};
    if (!(claims->jobs = sheaf_alloc(campaign->ctx, claims->count, sizeof *claims->jobs)))
        return -1;
    for (uint32_t job = 0; job < claims->count; job++)
        claims->jobs[job].waiting = sheaf_job_parents(plan, job).count;
    return 0;
}

void claims_free(struct claims *claims)
{
    free(claims->jobs);
    claims->jobs = NULL;
}

/* Names come in any order. A job that is done stays so, even if it was also taken for lost: the
 * next round then finds nothing to run. */
static void note(struct claims *claims, uint32_t job, uint32_t round, enum claim_state state)
{
    struct claim *known = &claims->jobs[job];
    bool newer = round > known->round || (round == known->round && state > known->state);
    if (known->state == CLAIM_DONE || (!newer && state != CLAIM_DONE))
        return;
    claims->held -= known->state == CLAIM_HELD;
    claims->held += state == CLAIM_HELD;
    known->round = round;
    known->state = state;
    if (state != CLAIM_DONE)
        return;
    claims->done++;
    struct sheaf_span children = sheaf_job_children(claims->plan, job);
    for (uint32_t i = 0; i < children.count; i++)
        claims->jobs[children.at[i]].waiting--;
}

static void see_claim(void *data, const char *name)
{
    struct claims *claims = data;
    uint32_t job = take_number(&name), round = take_number(&name);
    claims->entries++;
    if (job >= claims->count || round == SHEAF_NONE)
        return;
    for (enum claim_state state = CLAIM_HELD; state <= CLAIM_DONE; state++)
        if (strcmp(name, suffixes[state]) == 0)
            note(claims, job, round, state);
}

int claims_refresh(struct claims *claims)
{
    claims->entries = 0;
    return file_list(claims->campaign, "claims", see_claim, claims);
}

bool claims_is_open(const struct claims *claims, uint32_t job)
{
    return claims->jobs[job].state != CLAIM_HELD && claims->jobs[job].state != CLAIM_DONE;
}

bool claims_is_ready(const struct claims *claims, uint32_t job)
{
    return claims_is_open(claims, job) && claims->jobs[job].waiting == 0;
}

uint32_t claims_next_round(const struct claims *claims, uint32_t job)
{
    return claims->jobs[job].round + (claims->jobs[job].state != CLAIM_NONE);
}

void claims_probe(struct claims *claims, uint32_t job)
{
    uint32_t round = claims_next_round(claims, job);
    /* A cached "no" costs only a link that fails. */
    if (claims_is_open(claims, job) &&
        faccessat(claims->campaign->fd, claim_name(job, round, CLAIM_HELD).text, F_OK, 0) == 0)
        note(claims, job, round, CLAIM_HELD);
}

/* Beside the claims, since BeeGFS links only within a directory. */
static struct file_name ticket_name(const struct ticket *ticket)
{
    return file_name("claims/ticket.%s", ticket->runner);
}

int ticket_write(struct campaign *campaign, const struct ticket *ticket)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    sheaf_text_printf(&text, "%u %u %u %u %s %s\n", ticket->worker, ticket->attempt,
                      ticket->unfinished, ticket->stalls, ticket->runner, ticket->id);
    return file_put(campaign, ticket_name(ticket).text, &text, 0666);
}

int ticket_read(struct claims *claims, uint32_t job, uint32_t round, struct ticket *ticket)
{
    struct campaign *campaign = claims->campaign;
    struct file_name name = claim_name(job, round, CLAIM_HELD);
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    int found = file_get_fixed(campaign, name.text, &text);
    if (found <= 0)
        return found;
    const char *at = text.length ? text.data : "";
    ticket->worker = take_number(&at);
    ticket->attempt = take_number(&at);
    ticket->unfinished = take_number(&at);
    ticket->stalls = take_number(&at);
    if (ticket->stalls == SHEAF_NONE ||
        sscanf(at, "%16[^/ ] %47s", ticket->runner, ticket->id) != 2)
        return sheaf_fail_system(campaign->ctx, 0,
                                 "%s/%s is damaged; cancel the run, and run it again",
                                 campaign->path, name.text);
    return 1;
}

int claims_take(struct claims *claims, uint32_t job, const struct ticket *ticket)
{
    struct campaign *campaign = claims->campaign;
    uint32_t round = claims_next_round(claims, job);
    struct file_name from = ticket_name(ticket), to = claim_name(job, round, CLAIM_HELD);
    int linked = linkat(campaign->fd, from.text, campaign->fd, to.text, 0);
    if (linked < 0 && errno == EMLINK) { /* a fresh copy has no links yet */
        if (ticket_write(campaign, ticket) < 0)
            return -1;
        linked = linkat(campaign->fd, from.text, campaign->fd, to.text, 0);
    }
    if (linked < 0 && errno != EEXIST)
        return sheaf_fail_system(campaign->ctx, errno, "%s/%s", campaign->path, to.text);
    note(claims, job, round, CLAIM_HELD);
    if (linked == 0)
        return 1;
    /* If NFS loses the reply, it repeats the call and finds our own link in the way. */
    struct ticket holder;
    int found = ticket_read(claims, job, round, &holder);
    return found <= 0 ? found : strcmp(holder.runner, ticket->runner) == 0;
}

int claims_mark(struct claims *claims, uint32_t job, uint32_t round, enum claim_state state)
{
    if (file_mark(claims->campaign, claim_name(job, round, state).text, "") < 0)
        return -1;
    note(claims, job, round, state);
    return 0;
}

bool claims_was_lost(const struct claims *claims, uint32_t job, uint32_t round)
{
    return file_exists(claims->campaign, claim_name(job, round, CLAIM_LOST).text);
}
