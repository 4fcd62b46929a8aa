/* Lists of Angel's SplitInfoProto: a Hadoop class name, and that class's bytes. */
#include "../../split/common/split_task.h"
#include "angel.pb-c.h"
#include <errno.h>
#include <sheaf/format.h>
#include <sheaf/serializer.h>
#include <string.h>

#define HADOOP "org.apache.hadoop."
#define SERIALIZER "writable"
enum { LARGEST_FILE = 1 << 30 };

static const struct hadoop_class {
    const char *api, *type, *name;
} classes[] = {
    {"old", "file", HADOOP "mapred.FileSplit"},
    {"old", "combine", HADOOP "mapred.lib.CombineFileSplit"},
    {"new", "file", HADOOP "mapreduce.lib.input.FileSplit"},
    {"new", "combine", HADOOP "mapreduce.lib.input.CombineFileSplit"},
    {0},
};

/* A class name near the start, followed by the tag of the field that holds its split. */
static enum sheaf_match match(const char *suffix, const char *head, size_t length)
{
    enum { NEAR = 80 };
    size_t searched = length < NEAR ? length : NEAR;
    if (memmem(head, searched, "Split\x12", 6))
        return SHEAF_MATCH_CONTENT;
    return strcmp(suffix, "pb") == 0 ? SHEAF_MATCH_NAME : SHEAF_MATCH_NONE;
}

struct reading {
    struct sheaf_ctx *ctx;
    const char *source;
    struct sheaf_workflow *flow;
    struct sheaf_split_types *types;
};

/* Angel sends its whole buffer, so whatever follows the split is padding. */
static struct sheaf_split *decode(struct reading *r, const char *type, ProtobufCBinaryData bytes)
{
    struct sheaf_input *in = sheaf_input_memory(r->ctx, "its bytes", bytes.data, bytes.len);
    struct sheaf_reader *reader = in ? sheaf_reader_open(r->ctx, SERIALIZER, in) : NULL;
    struct sheaf_split *split = reader ? sheaf_split_read_payload(r->types, type, reader) : NULL;
    sheaf_reader_close(reader);
    sheaf_input_close(in);
    return split;
}

static int add_task(struct reading *r, const char *name, size_t length, ProtobufCBinaryData bytes)
{
    struct sheaf_shown id = sheaf_show_integer((int64_t)sheaf_task_count(r->flow) + 1);
    const struct hadoop_class *class = classes;
    while (class->name && (strlen(class->name) != length || memcmp(class->name, name, length) != 0))
        class ++;
    if (!class->name)
        return sheaf_fail(r->ctx,
                          "%s: split %s has the unknown class \"%.*s\"; "
                          "only Hadoop's FileSplit and CombineFileSplit can be read",
                          r->source, id.text, (int)length, length ? name : "");
    struct sheaf_split *split = decode(r, class->type, bytes);
    if (!split)
        return sheaf_fail_within(r->ctx, "%s: split %s", r->source, id.text);
    return split_task_add(r->ctx, r->flow, id.text, split);
}

static int add_tasks(struct reading *r, const SplitFile *file)
{
    for (size_t i = 0; i < file->n_splits; i++) {
        const SplitInfoProto *info = file->splits[i];
        if (add_task(r, info->split_class, strlen(info->split_class), info->split) < 0)
            return -1;
    }
    if (file->n_splits > 0) /* the other fields are then a worker group's */
        return 0;
    if (file->n_bare_classes != file->n_bare_splits || file->base.n_unknown_fields > 0)
        return sheaf_fail(r->ctx, "%s: the protobuf message holds no SplitInfoProto", r->source);
    for (size_t i = 0; i < file->n_bare_splits; i++) {
        ProtobufCBinaryData name = file->bare_classes[i];
        if (add_task(r, (const char *)name.data, name.len, file->bare_splits[i]) < 0)
            return -1;
    }
    return 0;
}

static SplitFile *unpack(struct sheaf_ctx *ctx, struct sheaf_input *in)
{
    SHEAF_AUTOTEXT struct sheaf_text whole = {0};
    ssize_t got = 0;
    for (const char *bytes;
         whole.length <= LARGEST_FILE && (got = sheaf_input_chunk(in, &bytes)) > 0;)
        sheaf_text_add_bytes(&whole, bytes, (size_t)got);
    const char *bytes = sheaf_text_get(ctx, &whole), *name = sheaf_input_name(in);
    if (whole.length > LARGEST_FILE)
        sheaf_fail(ctx, "%s: a list of splits may have at most 1 GiB", name);
    if (got != 0 || !bytes)
        return NULL;
    errno = 0;
    SplitFile *file = split_file__unpack(NULL, whole.length, (const uint8_t *)bytes);
    if (!file && errno == ENOMEM)
        sheaf_fail_system(ctx, errno, "cannot read %s", name);
    else if (!file)
        sheaf_fail(ctx, "%s: not a list of SplitInfoProto, or one that is cut short", name);
    return file;
}

static int read_list(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow)
{
    SplitFile *file = unpack(ctx, in);
    if (!file)
        return -1;
    struct reading reading = {ctx, sheaf_input_name(in), flow, sheaf_split_types_new(ctx)};
    int result = reading.types ? add_tasks(&reading, file) : -1;
    sheaf_split_types_free(reading.types);
    split_file__free_unpacked(file, NULL);
    return result;
}

static int encode(struct sheaf_ctx *ctx, const struct sheaf_split *split, struct sheaf_text *bytes)
{
    struct sheaf_output *out = sheaf_output_memory(ctx, bytes);
    struct sheaf_writer *writer = out ? sheaf_writer_open(ctx, SERIALIZER, out) : NULL;
    int result = writer ? sheaf_split_write_payload(ctx, split, writer) : -1;
    if (sheaf_writer_close(writer) < 0)
        result = -1;
    sheaf_output_discard(out);
    return result;
}

/* Lists of one entry, written one after another, are one list. */
static int write_entry(struct sheaf_ctx *ctx, const char *class, const struct sheaf_split *split,
                       struct sheaf_output *out)
{
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
    if (encode(ctx, split, &bytes) < 0)
        return -1;
    SplitInfoProto info = SPLIT_INFO_PROTO__INIT, *entry = &info;
    info.split_class = (char *)class;
    info.split = (ProtobufCBinaryData){bytes.length, (uint8_t *)bytes.data};
    SplitFile list = SPLIT_FILE__INIT;
    list.n_splits = 1;
    list.splits = &entry;
    SHEAF_AUTOFREE uint8_t *packed = sheaf_alloc(ctx, split_file__get_packed_size(&list), 1);
    if (!packed)
        return -1;
    sheaf_output_write(out, packed, split_file__pack(&list, packed));
    return 0;
}

static int write_task(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow, uint32_t task,
                      struct sheaf_output *out)
{
    const struct sheaf_split *split = sheaf_task_split(flow, task);
    if (!split)
        return sheaf_task_fail(ctx, flow, task, "has no split, and angel holds only splits");
    const char *api = sheaf_option_text(ctx, "api"), *type = sheaf_split_type_name(split);
    for (const struct hadoop_class *class = classes; class->name; class ++)
        if (strcmp(class->api, api) == 0 && strcmp(class->type, type) == 0)
            return write_entry(ctx, class->name, split, out);
    return sheaf_task_fail(ctx, flow, task, "has a split of type \"%s\", which Hadoop lacks", type);
}

static int write_list(struct sheaf_ctx *ctx, const struct sheaf_plan *plan,
                      struct sheaf_output *out)
{
    const struct sheaf_workflow *flow = sheaf_plan_workflow(plan);
    if (sheaf_edge_count(flow) > 0)
        return sheaf_fail(ctx, "%s: angel cannot hold tasks that depend on others",
                          sheaf_workflow_source(flow));
    for (uint32_t job = 0; job < sheaf_job_count(plan); job++) {
        struct sheaf_span tasks = sheaf_job_tasks(plan, job);
        for (uint32_t i = 0; i < tasks.count; i++)
            if (write_task(ctx, flow, tasks.at[i], out) < 0)
                return -1;
    }
    return 0;
}

static const struct sheaf_option options[] = {
    {"api", SHEAF_CHOICE, "old|new", "Whose class names to write: mapred's or mapreduce's"},
    SPLIT_TASK_OPTIONS,
    {0},
};
static const struct sheaf_format ops = {.match = match, .read = read_list, .write = write_list};
SHEAF_FORMAT(ops, .name = "angel", .summary = "Lists of Angel's SplitInfoProto",
             .options = options);
