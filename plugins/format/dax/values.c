/* The values in a DAX: attributes, and text mixed with the names of files. */
#include "document.h"

int require_attribute(struct xml_reader *reader, const char *element, const char *name,
                      struct sheaf_text *value)
{
    if (read_attribute(reader, name, value) < 0)
        return -1;
    return value->length > 0 ? 0 : source_fail(&reader->source, "<%s> has no %s", element, name);
}

int read_file_name(struct xml_reader *reader, struct sheaf_text *name)
{
    int found = read_attribute(reader, "name", name);
    if (found == 0)
        found = read_attribute(reader, "file", name);
    return found == 0 ? source_fail(&reader->source, "a file has no name") : found;
}

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

int add_piece(struct xml_reader *reader)
{
    struct document *self = reader->data;
    char *piece = reader->text.data;
    size_t start = 0;
    size_t end = reader->text.length;
    if (end == 0)
        return 0;
    while (start + 1 < end && is_space(piece[start]) && is_space(piece[start + 1]))
        start++;
    while (start + 1 < end && is_space(piece[end - 1]) && is_space(piece[end - 2]))
        end--;
    if (is_space(piece[start]))
        piece[start] = ' ';
    if (is_space(piece[end - 1]))
        piece[end - 1] = ' ';
    self->after_filename = false;
    int result = source_expand(&reader->source, self->mixed, piece + start, end - start);
    sheaf_text_clear(&reader->text);
    return result;
}

static int start_file(struct xml_reader *reader)
{
    struct document *self = reader->data;
    if (add_piece(reader) < 0 || read_file_name(reader, &self->text) < 0)
        return -1;
    return source_append(&reader->source, self->mixed, self->text.data, self->text.length);
}

/* Unlike <file>, two of these that touch make two words. */
static int start_filename(struct xml_reader *reader)
{
    struct document *self = reader->data;
    if (self->after_filename && reader->text.length == 0 &&
        source_append(&reader->source, self->mixed, " ", 1) < 0)
        return -1;
    int result = start_file(reader);
    self->after_filename = true;
    return result;
}

int start_argument(struct xml_reader *reader)
{
    struct document *self = reader->data;
    self->mixed = &self->draft->job.arguments;
    self->after_filename = false;
    return self->mixed->length > 0 ? source_append(&reader->source, self->mixed, " ", 1) : 0;
}

int start_profile(struct xml_reader *reader)
{
    struct document *self = reader->data;
    sheaf_text_clear(&self->value);
    self->mixed = &self->value;
    self->after_filename = false;
    if (require_attribute(reader, "profile", "namespace", &self->namespace) < 0)
        return -1;
    return require_attribute(reader, "profile", "key", &self->key);
}

int end_profile(struct xml_reader *reader)
{
    struct document *self = reader->data;
    if (add_piece(reader) < 0)
        return -1;
    return source_profile(&reader->source, self->namespace.data, self->key.data,
                          self->value.data ? sheaf_trim(self->value.data) : "");
}

const struct element in_text[] = {
    {"file", .start = start_file}, {"filename", .start = start_filename}, {0}};
