/* Writing the page from the parts of page.html. */
#ifndef PLUGINS_TRACE_HTML_TEMPLATE_H
#define PLUGINS_TRACE_HTML_TEMPLATE_H

#include <sheaf/stream.h>

/* This folder's markup, style and scripts, embedded when the plugin is built. */
extern const unsigned char page_html[], page_css[], page_js[];

struct value {
    const char *key, *text;
};

/* PART(out, "row", {"name", text}) writes what follows "<!-- part row -->", with the text in place
 * of {{name}}. Texts are escaped, and NULL is empty. */
#define PART(out, ...) PART_ENDED(out, __VA_ARGS__, {0})
#define PART_ENDED(out, name, ...) write_part(out, name, (const struct value[]){__VA_ARGS__})
void write_part(struct sheaf_output *out, const char *name, const struct value *values);

/* As much of a user's text as a table's cell shows. */
enum { CELL_SIZE = 500 };
struct cell {
    char text[CELL_SIZE + sizeof "\u2026"];
};
struct cell cell(const char *text);

/* How many bytes `text` takes as JSON, counting no further than `limit`. */
size_t json_size(const char *text, size_t limit);
/* Writes `text` as a JSON string of about `limit` bytes at most, and returns its size. */
enum { MAX_CLIPPED = 2000 };
size_t write_clipped_json(struct sheaf_output *out, const char *text, size_t limit);

#endif
