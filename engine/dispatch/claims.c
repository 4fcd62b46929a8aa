#include "engine/dispatch/claims.h"
#include "engine/rundir/shared_fs.h"
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static const char *const suffixes[] = {
    [CLAIM_HELD] = "", [CLAIM_LOST] = "lost", [CLAIM_LEFT] = "left", [CLAIM_DONE] = "done"};

static const char *const causes[] = {[ROUND_STARVED] = "starved", [ROUND_LATE] = "late"};
#define NEEDS "needs."
#define KIND "kind."
#define TICKET "ticket."
#define ALL_DONE "0.all.done"

static struct file_name claim_name(uint32_t job, uint32_t round, enum claim_state state)
{
    return file_name("claims/%u.%u%s%s", job, round, state == CLAIM_HELD ? "" : ".",
                     suffixes[state]);
}

int claims_init(struct claims *claims, struct campaign *campaign, const struct job_table *table)
{
    *claims = (struct claims){.campaign = campaign, .table = table, .count = table->count};
    if (!(claims->jobs = sheaf_alloc(campaign->ctx, claims->count, sizeof *claims->jobs)))
        return -1;
    for (uint32_t job = 0; job < claims->count; job++)
        claims->jobs[job].waiting = job_parents(table, job).count;
    return 0;
}

void claims_free(struct claims *claims)
{
    free(claims->jobs);
    free(claims->raised.at);
    *claims = (struct claims){0};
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
    struct sheaf_span children = job_children(claims->table, job);
    for (uint32_t i = 0; i < children.count; i++)
        claims->jobs[children.at[i]].waiting--;
}

static void note_all_done(struct claims *claims)
{
    for (uint32_t job = 0; job < claims->count; job++)
        note(claims, job, claims->jobs[job].round, CLAIM_DONE);
}

static bool take_word(const char **name, const char *word)
{
    if (strncmp(*name, word, strlen(word)) != 0)
        return false;
    *name += strlen(word);
    return true;
}

static void see_note(struct claims *claims, uint32_t job, uint32_t round, const char *name)
{
    struct claim *known = &claims->jobs[job];
    if (strcmp(name, causes[ROUND_STARVED]) == 0) {
        claims->any_starved = true;
        known->starved_rounds = MAX(known->starved_rounds, round + 1);
    } else if (strcmp(name, causes[ROUND_LATE]) == 0) {
        known->late_rounds = MAX(known->late_rounds, round + 1);
    } else if (take_word(&name, NEEDS)) {
        uint32_t mib = take_number(&name);
        if (mib != SHEAF_NONE)
            known->grown_mib = MAX(known->grown_mib, mib);
    } else if (take_word(&name, KIND)) {
        uint32_t hash = take_number(&name), peak = take_number(&name), starved = take_number(&name);
        struct raised_kind kind = {hash, {peak * INT64_C(1024), starved * INT64_C(1024)}};
        if (starved != SHEAF_NONE)
            raised_kinds_add(claims->campaign->ctx, &claims->raised, kind);
    }
}

static void see_claim(void *data, const char *name)
{
    struct claims *claims = data;
    if (strcmp(name, ALL_DONE) == 0)
        note_all_done(claims);
    uint32_t job = take_number(&name), round = take_number(&name);
    claims->entries++;
    if (job >= claims->count || round == SHEAF_NONE)
        return;
    for (enum claim_state state = CLAIM_HELD; state <= CLAIM_DONE; state++)
        if (strcmp(name, suffixes[state]) == 0)
            note(claims, job, round, state);
    see_note(claims, job, round, name);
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
    return file_name("claims/" TICKET "%s", ticket->runner);
}

int ticket_write(struct campaign *campaign, const struct ticket *ticket)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    sheaf_text_printf(&text, "%u %u %u %u %s %s %" PRId64 "\n", ticket->worker, ticket->attempt,
                      ticket->unfinished, ticket->stalls, ticket->runner, ticket->id,
                      ticket->memory);
    if (file_put(campaign, ticket_name(ticket).text, &text, 0666) < 0)
        return -1;
    /* A sweep that has begun would miss it. */
    if (file_exists(campaign, "claims/" ALL_DONE))
        unlinkat(campaign->fd, ticket_name(ticket).text, 0);
    return 0;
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
    int length = 0;
    if (ticket->stalls == SHEAF_NONE ||
        sscanf(at, "%16[^/ ] %47s%n", ticket->runner, ticket->id, &length) != 2)
        return sheaf_fail_system(campaign->ctx, 0,
                                 "%s/%s is damaged; cancel the run, and run it again",
                                 campaign->path, name.text);
    ticket->memory = strtoll(at + length, NULL, 10); /* which release 1 did not write */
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
    int error = linked < 0 ? errno : 0;
    if ((error == ENOENT || error == ESTALE) && file_exists(campaign, "claims/" ALL_DONE)) {
        note_all_done(claims);
        return 0;
    }
    if (error && error != EEXIST)
        return sheaf_fail_system(campaign->ctx, error, "%s/%s", campaign->path, to.text);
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

static bool is_ticket(const char *name)
{
    return take_word(&name, TICKET) && !strchr(name, '.');
}

static bool is_claim_or_mark(const char *name)
{
    return isdigit((unsigned char)*name) && strcmp(name, ALL_DONE) != 0;
}

/* Returns whether none is left. */
static bool remove_each(const struct campaign *campaign, bool (*goes)(const char *name))
{
    DIR *stream = fresh_listing(campaign->fd, "claims");
    if (!stream)
        return false;
    bool removed = true;
    for (const struct dirent *entry; errno = 0, (entry = readdir(stream));)
        if (goes(entry->d_name) && unlinkat(dirfd(stream), entry->d_name, 0) < 0 && errno != ENOENT)
            removed = false;
    removed &= errno == 0;
    closedir(stream);
    return removed;
}

/* The tickets go first: without one, a worker whose knowledge is old cannot claim a job again.
 * Workers of release 1 know nothing of this, so their campaigns stay as they are. */
int claims_sweep(struct claims *claims)
{
    if (claims->table->goal.dispatch != SHEAF_DISPATCH_PULL || !claims->table->is_stored)
        return 0;
    if (file_mark(claims->campaign, "claims/" ALL_DONE, "") < 0)
        return -1;
    if (remove_each(claims->campaign, is_ticket))
        remove_each(claims->campaign, is_claim_or_mark);
    return 0;
}

static int add_note(struct claims *claims, uint32_t job, uint32_t round, const char *text)
{
    if (file_mark(claims->campaign, file_name("claims/%u.%u.%s", job, round, text).text, "") < 0)
        return -1;
    see_note(claims, job, round, text);
    return 0;
}

int claims_note_cause(struct claims *claims, uint32_t job, uint32_t round, enum round_cause cause)
{
    return add_note(claims, job, round, causes[cause]);
}

int claims_note_need(struct claims *claims, uint32_t job, uint32_t round, int64_t memory)
{
    int64_t mib = MIN((memory + (1 << 20) - 1) >> 20, INT32_MAX);
    return add_note(claims, job, round, file_name(NEEDS "%" PRId64, mib).text);
}

int64_t claims_grown_memory(const struct claims *claims, uint32_t job)
{
    return (int64_t)claims->jobs[job].grown_mib << 20;
}

int claims_note_kind(struct claims *claims, uint32_t job, uint32_t round, struct raised_kind kind)
{
    int is_news = raised_kinds_add(claims->campaign->ctx, &claims->raised, kind);
    if (is_news <= 0)
        return is_news;
    return add_note(claims, job, round,
                    file_name(KIND "%u.%u.%u", kind.hash, kibibytes(kind.most.peak),
                              kibibytes(kind.most.starved))
                        .text);
}
