#include "yaml_reader.h"
#include <string.h>

static bool at_null(const struct yaml_reader *reader)
{
    return reader->at == AT_SCALAR && reader->plain &&
           (reader->length == 0 || (reader->length == 1 && *reader->text == '~') ||
            (reader->length == 4 && strcasecmp(reader->text, "null") == 0));
}

/* Moves to the next item or key. Returns 1, or 0 at the end of the list or map. */
static int next_inside(struct yaml_reader *reader)
{
    return next_yaml_event(reader) < 0 ? -1 : reader->at != AT_END;
}

static int next_key(struct yaml_reader *reader)
{
    int more = next_inside(reader);
    if (more <= 0)
        return more;
    if (reader->at != AT_SCALAR)
        return source_fail(&reader->source, "a key must be text, not a list or a map");
    if (reader->length == 2 && reader->plain && strcmp(reader->text, "<<") == 0)
        return source_fail(&reader->source,
                           "merge keys (<<) are not read; use an alias for the whole value");
    return 1;
}

/* Returns 1 at the start of a map, and 0 at a null. */
static int enter_map(struct yaml_reader *reader, const char *what)
{
    if (reader->at == AT_MAP || at_null(reader))
        return reader->at == AT_MAP;
    return source_fail(&reader->source, "%s must be a map of keys and values", what);
}

int skip_value(struct yaml_reader *reader)
{
    for (int open = reader->at != AT_SCALAR; open > 0;) {
        if (next_yaml_event(reader) < 0)
            return -1;
        open += reader->at == AT_END ? -1 : reader->at != AT_SCALAR;
    }
    return 0;
}

int read_list(struct yaml_reader *reader, const char *what, value_fn *read_item, void *data)
{
    if (at_null(reader))
        return 0;
    if (reader->at != AT_LIST)
        return source_fail(&reader->source, "%s must be a list", what);
    int more;
    while ((more = next_inside(reader)) > 0)
        if (read_item(reader, data) < 0)
            return -1;
    return more;
}

static int skip_unknown(struct yaml_reader *reader, const char *const *keys, size_t count)
{
    if (strncmp(reader->text, "x-", 2) != 0 &&
        source_unknown(&reader->source, "key", reader->text, keys, count) < 0)
        return -1;
    return next_yaml_event(reader) < 0 ? -1 : skip_value(reader);
}

int read_map(struct yaml_reader *reader, const char *what, const char *const *keys,
             member_fn *read_member, void *data)
{
    uint32_t seen = 0;
    int more = enter_map(reader, what);
    while (more > 0 && (more = next_key(reader)) > 0) {
        unsigned key = 0;
        while (keys[key] && !same_word(keys[key], reader->text))
            key++;
        if (!keys[key]) {
            if (skip_unknown(reader, keys, key) < 0)
                return -1;
            continue;
        }
        if (seen & (UINT32_C(1) << key))
            return source_fail(&reader->source, "%s has the key \"%s\" twice", what, keys[key]);
        seen |= UINT32_C(1) << key;
        if (next_yaml_event(reader) < 0 || read_member(reader, key, data) < 0)
            return -1;
    }
    return more;
}

int read_text(struct yaml_reader *reader, const char *what, struct sheaf_text *text)
{
    if (reader->at != AT_SCALAR)
        return source_fail(&reader->source, "%s must be text, not a list or a map", what);
    sheaf_text_clear(text);
    return at_null(reader) ? 0 : source_expand(&reader->source, text, reader->text, reader->length);
}

static int read_namespace(struct yaml_reader *reader)
{
    int more = enter_map(reader, "a namespace of profiles");
    while (more > 0 && (more = next_key(reader)) > 0)
        if (read_text(reader, "a key", &reader->key) < 0 || next_yaml_event(reader) < 0 ||
            read_text(reader, "a profile", &reader->value) < 0 ||
            source_profile(&reader->source, text_of(&reader->namespace), text_of(&reader->key),
                           text_of(&reader->value)) < 0)
            return -1;
    return more;
}

int read_profiles(struct yaml_reader *reader)
{
    int more = enter_map(reader, "profiles");
    while (more > 0 && (more = next_key(reader)) > 0)
        if (read_text(reader, "a key", &reader->namespace) < 0 || next_yaml_event(reader) < 0 ||
            read_namespace(reader) < 0)
            return -1;
    return more;
}
