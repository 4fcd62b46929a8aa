/* A value is known by its place: the keys above it, with "[" for each array on the way. */
#include "reply.h"
#include <sheaf/stream.h>
#include <stdio.h>
#include <string.h>
#include <yajl/yajl_parse.h>

/* Where each operation puts its list, and the parts of each block. */
static const struct layout {
    const char *list, *block, *offset, *length, *host;
} layouts[] = {
#define NEW "/BlockLocations/BlockLocation"
#define OLD "/LocatedBlocks/locatedBlocks"
    {NEW, NEW "[", NEW "[/offset", NEW "[/length", NEW "[/hosts["},
    {OLD, OLD "[", OLD "[/startOffset", OLD "[/block/numBytes", OLD "[/locations[/hostName"},
};

struct parser {
    struct sheaf_text place;
    size_t base[SHEAF_MAX_DEPTH]; /* the length of each open container's own place */
    size_t depth;

    struct remote_exception exception;

    struct sheaf_blocks *blocks; /* NULL if only an exception is wanted */
    uint32_t file;
    const struct layout *layout; /* once its list has begun */
    int64_t offset, length;
    struct sheaf_text hosts; /* of the present block, each with a NUL */
    bool failed;
};

static bool is_at(const struct parser *p, const char *place)
{
    return p->place.length == strlen(place) && memcmp(p->place.data, place, p->place.length) == 0;
}

static int enter(struct parser *p)
{
    if (p->depth == SHEAF_MAX_DEPTH)
        return false;
    p->base[p->depth++] = p->place.length;
    return true;
}

static int leave(void *parser)
{
    struct parser *p = parser;
    p->place.length = p->base[--p->depth];
    return true;
}

static int on_key(void *parser, const unsigned char *key, size_t length)
{
    struct parser *p = parser;
    p->place.length = p->base[p->depth - 1];
    sheaf_text_add(&p->place, "/");
    sheaf_text_add_bytes(&p->place, key, length);
    return !p->place.failed;
}

static int on_array(void *parser)
{
    struct parser *p = parser;
    for (size_t i = 0; i < SHEAF_COUNT_OF(layouts); i++)
        if (p->blocks && is_at(p, layouts[i].list))
            p->layout = &layouts[i];
    int entered = enter(p);
    sheaf_text_add(&p->place, "[");
    return entered && !p->place.failed;
}

static int on_map(void *parser)
{
    struct parser *p = parser;
    if (p->layout && is_at(p, p->layout->block)) {
        p->offset = p->length = -1;
        sheaf_text_clear(&p->hosts);
    }
    return enter(p);
}

static int on_map_end(void *parser)
{
    struct parser *p = parser;
    leave(p);
    if (!p->layout || !is_at(p, p->layout->block))
        return true;
    if (p->offset < 0 || p->length < 0 || p->hosts.failed)
        return false;
    p->failed = sheaf_block_add(p->blocks, p->file, p->offset, p->length) < 0;
    for (size_t at = 0, length; at < p->hosts.length && !p->failed; at += length + 1) {
        length = strlen(p->hosts.data + at);
        p->failed = sheaf_block_add_host(p->blocks, p->hosts.data + at, length) < 0;
    }
    return !p->failed;
}

/* Taken as text, so that a number of no interest may be of any size. */
static int on_number(void *parser, const char *text, size_t length)
{
    struct parser *p = parser;
    if (!p->layout || (!is_at(p, p->layout->offset) && !is_at(p, p->layout->length)))
        return true;
    struct sheaf_shown number;
    snprintf(number.text, sizeof number.text, "%.*s", (int)length, text);
    return sheaf_parse_integer(number.text, is_at(p, p->layout->offset) ? &p->offset : &p->length);
}

static int on_string(void *parser, const unsigned char *text, size_t length)
{
    struct parser *p = parser;
    if (p->layout && is_at(p, p->layout->host)) {
        sheaf_text_add_bytes(&p->hosts, text, length);
        sheaf_text_add_bytes(&p->hosts, "", 1);
    } else if (is_at(p, "/RemoteException/exception")) {
        snprintf(p->exception.name, sizeof p->exception.name, "%.*s", (int)length, text);
    } else if (is_at(p, "/RemoteException/message")) {
        snprintf(p->exception.message, sizeof p->exception.message, "%.*s", (int)length, text);
    }
    return true;
}

/* Whether the body is well formed. Running out of memory sets `failed` in one of the texts. */
static bool parse(struct parser *p, const struct sheaf_text *body)
{
    static const yajl_callbacks callbacks = {
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_map,
        .yajl_map_key = on_key,
        .yajl_end_map = on_map_end,
        .yajl_start_array = on_array,
        .yajl_end_array = leave,
    };
    yajl_handle json = yajl_alloc(&callbacks, NULL, p);
    bool well_formed =
        body->length > 0 &&
        yajl_parse(json, (const unsigned char *)body->data, body->length) == yajl_status_ok &&
        yajl_complete_parse(json) == yajl_status_ok;
    yajl_free(json);
    return well_formed;
}

int reply_read_blocks(struct sheaf_ctx *ctx, const struct sheaf_text *body, uint32_t file,
                      struct sheaf_blocks *blocks)
{
    struct parser p = {.blocks = blocks, .file = file};
    int result = parse(&p, body) && p.layout;
    if (p.failed || !sheaf_text_get(ctx, &p.place) || !sheaf_text_get(ctx, &p.hosts) ||
        sheaf_block_add(blocks, file, 0, 0) < 0) /* an empty file has no other block */
        result = -1;
    sheaf_text_free(&p.place);
    sheaf_text_free(&p.hosts);
    return result;
}

struct remote_exception reply_read_exception(const struct sheaf_text *body)
{
    struct parser p = {0};
    parse(&p, body);
    sheaf_text_free(&p.place);
    p.exception.message[strcspn(p.exception.message, "\n")] = '\0'; /* a stack trace may follow */
    return p.exception;
}
