/* Asking a serializer for tokens, and checking each before it is believed. */
#include "core/host/host.h"
#include "core/kinds/serializer/nesting.h"
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

struct sheaf_reader {
    struct sheaf_ctx *plugin;
    const struct sheaf_serializer *ops;
    struct sheaf_input *in;
    bool failed;
    struct sheaf_text string; /* the last one read, with the NUL that a plugin need not give */
    struct nesting nesting;
};

const unsigned char *sheaf_serializer_take(struct sheaf_ctx *ctx, struct sheaf_input *in,
                                           uint64_t length)
{
    if (length > SHEAF_MAX_VALUE) {
        sheaf_fail(ctx, "a value's length is negative or above 64 MiB");
        return NULL;
    }
    const char *bytes;
    ssize_t available = sheaf_input_peek(in, (size_t)length, &bytes);
    if (available < (ssize_t)length) {
        sheaf_fail(ctx, "the data ends too early");
        return NULL;
    }
    sheaf_input_skip(in, (size_t)length);
    return (const unsigned char *)bytes;
}

struct sheaf_reader *sheaf_reader_open(struct sheaf_ctx *ctx, const char *serializer,
                                       struct sheaf_input *in)
{
    struct sheaf_ctx *plugin = sheaf_open_named(ctx, SHEAF_KIND_SERIALIZER, serializer);
    struct sheaf_reader *reader = plugin ? sheaf_alloc(plugin, 1, sizeof *reader) : NULL;
    if (!reader) {
        sheaf_close(plugin);
        return NULL;
    }
    reader->plugin = plugin;
    reader->ops = plugin_ops(plugin);
    reader->in = in;
    return reader;
}

int sheaf_reader_close(struct sheaf_reader *reader)
{
    if (!reader)
        return -1;
    int result = reader->failed ? -1 : 0;
    sheaf_close(reader->plugin);
    sheaf_text_free(&reader->string);
    free(reader);
    return result;
}

bool sheaf_reader_ok(const struct sheaf_reader *reader)
{
    return !reader->failed;
}

/* Both return whether the reader is still sound. */
static bool note_result(struct sheaf_reader *reader, int result)
{
    if (result != 0 && !reader->failed && plugin_result(reader->plugin, result) < 0) {
        reader->failed = true;
        if (sheaf_fault(reader->plugin) == SHEAF_FAULT_INPUT)
            sheaf_fail_within(reader->plugin, "%s", sheaf_input_name(reader->in));
    }
    return !reader->failed;
}

static bool note_problem(struct sheaf_reader *reader, const char *problem)
{
    if (problem)
        sheaf_reader_fail(reader, "%s", problem);
    return !reader->failed;
}

int sheaf_reader_fail(struct sheaf_reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!reader->failed)
        note_result(reader,
                    context_vfail(reader->plugin, SHEAF_FAULT_INPUT, "", format, arguments));
    va_end(arguments);
    return -1;
}

static bool get(struct sheaf_reader *reader, struct sheaf_token *token)
{
    return !reader->failed &&
           note_result(reader, reader->ops->read(reader->plugin, reader->in, token));
}

static void get_end(struct sheaf_reader *reader, enum sheaf_token_type begun)
{
    get(reader, &(struct sheaf_token){.type = SHEAF_TOKEN_END, .integer = begun});
}

static bool count_item(struct sheaf_reader *reader)
{
    return note_problem(reader, nesting_item(&reader->nesting));
}

static int64_t get_integer(struct sheaf_reader *reader, enum sheaf_token_type type,
                           const char *name, int64_t least, int64_t most)
{
    struct sheaf_token token = {.type = type, .name = name};
    if (!get(reader, &token))
        return 0;
    if (token.integer >= least && token.integer <= most)
        return token.integer;
    sheaf_reader_fail(reader, "%s: %" PRId64 " is not from %" PRId64 " to %" PRId64,
                      name ? name : "a number", token.integer, least, most);
    return 0;
}

static int64_t get_integer_item(struct sheaf_reader *reader, enum sheaf_token_type type,
                                const char *name, int64_t least, int64_t most)
{
    return count_item(reader) ? get_integer(reader, type, name, least, most) : 0;
}

static size_t get_count(struct sheaf_reader *reader, enum sheaf_token_type type, const char *name,
                        size_t limit)
{
    return (size_t)get_integer_item(reader, type, name, 0, (int64_t)MIN(limit, SHEAF_MAX_ITEMS));
}

bool sheaf_read_bool(struct sheaf_reader *reader, const char *name)
{
    return get_integer_item(reader, SHEAF_TOKEN_BOOL, name, 0, 1);
}

int32_t sheaf_read_int32(struct sheaf_reader *reader, const char *name)
{
    return (int32_t)get_integer_item(reader, SHEAF_TOKEN_INT32, name, INT32_MIN, INT32_MAX);
}

int64_t sheaf_read_int64(struct sheaf_reader *reader, const char *name)
{
    return get_integer_item(reader, SHEAF_TOKEN_INT64, name, INT64_MIN, INT64_MAX);
}

int64_t sheaf_read_integer(struct sheaf_reader *reader, const char *name)
{
    return get_integer_item(reader, SHEAF_TOKEN_INTEGER, name, INT64_MIN, INT64_MAX);
}

uint32_t sheaf_read_bounded(struct sheaf_reader *reader, const char *name, uint32_t limit)
{
    return (uint32_t)get_integer_item(reader, SHEAF_TOKEN_INTEGER, name, 0, limit);
}

static double get_real(struct sheaf_reader *reader, const char *name)
{
    struct sheaf_token token = {.type = SHEAF_TOKEN_REAL, .name = name};
    return get(reader, &token) ? token.real : 0;
}

double sheaf_read_real(struct sheaf_reader *reader, const char *name)
{
    return count_item(reader) ? get_real(reader, name) : 0;
}

static const char *get_bytes(struct sheaf_reader *reader, enum sheaf_token_type type,
                             const char *name, size_t *length)
{
    struct sheaf_token token = {.type = type, .name = name};
    if (count_item(reader) && get(reader, &token) && token.length &&
        (!token.bytes || token.length > SHEAF_MAX_VALUE))
        note_result(reader, plugin_invalid(reader->plugin, "a value with no bytes, or too many"));
    *length = reader->failed ? 0 : token.length;
    return *length ? token.bytes : "";
}

static const char *get_string(struct sheaf_reader *reader, enum sheaf_token_type type,
                              const char *name)
{
    size_t length;
    const char *bytes = get_bytes(reader, type, name, &length);
    if (memchr(bytes, '\0', length))
        sheaf_reader_fail(reader, "a string holds a NUL");
    if (reader->failed)
        return "";
    sheaf_text_clear(&reader->string);
    sheaf_text_add_bytes(&reader->string, bytes, length);
    const char *string = sheaf_text_get(reader->plugin, &reader->string);
    note_result(reader, string ? 0 : -1);
    return string ? string : "";
}

const char *sheaf_read_string(struct sheaf_reader *reader, const char *name)
{
    return get_string(reader, SHEAF_TOKEN_STRING, name);
}

const void *sheaf_read_bytes(struct sheaf_reader *reader, const char *name, size_t *length)
{
    return get_bytes(reader, SHEAF_TOKEN_BYTES, name, length);
}

/* Reads the segment that follows the first `done` of `total` elements. */
static void get_elements(struct sheaf_reader *reader, enum sheaf_element element, void *array,
                         size_t done, size_t total)
{
    const struct sheaf_serializer *ops = reader->ops;
    void *values = (char *)array + done * sheaf_element_size(element);
    size_t count = MIN(total - done, SHEAF_ARRAY_SEGMENT);
    if (ops->read_elements) {
        note_result(reader, ops->read_elements(reader->plugin, reader->in, element, values, count));
        return;
    }
    const enum sheaf_token_type type = SHEAF_TOKEN_INTEGER;
    for (size_t i = 0; i < count; i++) {
        if (element == SHEAF_ARRAY_UINT8)
            ((uint8_t *)values)[i] = (uint8_t)get_integer(reader, type, NULL, 0, UINT8_MAX);
        else if (element == SHEAF_ARRAY_UINT32)
            ((uint32_t *)values)[i] = (uint32_t)get_integer(reader, type, NULL, 0, UINT32_MAX);
        else if (element == SHEAF_ARRAY_INT64)
            ((int64_t *)values)[i] = get_integer(reader, type, NULL, INT64_MIN, INT64_MAX);
        else
            ((double *)values)[i] = get_real(reader, NULL);
    }
}

void *sheaf_read_array(struct sheaf_reader *reader, const char *name, enum sheaf_element element,
                       size_t limit, size_t *count)
{
    size_t total = get_count(reader, SHEAF_TOKEN_ARRAY, name, limit), capacity = 0, done = 0;
    void *values = NULL;
    do {
        size_t wanted = MAX(MIN(total, done + SHEAF_ARRAY_SEGMENT), 1);
        int result =
            sheaf_reserve(reader->plugin, &values, &capacity, wanted, sheaf_element_size(element));
        if (note_result(reader, result) && total)
            get_elements(reader, element, values, done, total);
        done += SHEAF_ARRAY_SEGMENT;
    } while (done < total && !reader->failed);
    get_end(reader, SHEAF_TOKEN_ARRAY);
    *count = reader->failed ? 0 : total;
    if (!reader->failed)
        return values;
    free(values);
    return NULL;
}

void sheaf_read_array_into(struct sheaf_reader *reader, const char *name,
                           enum sheaf_element element, void *values, size_t count)
{
    get_integer_item(reader, SHEAF_TOKEN_ARRAY, name, (int64_t)count, (int64_t)count);
    for (size_t done = 0; done < count && !reader->failed; done += SHEAF_ARRAY_SEGMENT)
        get_elements(reader, element, values, done, count);
    get_end(reader, SHEAF_TOKEN_ARRAY);
    if (reader->failed && count)
        memset(values, 0, count * sheaf_element_size(element));
}

bool sheaf_read_optional(struct sheaf_reader *reader, const char *name)
{
    bool present = get_integer_item(reader, SHEAF_TOKEN_OPTIONAL, name, 0, 1);
    return reader->nesting.promised = present;
}

const char *sheaf_read_optional_string(struct sheaf_reader *reader, const char *name)
{
    return sheaf_read_optional(reader, name) ? sheaf_read_string(reader, name) : NULL;
}

/* Enters a group whose token has been read. Returns its count, or 0 after a failure. */
static size_t enter(struct sheaf_reader *reader, enum sheaf_token_type type, size_t count)
{
    struct sheaf_token token = {.type = type, .integer = (int64_t)count};
    return note_problem(reader, nesting_begin(&reader->nesting, &token)) ? count : 0;
}

static void begin_plain(struct sheaf_reader *reader, enum sheaf_token_type type, const char *name)
{
    if (count_item(reader) && get(reader, &(struct sheaf_token){.type = type, .name = name}))
        enter(reader, type, 0);
}

void sheaf_read_record(struct sheaf_reader *reader, const char *name)
{
    begin_plain(reader, SHEAF_TOKEN_RECORD, name);
}

void sheaf_read_pair(struct sheaf_reader *reader, const char *name)
{
    begin_plain(reader, SHEAF_TOKEN_PAIR, name);
}

size_t sheaf_read_list(struct sheaf_reader *reader, const char *name, size_t limit)
{
    return enter(reader, SHEAF_TOKEN_LIST, get_count(reader, SHEAF_TOKEN_LIST, name, limit));
}

size_t sheaf_read_dictionary(struct sheaf_reader *reader, const char *name, size_t limit)
{
    size_t count = get_count(reader, SHEAF_TOKEN_DICTIONARY, name, limit);
    return enter(reader, SHEAF_TOKEN_DICTIONARY, count);
}

const char *sheaf_read_object(struct sheaf_reader *reader, const char *name)
{
    const char *type = get_string(reader, SHEAF_TOKEN_OBJECT, name);
    enter(reader, SHEAF_TOKEN_OBJECT, 0);
    return reader->failed ? "" : type;
}

void sheaf_read_sequence(struct sheaf_reader *reader, const char *name)
{
    begin_plain(reader, SHEAF_TOKEN_RECORD, name);
    if (!reader->failed)
        nesting_make_sequence(&reader->nesting);
}

size_t sheaf_read_segment(struct sheaf_reader *reader)
{
    if (!note_problem(reader, nesting_may_begin_segment(&reader->nesting)))
        return 0;
    struct group *group = &reader->nesting.open[reader->nesting.depth];
    if (group->in_segment)
        get_end(reader, SHEAF_TOKEN_LIST);
    group->left = (uint64_t)get_integer(reader, SHEAF_TOKEN_LIST, NULL, 0, SHEAF_MAX_ITEMS);
    group->in_segment = true;
    if (group->left == 0) {
        get_end(reader, SHEAF_TOKEN_LIST);
        group->sequence = false;
    }
    return (size_t)group->left;
}

void sheaf_read_end(struct sheaf_reader *reader)
{
    struct nesting *nesting = &reader->nesting;
    if (nesting->open[nesting->depth].sequence)
        sheaf_read_segment(reader);
    if (note_problem(reader, nesting_may_end(nesting)))
        get_end(reader, nesting->open[nesting->depth--].type);
}
