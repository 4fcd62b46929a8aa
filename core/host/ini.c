/* Reading an INI file through inih, which is fed a line at a time so that every line has its
 * number, none is cut short, and empty sections are seen. */
#include "core/host/state.h"
#include <ini.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_LINE = 1 << 16, MOST_SETTINGS = 4096 };

struct reading {
    struct sheaf_ctx *ctx;
    struct sheaf_input *in;
    char *section;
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

/* Gives inih the line if it is a setting, and otherwise an empty one. */
static int pass_line(struct reading *self, char *line, char *buffer, size_t size)
{
    *buffer = '\0';
    if (!*line || *line == '#' || *line == ';')
        return 0;
    if (*line == '[')
        return enter_section(self, line);
    if (strlen(line) + 2 > size)
        return refuse(self, "the line is longer than the limit of %zu bytes", size - 2);
    if (!self->section)
        return refuse(self, "\"%.60s\" comes before any [section]; a comment starts with #", line);
    memcpy(buffer, line, strlen(line) + 1);
    return 0;
}

static char *next_line(char *buffer, int size, void *data)
{
    struct reading *self = data;
    char *line;
    int got = self->failed ? -1 : sheaf_input_line(self->in, &line);
    self->failed = got < 0 || (got && pass_line(self, sheaf_trim(line), buffer, (size_t)size) < 0);
    return got > 0 && !self->failed ? buffer : NULL;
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

static int take_setting(void *data, const char *section, const char *key, const char *value)
{
    struct reading *self = data;
    (void)section;
    bool is_path = strcasecmp(self->section, "plugins") == 0 && strcasecmp(key, "path") == 0;
    self->failed = (is_path ? record_path : record)(self, key, value) < 0;
    return 1;
}

int sheaf_host_read_config(struct sheaf_ctx *ctx, const char *path)
{
    struct reading self = {
        .ctx = ctx, .in = sheaf_input_open(ctx, path), .first_setting = ctx->host->setting_count};
    if (!self.in)
        return -1;
#ifdef HAVE_INI_SETTINGS
    int max_line = ini_max_line;
    bool inline_comments = ini_allow_inline_comments;
    ini_max_line = LONGEST_LINE + 2;
    ini_allow_inline_comments = false; /* values may be shell commands */
#endif
    int bad_line = ini_parse_stream(next_line, &self, take_setting, &self);
#ifdef HAVE_INI_SETTINGS
    ini_max_line = max_line;
    ini_allow_inline_comments = inline_comments;
#endif
    if (bad_line > 0) {
        /* It came before whatever stopped the reading. */
        sheaf_recover(ctx);
        sheaf_fail_at(ctx, path, (uint64_t)bad_line,
                      "expected KEY = VALUE, [section] or # comment");
    } else if (bad_line < 0) {
        fail_memory(ctx);
    }
    sheaf_input_close(self.in);
    free(self.section);
    return bad_line || self.failed ? -1 : 0;
}
