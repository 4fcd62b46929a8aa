/* libyaml's events, with limits on them, and with each alias replaced by what it stands for. */
#include "yaml_reader.h"
#include <errno.h>
#include <string.h>
#include <yaml.h>

/* libyaml holds a whole value before it gives an event, even one that is then passed over. */
enum { MOST_PENDING = 64 << 20 };

/* An event inside an anchored value. An alias is kept as one, so the tape is no longer than the
 * input. */
struct recorded {
    yaml_event_type_t type;
    bool plain;
    size_t start, length; /* a scalar's place in `texts`, or an alias's on the tape */
};

struct stretch {
    size_t start, end; /* on the tape; an anchor's `end` is 0 while its value is open */
};

struct yaml_events {
    yaml_parser_t parser;
    yaml_event_t event;
    struct sheaf_input *in;
    size_t pending; /* bytes read since the last event */
    unsigned depth;

    struct recorded *tape;
    size_t tape_length, tape_capacity;
    struct sheaf_text texts;
    struct sheaf_names *anchor_names;
    struct stretch *anchors;
    size_t anchor_capacity;
    struct {
        uint32_t anchor;
        unsigned depth;
        size_t start;
    } open[SHEAF_MAX_DEPTH + 1]; /* anchored values that have not ended */
    unsigned open_count;

    /* An alias inside a replayed value is at least one level deeper than that value. */
    struct stretch replays[SHEAF_MAX_DEPTH + 1];
    unsigned replay_count;
    uint64_t replayed;
};

static int feed(void *data, unsigned char *buffer, size_t size, size_t *size_read)
{
    struct yaml_reader *reader = data;
    struct yaml_events *events = reader->events;
    events->pending += size;
    ssize_t length = events->pending > MOST_PENDING
                         ? source_fail(&reader->source, "a value or comment is over %s long",
                                       sheaf_show_size(MOST_PENDING).text)
                         : sheaf_input_read(events->in, buffer, size);
    *size_read = length > 0 ? (size_t)length : 0;
    return length >= 0;
}

static int fail_parse(struct yaml_reader *reader)
{
    const yaml_parser_t *parser = &reader->events->parser;
    struct source *source = &reader->source;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return sheaf_fail_system(source->ctx, ENOMEM, "%s", source->name);
    if (parser->error == YAML_READER_ERROR)
        return sheaf_fail_at(source->ctx, source->name, 0,
                             "%s at byte %zu; YAML must be UTF-8 text", parser->problem,
                             parser->problem_offset);
    source->line = parser->problem_mark.line + 1;
    return source_fail(source, "invalid YAML: %s%s%s", parser->problem, parser->context ? " " : "",
                       parser->context ? parser->context : "");
}

/* Makes this the reader's current event. */
static int deliver(struct yaml_reader *reader, yaml_event_type_t type)
{
    struct yaml_events *events = reader->events;
    reader->at = type == YAML_SCALAR_EVENT           ? AT_SCALAR
                 : type == YAML_SEQUENCE_START_EVENT ? AT_LIST
                 : type == YAML_MAPPING_START_EVENT  ? AT_MAP
                                                     : AT_END;
    if (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT)
        events->depth--;
    else if (reader->at >= AT_LIST && ++events->depth > SHEAF_MAX_DEPTH)
        return source_fail(&reader->source, "nested deeper than the limit of %d levels",
                           SHEAF_MAX_DEPTH);
    return 0;
}

static int replay(struct yaml_reader *reader)
{
    struct yaml_events *events = reader->events;
    const struct recorded *next = &events->tape[events->replays[events->replay_count - 1].start++];
    if (next->type == YAML_ALIAS_EVENT) {
        events->replays[events->replay_count++] =
            (struct stretch){next->start + 1, next->start + next->length};
        next = &events->tape[next->start];
    }
    while (events->replay_count > 0 && events->replays[events->replay_count - 1].start ==
                                           events->replays[events->replay_count - 1].end)
        events->replay_count--;

    events->replayed += next->length + 2;
    if (events->replayed > ALIAS_ALLOWANCE + ALIAS_GROWTH * sheaf_input_offset(events->in))
        return source_fail(&reader->source,
                           "aliases stand for more than the limit of %s plus %d times the input",
                           sheaf_show_size(ALIAS_ALLOWANCE).text, ALIAS_GROWTH);
    reader->text = text_of(&events->texts) + next->start;
    reader->length = next->length;
    reader->plain = next->plain;
    return deliver(reader, next->type);
}

static int record(struct yaml_reader *reader, struct recorded recorded)
{
    struct yaml_events *events = reader->events;
    struct sheaf_ctx *ctx = reader->source.ctx;
    if (SHEAF_RESERVE(ctx, events->tape, events->tape_capacity, events->tape_length + 1) < 0)
        return -1;
    if (recorded.type == YAML_SCALAR_EVENT) {
        recorded =
            (struct recorded){recorded.type, reader->plain, events->texts.length, reader->length};
        sheaf_text_add_bytes(&events->texts, reader->text, reader->length + 1);
    }
    events->tape[events->tape_length++] = recorded;
    return sheaf_text_get(ctx, &events->texts) ? 0 : -1;
}

static int follow_alias(struct yaml_reader *reader, const char *name)
{
    struct yaml_events *events = reader->events;
    uint32_t code = events->anchor_names
                        ? sheaf_names_find(events->anchor_names, name, strlen(name))
                        : SHEAF_NONE;
    if (code == SHEAF_NONE || events->anchors[code].end == 0)
        return source_fail(&reader->source, "the alias *%s has no complete anchor before it", name);
    struct stretch value = events->anchors[code];
    struct recorded alias = {YAML_ALIAS_EVENT, false, value.start, value.end - value.start};
    if (events->open_count > 0 && record(reader, alias) < 0)
        return -1;
    events->replays[events->replay_count++] = value;
    return replay(reader);
}

static int open_anchor(struct yaml_reader *reader, const char *name)
{
    struct yaml_events *events = reader->events;
    struct sheaf_ctx *ctx = reader->source.ctx;
    if (!events->anchor_names && !(events->anchor_names = sheaf_names_new(ctx)))
        return -1;
    uint32_t code = sheaf_names_add(events->anchor_names, name, strlen(name));
    if (code == SHEAF_NONE ||
        SHEAF_RESERVE(ctx, events->anchors, events->anchor_capacity, (size_t)code + 1) < 0)
        return -1;
    events->anchors[code].end = 0;
    events->open[events->open_count].anchor = code;
    events->open[events->open_count].depth = events->depth;
    events->open[events->open_count++].start = events->tape_length;
    return 0;
}

/* Puts the event just delivered on the tape, and closes the anchor that it ends. */
static int record_current(struct yaml_reader *reader)
{
    struct yaml_events *events = reader->events;
    if (record(reader, (struct recorded){.type = events->event.type}) < 0)
        return -1;
    unsigned last = events->open_count - 1;
    if (events->open[last].depth == events->depth) {
        events->anchors[events->open[last].anchor] =
            (struct stretch){events->open[last].start, events->tape_length};
        events->open_count--;
    }
    return 0;
}

static int take_scalar(struct yaml_reader *reader, const yaml_event_t *event)
{
    reader->text = (const char *)event->data.scalar.value;
    reader->length = event->data.scalar.length;
    reader->plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (!reader->plain && strlen(reader->text) != reader->length)
        return source_fail(&reader->source, "a value holds a NUL character");
    return 0;
}

int next_yaml_event(struct yaml_reader *reader)
{
    struct yaml_events *events = reader->events;
    if (events->replay_count > 0)
        return replay(reader);

    yaml_event_t *event = &events->event;
    yaml_event_delete(event);
    events->pending = 0;
    if (!yaml_parser_parse(&events->parser, event))
        return fail_parse(reader);
    reader->source.line = event->start_mark.line + 1;

    const yaml_char_t *anchor = NULL;
    if (event->type == YAML_SCALAR_EVENT) {
        anchor = event->data.scalar.anchor;
        if (take_scalar(reader, event) < 0)
            return -1;
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        anchor = event->data.sequence_start.anchor;
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        anchor = event->data.mapping_start.anchor;
    } else if (event->type == YAML_ALIAS_EVENT) {
        return follow_alias(reader, (const char *)event->data.alias.anchor);
    }
    if ((anchor && open_anchor(reader, (const char *)anchor) < 0) ||
        deliver(reader, event->type) < 0)
        return -1;
    return events->open_count > 0 ? record_current(reader) : 0;
}

static int advance(struct yaml_reader *reader, unsigned count)
{
    while (count-- > 0)
        if (next_yaml_event(reader) < 0)
            return -1;
    return 0;
}

static int read_only_document(struct yaml_reader *reader, value_fn *read, void *data)
{
    /* A stream is its start, then each document's start, value and end, then its own end. */
    if (advance(reader, 2) < 0)
        return -1;
    if (reader->events->event.type != YAML_DOCUMENT_START_EVENT)
        return sheaf_fail_at(reader->source.ctx, reader->source.name, 0, "the file is empty");
    if (advance(reader, 1) < 0 || read(reader, data) < 0 || advance(reader, 2) < 0)
        return -1;
    if (reader->events->event.type != YAML_STREAM_END_EVENT)
        return source_fail(&reader->source, "a second YAML document starts here; only one is read");
    return 0;
}

int read_yaml_document(struct sheaf_ctx *ctx, struct sheaf_input *in, value_fn *read, void *data)
{
    struct yaml_events events = {.in = in};
    struct yaml_reader reader = {.source = {.ctx = ctx, .name = sheaf_input_name(in)},
                                 .events = &events};
    if (sheaf_input_expect_text(in) < 0)
        return -1;
    if (!yaml_parser_initialize(&events.parser))
        return fail_parse(&reader);
    yaml_parser_set_input(&events.parser, feed, &reader);
    int result = read_only_document(&reader, read, data);

    yaml_event_delete(&events.event);
    yaml_parser_delete(&events.parser);
    free(events.tape);
    free(events.anchors);
    sheaf_names_free(events.anchor_names);
    sheaf_text_free(&events.texts);
    sheaf_text_free(&reader.namespace);
    sheaf_text_free(&reader.key);
    sheaf_text_free(&reader.value);
    return result;
}
