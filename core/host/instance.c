/* Open plugins: a module, with options and state of its own. */
#include "core/host/state.h"
#include <stdio.h>
#include <string.h>
#include <strings.h>

int options_configure(struct sheaf_ctx *ctx, struct options *options)
{
    for (size_t i = 0; i < ctx->host->setting_count; i++) {
        const struct setting *setting = &ctx->host->settings[i];
        if (setting->key && strcasecmp(setting->section, options->section) == 0 &&
            options_set(ctx, options, setting->key, setting->value, setting->origin) < 0)
            return -1;
    }
    return 0;
}

/* Cuts the next piece from a choice at a comma, in place, dropping the backslashes that keep a
 * comma, a plus or a backslash. Leaves *rest NULL after the last piece. */
static char *next_piece(char **rest)
{
    char *piece = *rest, *from = piece, *to = piece;
    while (*from && *from != ',') {
        from += from[0] == '\\' && from[1] && strchr(",+\\", from[1]);
        *to++ = *from++;
    }
    *rest = *from ? from + 1 : NULL;
    *to = '\0';
    return piece;
}

static int apply_choice(struct instance *instance, char *rest, const char *origin)
{
    bool chains = instance->module->entry.kind == SHEAF_KIND_CLUSTERER;
    while (rest) {
        char *key = next_piece(&rest), *value = strchr(key, '=');
        if (!value)
            return sheaf_fail(&instance->ctx,
                              "%s: \"%s\" is not KEY=VALUE; write \\, for a comma in a value%s",
                              origin, key, chains ? ", and + to chain clusterers" : "");
        *value++ = '\0';
        if (options_set(&instance->ctx, &instance->options, sheaf_trim(key), value, origin) < 0)
            return -1;
    }
    return 0;
}

static struct sheaf_ctx *instantiate(struct sheaf_ctx *ctx, const struct module *module,
                                     char *chosen_options, const char *origin)
{
    struct instance *instance = module ? sheaf_alloc(ctx, 1, sizeof *instance) : NULL;
    if (!instance)
        return NULL;
    struct sheaf_ctx *plugin = &instance->ctx;
    *plugin = (struct sheaf_ctx){ctx->diagnostics, ctx->host, instance};
    instance->module = module;
    if (options_init(ctx, &instance->options, module->section, module->options) == 0 &&
        options_configure(ctx, &instance->options) == 0 &&
        apply_choice(instance, chosen_options, origin) == 0 &&
        (instance->state = sheaf_alloc(ctx, 1, module->entry.state_size))) {
        instance->opened = true;
        if (!module->entry.open || plugin_result(plugin, module->entry.open(plugin)) == 0)
            return plugin;
    }
    sheaf_close(plugin);
    return NULL;
}

struct sheaf_ctx *plugin_open(struct sheaf_ctx *ctx, enum sheaf_kind kind, const char *choice,
                              const char *origin)
{
    if (!kind_name(kind)) {
        sheaf_fail(ctx, "there are no plugins of kind %d", (int)kind);
        return NULL;
    }
    SHEAF_AUTOFREE char *copy = sheaf_strdup(ctx, choice);
    char *rest = copy;
    if (!copy)
        return NULL;
    const struct module *module = module_find(ctx, kind, sheaf_trim(next_piece(&rest)));
    if (!module && origin)
        sheaf_fail_within(ctx, "%s", origin);
    return instantiate(ctx, module, rest, origin ? origin : choice);
}

struct sheaf_ctx *sheaf_open(struct sheaf_ctx *ctx, enum sheaf_kind kind, const char *choice)
{
    return plugin_open(ctx, kind, choice, NULL);
}

struct sheaf_ctx *sheaf_open_named(struct sheaf_ctx *ctx, enum sheaf_kind kind, const char *name)
{
    if (!kind_name(kind))
        return sheaf_open(ctx, kind, name);
    return instantiate(ctx, module_find(ctx, kind, name), NULL, NULL);
}

struct sheaf_ctx *sheaf_open_configured(struct sheaf_ctx *ctx, enum sheaf_kind kind,
                                        const char *otherwise)
{
    const struct sheaf_ctx *plugins = settings(ctx, SECTION_PLUGINS);
    const char *key = kind_name(kind) ? kind_name(kind) : "";
    const char *choice = sheaf_option_text(plugins, key), *origin = option_origin(plugins, key);
    if (*key)
        ctx->host->opened_kinds |= 1U << kind;
    if (!origin && otherwise)
        choice = otherwise;
    return plugin_open(ctx, kind, choice ? choice : "", origin);
}

void sheaf_close(struct sheaf_ctx *plugin)
{
    if (!plugin)
        return;
    struct instance *instance = plugin->instance;
    if (instance->opened && instance->module->entry.close)
        instance->module->entry.close(plugin);
    options_free(&instance->options);
    free(instance->state);
    free(instance);
}

void sheaf_close_at(struct sheaf_ctx **plugin)
{
    sheaf_close(*plugin);
}

void *sheaf_state(const struct sheaf_ctx *ctx)
{
    return ctx->instance->state;
}

const char *sheaf_name(const struct sheaf_ctx *ctx)
{
    return plugin_entry(ctx)->name;
}

const struct sheaf_plugin *plugin_entry(const struct sheaf_ctx *plugin)
{
    return &plugin->instance->module->entry;
}

const void *plugin_ops(const struct sheaf_ctx *plugin)
{
    return plugin_entry(plugin)->ops;
}

int plugin_result(struct sheaf_ctx *plugin, int result)
{
    if (sheaf_fault(plugin))
        return -1;
    if (result >= 0)
        return 0;
    plugin->diagnostics->plugin_misbehaved = true;
    return sheaf_fail(plugin, "%s \"%s\" failed without saying why",
                      kind_name(plugin_entry(plugin)->kind), sheaf_name(plugin));
}

int plugin_invalid(struct sheaf_ctx *plugin, const char *format, ...)
{
    if (sheaf_fault(plugin))
        return -1;
    plugin->diagnostics->plugin_misbehaved = true;
    char prefix[MESSAGE_SIZE];
    snprintf(prefix, sizeof prefix,
             "%s \"%s\" gave an invalid result: ", kind_name(plugin_entry(plugin)->kind),
             sheaf_name(plugin));
    va_list arguments;
    va_start(arguments, format);
    context_vfail(plugin, SHEAF_FAULT_INPUT, prefix, format, arguments);
    va_end(arguments);
    return -1;
}
