/* The bytes of the docket. One function describes a struct, and both writes and reads it. */
#ifndef ENGINE_ADDED_CODER_H
#define ENGINE_ADDED_CODER_H

#include <sheaf/text.h>

/* Borrowed. */
struct bytes {
    const char *at;
    size_t length;
};
struct bytes bytes_of(const struct sheaf_text *text);
bool bytes_equal(struct bytes left, struct bytes right);
/* Replaces what is in `text`. */
int bytes_keep(struct sheaf_ctx *ctx, struct sheaf_text *text, struct bytes bytes);

/* It appends to `out`; or, if that is NULL, takes from `in`. After a failure it reads zeroes. */
struct coder {
    struct sheaf_text *out;
    struct bytes in;
    bool failed;
};

/* An integer of 1, 2, 4 or 8 bytes, stored seven bits to a byte. */
#define CODE(coder, field) code_integer(coder, &(field), sizeof(field))
void code_integer(struct coder *coder, void *field, size_t size);
void code_flag(struct coder *coder, bool *flag);
/* What is read points into the input. */
void code_bytes(struct coder *coder, struct bytes *bytes);
/* A string in a buffer of `size` bytes. */
void code_text(struct coder *coder, char *text, size_t size);

#endif
