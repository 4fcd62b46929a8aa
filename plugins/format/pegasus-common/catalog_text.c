/* The transformation catalog as Pegasus 4 and earlier keep it, usually in tc.txt:
 *
 *     tr demo::fit:1.0 {
 *         profile pegasus "clusters.size" "10"
 *         site local { pfn "/opt/fit" type "INSTALLED" }
 *     }
 */
#include "catalog.h"
#include <string.h>
#include <strings.h>

struct text_reader {
    struct source source;
    struct sheaf_input *in;
    struct catalog *catalog;
    char *at;
    struct sheaf_text token, kind, site, namespace, key;
    bool quoted; /* the token was */
    struct settings shared, entry;
};

/* Moves to the next token. Returns 1, or 0 at the end of the file. */
static int find_token(struct text_reader *reader)
{
    for (;;) {
        if (reader->at)
            reader->at += strspn(reader->at, " \t");
        if (reader->at && *reader->at && *reader->at != '#')
            return 1;
        int more = sheaf_input_line(reader->in, &reader->at);
        if (more <= 0)
            return more;
        reader->source.line = sheaf_input_line_number(reader->in);
    }
}

/* Unquotes in place the string that starts at `start`. Returns its length, or -1. */
static ssize_t take_quoted(struct text_reader *reader, char *start)
{
    char *end = start;
    for (reader->at++; *reader->at != '"'; *end++ = *reader->at++) {
        if (reader->at[0] == '\\' && (reader->at[1] == '"' || reader->at[1] == '\\'))
            reader->at++;
        if (!*reader->at)
            return source_fail(&reader->source, "a quote is not closed");
    }
    reader->at++;
    return end - start;
}

static int read_token(struct text_reader *reader, struct sheaf_text *token)
{
    int more = find_token(reader);
    if (more <= 0)
        return more < 0 ? -1 : source_fail(&reader->source, "the catalog ends inside an entry");
    char *start = reader->at;
    ssize_t length;
    reader->quoted = *start == '"';
    if (reader->quoted) {
        length = take_quoted(reader, start);
    } else {
        length = *start == '{' || *start == '}' ? 1 : (ssize_t)strcspn(start, " \t{}\"");
        reader->at += length;
    }
    sheaf_text_clear(token);
    return length < 0 ? -1 : source_expand(&reader->source, token, start, (size_t)length);
}

static bool token_is(const struct text_reader *reader, const char *word)
{
    return !reader->quoted && strcasecmp(text_of(&reader->token), word) == 0;
}

/* Reads the `NAME {` that follows tr, cont or site. */
static int read_heading(struct text_reader *reader, struct sheaf_text *name)
{
    if (read_token(reader, name) < 0 || read_token(reader, &reader->token) < 0)
        return -1;
    if (!token_is(reader, "{"))
        return source_fail(&reader->source, "expected { after \"%s\"", text_of(name));
    return 0;
}

/* Reads the rest of the statement whose first word is the current token. */
static int read_statement(struct text_reader *reader)
{
    static const char *const ignored[] = {"type",  "arch",  "os",         "osrelease", "osversion",
                                          "glibc", "image", "image_site", "mount",     "bypass"};
    struct sheaf_text *value = &reader->token;
    if (token_is(reader, "profile")) {
        if (read_token(reader, &reader->namespace) < 0 || read_token(reader, &reader->key) < 0 ||
            read_token(reader, value) < 0)
            return -1;
        return source_profile(&reader->source, text_of(&reader->namespace), text_of(&reader->key),
                              text_of(value));
    }
    if (token_is(reader, "pfn") || token_is(reader, "container")) {
        enum text_setting what = token_is(reader, "pfn") ? SETTING_PROGRAM : SETTING_CONTAINER;
        if (read_token(reader, value) < 0)
            return -1;
        settings_add_text(reader->source.settings, what, text_of(value));
        return 0;
    }
    if (token_is(reader, "metadata"))
        return read_token(reader, value) < 0 ? -1 : read_token(reader, value);
    for (size_t i = 0; i < sizeof ignored / sizeof *ignored; i++)
        if (token_is(reader, ignored[i]))
            return read_token(reader, value);
    return source_fail(&reader->source, "\"%s\" does not belong in a catalog entry",
                       text_of(value));
}

static int read_site(struct text_reader *reader)
{
    settings_clear(&reader->entry);
    reader->source.settings = &reader->entry;
    if (read_heading(reader, &reader->site) < 0)
        return -1;
    while (read_token(reader, &reader->token) == 0) {
        if (token_is(reader, "}")) {
            reader->source.settings = &reader->shared;
            return catalog_add_entry(reader->catalog, text_of(&reader->site), &reader->entry);
        }
        if (read_statement(reader) < 0)
            break;
    }
    return -1;
}

/* Reads a transformation, or passes over a container. */
static int read_block(struct text_reader *reader)
{
    settings_clear(&reader->shared);
    reader->source.settings = &reader->shared;
    if (read_token(reader, &reader->token) < 0)
        return -1;
    bool wanted = token_is(reader, "tr");
    if (!wanted && !token_is(reader, "cont"))
        return source_fail(&reader->source, "expected tr or cont, not \"%s\"",
                           text_of(&reader->token));
    if (read_heading(reader, &reader->kind) < 0)
        return -1;
    while (read_token(reader, &reader->token) == 0) {
        if (token_is(reader, "}") && !wanted)
            return 0;
        if (token_is(reader, "}"))
            return catalog_end_transformation(reader->catalog, text_of(&reader->kind),
                                              &reader->shared);
        if ((wanted && token_is(reader, "site") ? read_site(reader) : read_statement(reader)) < 0)
            break;
    }
    return -1;
}

int catalog_read_text(struct sheaf_ctx *ctx, struct sheaf_input *in, struct catalog *catalog)
{
    struct text_reader reader = {
        .source = {.ctx = ctx, .name = sheaf_input_name(in)}, .in = in, .catalog = catalog};
    int result;
    while ((result = find_token(&reader)) > 0 && (result = read_block(&reader)) == 0)
        continue;
    sheaf_text_free(&reader.token);
    sheaf_text_free(&reader.kind);
    sheaf_text_free(&reader.site);
    sheaf_text_free(&reader.namespace);
    sheaf_text_free(&reader.key);
    settings_free(&reader.shared);
    settings_free(&reader.entry);
    return result;
}
