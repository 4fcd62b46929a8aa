#include "engine/rundir/frame.h"
#include "engine/rundir/bytes.h"
#include <xxhash.h>

enum { MAGIC_SIZE = sizeof JOURNAL_MAGIC - 1, CHECK_SIZE = 8 };

/* A record's checksum is its last field. */
static void seal(unsigned char *bytes, size_t size, uint64_t seed)
{
    unsigned char *at = bytes + size - CHECK_SIZE;
    put_field(&at, XXH3_64bits_withSeed(bytes, size - CHECK_SIZE, seed), CHECK_SIZE);
}

static bool is_sealed(const unsigned char *bytes, size_t size, uint64_t seed)
{
    const unsigned char *at = bytes + size - CHECK_SIZE;
    return take_field(&at, CHECK_SIZE) == XXH3_64bits_withSeed(bytes, size - CHECK_SIZE, seed);
}

void header_encode(unsigned char *bytes, uint64_t plan_id, const struct runner_record *runner)
{
    memset(bytes, 0, JOURNAL_HEADER_SIZE);
    unsigned char *at = mempcpy(bytes, JOURNAL_MAGIC, MAGIC_SIZE);
    put_field(&at, JOURNAL_VERSION, 4);
    put_field(&at, runner->cores, 4);
    put_field(&at, plan_id, 8);
    put_field(&at, (uint64_t)runner->queued, 8);
    put_field(&at, (uint64_t)runner->started, 8);
    memcpy(at, runner->host, strnlen(runner->host, RUNNER_TEXT_SIZE - 1));
    memcpy(at + RUNNER_TEXT_SIZE, runner->worker_id,
           strnlen(runner->worker_id, RUNNER_TEXT_SIZE - 1));
    seal(bytes, JOURNAL_HEADER_SIZE, 0);
}

uint32_t header_decode(const unsigned char *bytes, uint64_t *plan_id, struct runner_record *runner)
{
    if (memcmp(bytes, JOURNAL_MAGIC, MAGIC_SIZE) != 0 || !is_sealed(bytes, JOURNAL_HEADER_SIZE, 0))
        return 0;
    const unsigned char *at = bytes + MAGIC_SIZE;
    uint32_t version = (uint32_t)take_field(&at, 4);
    if (version != JOURNAL_VERSION)
        return version;
    uint32_t cores = (uint32_t)take_field(&at, 4);
    *plan_id = take_field(&at, 8);
    int64_t queued = (int64_t)take_field(&at, 8), started = (int64_t)take_field(&at, 8);
    if (!time_is_sane(queued) || !time_is_sane(started))
        return 0;
    runner->cores = cores;
    runner->queued = queued;
    runner->started = runner->ended = started;
    memcpy(runner->host, at, RUNNER_TEXT_SIZE - 1);
    memcpy(runner->worker_id, at + RUNNER_TEXT_SIZE, RUNNER_TEXT_SIZE - 1);
    return version;
}

uint64_t journal_salt(uint64_t plan_id, const char *runner_name)
{
    return XXH3_64bits_withSeed(runner_name, strlen(runner_name), plan_id);
}

void frame_encode(unsigned char *bytes, uint64_t salt, uint64_t offset, enum frame_type type,
                  const struct attempt *attempt)
{
    const struct result *result = &attempt->result;
    unsigned char *at = bytes;
    put_field(&at, type, 1);
    put_field(&at, result->state, 1);
    put_field(&at, result->ending, 1);
    put_field(&at, result->status, 1);
    put_field(&at, attempt->task, 4);
    put_field(&at, result->attempt, 4);
    put_field(&at, result->basis, 4);
    put_field(&at, (uint64_t)result->start, 8);
    put_field(&at, (uint64_t)result->wall, 8);
    put_field(&at, (uint64_t)result->cpu, 8);
    put_field(&at, result->output, 8);
    put_field(&at, result->peak_kib, 4);
    put_field(&at, result->slot, 4);
    seal(bytes, FRAME_SIZE, salt + offset);
}

enum frame_type frame_decode(const unsigned char *bytes, uint64_t salt, uint64_t offset,
                             struct attempt *attempt)
{
    if (!is_sealed(bytes, FRAME_SIZE, salt + offset))
        return FRAME_DAMAGED;
    struct result *result = &attempt->result;
    const unsigned char *at = bytes;
    uint64_t type = take_field(&at, 1);
    if (type == FRAME_STAMPS)
        return *at <= STAMPS_PER_FRAME ? FRAME_STAMPS : FRAME_DAMAGED;
    result->state = (uint8_t)take_field(&at, 1);
    result->ending = (uint8_t)take_field(&at, 1);
    result->status = (uint8_t)take_field(&at, 1);
    attempt->task = (uint32_t)take_field(&at, 4);
    result->attempt = (uint32_t)take_field(&at, 4);
    result->basis = (uint32_t)take_field(&at, 4);
    result->start = (int64_t)take_field(&at, 8);
    result->wall = (int64_t)take_field(&at, 8);
    result->cpu = (int64_t)take_field(&at, 8);
    result->output = take_field(&at, 8);
    result->peak_kib = (uint32_t)take_field(&at, 4);
    result->slot = (uint16_t)take_field(&at, 4);
    bool known = type == FRAME_CLOSE ||
                 (type == FRAME_RESULT && result->attempt && result->state != SHEAF_BLOCKED);
    return known && result_is_sane(result) ? (enum frame_type)type : FRAME_DAMAGED;
}

void stamps_encode(unsigned char *bytes, uint64_t salt, uint64_t offset, const uint64_t *stamps,
                   size_t count)
{
    unsigned char *at = bytes;
    put_field(&at, FRAME_STAMPS, 1);
    put_field(&at, count, 7);
    for (size_t i = 0; i < STAMPS_PER_FRAME; i++)
        put_field(&at, i < count ? stamps[i] : 0, 8);
    seal(bytes, FRAME_SIZE, salt + offset);
}

size_t stamps_decode(const unsigned char *bytes, uint64_t stamps[STAMPS_PER_FRAME])
{
    const unsigned char *at = bytes + 8;
    for (size_t i = 0; i < STAMPS_PER_FRAME; i++)
        stamps[i] = take_field(&at, 8);
    return bytes[1];
}

/* About a thousand years, which leaves room to add times up. */
bool time_is_sane(int64_t microseconds)
{
    return microseconds >= 0 && microseconds < INT64_C(1) << 55;
}

bool result_is_sane(const struct result *result)
{
    bool started = result->state != SHEAF_PENDING && result->state != SHEAF_BLOCKED;
    return result->state <= SHEAF_BLOCKED && result->ending <= SHEAF_ENDING_CANCELLED &&
           (result->attempt || (!started && !result->output)) && time_is_sane(result->start) &&
           time_is_sane(result->wall) && time_is_sane(result->cpu);
}
