/* Reading an INI file. inih tells comments from settings and finds each key. It would cut a value
 * at " ;" or 200 bytes and a section's name at 49, and it passes over an empty section, so values
 * and headers are taken from the whole line. No build of it then reads a file differently. */
#include "core/host/state.h"
#include <ctype.h>
#include <ini.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_LINE = 1 << 16, MOST_SETTINGS = 4096 };

struct reading {
    struct sheaf_ctx *ctx;
    struct sheaf_input *in;
    char *line, *section;
    size_t first_setting; /* this file's, among the host's */
    bool failed;
};

SHEAF_PRINTF(2, 3) static int refuse(struct reading *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    context_vfail(self->ctx, SHEAF_FAULT_INPUT, "", format, arguments);
    va_end(arguments);
    return sheaf_fail_within(self->ctx, "%s:%" PRIu64, sheaf_input_name(self->in),
                             sheaf_input_line_number(self->in));
}

static int record(struct reading *self, const char *key, const char *value)
{
    const struct host *host = self->ctx->host;
    if (host->setting_count - self->first_setting == MOST_SETTINGS)
        return refuse(self, "more than the limit of %d settings", MOST_SETTINGS);
    for (size_t i = self->first_setting; key && i < host->setting_count; i++) {
        const struct setting *earlier = &host->settings[i];
        if (earlier->key && strcasecmp(earlier->key, key) == 0 &&
            strcasecmp(earlier->section, self->section) == 0)
            return refuse(self, "[%s] %s is already set at %s", self->section, key,
                          earlier->origin);
    }
    SHEAF_AUTOFREE char *origin = sheaf_asprintf(
        self->ctx, "%s:%" PRIu64, sheaf_input_name(self->in), sheaf_input_line_number(self->in));
    return origin ? sheaf_host_set(self->ctx, self->section, key, value, origin) : -1;
}

static int enter_section(struct reading *self, char *line)
{
    char *end = strchr(line, ']');
    const char *rest = end ? sheaf_trim(end + 1) : "";
    if (!end || (*rest && *rest != '#' && *rest != ';'))
        return refuse(self, "a section's header is [NAME] on a line of its own");
    *end = '\0';
    free(self->section);
    self->section = sheaf_strdup(self->ctx, sheaf_trim(line + 1));
    return self->section ? record(self, NULL, NULL) : -1;
}

/* Gives inih the start of the next line, with one blank for each run of them so that the key's end
 * is in sight; or, for a header, an empty line. */
static char *next_line(char *buffer, int size, void *data)
{
    struct reading *self = data;
    int got = self->failed ? -1 : sheaf_input_line(self->in, &self->line);
    self->failed = got < 0;
    if (got <= 0)
        return NULL;
    self->line = sheaf_trim(self->line);
    char *end = buffer;
    if (*self->line == '[')
        self->failed = enter_section(self, self->line) < 0;
    else
        for (const char *at = self->line; *at && end - buffer < size - 2; at++)
            if (!isspace((unsigned char)at[0]) || !isspace((unsigned char)at[1]))
                *end++ = *at;
    *end = '\0';
    return buffer;
}

/* Directories in a file are relative to that file, so that it means the same from anywhere. */
static int record_path(struct reading *self, const char *key, const char *list)
{
    SHEAF_AUTOTEXT struct sheaf_text anchored = {0};
    const char *file = sheaf_input_name(self->in), *slash = strrchr(file, '/');
    for (size_t length; *(list += strspn(list, ":")); list += length) {
        length = strcspn(list, ":");
        sheaf_text_add(&anchored, anchored.length ? ":" : "");
        if (*list != '/' && slash)
            sheaf_text_add_bytes(&anchored, file, (size_t)(slash + 1 - file));
        sheaf_text_add_bytes(&anchored, list, length);
    }
    const char *value = sheaf_text_get(self->ctx, &anchored);
    return value ? record(self, key, value) : -1;
}

static int record_setting(struct reading *self, const char *key)
{
    if (strlen(self->line) > LONGEST_LINE)
        return refuse(self, "the line is longer than the limit of %d bytes", LONGEST_LINE);
    if (!self->section)
        return refuse(self, "\"%.60s\" comes before any [section]; a comment starts with #",
                      self->line);
    char *rest = self->line + strcspn(self->line, "=:");
    const char *value = sheaf_trim(rest + (*rest != '\0'));
    if (strcasecmp(self->section, "plugins") == 0 && strcasecmp(key, "path") == 0)
        return record_path(self, key, value);
    return record(self, key, value);
}

static int take_setting(void *data, const char *section, const char *key, const char *cut_value)
{
    struct reading *self = data;
    (void)section, (void)cut_value;
    self->failed = record_setting(self, key) < 0;
    return 1;
}

int sheaf_host_read_config(struct sheaf_ctx *ctx, const char *path)
{
    struct reading self = {
        .ctx = ctx, .in = sheaf_input_open(ctx, path), .first_setting = ctx->host->setting_count};
    if (!self.in)
        return -1;
    int bad_line = ini_parse_stream(next_line, &self, take_setting, &self);
    if (bad_line > 0) {
        /* It came before whatever stopped the reading. */
        sheaf_recover(ctx);
        sheaf_fail_at(ctx, path, (uint64_t)bad_line,
                      "expected KEY = VALUE, [section] or # comment");
    } else if (bad_line < 0) {
        sheaf_fail_memory(ctx);
    }
    sheaf_input_close(self.in);
    free(self.section);
    return bad_line || self.failed ? -1 : 0;
}
