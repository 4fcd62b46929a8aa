/* Buffered streams of bytes. A stream reports failures to the context that opened it. */
#ifndef SHEAF_STREAM_H
#define SHEAF_STREAM_H

#include <sheaf/context.h>
#include <sheaf/text.h>
#include <sys/types.h>

/* Input past these limits is refused. */
#define SHEAF_MAX_LINE (1 << 20)               /* bytes in a line, a field or a command */
#define SHEAF_MAX_DEPTH 100                    /* levels of nesting in JSON, YAML or XML */
#define SHEAF_MAX_UNPACKED (UINT64_C(1) << 34) /* bytes that one gzip file unpacks to */

SHEAF_BEGIN_DECLS

struct sheaf_input;

/* Opens a file, or standard input for "-". Gzip data is unpacked on the way. */
struct sheaf_input *sheaf_input_open(struct sheaf_ctx *ctx, const char *path);
/* Reads borrowed bytes as they are; `name` is for messages. */
struct sheaf_input *sheaf_input_memory(struct sheaf_ctx *ctx, const char *name, const void *bytes,
                                       size_t length);
void sheaf_input_close(struct sheaf_input *in);

const char *sheaf_input_name(const struct sheaf_input *in);
/* How many bytes have been consumed. */
uint64_t sheaf_input_offset(const struct sheaf_input *in);
/* Makes a read fail once a pipe has been silent this long. 0 waits for ever. */
void sheaf_input_set_timeout(struct sheaf_input *in, double seconds);

/* Shows the next bytes without consuming them, and returns how many: at least `wanted` unless the
 * input ends first, and often more. They are valid until the next read. */
ssize_t sheaf_input_peek(struct sheaf_input *in, size_t wanted, const char **bytes);
/* Consumes bytes that sheaf_input_peek() has shown. */
void sheaf_input_skip(struct sheaf_input *in, size_t length);
/* Consumes whatever is at hand, for a push parser. Returns 0 at the end. */
ssize_t sheaf_input_chunk(struct sheaf_input *in, const char **bytes);
/* Copies `length` bytes, or fewer only at the end, and returns how many. */
ssize_t sheaf_input_read(struct sheaf_input *in, void *buffer, size_t length);

/* Call before parsing text: skips a byte order mark, and refuses binary and UTF-16 files. */
int sheaf_input_expect_text(struct sheaf_input *in);
/* Gives the next line of text without its LF, CRLF or CR, and returns 1, or 0 at the end. The line
 * may be changed in place, and is valid until the next read. The first call does as
 * sheaf_input_expect_text(); a NUL or an overlong line is refused. */
int sheaf_input_line(struct sheaf_input *in, char **line);
/* The number of the line last given, from 1. */
uint64_t sheaf_input_line_number(const struct sheaf_input *in);

/* Writes return nothing: after a failure the rest are dropped, and flush or close reports it. */
struct sheaf_output;

/* Writes a file, or standard output for "-". A regular file is replaced only by a successful
 * sheaf_output_close(), so a failure never leaves half of one. */
struct sheaf_output *sheaf_output_open(struct sheaf_ctx *ctx, const char *path);
/* Appends to borrowed text, which is complete after a flush or close. */
struct sheaf_output *sheaf_output_memory(struct sheaf_ctx *ctx, struct sheaf_text *text);
int sheaf_output_flush(struct sheaf_output *out);
/* Both free the stream. Discarding drops what is not yet written, and accepts NULL. */
int sheaf_output_close(struct sheaf_output *out);
void sheaf_output_discard(struct sheaf_output *out);

void sheaf_output_write(struct sheaf_output *out, const void *bytes, size_t length);
void sheaf_output_text(struct sheaf_output *out, const char *string);
void sheaf_output_printf(struct sheaf_output *out, const char *format, ...) SHEAF_PRINTF(2, 3);
/* Users' text for a person to read, escaped as by sheaf_text_add_printable(). */
void sheaf_output_printable(struct sheaf_output *out, const char *text);
void sheaf_output_integer(struct sheaf_output *out, int64_t value);
/* Seconds to the microsecond, without trailing zeroes. */
void sheaf_output_seconds(struct sheaf_output *out, double seconds);
/* A quoted JSON string, also safe inside an HTML script. Invalid UTF-8 becomes U+FFFD. */
void sheaf_output_json(struct sheaf_output *out, const char *string);
/* How many bytes have been written. */
uint64_t sheaf_output_offset(const struct sheaf_output *out);

SHEAF_END_DECLS
#endif
