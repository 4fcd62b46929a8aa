#include "engine/plan/placement/readings.h"
#include <sheaf/split.h>
#include <string.h>

#define UNSEEN 0
#define PRODUCED SHEAF_NONE

struct gathering {
    struct sheaf_ctx *ctx;
    struct readings *readings;
    uint32_t
        *input_file; /* for each code of SHEAF_TASK_INPUTS: 1 + its file, or one of the above */
};

/* The file of this path, or SHEAF_NONE on failure. Without `names`, the path must be new. */
static uint32_t file_of(struct sheaf_ctx *ctx, struct readings *readings, const char *path)
{
    if (readings->names) {
        uint32_t file = sheaf_names_add(readings->names, path, strlen(path));
        if (file != readings->files)
            return file;
        path = sheaf_names_text(readings->names, file);
    }
    if (SHEAF_RESERVE(ctx, readings->paths, readings->path_capacity, readings->files + 1) < 0)
        return SHEAF_NONE;
    readings->paths[readings->files] = path;
    return readings->files++;
}

static int add_reading(struct sheaf_ctx *ctx, struct readings *readings, struct reading reading)
{
    if (reading.file == SHEAF_NONE ||
        SHEAF_RESERVE(ctx, readings->at, readings->capacity, readings->count + 1) < 0)
        return -1;
    readings->at[readings->count++] = reading;
    return 0;
}

static int add_extent(void *listener, const struct sheaf_extent *extent)
{
    struct gathering *gathering = listener;
    int64_t room = INT64_MAX - extent->start,
            length = extent->length < room ? extent->length : room;
    if (length == 0)
        return 0;
    uint32_t file = file_of(gathering->ctx, gathering->readings, extent->path);
    return add_reading(gathering->ctx, gathering->readings,
                       (struct reading){extent->start, extent->start + length, file});
}

static int add_inputs(struct gathering *gathering, const struct sheaf_workflow *flow, uint32_t task)
{
    struct sheaf_span inputs = sheaf_task_list(flow, task, SHEAF_TASK_INPUTS);
    for (uint32_t i = 0; i < inputs.count; i++) {
        uint32_t *known = &gathering->input_file[inputs.at[i]];
        if (*known == PRODUCED)
            continue;
        if (*known == UNSEEN)
            *known = 1 + file_of(gathering->ctx, gathering->readings,
                                 sheaf_list_text(flow, SHEAF_TASK_INPUTS, inputs.at[i]));
        if (add_reading(gathering->ctx, gathering->readings,
                        (struct reading){0, INT64_MAX, *known - 1}) < 0)
            return -1;
    }
    return 0;
}

static void mark_outputs(const struct sheaf_workflow *flow, uint32_t *input_file)
{
    struct sheaf_names *inputs = flow->list[SHEAF_TASK_INPUTS].names;
    uint32_t outputs = inputs ? sheaf_list_code_limit(flow, SHEAF_TASK_OUTPUTS) : 0;
    for (uint32_t output = 0; output < outputs; output++) {
        const char *path = sheaf_list_text(flow, SHEAF_TASK_OUTPUTS, output);
        uint32_t input = sheaf_names_find(inputs, path, strlen(path));
        if (input != SHEAF_NONE)
            input_file[input] = PRODUCED;
    }
}

int readings_gather(struct sheaf_ctx *ctx, struct readings *readings,
                    const struct sheaf_workflow *flow)
{
    *readings = (struct readings){0};
    SHEAF_AUTOFREE uint32_t *input_file =
        sheaf_alloc(ctx, sheaf_list_code_limit(flow, SHEAF_TASK_INPUTS), sizeof *input_file);
    readings->first = sheaf_alloc(ctx, (size_t)flow->count + 1, sizeof *readings->first);
    if (!input_file || !readings->first ||
        (flow->split && !(readings->names = sheaf_names_new(ctx))))
        return -1;
    mark_outputs(flow, input_file);
    struct gathering gathering = {ctx, readings, input_file};
    for (uint32_t task = 0; task < flow->count; task++) {
        const struct sheaf_split *split = sheaf_task_split(flow, task);
        if (split ? sheaf_split_extents(ctx, split, add_extent, &gathering) < 0
                  : add_inputs(&gathering, flow, task) < 0)
            return -1;
        readings->first[task + 1] = readings->count;
    }
    return sheaf_fault(ctx) ? -1 : 0; /* a lookup may have run out of memory */
}

void readings_free(struct readings *readings)
{
    free(readings->first);
    free(readings->at);
    free(readings->paths);
    sheaf_names_free(readings->names);
    *readings = (struct readings){0};
}
