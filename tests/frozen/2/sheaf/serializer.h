/* A typed, streaming writer and reader, and the plugins of kind "serializer" that encode for them.
 *
 * A stream need not describe itself: the reader repeats the writer's calls, in the same order and
 * with the same types. Each `name` labels a value for people; it may be NULL, and is never needed
 * to read the value back.
 *
 * Failure is sticky. After one, writes are dropped and reads give 0, false or "", so check once, at
 * the end, and in the condition of any loop whose count came from the stream. */
#ifndef SHEAF_SERIALIZER_H
#define SHEAF_SERIALIZER_H

#include <sheaf/plugin.h>
#include <sheaf/stream.h>

#define SHEAF_MAX_VALUE (1 << 26) /* bytes in one string or run of bytes */
#define SHEAF_MAX_ITEMS INT32_MAX /* items in one list, array, dictionary or segment */
#define SHEAF_ARRAY_SEGMENT 16384 /* elements that a plugin is handed at once */

SHEAF_BEGIN_DECLS

/* What an array holds. */
enum sheaf_element {
    SHEAF_ARRAY_UINT8 = 1,
    SHEAF_ARRAY_UINT32,
    SHEAF_ARRAY_INT64,
    SHEAF_ARRAY_REAL, /* double */
};
size_t sheaf_element_size(enum sheaf_element element);

/* Writing. The comments give the bytes under the `writable` serializer, which are Hadoop's. */

struct sheaf_writer;

/* Writes to a borrowed stream with the serializer of this name, or the configured one for NULL. */
struct sheaf_writer *sheaf_writer_open(struct sheaf_ctx *ctx, const char *serializer,
                                       struct sheaf_output *out);
/* Ends the encoding, flushes the stream and frees the writer. Returns -1 after any failure, and
 * for NULL. */
int sheaf_writer_close(struct sheaf_writer *writer);
bool sheaf_writer_ok(const struct sheaf_writer *writer);
/* How many objects have been written: each value, array and group is one. */
uint64_t sheaf_writer_count(const struct sheaf_writer *writer);

void sheaf_write_bool(struct sheaf_writer *writer, const char *name, bool value);       /* 1 byte */
void sheaf_write_int32(struct sheaf_writer *writer, const char *name, int32_t value);   /* i32 */
void sheaf_write_int64(struct sheaf_writer *writer, const char *name, int64_t value);   /* i64 */
void sheaf_write_integer(struct sheaf_writer *writer, const char *name, int64_t value); /* VLong */
/* Every bit of a number comes back; a NaN comes back as some NaN. */
void sheaf_write_real(struct sheaf_writer *writer, const char *name, double value); /* f64 */
/* A string holds any bytes but NUL, valid UTF-8 or not. VInt length, bytes. */
void sheaf_write_string(struct sheaf_writer *writer, const char *name, const char *string);
/* i32 length, bytes. */
void sheaf_write_bytes(struct sheaf_writer *writer, const char *name, const void *bytes,
                       size_t length);
/* The fast way to write many numbers. i32 count, then each at its full width. */
void sheaf_write_array(struct sheaf_writer *writer, const char *name, enum sheaf_element element,
                       const void *values, size_t count);

/* Says whether a value of any type follows, and returns `present`. The mark and its value are one
 * item. 1 byte. */
bool sheaf_write_optional(struct sheaf_writer *writer, const char *name, bool present);
/* A mark, and the string unless it is NULL. */
void sheaf_write_optional_string(struct sheaf_writer *writer, const char *name, const char *string);

/* Each of these begins a group, which sheaf_write_end() ends. They nest SHEAF_MAX_DEPTH deep. A
 * wrong number of items is a failure. */

/* Any number of items, and exactly two. No bytes. */
void sheaf_write_record(struct sheaf_writer *writer, const char *name);
void sheaf_write_pair(struct sheaf_writer *writer, const char *name);
/* `count` items; and `count` keys, each followed by its value. i32 count. */
void sheaf_write_list(struct sheaf_writer *writer, const char *name, size_t count);
void sheaf_write_dictionary(struct sheaf_writer *writer, const char *name, size_t count);
/* A record that says what type it is. i32 length, `type`: Angel's envelope. */
void sheaf_write_object(struct sheaf_writer *writer, const char *name, const char *type);
/* A list whose length is not known ahead: any number of segments, each followed by its `count`
 * items (at least 1). Segments need no end. i32 count for each segment, then an i32 0. */
void sheaf_write_sequence(struct sheaf_writer *writer, const char *name);
void sheaf_write_segment(struct sheaf_writer *writer, size_t count);
void sheaf_write_end(struct sheaf_writer *writer);

/* Reading. */

struct sheaf_reader;

/* Reads a borrowed stream with the serializer of this name, which may come from data. */
struct sheaf_reader *sheaf_reader_open(struct sheaf_ctx *ctx, const char *serializer,
                                       struct sheaf_input *in);
/* Frees the reader. Returns -1 after any failure, and for NULL. What is unread is not checked. */
int sheaf_reader_close(struct sheaf_reader *reader);
bool sheaf_reader_ok(const struct sheaf_reader *reader);
/* Refuses what was read: records "STREAM: text", and stops the reader. Returns -1. */
int sheaf_reader_fail(struct sheaf_reader *reader, const char *format, ...) SHEAF_PRINTF(2, 3);

bool sheaf_read_bool(struct sheaf_reader *reader, const char *name);
int32_t sheaf_read_int32(struct sheaf_reader *reader, const char *name);
int64_t sheaf_read_int64(struct sheaf_reader *reader, const char *name);
int64_t sheaf_read_integer(struct sheaf_reader *reader, const char *name);
/* An integer that must be from 0 to `limit`. */
uint32_t sheaf_read_bounded(struct sheaf_reader *reader, const char *name, uint32_t limit);
double sheaf_read_real(struct sheaf_reader *reader, const char *name);
/* Strings and bytes are valid until the next read, and never NULL. */
const char *sheaf_read_string(struct sheaf_reader *reader, const char *name);
const void *sheaf_read_bytes(struct sheaf_reader *reader, const char *name, size_t *length);
/* An array of at most `limit` elements, which the caller frees; NULL on failure. Memory is taken
 * as the elements arrive, not on the word of their count. */
void *sheaf_read_array(struct sheaf_reader *reader, const char *name, enum sheaf_element element,
                       size_t limit, size_t *count);
/* An array of exactly `count` elements. After a failure they are all 0. */
void sheaf_read_array_into(struct sheaf_reader *reader, const char *name,
                           enum sheaf_element element, void *values, size_t count);

bool sheaf_read_optional(struct sheaf_reader *reader, const char *name);
/* NULL if it is absent. */
const char *sheaf_read_optional_string(struct sheaf_reader *reader, const char *name);

/* Groups, each ended by sheaf_read_end(). A count above `limit` is refused. A count is only a
 * claim: grow an array as its items arrive. */
void sheaf_read_record(struct sheaf_reader *reader, const char *name);
void sheaf_read_pair(struct sheaf_reader *reader, const char *name);
size_t sheaf_read_list(struct sheaf_reader *reader, const char *name, size_t limit);
size_t sheaf_read_dictionary(struct sheaf_reader *reader, const char *name, size_t limit);
/* Gives the type, valid until the next read. */
const char *sheaf_read_object(struct sheaf_reader *reader, const char *name);
/* Read segments until one has 0 items. */
void sheaf_read_sequence(struct sheaf_reader *reader, const char *name);
size_t sheaf_read_segment(struct sheaf_reader *reader);
void sheaf_read_end(struct sheaf_reader *reader);

/* The plugin's side. The host turns the calls above into a series of tokens, and checks nesting,
 * counts and ranges in both directions. No later release adds a type of token. */

enum sheaf_token_type {
    /* These carry `integer`. */
    SHEAF_TOKEN_BOOL = 1, /* 0 or 1 */
    SHEAF_TOKEN_OPTIONAL, /* 1 if a value follows, else 0 */
    SHEAF_TOKEN_INT32,
    SHEAF_TOKEN_INT64,
    SHEAF_TOKEN_INTEGER,    /* 64 bits, but usually small */
    SHEAF_TOKEN_LIST,       /* the count; begins a group */
    SHEAF_TOKEN_DICTIONARY, /* the count; begins a group */
    SHEAF_TOKEN_ARRAY,      /* the count; begins a group */
    /* This carries `real`. */
    SHEAF_TOKEN_REAL,
    /* These carry `bytes` and `length`. */
    SHEAF_TOKEN_STRING,
    SHEAF_TOKEN_BYTES,
    SHEAF_TOKEN_OBJECT, /* the type; begins a group */
    /* These carry nothing. */
    SHEAF_TOKEN_RECORD, /* begins a group */
    SHEAF_TOKEN_PAIR,   /* begins a group */
    /* Ends the innermost group. In both directions, `integer` is given the type that began it. */
    SHEAF_TOKEN_END,
};

/* The host owns it; later releases may add fields. */
struct sheaf_token {
    enum sheaf_token_type type;
    const char *name;
    int64_t integer;
    double real;
    const char *bytes;
    size_t length;
};

/* An instance serves one stream, in one direction. What it writes must be readable whatever the
 * options of the instance that reads it. */
struct sheaf_serializer {
    /* Required. */
    int (*write)(struct sheaf_ctx *ctx, struct sheaf_output *out, const struct sheaf_token *token);
    /* Required. Given the type, fills in what the token carries. Its bytes need no NUL and must
     * last until the next call, so they may be those that sheaf_input_peek() showed. */
    int (*read)(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_token *token);

    /* Optional, but both or neither. An array's elements, SHEAF_ARRAY_SEGMENT at a time and then
     * the rest. Without these, each element is a token of type INTEGER or REAL. */
    int (*write_elements)(struct sheaf_ctx *ctx, struct sheaf_output *out,
                          enum sheaf_element element, const void *values, size_t count);
    int (*read_elements)(struct sheaf_ctx *ctx, struct sheaf_input *in, enum sheaf_element element,
                         void *values, size_t count);

    /* Optional. Called before the first token is written, and after the last. */
    int (*start)(struct sheaf_ctx *ctx, struct sheaf_output *out);
    int (*finish)(struct sheaf_ctx *ctx, struct sheaf_output *out);
};

#define SHEAF_SERIALIZER(operations, ...)                                                          \
    SHEAF_PLUGIN(SHEAF_KIND_SERIALIZER, operations, __VA_ARGS__)

/* For `read`: consumes the next `length` bytes and shows them until the stream is next read. NULL,
 * with a failure, if it ends first or `length` is above SHEAF_MAX_VALUE. */
const unsigned char *sheaf_serializer_take(struct sheaf_ctx *ctx, struct sheaf_input *in,
                                           uint64_t length);

SHEAF_END_DECLS
#endif
