/* WfCommons workflows, read as a stream of JSON events. */
#include "schema.h"
#include <errno.h>
#include <sheaf/format.h>
#include <string.h>
#include <yajl/yajl_parse.h>

enum {
    MAX_RECORD = 1 << 27,           /* bytes of what is read from one task */
    MAX_TOKEN = 6 * SHEAF_MAX_LINE, /* the longest string, with every byte written as \u00XX */
};

struct frame {
    enum part part;
    const struct rule *rule; /* that this list or object came by; NULL if it is ignored */
    const struct rule *next; /* for its next value */
};

struct reader {
    struct sheaf_ctx *ctx;
    struct sheaf_input *in;
    yajl_handle parser;
    struct frame stack[SHEAF_MAX_DEPTH + 1];
    size_t depth;

    /* Lines are counted only as far as they are asked for. */
    const char *chunk;
    size_t counted;
    uint64_t line;
    size_t undigested; /* bytes since the last event */

    struct tasks tasks;
    bool has_tasks, from_makeflow;
};

static enum sheaf_match match(const char *suffix, const char *head, size_t length)
{
    (void)length;
    static const char blanks[] = " \t\r\n";
    const char *start = head + strspn(head, blanks);
    if (start[0] == '{' && start[1 + strspn(start + 1, blanks)] == '"' &&
        (strstr(head, "\"schemaVersion\"") || strstr(head, "\"workflow\"")))
        return SHEAF_MATCH_CONTENT;
    return strcmp(suffix, "json") == 0 ? SHEAF_MATCH_NAME : SHEAF_MATCH_NONE;
}

static uint64_t line_at(struct reader *reader, size_t offset)
{
    for (; reader->counted < offset; reader->counted++)
        reader->line += reader->chunk[reader->counted] == '\n';
    return reader->line;
}

static uint64_t current_line(struct reader *reader)
{
    return line_at(reader, reader->chunk ? yajl_get_bytes_consumed(reader->parser) : 0);
}

#define FAIL(reader, ...)                                                                          \
    sheaf_fail_at((reader)->ctx, sheaf_input_name((reader)->in), current_line(reader), __VA_ARGS__)

static int fail_too_long(struct reader *reader)
{
    return FAIL(reader, "a value is longer than the limit of %s",
                sheaf_show_size(SHEAF_MAX_LINE).text);
}

/* Checks that the value now starting has the shape that its place calls for. */
static int check_shape(struct reader *reader, enum shape shape)
{
    static const char *const names[] = {"a string or number", "a list", "an object"};
    const struct frame *frame = &reader->stack[reader->depth];
    const struct rule *rule = frame->next;
    reader->undigested = 0;
    if (!rule || rule->shape == shape)
        return 0;
    if (!frame->rule)
        return FAIL(reader, "this is not a WfFormat workflow: it is %s", names[shape]);
    return FAIL(reader, "%s\"%s\" should be %s, not %s", *rule->key ? "" : "each item of ",
                *rule->key ? rule->key : frame->rule->key, names[rule->shape], names[shape]);
}

static int set_document_value(struct reader *reader, enum part part, const char *bytes,
                              size_t length)
{
    SHEAF_AUTOFREE char *text = sheaf_asprintf(reader->ctx, "%.*s", (int)length, bytes);
    if (!text)
        return -1;
    if (part == PART_TITLE)
        return sheaf_workflow_set_name(reader->tasks.flow, text);
    if (part == PART_SYSTEM_NAME)
        reader->from_makeflow = strcasecmp(text, "makeflow") == 0;
    else if (text[0] != '1' || (text[1] != '.' && text[1] != '\0'))
        return FAIL(reader, "schemaVersion is \"%s\", and only 1.0 to 1.5 can be read", text);
    else if (length > 3 || strcmp(text, "1.5") > 0)
        sheaf_warn(reader->ctx, "%s: reading schemaVersion %s as if it were 1.5",
                   sheaf_input_name(reader->in), text);
    return 0;
}

static int take_value(struct reader *reader, const char *text, size_t length)
{
    const struct rule *rule = reader->stack[reader->depth].next;
    if (check_shape(reader, SHAPE_VALUE) < 0)
        return -1;
    if (length > SHEAF_MAX_LINE)
        return fail_too_long(reader);
    if (!rule)
        return 0;
    if (memchr(text, '\0', length))
        return FAIL(reader, "a string holds \\u0000, which no name or command can");
    if (rule->part < PART_TASK)
        return set_document_value(reader, rule->part, text, length);
    tasks_add_entry(&reader->tasks, rule->part, text, length);
    return 0;
}

static int enter(struct reader *reader, enum shape shape)
{
    if (check_shape(reader, shape) < 0)
        return -1;
    if (reader->depth == SHEAF_MAX_DEPTH)
        return FAIL(reader, "the nesting is deeper than the limit of %d levels", SHEAF_MAX_DEPTH);

    const struct rule *rule = reader->stack[reader->depth].next;
    enum part part = rule ? rule->part : PART_IGNORED;
    reader->stack[++reader->depth] = (struct frame){part, rule, schema_find(part, "", 0)};
    if (part == PART_TASK) {
        struct sheaf_shown line = sheaf_show_integer((int64_t)current_line(reader));
        tasks_add_entry(&reader->tasks, PART_LINE, line.text, strlen(line.text));
    }
    reader->has_tasks |= part == PART_WHOLE_TASKS || part == PART_SPECIFIED_TASKS;
    return 0;
}

static int leave(struct reader *reader)
{
    switch (reader->stack[reader->depth--].part) {
    case PART_FILE:
        tasks_add_entry(&reader->tasks, PART_FILE, "", 0);
        return 0;
    case PART_TASK:
        return tasks_end_record(&reader->tasks, reader->stack[reader->depth].part);
    case PART_SPECIFIED_TASKS:
    case PART_DOCUMENT:
        return reader->has_tasks ? tasks_end_specification(&reader->tasks) : 0;
    default:
        return 0;
    }
}

/* yajl's callbacks return 0 to stop. */

static int on_null(void *data)
{
    ((struct reader *)data)->undigested = 0;
    return 1;
}

static int on_boolean(void *data, int value)
{
    const char *text = value ? "true" : "false";
    return take_value(data, text, strlen(text)) == 0;
}

static int on_number(void *data, const char *text, size_t length)
{
    return take_value(data, text, length) == 0;
}

static int on_string(void *data, const unsigned char *text, size_t length)
{
    return take_value(data, (const char *)text, length) == 0;
}

static int on_key(void *data, const unsigned char *key, size_t length)
{
    struct reader *reader = data;
    struct frame *frame = &reader->stack[reader->depth];
    frame->next = schema_find(frame->part, (const char *)key, length);
    return 1;
}

static int on_object(void *data)
{
    return enter(data, SHAPE_OBJECT) == 0;
}

static int on_list(void *data)
{
    return enter(data, SHAPE_LIST) == 0;
}

static int on_end(void *data)
{
    return leave(data) == 0;
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_end,
    .yajl_start_array = on_list,
    .yajl_end_array = on_end,
};

/* A callback's own failure, being the first, is the one that is kept. */
static int fail_syntax(struct reader *reader)
{
    unsigned char *error = yajl_get_error(reader->parser, 0, NULL, 0);
    const char *colon = error ? strstr((char *)error, ": ") : NULL;
    const char *cause = colon ? colon + 2 : "unknown cause";
    FAIL(reader, "this is not valid JSON: %.*s", (int)strcspn(cause, ".\n"), cause);
    yajl_free_error(reader->parser, error);
    return -1;
}

static int parse(struct reader *reader)
{
    ssize_t length;
    while ((length = sheaf_input_chunk(reader->in, &reader->chunk)) > 0) {
        reader->counted = 0;
        reader->undigested += (size_t)length;
        if (yajl_parse(reader->parser, (const unsigned char *)reader->chunk, (size_t)length))
            return fail_syntax(reader);
        if (reader->undigested > MAX_TOKEN)
            return fail_too_long(reader);
        if (reader->tasks.record.length > MAX_RECORD)
            return FAIL(reader, "one task is larger than the limit of %s",
                        sheaf_show_size(MAX_RECORD).text);
        line_at(reader, (size_t)length);
    }
    reader->chunk = NULL;
    if (length < 0)
        return -1;
    if (yajl_complete_parse(reader->parser) != yajl_status_ok)
        return FAIL(reader, "the JSON ends too soon; is the file cut short?");
    if (!reader->has_tasks)
        return sheaf_fail_at(reader->ctx, sheaf_input_name(reader->in), 0,
                             "this is not a WfFormat workflow: it has no list at "
                             "workflow.specification.tasks, workflow.tasks or workflow.jobs");
    return reader->from_makeflow ? tasks_restore_shell_lines(&reader->tasks) : 0;
}

static int read_workflow(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_workflow *flow)
{
    struct reader reader = {.ctx = ctx, .in = in, .line = 1, .tasks = {.ctx = ctx, .flow = flow}};
    reader.stack[0] = (struct frame){.part = PART_TOP, .next = schema_find(PART_TOP, "", 0)};
    if (sheaf_input_expect_text(in) < 0)
        return -1;
    reader.parser = yajl_alloc(&callbacks, NULL, &reader);
    if (!reader.parser)
        return sheaf_fail_system(ctx, ENOMEM, "reading %s", sheaf_input_name(in));

    int status = parse(&reader);
    yajl_free(reader.parser);
    tasks_free(&reader.tasks);
    return status;
}

static const struct sheaf_format ops = {.match = match, .read = read_workflow};
SHEAF_FORMAT(ops, .name = "wfformat", .summary = "WfCommons JSON, versions 1.0 to 1.5");
