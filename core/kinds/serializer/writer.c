/* Turning typed calls into tokens for a serializer. */
#include "core/host/host.h"
#include "core/kinds/serializer/nesting.h"
#include "core/kinds/serializer/serializer.h"
#include <string.h>
#include <sys/param.h>

struct sheaf_writer {
    struct sheaf_ctx *plugin;
    const struct sheaf_serializer *ops;
    struct sheaf_output *out;
    bool failed;
    uint64_t count;
    struct nesting nesting;
};

size_t sheaf_element_size(enum sheaf_element element)
{
    if (element == SHEAF_ARRAY_UINT8)
        return 1;
    return element == SHEAF_ARRAY_UINT32 ? 4 : 8;
}

/* Both return whether the writer is still sound. */
static bool note_result(struct sheaf_writer *writer, int result)
{
    if (result != 0 && plugin_result(writer->plugin, result) < 0)
        writer->failed = true;
    return !writer->failed;
}

static bool note_problem(struct sheaf_writer *writer, const char *problem)
{
    if (problem)
        note_result(writer, sheaf_fail(writer->plugin, "cannot serialize: %s", problem));
    return !writer->failed;
}

struct sheaf_writer *sheaf_writer_open(struct sheaf_ctx *ctx, const char *serializer,
                                       struct sheaf_output *out)
{
    struct sheaf_ctx *plugin = serializer ? sheaf_open_named(ctx, SHEAF_KIND_SERIALIZER, serializer)
                                          : sheaf_open_configured(ctx, SHEAF_KIND_SERIALIZER, NULL);
    return writer_new(plugin, out);
}

struct sheaf_writer *writer_new(struct sheaf_ctx *plugin, struct sheaf_output *out)
{
    struct sheaf_writer *writer = plugin ? sheaf_alloc(plugin, 1, sizeof *writer) : NULL;
    if (!writer) {
        sheaf_close(plugin);
        return NULL;
    }
    writer->plugin = plugin;
    writer->ops = plugin_ops(plugin);
    writer->out = out;
    if (!writer->ops->start || note_result(writer, writer->ops->start(plugin, out)))
        return writer;
    sheaf_writer_close(writer);
    return NULL;
}

int sheaf_writer_close(struct sheaf_writer *writer)
{
    if (!writer)
        return -1;
    if (writer->nesting.depth || writer->nesting.promised)
        note_problem(writer, "a group or an optional value is unfinished");
    if (!writer->failed && writer->ops->finish)
        note_result(writer, writer->ops->finish(writer->plugin, writer->out));
    int result = writer->failed ? -1 : sheaf_output_flush(writer->out);
    writer_discard(writer);
    return result;
}

void writer_discard(struct sheaf_writer *writer)
{
    sheaf_close(writer ? writer->plugin : NULL);
    free(writer);
}

bool sheaf_writer_ok(const struct sheaf_writer *writer)
{
    return !writer->failed;
}

uint64_t sheaf_writer_count(const struct sheaf_writer *writer)
{
    return writer->count;
}

static bool put(struct sheaf_writer *writer, const struct sheaf_token *token)
{
    return !writer->failed &&
           note_result(writer, writer->ops->write(writer->plugin, writer->out, token));
}

static void put_end(struct sheaf_writer *writer, enum sheaf_token_type begun)
{
    put(writer, &(struct sheaf_token){.type = SHEAF_TOKEN_END, .integer = begun});
}

static bool put_item(struct sheaf_writer *writer, const struct sheaf_token *token)
{
    if (token->length > SHEAF_MAX_VALUE)
        return note_problem(writer, "a value is longer than 64 MiB");
    writer->count += !writer->nesting.promised;
    return note_problem(writer, nesting_item(&writer->nesting)) && put(writer, token);
}

static void put_integer(struct sheaf_writer *writer, enum sheaf_token_type type, const char *name,
                        int64_t value)
{
    put_item(writer, &(struct sheaf_token){.type = type, .name = name, .integer = value});
}

static struct sheaf_token counted(struct sheaf_writer *writer, enum sheaf_token_type type,
                                  const char *name, size_t count)
{
    note_problem(writer, count > SHEAF_MAX_ITEMS ? "a group has 2^31 items or more" : NULL);
    return (struct sheaf_token){.type = type, .name = name, .integer = (int64_t)count};
}

static bool begin(struct sheaf_writer *writer, struct sheaf_token token)
{
    return put_item(writer, &token) &&
           note_problem(writer, nesting_begin(&writer->nesting, &token));
}

void sheaf_write_bool(struct sheaf_writer *writer, const char *name, bool value)
{
    put_integer(writer, SHEAF_TOKEN_BOOL, name, value);
}

void sheaf_write_int32(struct sheaf_writer *writer, const char *name, int32_t value)
{
    put_integer(writer, SHEAF_TOKEN_INT32, name, value);
}

void sheaf_write_int64(struct sheaf_writer *writer, const char *name, int64_t value)
{
    put_integer(writer, SHEAF_TOKEN_INT64, name, value);
}

void sheaf_write_integer(struct sheaf_writer *writer, const char *name, int64_t value)
{
    put_integer(writer, SHEAF_TOKEN_INTEGER, name, value);
}

void sheaf_write_real(struct sheaf_writer *writer, const char *name, double value)
{
    put_item(writer, &(struct sheaf_token){.type = SHEAF_TOKEN_REAL, .name = name, .real = value});
}

static struct sheaf_token holding(enum sheaf_token_type type, const char *name, const char *bytes,
                                  size_t length)
{
    return (struct sheaf_token){
        .type = type, .name = name, .bytes = length ? bytes : "", .length = length};
}

void sheaf_write_string(struct sheaf_writer *writer, const char *name, const char *string)
{
    struct sheaf_token token = holding(SHEAF_TOKEN_STRING, name, string, strlen(string));
    put_item(writer, &token);
}

void sheaf_write_bytes(struct sheaf_writer *writer, const char *name, const void *bytes,
                       size_t length)
{
    struct sheaf_token token = holding(SHEAF_TOKEN_BYTES, name, bytes, length);
    put_item(writer, &token);
}

static void put_elements(struct sheaf_writer *writer, enum sheaf_element element,
                         const void *values, size_t count)
{
    const struct sheaf_serializer *ops = writer->ops;
    if (ops->write_elements) {
        note_result(writer,
                    ops->write_elements(writer->plugin, writer->out, element, values, count));
        return;
    }
    for (size_t i = 0; i < count; i++) {
        struct sheaf_token token = {.type = SHEAF_TOKEN_INTEGER};
        if (element == SHEAF_ARRAY_UINT8)
            token.integer = ((const uint8_t *)values)[i];
        else if (element == SHEAF_ARRAY_UINT32)
            token.integer = ((const uint32_t *)values)[i];
        else if (element == SHEAF_ARRAY_INT64)
            token.integer = ((const int64_t *)values)[i];
        else
            token = (struct sheaf_token){SHEAF_TOKEN_REAL, .real = ((const double *)values)[i]};
        put(writer, &token);
    }
}

void sheaf_write_array(struct sheaf_writer *writer, const char *name, enum sheaf_element element,
                       const void *values, size_t count)
{
    struct sheaf_token token = counted(writer, SHEAF_TOKEN_ARRAY, name, count);
    put_item(writer, &token);
    for (size_t done = 0; done < count && !writer->failed; done += SHEAF_ARRAY_SEGMENT)
        put_elements(writer, element, (const char *)values + done * sheaf_element_size(element),
                     MIN(count - done, SHEAF_ARRAY_SEGMENT));
    put_end(writer, SHEAF_TOKEN_ARRAY);
}

bool sheaf_write_optional(struct sheaf_writer *writer, const char *name, bool present)
{
    put_integer(writer, SHEAF_TOKEN_OPTIONAL, name, present);
    return writer->nesting.promised = present;
}

void sheaf_write_optional_string(struct sheaf_writer *writer, const char *name, const char *string)
{
    sheaf_write_optional(writer, name, string != NULL);
    if (string)
        sheaf_write_string(writer, name, string);
}

void sheaf_write_record(struct sheaf_writer *writer, const char *name)
{
    begin(writer, (struct sheaf_token){.type = SHEAF_TOKEN_RECORD, .name = name});
}

void sheaf_write_pair(struct sheaf_writer *writer, const char *name)
{
    begin(writer, (struct sheaf_token){.type = SHEAF_TOKEN_PAIR, .name = name});
}

void sheaf_write_list(struct sheaf_writer *writer, const char *name, size_t count)
{
    begin(writer, counted(writer, SHEAF_TOKEN_LIST, name, count));
}

void sheaf_write_dictionary(struct sheaf_writer *writer, const char *name, size_t count)
{
    begin(writer, counted(writer, SHEAF_TOKEN_DICTIONARY, name, count));
}

void sheaf_write_object(struct sheaf_writer *writer, const char *name, const char *type)
{
    begin(writer, holding(SHEAF_TOKEN_OBJECT, name, type, strlen(type)));
}

void sheaf_write_sequence(struct sheaf_writer *writer, const char *name)
{
    if (begin(writer, (struct sheaf_token){.type = SHEAF_TOKEN_RECORD, .name = name}))
        nesting_make_sequence(&writer->nesting);
}

static void next_segment(struct sheaf_writer *writer, size_t count)
{
    if (!note_problem(writer, nesting_may_begin_segment(&writer->nesting)))
        return;
    struct group *group = &writer->nesting.open[writer->nesting.depth];
    if (group->in_segment)
        put_end(writer, SHEAF_TOKEN_LIST);
    struct sheaf_token token = counted(writer, SHEAF_TOKEN_LIST, NULL, count);
    put(writer, &token);
    group->in_segment = true;
    group->left = count;
}

void sheaf_write_segment(struct sheaf_writer *writer, size_t count)
{
    note_problem(writer, count ? NULL : "a segment is empty");
    next_segment(writer, count);
}

void sheaf_write_end(struct sheaf_writer *writer)
{
    struct nesting *nesting = &writer->nesting;
    if (!note_problem(writer, nesting_may_end(nesting)))
        return;
    if (nesting->open[nesting->depth].sequence) {
        next_segment(writer, 0);
        put_end(writer, SHEAF_TOKEN_LIST);
    }
    put_end(writer, nesting->open[nesting->depth--].type);
}
