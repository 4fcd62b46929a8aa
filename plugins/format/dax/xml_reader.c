/* Building tasks costs about as much as parsing them, so a large file is parsed on a second thread,
 * a few chunks ahead of this one. */
#include "xml_parser.h"
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>

enum { RING = 8, MOST_SIBLINGS = 16 };

/* Each chunk goes round: filled here, parsed there, and its events handled here. */
struct pipeline {
    struct xml_parser *parser;
    struct xml_chunk ring[RING];
    size_t filled;
    bool all_filled;
    sem_t to_parse, to_handle;
    bool threaded;
    atomic_bool stopping;
    pthread_t thread;
};

int read_attribute(struct xml_reader *reader, const char *name, struct sheaf_text *value)
{
    sheaf_text_clear(value);
    for (const struct xml_event *event = xml_event_next(reader->start);
         event != reader->end && event->type == XML_ATTRIBUTE; event = xml_event_next(event))
        if (same_word(name, event->name))
            return source_expand(&reader->source, value, xml_event_bytes(event), event->length) < 0
                       ? -1
                       : 1;
    return 0;
}

static int pass_unknown(struct xml_reader *reader, const struct element *known, const char *name)
{
    const char *names[MOST_SIBLINGS];
    size_t count = 0;
    for (; known[count].name && count < MOST_SIBLINGS; count++)
        names[count] = known[count].name;
    return source_unknown(&reader->source, "element", name, names, count);
}

static int handle_event(struct xml_reader *reader, const struct xml_event *event)
{
    __builtin_prefetch((const char *)event + 512); /* the events are in the other core's cache */
    reader->source.line = event->line;
    switch (event->type) {
    case XML_START:
        reader->start = event;
        return event->element->start(reader);
    case XML_TEXT:
        return source_append(&reader->source, &reader->text, xml_event_bytes(event), event->length);
    case XML_END:
        return event->element->end(reader);
    case XML_UNKNOWN:
        return pass_unknown(reader, event->element->children, xml_event_bytes(event));
    default:
        return 0;
    }
}

static int handle_chunk(struct xml_reader *reader, const struct xml_chunk *chunk)
{
    struct source *source = &reader->source;
    if (chunk->fault == SHEAF_FAULT_SYSTEM) /* and events may be missing */
        return sheaf_fail_system(source->ctx, 0, "%s: %s", source->name, chunk->error);
    if (chunk->length > 0) {
        reader->end = (const struct xml_event *)(chunk->events + chunk->length);
        for (const struct xml_event *event = (const struct xml_event *)chunk->events;
             event != reader->end; event = xml_event_next(event))
            if (handle_event(reader, event) < 0)
                return -1;
    }
    if (chunk->fault)
        return sheaf_fail_at(source->ctx, source->name, chunk->error_line, "%s", chunk->error);
    return 0;
}

static void await(sem_t *semaphore)
{
    while (sem_wait(semaphore) < 0 && errno == EINTR)
        continue;
}

static void *parse_ahead(void *data)
{
    struct pipeline *self = data;
    for (size_t next = 0;; next++) {
        await(&self->to_parse);
        if (self->stopping)
            return NULL;
        xml_parse(self->parser, &self->ring[next % RING]);
        sem_post(&self->to_handle);
    }
}

static int fill_next(struct pipeline *self, struct sheaf_input *in)
{
    struct xml_chunk *chunk = &self->ring[self->filled++ % RING];
    ssize_t length = sheaf_input_read(in, chunk->input, XML_CHUNK);
    if (length < 0)
        return -1;
    chunk->input_length = (size_t)length;
    self->all_filled = length < XML_CHUNK;
    if (self->filled == 1 && !self->all_filled)
        self->threaded = pthread_create(&self->thread, NULL, parse_ahead, self) == 0;
    if (self->threaded)
        sem_post(&self->to_parse);
    else
        xml_parse(self->parser, chunk);
    return 0;
}

static int run_pipeline(struct pipeline *self, struct xml_reader *reader, struct sheaf_input *in)
{
    for (size_t next = 0; !self->all_filled || next < self->filled; next++) {
        while (!self->all_filled && self->filled < next + RING)
            if (fill_next(self, in) < 0)
                return -1;
        if (self->threaded)
            await(&self->to_handle);
        if (handle_chunk(reader, &self->ring[next % RING]) < 0)
            return -1;
    }
    return 0;
}

int read_xml(struct sheaf_ctx *ctx, struct sheaf_input *in, const struct element *root, void *data)
{
    struct xml_reader reader = {.source = {.ctx = ctx, .name = sheaf_input_name(in)}, .data = data};
    SHEAF_AUTOFREE struct pipeline *self = sheaf_alloc(ctx, 1, sizeof *self);
    if (!self || sheaf_input_expect_text(in) < 0)
        return -1;
    if (!(self->parser = xml_parser_new(root)))
        return sheaf_fail_system(ctx, ENOMEM, "%s", reader.source.name);
    sem_init(&self->to_parse, 0, 0);
    sem_init(&self->to_handle, 0, 0);

    int result = run_pipeline(self, &reader, in);
    if (self->threaded) {
        self->stopping = true;
        sem_post(&self->to_parse);
        pthread_join(self->thread, NULL);
    }
    sem_destroy(&self->to_parse);
    sem_destroy(&self->to_handle);
    xml_parser_free(self->parser);
    for (size_t i = 0; i < RING; i++)
        free(self->ring[i].events);
    sheaf_text_free(&reader.text);
    return result;
}
