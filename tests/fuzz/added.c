/* The docket of added tasks, as single records and as a pack. */
#include "engine/run/added/added.h"
#include "engine/added/agenda.h"
#include "engine/added/pack.h"
#include "engine/rundir/bytes.h"
#include "engine/rundir/layout.h"
#include "fuzz.h"
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* seeds.py leaves a run with an input there. */
#define DIRECTORY "added-run"
#define RECORDS DIRECTORY "/" ADDED "/" DOCKET
enum { MOST_TASKS = 1000 };

/* In place of xxHash's, as in stored.c. */
__attribute__((visibility("default"))) uint64_t XXH3_64bits_withSeed(const void *bytes,
                                                                     size_t length, uint64_t seed)
{
    (void)bytes, (void)length, (void)seed;
    return 0;
}

/* A few bytes can add millions of tasks, which is slow but no fault. */
static bool adds_too_many(struct bytes record)
{
    struct coder coder = {.in = record};
    for (struct entry entry; record_next(&coder, &entry);)
        if (entry.type == ENTRY_ADD && entry.addition.count > MOST_TASKS)
            return true;
    return false;
}

/* Takes a record with its header from `rest`. Returns an empty one if no more is to be tried. */
static struct bytes take_record(struct bytes *rest)
{
    const unsigned char *at = (const unsigned char *)rest->at;
    if (rest->length < RECORD_HEADER_SIZE)
        return (struct bytes){0};
    uint64_t length = take_field(&at, 8);
    if (length > rest->length - RECORD_HEADER_SIZE ||
        adds_too_many((struct bytes){rest->at + RECORD_HEADER_SIZE, length}))
        return (struct bytes){0};
    struct bytes record = {rest->at, RECORD_HEADER_SIZE + length};
    *rest = (struct bytes){rest->at + record.length, rest->length - record.length};
    return record;
}

static int open_records(struct sheaf_ctx *ctx)
{
    mkdir(DIRECTORY "/" ADDED, 0700);
    mkdir(DIRECTORY "/" ADDED "/" JOURNALS, 0700);
    remove_tree(RECORDS);
    REQUIRE(ctx, mkdir(RECORDS, 0700) == 0);
    return open(RECORDS, O_RDONLY | O_CLOEXEC);
}

static void save(struct sheaf_ctx *ctx, int directory, const char *name, struct bytes bytes)
{
    AUTOCLOSE_FD int fd = openat(directory, name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    REQUIRE(ctx, fd >= 0 && write_all(fd, bytes.at, bytes.length) == 0);
}

static void look_for_work(struct docket *docket)
{
    SHEAF_AUTOTEXT struct sheaf_text record = {0};
    struct agenda agenda;
    struct shape shape;
    uint32_t task, basis;
    int result = agenda_init(&agenda, docket);
    while (result == 0 && agenda_next(&agenda, &record, &task) > 0)
        result = task_shape(docket, NULL, task, &shape) | task_basis(docket, task, &basis);
    agenda_free(&agenda);
}

/* As an adder, a runner and sheaf status do. Damage is no fault of the user's input. */
static void read_docket(struct sheaf_ctx *ctx)
{
    struct docket *docket;
    uint32_t task;
    if (docket_open(ctx, DIRECTORY, DOCKET_RECENT, &docket) > 0)
        docket_find(docket, "b", &task);
    docket_close(docket);
    sheaf_recover(ctx);

    if (docket_open(ctx, DIRECTORY, DOCKET_WORK, &docket) > 0)
        look_for_work(docket);
    docket_close(docket);
    sheaf_recover(ctx);

    struct run *run = view_open(ctx, DIRECTORY);
    REQUIRE(ctx, run || sheaf_fault(ctx));
    run_free(run);
    sheaf_recover(ctx);
}

static int read_singles(const struct trial *trial, const char *choice)
{
    (void)choice;
    AUTOCLOSE_FD int directory = open_records(trial->ctx);
    struct bytes rest = {trial->bytes, trial->length}, record;
    for (int64_t number = 0; (record = take_record(&rest)).length > 0; number++)
        save(trial->ctx, directory, sheaf_show_integer(number).text, record);
    read_docket(trial->ctx);
    return 0;
}

static int read_pack(const struct trial *trial, const char *choice)
{
    (void)choice;
    const unsigned char *at = (const unsigned char *)trial->bytes;
    struct bytes pack = {trial->bytes, trial->length};
    uint64_t start = pack.length < 16 ? UINT64_MAX : 24 + take_field(&at, 8) + take_field(&at, 8);
    if (start < pack.length) {
        struct bytes rest = {pack.at + start, pack.length - start};
        while (take_record(&rest).length > 0)
            continue;
        pack.length -= rest.length;
    }
    AUTOCLOSE_FD int directory = open_records(trial->ctx);
    save(trial->ctx, directory, "0-32", pack);
    read_docket(trial->ctx);
    return 0;
}

/* The fuzzer cannot get a changed one past the checksum of a pack. */
static int read_tally(const struct trial *trial, const char *choice)
{
    (void)choice;
    struct tally tally = {0};
    int status =
        code_tally(trial->ctx, &(struct coder){.in = {trial->bytes, trial->length}}, &tally);
    sheaf_text_free(&tally.about);
    sheaf_text_free(&tally.environment);
    free(tally.members);
    return status;
}

const struct parser parsers[] = {
    {'r', read_singles, NULL},
    {'p', read_pack, NULL},
    {'t', read_tally, NULL},
    {0},
};
