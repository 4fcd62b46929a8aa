/* Try it: SHEAF_PLUGIN_PATH=. sheaf run 1:9 --from range --command 'echo {}' --serializer mine */
#include <sheaf/serializer.h>
#include <string.h>

/* Each token is eight bytes, low first, and then any bytes that it carries. */
enum { WIDTH = 8 };

static bool carries_bytes(const struct sheaf_token *token)
{
    return token->type == SHEAF_TOKEN_STRING || token->type == SHEAF_TOKEN_BYTES ||
           token->type == SHEAF_TOKEN_OBJECT;
}

static int write_token(struct sheaf_ctx *ctx, struct sheaf_output *out,
                       const struct sheaf_token *token)
{
    (void)ctx;
    uint64_t number = carries_bytes(token) ? token->length : (uint64_t)token->integer;
    if (token->type == SHEAF_TOKEN_REAL)
        memcpy(&number, &token->real, WIDTH);
    unsigned char bytes[WIDTH];
    for (int i = 0; i < WIDTH; i++)
        bytes[i] = (unsigned char)(number >> 8 * i);
    sheaf_output_write(out, bytes, WIDTH);
    if (carries_bytes(token))
        sheaf_output_write(out, token->bytes, token->length);
    return 0;
}

static int read_token(struct sheaf_ctx *ctx, struct sheaf_input *in, struct sheaf_token *token)
{
    const unsigned char *bytes = sheaf_serializer_take(ctx, in, WIDTH);
    if (!bytes)
        return -1;
    uint64_t number = 0;
    for (int i = 0; i < WIDTH; i++)
        number |= (uint64_t)bytes[i] << 8 * i;
    if (carries_bytes(token)) {
        token->length = (size_t)number;
        token->bytes = (const char *)sheaf_serializer_take(ctx, in, number);
        return token->bytes ? 0 : -1;
    }
    if (token->type == SHEAF_TOKEN_REAL)
        memcpy(&token->real, &number, WIDTH);
    else
        token->integer = (int64_t)number;
    return 0;
}

static const struct sheaf_serializer ops = {.write = write_token, .read = read_token};
SHEAF_SERIALIZER(ops, .name = "mine", .summary = "Eight bytes for every number");
