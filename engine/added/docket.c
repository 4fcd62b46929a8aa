/* Opening, reading and writing a docket, and looking things up in it. */
#include "engine/added/docket.h"
#include "engine/rundir/layout.h"
#include "engine/rundir/store/stored.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_BACKOFF = 100, LONGEST_BACKOFF = 50000 };

void docket_close(struct docket *docket)
{
    if (!docket)
        return;
    for (size_t i = 0; i < docket->addition_count; i++) {
        free(docket->additions[i].storage);
        sheaf_text_free(&docket->additions[i].variables);
        sheaf_workflow_free(docket->additions[i].flow);
    }
    pages_close(&docket->pages);
    sheaf_text_free(&docket->tally.about);
    sheaf_text_free(&docket->tally.environment);
    sheaf_text_free(&docket->page_ids);
    sheaf_text_free(&docket->unfolded.tally);
    sheaf_text_free(&docket->unfolded.ids);
    sheaf_text_free(&docket->unfolded.records);
    sheaf_names_free(docket->ids);
    sheaf_names_free(docket->withdrawn);
    free(docket->tally.members);
    free(docket->additions);
    free(docket->tasks);
    free(docket->loans);
    free(docket->task_of_id);
    free(docket->run_path);
    free(docket->path);
    free(docket);
}

static int skip_packs(struct docket *docket)
{
    SHEAF_AUTOTEXT struct sheaf_text tally = {0};
    int found = pages_skip(&docket->pages, &tally);
    if (found <= 0)
        return found;
    struct coder coder = {.in = bytes_of(&tally)};
    if (code_tally(docket->ctx, &coder, &docket->tally) < 0)
        return -1;
    if (coder.failed)
        return sheaf_fail_system(docket->ctx, 0, "%s is from a newer sheaf", docket->path);
    docket->first_task = docket->tally.tasks;
    docket->first_record = docket->pages.next;
    return 0;
}

static int load(struct docket *docket, const char *run_path)
{
    struct sheaf_ctx *ctx = docket->ctx;
    if (!(docket->run_path = realpath(run_path, NULL)))
        return errno == ENOENT ? 0 : sheaf_fail_system(ctx, errno, "%s", run_path);
    docket->path = sheaf_asprintf(ctx, "%s/" ADDED, docket->run_path);
    SHEAF_AUTOFREE char *records = sheaf_asprintf(ctx, "%s/" ADDED "/" DOCKET, docket->run_path);
    if (!docket->path || !records || !(docket->ids = sheaf_names_new(ctx)))
        return -1;
    int found = pages_open(ctx, &docket->pages, records);
    if (found <= 0)
        return found;
    if ((docket->depth == DOCKET_RECENT && skip_packs(docket) < 0) || docket_read(docket) < 0)
        return -1;
    return docket->pages.next > 0;
}

int docket_open(struct sheaf_ctx *ctx, const char *run_path, enum docket_depth depth,
                struct docket **docket)
{
    if (!(*docket = sheaf_alloc(ctx, 1, sizeof **docket)))
        return -1;
    **docket = (struct docket){.ctx = ctx, .depth = depth, .pages.fd = -1};
    int found = load(*docket, run_path);
    if (found <= 0) {
        docket_close(*docket);
        *docket = NULL;
    }
    return found;
}

int docket_check_user(const struct docket *docket)
{
    if (docket->pages.user == geteuid())
        return 0;
    return sheaf_fail_system(docket->ctx, 0, "the tasks that were added to %s are another user's",
                             docket->run_path);
}

int docket_check_presence(const struct docket *docket)
{
    struct stat status;
    if (fstat(docket->pages.fd, &status) == 0 ? status.st_nlink > 0 : errno != ESTALE)
        return 0;
    return sheaf_fail_system(docket->ctx, 0, "%s has been removed", docket->run_path);
}

bool docket_is_copy(const struct docket *docket)
{
    struct stat status;
    return stat(docket->run_path, &status) == 0 && status.st_ino != docket->tally.charter.inode;
}

/* Reading and writing. */

static int take(struct docket *docket, struct bytes record)
{
    const struct pages *pages = &docket->pages;
    struct page *page = &docket->unfolded;
    if (docket_apply(docket, record) < 0)
        return -1;
    if (pages->next % PAGE_RECORDS != 0)
        return 0;
    int result = 0;
    if (pages->page_is_single) {
        page->first = pages->next - PAGE_RECORDS;
        sheaf_text_clear(&page->tally);
        code_tally(docket->ctx, &(struct coder){.out = &page->tally}, &docket->tally);
        result = bytes_keep(docket->ctx, &page->ids, bytes_of(&docket->page_ids)) |
                 bytes_keep(docket->ctx, &page->records, bytes_of(&pages->singles));
    }
    sheaf_text_clear(&docket->page_ids);
    return result;
}

int docket_read(struct docket *docket)
{
    struct bytes record;
    int found, has_news = 0;
    for (; (found = pages_read(&docket->pages, &record)) > 0; has_news = 1)
        if (take(docket, record) < 0)
            return -1;
    return found < 0 ? -1 : has_news;
}

/* It falls to whoever completes a page. If they are killed, it falls to those who write later. */
static void fold_if_due(struct docket *docket)
{
    struct page *page = &docket->unfolded;
    uint64_t since = docket->pages.next - (page->first + PAGE_RECORDS);
    if (page->records.length == 0 || (since > 0 && since < PAGE_RECORDS / 2))
        return;
    pages_fold(&docket->pages, page);
    sheaf_text_clear(&page->records);
}

int docket_write(struct docket *docket, compose_fn *compose, void *data)
{
    SHEAF_AUTOTEXT struct sheaf_text record = {0};
    if (docket_check_user(docket) < 0)
        return -1;
    for (unsigned losses = 0;; losses++) {
        if (losses > 1)
            usleep((useconds_t)(unique_number() %
                                (uint64_t)MIN(FIRST_BACKOFF << MIN(losses, 16), LONGEST_BACKOFF)));
        sheaf_text_clear(&record);
        if (docket_read(docket) < 0 || compose(docket, data, &record) < 0 ||
            !sheaf_text_get(docket->ctx, &record))
            return -1;
        if (record.length == 0)
            return 0;
        struct bytes next;
        int won = pages_append(&docket->pages, bytes_of(&record), &next);
        if (won < 0 || take(docket, next) < 0)
            return -1;
        if (won) {
            fold_if_due(docket);
            return 1;
        }
    }
}

static int compose_one(struct docket *docket, void *entry, struct sheaf_text *record)
{
    (void)docket;
    record_add(record, *(struct entry *)entry);
    return 0;
}

int docket_note(struct docket *docket, struct entry entry)
{
    return docket_write(docket, compose_one, &entry) < 0 ? -1 : 0;
}

/* Looking up. */

struct added_task *docket_task(const struct docket *docket, uint32_t task)
{
    bool is_known = task >= docket->first_task && task < docket->tally.tasks;
    return is_known ? &docket->tasks[task - docket->first_task] : NULL;
}

struct kept_addition *docket_addition(const struct docket *docket, uint32_t task)
{
    return &docket->additions[docket_task(docket, task)->addition];
}

static struct sheaf_workflow *decode_flow(struct docket *docket, const struct addition *addition)
{
    struct sheaf_ctx *ctx = docket->ctx;
    struct sheaf_input *in =
        sheaf_input_memory(ctx, docket->path, addition->flow.at, addition->flow.length);
    struct sheaf_reader *reader = in ? sheaf_reader_open(ctx, addition->serializer, in) : NULL;
    struct sheaf_workflow *flow = reader ? workflow_load(ctx, reader, STORED_VERSION) : NULL;
    bool is_whole = reader && sheaf_reader_close(reader) == 0 && flow;
    sheaf_input_close(in);
    if (is_whole && flow->count == addition->count)
        return flow;
    sheaf_fail_system(ctx, 0, "%s holds a damaged task", docket->path);
    sheaf_workflow_free(flow);
    return NULL;
}

const struct sheaf_workflow *docket_flow(struct docket *docket, uint32_t task, uint32_t *place)
{
    struct kept_addition *kept = docket_addition(docket, task);
    *place = task - kept->addition.first;
    if (!kept->flow)
        kept->flow = decode_flow(docket, &kept->addition);
    return kept->flow;
}

struct member *docket_member(const struct docket *docket, uint64_t key)
{
    for (size_t i = 0; i < docket->tally.member_count; i++)
        if (docket->tally.members[i].key == key)
            return &docket->tally.members[i];
    return NULL;
}

const char *docket_id(const struct docket *docket, uint32_t task, struct sheaf_shown *buffer)
{
    const struct added_task *known = docket_task(docket, task);
    if (known && known->id)
        return sheaf_names_text(docket->ids, known->id - 1);
    snprintf(buffer->text, sizeof buffer->text, ADDED_ID_PREFIX "%u", task + 1);
    return buffer->text;
}

static uint32_t find_known(const struct docket *docket, const char *id)
{
    int64_t number;
    if (strncmp(id, ADDED_ID_PREFIX, strlen(ADDED_ID_PREFIX)) == 0 &&
        sheaf_parse_integer(id + strlen(ADDED_ID_PREFIX), &number))
        return number > 0 && number <= docket->tally.tasks ? (uint32_t)number - 1 : SHEAF_NONE;
    uint32_t code = sheaf_names_find(docket->ids, id, strlen(id));
    return docket->task_of_id && code != SHEAF_NONE ? docket->task_of_id[code] : SHEAF_NONE;
}

int docket_find(struct docket *docket, const char *id, uint32_t *task)
{
    if ((*task = find_known(docket, id)) != SHEAF_NONE)
        return 0;
    int is_sure = pages_find_id(&docket->pages, docket->first_record, id, task);
    if (is_sure != 0)
        return is_sure < 0 ? -1 : 0;
    struct docket *whole;
    if (docket_open(docket->ctx, docket->run_path, DOCKET_WORK, &whole) < 0)
        return -1;
    *task = whole ? find_known(whole, id) : SHEAF_NONE;
    docket_close(whole);
    return 0;
}

bool docket_withdraws(const struct docket *docket, uint64_t plan_id, uint32_t task)
{
    if (!docket->withdrawn || docket->withdrawn_plan != plan_id)
        return false;
    struct sheaf_shown number = sheaf_show_integer(task);
    return sheaf_names_find(docket->withdrawn, number.text, strlen(number.text)) != SHEAF_NONE;
}

bool task_has_ended(const struct added_task *task)
{
    return task->result.state > SHEAF_RUNNING;
}

void record_end_unrun(struct sheaf_text *record, const struct docket *docket, uint32_t task,
                      enum sheaf_task_state state, enum sheaf_ending ending)
{
    record_add(record,
               (struct entry){.type = ENTRY_END,
                              .task = task,
                              .result = {.state = (uint8_t)state,
                                         .ending = (uint8_t)ending,
                                         .attempt = docket_task(docket, task)->result.attempt}});
}

struct run *docket_run(const struct docket *docket)
{
    return run_new(docket->ctx, docket->path);
}
