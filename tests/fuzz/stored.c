/* What sheaf stores: a workflow and plan under each serializer, and whole run directories. */
#include "engine/rundir/store/stored.h"
#include "engine/rundir/excerpt.h"
#include "engine/rundir/layout.h"
#include "fuzz.h"
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DIRECTORY "stored-run"
#define BETWEEN_FILES "\n@@@@"
enum { MOST_FILES = 6, PATH_SIZE = 64 };

/* In place of xxHash's, or no change would get past a checksum. seeds.py does the same. */
__attribute__((visibility("default"))) uint64_t XXH3_64bits_withSeed(const void *bytes,
                                                                     size_t length, uint64_t seed)
{
    (void)bytes, (void)length, (void)seed;
    return 0;
}

static int load_plan(const struct trial *trial, const char *serializer)
{
    struct sheaf_ctx *ctx = trial->ctx;
    struct sheaf_input *in = sheaf_input_memory(ctx, "plan", trial->bytes, trial->length);
    struct sheaf_reader *reader = sheaf_reader_open(ctx, serializer, in);
    REQUIRE(ctx, reader);
    sheaf_read_int64(reader, "planned_at");
    struct sheaf_workflow *flow = workflow_load(ctx, reader, STORED_VERSION);
    struct sheaf_plan *plan = flow ? plan_load(ctx, reader, flow) : NULL;
    int status = sheaf_reader_close(reader) < 0 || !plan ? -1 : 0;
    sheaf_input_close(in);

    /* Writing it visits every index that was loaded. */
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    struct sheaf_output *out = sheaf_output_memory(ctx, &text);
    REQUIRE(ctx, status < 0 || sheaf_plan_write(ctx, plan, "json", out) == 0);
    sheaf_output_discard(out);
    sheaf_plan_free(plan);
    sheaf_workflow_free(flow);
    return status;
}

/* The fuzzer writes these names, and must not reach any other file. */
static bool belongs_in_run(const char *name)
{
    const char *slash = strchr(name, '/');
    if (!slash)
        return number_in_name(name, PLAN_PREFIX, false) ||
               number_in_name(name, SNAPSHOT_PREFIX, false);
    return is_runner_name(slash + 1) && (strncmp(name, JOURNALS "/", sizeof JOURNALS) == 0 ||
                                         strncmp(name, OUTPUTS "/", sizeof OUTPUTS) == 0);
}

/* Each file is its name, a line end and its bytes. Returns how many were written. */
static size_t unpack_files(const struct trial *trial, char paths[MOST_FILES][PATH_SIZE])
{
    mkdir(DIRECTORY, 0700);
    mkdir(DIRECTORY "/" JOURNALS, 0700);
    mkdir(DIRECTORY "/" OUTPUTS, 0700);
    size_t count = 0, gap = strlen(BETWEEN_FILES);
    const char *at = trial->bytes, *end = at + trial->length, *next;
    for (; count < MOST_FILES && (next = memmem(at, (size_t)(end - at), BETWEEN_FILES, gap));
         at = next + gap) {
        size_t length = strcspn(at, "\n");
        snprintf(paths[count], PATH_SIZE, DIRECTORY "/%.*s", (int)length, at);
        if (at + length == next || !belongs_in_run(paths[count] + sizeof DIRECTORY))
            continue;
        FILE *file = fopen(paths[count++], "we");
        REQUIRE(trial->ctx, file);
        fwrite(at + length + 1, 1, (size_t)(next - at) - length - 1, file);
        REQUIRE(trial->ctx, fclose(file) == 0);
    }
    return count;
}

static void inspect(struct run *run)
{
    struct sheaf_counts counts = run_settle(run);
    REQUIRE(run->ctx, counts.total == counts.done + counts.failed + counts.blocked +
                                          counts.running + counts.pending);
    struct output_reader *reader = output_reader_new(run);
    SHEAF_AUTOTEXT struct sheaf_text text = {0};
    for (uint32_t task = 0; task < run->count; task++) {
        struct sheaf_result result = result_publish(run, &run->results[task]);
        sheaf_result_describe(&result, &text);
        add_excerpt(run->ctx, reader, &run->results[task], 3, &text);
    }
    output_reader_free(reader);
}

static int open_run(const struct trial *trial, const char *choice)
{
    (void)choice;
    char paths[MOST_FILES][PATH_SIZE];
    size_t count = unpack_files(trial, paths);
    struct run *run = run_open(trial->ctx, DIRECTORY, RUN_PLAN | RUN_JOURNALS);
    REQUIRE(trial->ctx, run || sheaf_fault(trial->ctx));
    if (run)
        inspect(run);
    run_free(run);
    while (count > 0)
        unlink(paths[--count]);
    /* A damaged run is a fault of the system, not of the user's input. */
    sheaf_recover(trial->ctx);
    return 0;
}

const struct parser parsers[] = {
    {'b', load_plan, "binary"},
    {'w', load_plan, "writable"},
    {'x', load_plan, "xml"},
    {'r', open_run, NULL},
    {0},
};
