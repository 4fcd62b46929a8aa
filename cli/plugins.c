/* sheaf plugins: what is installed. Plugins are loaded but not opened, so one that needs options
 * still shows. `new` and `check` are left to the program in kit/. */
#include "cli/plugins.h"
#include "cli/flags.h"
#include "cli/json.h"
#include "core/host/state.h"
#include <string.h>

enum { SUMMARY_COLUMN = 24, HELP_COLUMN = 30 };

struct listing {
    struct sheaf_ctx *ctx;
    struct sheaf_output *out;
    bool json, detailed;
    size_t count;
    struct sheaf_names *directories; /* in which any was found */
};

struct entry {
    enum sheaf_kind kind;
    const char *name;
    const struct module *module; /* NULL if it is broken */
    const char *error;
};

/* A choice's default is its first word. */
static size_t default_length(const struct sheaf_option *option)
{
    return strcspn(option->preset, option->type == SHEAF_CHOICE ? "|" : "");
}

static int json_option(struct listing *listing, const struct sheaf_option *option, bool first)
{
    struct sheaf_output *out = listing->out;
    SHEAF_AUTOFREE char *words = option->preset ? sheaf_strdup(listing->ctx, option->preset) : NULL;
    if (option->preset && !words)
        return -1;
    json_text(out, first ? "\n   {" : ",\n   {", "key", option->key);
    json_text(out, ", ", "type", option_type_name(option));
    if (option->type == SHEAF_CHOICE) {
        /* This leaves the first word alone in `words`. */
        for (char *rest = words; rest;) {
            sheaf_output_text(out, rest == words ? ", \"choices\": [" : ", ");
            sheaf_output_json(out, strsep(&rest, "|"));
        }
        sheaf_output_text(out, "]");
    }
    json_text(out, ", ", "default", words);
    json_text(out, ", ", "help", option->help);
    sheaf_output_text(out, "}");
    return 0;
}

static int show_json(struct listing *listing, const struct entry *entry)
{
    struct sheaf_output *out = listing->out;
    const struct module *module = entry->module;
    json_text(out, listing->count ? ",\n {" : "\n {", "kind", kind_name(entry->kind));
    json_text(out, ", ", "name", entry->name);
    json_text(out, ", ", "summary", module ? module->entry.summary : NULL);
    json_text(out, ",\n  ", "path", module ? module->path : NULL);
    json_text(out, ", ", "error", entry->error);
    sheaf_output_text(out, ",\n  \"options\": [");
    for (size_t i = 0; module && module->options[i].key; i++)
        if (json_option(listing, &module->options[i], i == 0) < 0)
            return -1;
    sheaf_output_text(out, "]}");
    return 0;
}

static void pad(struct sheaf_output *out, uint64_t line_start, int column)
{
    int used = (int)(sheaf_output_offset(out) - line_start);
    sheaf_output_printf(out, "%*s", used + 2 < column ? column - used : 2, "");
}

static void show_option(struct sheaf_output *out, const struct sheaf_option *option)
{
    uint64_t start = sheaf_output_offset(out);
    sheaf_output_printf(out, "    %s=%s", option->key, option_placeholder(option));
    pad(out, start, HELP_COLUMN);
    sheaf_output_printable(out, option->help);
    if (option->preset && *option->preset)
        sheaf_output_printf(out, " (default %.*s)", (int)default_length(option), option->preset);
    sheaf_output_text(out, "\n");
}

/* The entry of the search path that led to a plugin: its file's directory, less any KIND. */
static size_t search_directory_length(const struct module *module)
{
    const char *kind = kind_name(module->entry.kind), *path = module->path;
    size_t length = (size_t)(strrchr(path, '/') - path), inner = strlen(kind);
    bool nested = length > inner && path[length - inner - 1] == '/' &&
                  memcmp(path + length - inner, kind, inner) == 0;
    return nested ? length - inner - 1 : length;
}

static void show_text(struct listing *listing, const struct entry *entry)
{
    struct sheaf_output *out = listing->out;
    const struct module *module = entry->module;
    sheaf_output_text(out, listing->detailed && listing->count ? "\n" : "");
    uint64_t start = sheaf_output_offset(out);
    sheaf_output_printf(out, "%s/%s", kind_name(entry->kind), entry->name);
    pad(out, start, SUMMARY_COLUMN);
    sheaf_output_text(out, module ? "" : "BROKEN: ");
    sheaf_output_printable(out, module ? module->entry.summary : entry->error);
    sheaf_output_text(out, "\n");
    if (!module || !listing->detailed)
        return;
    sheaf_output_text(out, "    ");
    sheaf_output_printable(out, module->path);
    sheaf_output_text(out, "\n");
    for (const struct sheaf_option *option = module->options; option->key; option++)
        show_option(out, option);
}

static int show(struct listing *listing, const struct entry *entry)
{
    const struct module *module = entry->module;
    if (module && sheaf_names_add(listing->directories, module->path,
                                  search_directory_length(module)) == SHEAF_NONE)
        return -1;
    if (!listing->json)
        show_text(listing, entry);
    else if (show_json(listing, entry) < 0)
        return -1;
    listing->count++;
    return 0;
}

static int show_kind(struct listing *listing, enum sheaf_kind kind)
{
    struct sheaf_names *names = plugins_installed(listing->ctx, kind);
    int result = names ? 0 : -1;
    for (uint32_t i = 0; result == 0 && i < sheaf_names_count(names); i++) {
        struct isolated attempt;
        struct sheaf_ctx *quiet = context_isolate(&attempt, listing->ctx);
        struct entry entry = {.kind = kind, .name = sheaf_names_text(names, i)};
        if (!(entry.module = module_find(quiet, kind, entry.name)))
            entry.error = sheaf_error(quiet);
        if (sheaf_fault(quiet) == SHEAF_FAULT_SYSTEM)
            result = context_adopt_failure(listing->ctx, quiet);
        else
            result = show(listing, &entry);
    }
    sheaf_names_free(names);
    return result;
}

static int show_all(struct listing *listing, enum sheaf_kind only, const char *name)
{
    if (name) {
        const struct module *module = module_find(listing->ctx, only, name);
        return module ? show(listing, &(struct entry){only, module->entry.name, module, NULL}) : -1;
    }
    for (enum sheaf_kind kind = 1; kind_name(kind); kind++)
        if ((!only || kind == only) && show_kind(listing, kind) < 0)
            return -1;
    return 0;
}

static void show_footer(const struct listing *listing)
{
    sheaf_output_text(listing->out, "\n");
    for (uint32_t i = 0; i < sheaf_names_count(listing->directories); i++) {
        sheaf_output_text(listing->out, "Found in ");
        sheaf_output_printable(listing->out, sheaf_names_text(listing->directories, i));
        sheaf_output_text(listing->out, "\n");
    }
    sheaf_output_text(listing->out, "sheaf plugins KIND[/NAME] shows files and options.\n");
}

/* A kind of 0 lists all kinds, and a NULL name all of one kind. */
static int list(struct sheaf_ctx *ctx, enum sheaf_kind kind, const char *name, bool json)
{
    struct sheaf_output *out = sheaf_output_open(ctx, "-");
    if (!out)
        return -1;
    struct listing listing = {.ctx = ctx,
                              .out = out,
                              .json = json,
                              .detailed = kind,
                              .directories = sheaf_names_new(ctx)};
    sheaf_output_text(out, json ? "{\"plugins\": [" : "");
    int result = listing.directories ? show_all(&listing, kind, name) : -1;
    if (json)
        sheaf_output_text(out, "]}\n");
    else if (!kind)
        show_footer(&listing);
    sheaf_names_free(listing.directories);
    if (result == 0)
        return sheaf_output_close(out);
    sheaf_output_discard(out);
    return -1;
}

enum sheaf_kind parse_kind(struct sheaf_ctx *ctx, const char *word)
{
    if (kind_named(word))
        return kind_named(word);
    SHEAF_AUTOTEXT struct sheaf_text kinds = {0};
    for (enum sheaf_kind kind = 1; kind_name(kind); kind++)
        sheaf_text_printf(&kinds, "%s%s", kinds.length ? ", " : "", kind_name(kind));
    if (sheaf_text_get(ctx, &kinds))
        sheaf_fail(ctx, "\"%s\" is not a kind of plugin; the kinds are %s", word, kinds.data);
    return 0;
}

static int run(struct sheaf_ctx *ctx, const struct call *call)
{
    bool json = flag_value(call, "json");
    if (call->operand_count == 0)
        return list(ctx, 0, NULL, json);
    if (call->operand_count > 1)
        return sheaf_fail(ctx, "plugins did not expect \"%s\"; write KIND/NAME, with a slash",
                          call->operands[1]);
    SHEAF_AUTOFREE char *copy = sheaf_strdup(ctx, call->operands[0]);
    char *name = copy;
    enum sheaf_kind kind = copy ? parse_kind(ctx, strsep(&name, "/")) : 0;
    if (!kind)
        return -1;
    return list(ctx, kind, name && *name ? name : NULL, json);
}

static const char *helper(const struct call *call)
{
    const char *action = call->operand_count ? call->operands[0] : "";
    return strcmp(action, "new") == 0 || strcmp(action, "check") == 0 ? "kit" : NULL;
}

static const struct flag flags[] = {
    {"json", 0, NULL, "Write the list as JSON"},
    {"sample", 0, "TEXT",
     "For check: an input that a format or trace plugin can read, a path that a locality plugin "
     "knows, or an argument for making a split; may repeat"},
    {"submit", 0, NULL, "For check: let an executor submit a few short jobs"},
    {0}};

const struct command plugins_command = {
    .name = "plugins",
    .operands = "[KIND[/NAME]] | new KIND NAME | check FILE",
    .summary = "List the installed plugins, start a new one, or check one",
    .examples = "sheaf plugins\nsheaf plugins clusterer/horizontal\n"
                "sheaf plugins new packer mypacker\nsheaf plugins check mypacker/mypacker.so\n",
    .most_operands = 3,
    .flags = flags,
    .helper = helper,
    .run = run,
};
