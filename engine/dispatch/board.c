#include "engine/dispatch/board.h"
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

int board_init(struct board *board, struct sheaf_ctx *ctx, struct campaign *campaign,
               const struct sheaf_plan *plan)
{
    *board = (struct board){.campaign = campaign, .plan = plan, .count = sheaf_job_count(plan)};
    if (!(board->jobs = sheaf_alloc(ctx, board->count, sizeof *board->jobs)))
        return -1;
    for (uint32_t job = 0; job < board->count; job++)
        board->jobs[job].waiting = sheaf_job_parents(plan, job).count;
    return 0;
}

void board_free(struct board *board)
{
    free(board->jobs);
    board->jobs = NULL;
}

/* Names come in any order. A job that is done stays so, even if it was also taken for lost: the
 * next round then finds nothing to run. */
static void note(struct board *board, uint32_t job, uint32_t round, enum claim_state state)
{
    struct standing *known = &board->jobs[job];
    bool newer = round > known->round || (round == known->round && state > known->state);
    if (known->state == CLAIM_DONE || (!newer && state != CLAIM_DONE))
        return;
    board->held -= known->state == CLAIM_HELD;
    board->held += state == CLAIM_HELD;
    known->round = round;
    known->state = state;
    if (state != CLAIM_DONE)
        return;
    board->done++;
    struct sheaf_span children = sheaf_job_children(board->plan, job);
    for (uint32_t i = 0; i < children.count; i++)
        board->jobs[children.at[i]].waiting--;
}

static void see_claim(void *data, const char *name)
{
    struct board *board = data;
    uint32_t job = take_number(&name), round = take_number(&name);
    board->entries++;
    if (job >= board->count || round == SHEAF_NONE)
        return;
    for (enum claim_state state = CLAIM_HELD; state <= CLAIM_DONE; state++)
        if (strcmp(name, suffixes[state]) == 0)
            note(board, job, round, state);
}

int board_refresh(struct board *board)
{
    board->entries = 0;
    return file_list(board->campaign, "claims", see_claim, board);
}

bool board_is_open(const struct board *board, uint32_t job)
{
    return board->jobs[job].state != CLAIM_HELD && board->jobs[job].state != CLAIM_DONE;
}

bool board_is_ready(const struct board *board, uint32_t job)
{
    return board_is_open(board, job) && board->jobs[job].waiting == 0;
}

uint32_t board_next_round(const struct board *board, uint32_t job)
{
    return board->jobs[job].round + (board->jobs[job].state != CLAIM_NONE);
}

bool board_probe(struct board *board, uint32_t job)
{
    uint32_t round = board_next_round(board, job);
    if (board_is_open(board, job) &&
        file_exists(board->campaign, claim_name(job, round, CLAIM_HELD).text))
        note(board, job, round, CLAIM_HELD);
    return !board_is_open(board, job);
}

struct file_name ticket_name(const struct ticket *ticket)
{
    return file_name("workers/%u.%u.%s", ticket->worker, ticket->attempt, ticket->runner);
}

int ticket_write(struct campaign *campaign, const struct ticket *ticket)
{
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    sheaf_text_printf(&text, "%u %u %u %u %s %s\n", ticket->worker, ticket->attempt,
                      ticket->unfinished, ticket->stalls, ticket->runner, ticket->id);
    return file_put(campaign, ticket_name(ticket).text, &text, 0666);
}

int ticket_read(struct board *board, uint32_t job, uint32_t round, struct ticket *ticket)
{
    struct campaign *campaign = board->campaign;
    struct file_name name = claim_name(job, round, CLAIM_HELD);
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    int found = file_get(campaign, name.text, &text);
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

int board_claim(struct board *board, uint32_t job, const struct ticket *ticket)
{
    struct campaign *campaign = board->campaign;
    uint32_t round = board_next_round(board, job);
    struct file_name from = ticket_name(ticket), to = claim_name(job, round, CLAIM_HELD);
    int linked = linkat(campaign->fd, from.text, campaign->fd, to.text, 0);
    if (linked < 0 && errno == EMLINK) { /* a fresh copy has no links yet */
        if (ticket_write(campaign, ticket) < 0)
            return -1;
        linked = linkat(campaign->fd, from.text, campaign->fd, to.text, 0);
    }
    if (linked < 0 && errno != EEXIST)
        return sheaf_fail_system(campaign->ctx, errno, "%s/%s", campaign->path, to.text);
    note(board, job, round, CLAIM_HELD);
    if (linked == 0)
        return 1;
    /* If NFS loses the reply, it repeats the call and finds our own link in the way. */
    struct ticket holder;
    int found = ticket_read(board, job, round, &holder);
    return found <= 0 ? found : strcmp(holder.runner, ticket->runner) == 0;
}

int board_mark(struct board *board, uint32_t job, uint32_t round, enum claim_state state)
{
    if (file_mark(board->campaign, claim_name(job, round, state).text, "") < 0)
        return -1;
    note(board, job, round, state);
    return 0;
}

bool board_was_lost(const struct board *board, uint32_t job, uint32_t round)
{
    return file_exists(board->campaign, claim_name(job, round, CLAIM_LOST).text);
}
