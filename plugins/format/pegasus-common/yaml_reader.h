/* Reading YAML value by value, over libyaml's events. Aliases are replayed.
 *
 * Each function that reads a value starts at its first event and stops at its last. A null reads as
 * an empty text, list or map. */
#ifndef PEGASUS_COMMON_YAML_READER_H
#define PEGASUS_COMMON_YAML_READER_H

#include "source.h"
#include <sheaf/stream.h>

/* Aliases may stand for this many bytes, and this many more for each byte read so far. */
enum { ALIAS_ALLOWANCE = 16 << 20, ALIAS_GROWTH = 10 };

struct yaml_events;

struct yaml_reader {
    struct source source;
    struct yaml_events *events;
    enum { AT_END, AT_SCALAR, AT_LIST, AT_MAP } at; /* the end of a list, a map or the document */
    const char *text;                               /* of a scalar; valid until the next event */
    size_t length;
    bool plain;                              /* the scalar has no quotes */
    struct sheaf_text namespace, key, value; /* of the profile being read */
};

typedef int value_fn(struct yaml_reader *reader, void *data);
/* `key` is an index into the map's keys. */
typedef int member_fn(struct yaml_reader *reader, unsigned key, void *data);

/* Calls `read` for the value of the input's one document. */
int read_yaml_document(struct sheaf_ctx *ctx, struct sheaf_input *in, value_fn *read, void *data);
int next_yaml_event(struct yaml_reader *reader);

/* `what` names the value in messages. */
int read_list(struct yaml_reader *reader, const char *what, value_fn *read_item, void *data);
/* `keys`, at most 32, end with NULL. Keys that start with "x-" are passed over. */
int read_map(struct yaml_reader *reader, const char *what, const char *const *keys,
             member_fn *read_member, void *data);
/* Replaces `text` with a scalar, whose variables are expanded. */
int read_text(struct yaml_reader *reader, const char *what, struct sheaf_text *text);
/* Adds a map of namespaces, each a map of keys, to the source's settings. */
int read_profiles(struct yaml_reader *reader);
int skip_value(struct yaml_reader *reader);

/* Reads a transformation catalog or a site catalog into the struct catalog at `data`. */
value_fn read_yaml_catalog;

#endif
