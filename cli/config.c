/* sheaf config: the settings in force, and where each came from. */
#include "cli/flags.h"
#include "cli/json.h"
#include "engine/settings/named.h"
#include "engine/settings/settings.h"
#include <string.h>
#include <strings.h>

enum { ORIGIN_COLUMN = 32 };

/* The result is an INI file that means the same. Only free text cannot have a comment after it. */
static void write_ini(struct sheaf_output *out, const struct options *options, bool first)
{
    sheaf_output_printf(out, "%s[%s]\n", first ? "" : "\n", options->section);
    for (size_t row = 0; row < options->count; row++) {
        const struct option_value *value = &options->values[row];
        const char *origin = value->origin;
        if (!origin)
            origin = value->text ? "built in" : "not set";
        bool above = value->origin && options->table[row].type == SHEAF_TEXT &&
                     options->table != sections[SECTION_PLUGINS].options;
        if (above) {
            sheaf_output_text(out, "# ");
            sheaf_output_printable(out, origin);
            sheaf_output_text(out, ":\n");
        }
        uint64_t start = sheaf_output_offset(out);
        sheaf_output_printf(out, "%s%s = ", value->origin ? "" : "# ", options->table[row].key);
        sheaf_output_printable(out, value->text ? value->text : "");
        int used = (int)(sheaf_output_offset(out) - start);
        if (!above) {
            sheaf_output_printf(out, "%*s # ", used < ORIGIN_COLUMN ? ORIGIN_COLUMN - used : 0, "");
            sheaf_output_printable(out, origin);
        }
        sheaf_output_text(out, "\n");
    }
}

static void write_json(struct sheaf_output *out, const struct options *options, bool first)
{
    json_key(out, first ? "{" : ",\n ", options->section);
    sheaf_output_text(out, "{");
    for (size_t row = 0; row < options->count; row++) {
        const struct option_value *value = &options->values[row];
        json_key(out, row ? ",\n  " : "\n  ", options->table[row].key);
        json_text(out, "{", "value", value->text);
        json_text(out, ", ", "origin", value->origin ? value->origin : "built in");
        json_text(out, ", ", "takes", option_placeholder(&options->table[row]));
        json_text(out, ", ", "help", options->table[row].help);
        sheaf_output_text(out, "}");
    }
    sheaf_output_text(out, "}");
}

static bool is_configured(const struct host *host, enum sheaf_kind kind, const char *name)
{
    size_t length = strlen(kind_name(kind));
    for (size_t i = 0; i < host->setting_count; i++) {
        const char *section = host->settings[i].section;
        if (strncasecmp(section, kind_name(kind), length) == 0 && section[length] == '.' &&
            strcasecmp(section + length + 1, name) == 0)
            return true;
    }
    return false;
}

typedef void section_writer(struct sheaf_output *out, const struct options *options, bool first);

static int write_plugins(struct sheaf_ctx *ctx, struct sheaf_output *out, enum sheaf_kind kind,
                         section_writer *write)
{
    struct sheaf_names *names = plugins_installed(ctx, kind);
    for (uint32_t i = 0; i < sheaf_names_count(names) && !sheaf_fault(ctx); i++) {
        const char *name = sheaf_names_text(names, i);
        const struct module *module =
            is_configured(ctx->host, kind, name) ? module_find(ctx, kind, name) : NULL;
        struct options options = {0};
        if (module && options_init(ctx, &options, module->section, module->options) == 0 &&
            options_configure(ctx, &options) == 0)
            write(out, &options, false);
        options_free(&options);
    }
    sheaf_names_free(names);
    return sheaf_fault(ctx) ? -1 : 0;
}

static int write_named(struct sheaf_ctx *ctx, struct sheaf_output *out, const char *prefix,
                       section_writer *write)
{
    size_t count;
    SHEAF_AUTOFREE const char **names = named_sections(ctx, prefix, &count);
    for (size_t i = 0; names && i < count && !sheaf_fault(ctx); i++) {
        struct named_section section;
        if (named_section_open(ctx, &section, prefix, names[i]) == 0)
            write(out, &section.instance.options, false);
        named_section_close(&section);
    }
    return sheaf_fault(ctx) ? -1 : 0;
}

static int write_sections(struct sheaf_ctx *ctx, struct sheaf_output *out, section_writer *write)
{
    for (size_t i = 0; i <= SECTION_KIND; i++)
        write(out, &ctx->host->sections[i].options, i == 0);
    if (write_named(ctx, out, KIND_PREFIX, write) < 0 ||
        write_named(ctx, out, SITE_PREFIX, write) < 0)
        return -1;
    for (enum sheaf_kind kind = 1; kind_name(kind); kind++)
        if (write_plugins(ctx, out, kind, write) < 0)
            return -1;
    return 0;
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    section_writer *write = flag_value(call, "json") ? write_json : write_ini;
    struct sheaf_output *out = sheaf_output_open(ctx, "-");
    if (!out)
        return -1;
    if (write_sections(ctx, out, write) < 0) {
        sheaf_output_discard(out);
        return -1;
    }
    sheaf_output_text(out, write == write_json ? "}\n" : "");
    return sheaf_output_close(out);
}

static const struct flag flags[] = {{"json", 0, NULL, "Write JSON"}, {0}};

const struct command config_command = {
    .name = "config",
    .summary = "Show the settings in force, and where each came from",
    .examples = "sheaf config\nsheaf config -c site.ini -j 16\n",
    .takes = TAKES_SETTINGS,
    .flags = flags,
    .run = run,
};
