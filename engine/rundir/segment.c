#include "engine/rundir/segment.h"
#include "engine/rundir/store/columns.h"
#include "engine/rundir/store/stored.h"
#include <string.h>

/* A segment ends with the task that reaches either. */
enum { MOST_TASKS = 1024, MOST_BYTES = 128 << 10 };

void segment_free(struct segment *segment)
{
    sheaf_workflow_free(segment->flow);
    free(segment->number);
    free(segment->attempts);
    free(segment->basis);
    sheaf_groups_free(&segment->outside);
    free(segment->outside_job);
    *segment = (struct segment){0};
}

static int make_columns(struct sheaf_ctx *ctx, struct segment *segment, uint32_t count)
{
    segment->number = sheaf_alloc(ctx, count, sizeof *segment->number);
    segment->attempts = sheaf_alloc(ctx, count, sizeof *segment->attempts);
    segment->basis = sheaf_alloc(ctx, count, sizeof *segment->basis);
    return segment->number && segment->attempts && segment->basis ? 0 : -1;
}

static void keep_split(struct sheaf_split *split)
{
    (void)split;
}

static void borrow_split(struct sheaf_workflow *flow, uint32_t task,
                         const struct sheaf_split *split)
{
    if (!flow->splits && (flow->splits = sheaf_alloc(flow->ctx, 1, sizeof *flow->splits)))
        *flow->splits = (struct split_table){.references = 1, .release = keep_split};
    struct split_table *splits = flow->splits;
    if (!splits || SHEAF_RESERVE(flow->ctx, splits->at, splits->capacity, splits->count + 1) < 0)
        return;
    splits->at[splits->count++] = (struct sheaf_split *)split;
    workflow_set_code(flow, &flow->split, task, (uint32_t)splits->count);
}

/* The texts are copied, since a table that is shared costs its whole size to store. Returns about
 * how many bytes they are. */
static size_t copy_task(struct sheaf_workflow *flow, const struct sheaf_workflow *from,
                        uint32_t task)
{
    uint32_t copy = workflow_add_unique(flow, sheaf_task_id(from, task), from->line[task]);
    size_t bytes = strlen(sheaf_task_id(from, task));
    for (enum sheaf_text_field field = 0; (size_t)field < TEXT_FIELDS; field++) {
        const char *text = from->text[field].code ? sheaf_task_text(from, task, field) : NULL;
        if (text && sheaf_task_set_text(flow, copy, field, text) == 0)
            bytes += strlen(text);
    }
    for (enum sheaf_number_field field = 0; (size_t)field < NUMBER_FIELDS; field++) {
        /* A runner goes by whether any task states its GPUs. */
        double unset = field == SHEAF_TASK_GPUS ? 0 : -1;
        double value = from->number[field] ? sheaf_task_number(from, task, field, unset) : -1;
        if (value >= 0)
            sheaf_task_set_number(flow, copy, field, value);
    }
    for (enum sheaf_list_field field = SHEAF_TASK_ENV; field <= SHEAF_TASK_OUTPUTS; field++) {
        struct sheaf_span items = sheaf_task_list(from, task, field);
        for (uint32_t i = 0; i < items.count; i++) {
            const char *item = sheaf_list_text(from, field, items.at[i]);
            sheaf_task_append(flow, copy, field, item);
            bytes += strlen(item);
        }
    }
    if (sheaf_task_split(from, task))
        borrow_split(flow, copy, sheaf_task_split(from, task));
    return bytes;
}

static int number_positions(struct sheaf_ctx *ctx, struct segmenter *self, uint32_t planned)
{
    const struct run *run = self->run;
    if (self->position || sheaf_edge_count(run->flow) == 0)
        return 0;
    if (!(self->position = sheaf_alloc(ctx, run->count, sizeof *self->position)))
        return -1;
    for (uint32_t i = 0; i < planned; i++)
        self->position[run->plan->jobs.items[i]] = i;
    return 0;
}

static void add_parents(const struct segmenter *self, struct segment *segment, uint32_t place,
                        struct pairs *outside)
{
    const struct run *run = self->run;
    uint32_t task = segment->number[place];
    struct sheaf_span parents = sheaf_task_parents(run->flow, task);
    for (uint32_t i = 0; i < parents.count; i++) {
        uint32_t parent = parents.at[i];
        if (run->results[parent].state == SHEAF_DONE)
            segment->basis[place] += completion_hash(&run->results[parent]);
        else if (sheaf_job_of(run->plan, parent) == sheaf_job_of(run->plan, task) &&
                 self->position[parent] >= self->next)
            sheaf_edge_add(segment->flow, self->position[parent] - self->next, place);
        else
            pairs_add(segment->flow->ctx, outside, place, parent);
    }
}

static int group_outside(const struct run *run, struct segment *segment, struct pairs *outside)
{
    struct sheaf_ctx *ctx = segment->flow->ctx;
    size_t count = outside->count;
    if (pairs_group(ctx, outside, segment->flow->count, &segment->outside) < 0 ||
        !(segment->outside_job = sheaf_alloc(ctx, count, sizeof *segment->outside_job)))
        return -1;
    for (size_t i = 0; i < count; i++)
        segment->outside_job[i] = sheaf_job_of(run->plan, segment->outside.items[i]);
    return 0;
}

int segment_cut(struct sheaf_ctx *ctx, struct segmenter *segmenter, struct segment *segment)
{
    const struct run *run = segmenter->run;
    const struct sheaf_groups *jobs = &run->plan->jobs;
    uint32_t planned = jobs->start[jobs->count], left = planned - segmenter->next;
    if (left == 0)
        return 0;
    if (number_positions(ctx, segmenter, planned) < 0 ||
        !(segment->flow = sheaf_workflow_new(ctx, run->flow->source)) ||
        make_columns(ctx, segment, MOST_TASKS) < 0)
        return -1;
    struct pairs outside = {0};
    size_t bytes = 0;
    for (uint32_t place = 0; place < left && place < MOST_TASKS && bytes < MOST_BYTES; place++) {
        uint32_t task = segment->number[place] = jobs->items[segmenter->next + place];
        segment->attempts[place] = run->results[task].attempt;
        bytes += copy_task(segment->flow, run->flow, task);
        bytes += sheaf_task_parents(run->flow, task).count * sizeof(struct pair);
        add_parents(segmenter, segment, place, &outside);
    }
    segmenter->next += segment->flow->count;
    bool made = !sheaf_fault(ctx) && group_outside(run, segment, &outside) == 0 &&
                sheaf_workflow_finish(segment->flow) == 0;
    free(outside.at);
    return made ? 1 : -1;
}

int segment_store(struct sheaf_ctx *ctx, struct sheaf_writer *writer, const struct segment *segment)
{
    uint32_t count = segment->flow->count;
    const struct sheaf_groups *outside = &segment->outside;
    sheaf_write_record(writer, "segment");
    if (workflow_store(ctx, writer, segment->flow) < 0)
        return -1;
    sheaf_write_array(writer, "numbers", SHEAF_ARRAY_UINT32, segment->number, count);
    sheaf_write_array(writer, "attempts", SHEAF_ARRAY_UINT32, segment->attempts, count);
    sheaf_write_array(writer, "bases", SHEAF_ARRAY_UINT32, segment->basis, count);
    sheaf_write_optional(writer, "outside", outside->start != NULL);
    if (outside->start) {
        if (store_groups(ctx, writer, "outside", outside, NULL) < 0)
            return -1;
        sheaf_write_array(writer, "jobs", SHEAF_ARRAY_UINT32, segment->outside_job,
                          outside->start[count]);
    }
    sheaf_write_end(writer);
    return sheaf_writer_ok(writer) ? 0 : -1;
}

static int load_outside(struct sheaf_ctx *ctx, struct sheaf_reader *reader, struct segment *segment)
{
    struct sheaf_groups *outside = &segment->outside;
    if (load_groups(ctx, reader, "outside", outside, SHEAF_MAX_TASKS, NULL) < 0 ||
        check_owners(reader, outside, segment->flow->count) < 0)
        return -1;
    uint32_t count = outside->start[outside->count];
    if (!(segment->outside_job = sheaf_alloc(ctx, count, sizeof *segment->outside_job)))
        return -1;
    sheaf_read_array_into(reader, "jobs", SHEAF_ARRAY_UINT32, segment->outside_job, count);
    return 0;
}

int segment_load(struct sheaf_ctx *ctx, struct sheaf_reader *reader, struct segment *segment)
{
    sheaf_read_record(reader, "segment");
    if (!(segment->flow = workflow_load(ctx, reader, STORED_VERSION)))
        return -1;
    uint32_t count = segment->flow->count;
    if (make_columns(ctx, segment, count) < 0)
        return -1;
    sheaf_read_array_into(reader, "numbers", SHEAF_ARRAY_UINT32, segment->number, count);
    sheaf_read_array_into(reader, "attempts", SHEAF_ARRAY_UINT32, segment->attempts, count);
    sheaf_read_array_into(reader, "bases", SHEAF_ARRAY_UINT32, segment->basis, count);
    if (sheaf_read_optional(reader, "outside") && load_outside(ctx, reader, segment) < 0)
        return -1;
    sheaf_read_end(reader);
    return check_codes(reader, segment->number, count, SHEAF_MAX_TASKS);
}
