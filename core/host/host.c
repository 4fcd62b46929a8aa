/* The host's lifetime, and the settings that it gathers. */
#include "core/host/state.h"
#include <sheaf/text.h>
#include <string.h>
#include <strings.h>

const char *sheaf_version(void)
{
    return PACKAGE_VERSION;
}

struct sheaf_ctx *host_new(const struct section *sections, const char *plugin_directory,
                           struct sheaf_ctx *report_to)
{
    struct host *host = calloc(1, sizeof *host);
    if (!host)
        return NULL;
    struct sheaf_ctx *ctx = context_isolate(&host->root, NULL);
    ctx->host = host;
    if (report_to)
        ctx->diagnostics = report_to->diagnostics;
    size_t count = 0;
    while (sections[count].name)
        count++;
    host->plugin_directory = sheaf_strdup(ctx, plugin_directory);
    host->sections = sheaf_alloc(ctx, count, sizeof *host->sections);
    for (size_t i = 0; host->sections && i < count; i++) {
        struct instance *section = &host->sections[host->section_count++];
        section->ctx = (struct sheaf_ctx){ctx->diagnostics, host, section};
        options_init(ctx, &section->options, sections[i].name, sections[i].options);
    }
    if (!sheaf_fault(ctx))
        return ctx;
    sheaf_host_free(ctx);
    return NULL;
}

static void setting_free(struct setting *setting)
{
    free(setting->section);
    free(setting->key);
    free(setting->value);
    free(setting->origin);
}

void sheaf_host_free(struct sheaf_ctx *ctx)
{
    if (!ctx)
        return;
    struct host *host = ctx->host;
    for (size_t i = 0; i < host->section_count; i++)
        options_free(&host->sections[i].options);
    for (size_t i = 0; i < host->setting_count; i++)
        setting_free(&host->settings[i]);
    modules_unload(host);
    free(host->sections);
    free(host->settings);
    free(host->plugin_directory);
    free(host);
}

void sheaf_host_listen(struct sheaf_ctx *ctx, listener_fn *listener, void *data)
{
    ctx->diagnostics->listener = listener;
    ctx->diagnostics->listener_data = data;
}

struct sheaf_ctx *settings(const struct sheaf_ctx *ctx, size_t section)
{
    return &ctx->host->sections[section].ctx;
}

/* The kind in a section's name such as "packer.tight", or 0. */
static enum sheaf_kind section_kind(const char *section)
{
    for (enum sheaf_kind kind = 1; kind_name(kind); kind++) {
        size_t length = strlen(kind_name(kind));
        if (strncasecmp(section, kind_name(kind), length) == 0 && section[length] == '.')
            return kind;
    }
    return 0;
}

static int refuse_section(struct sheaf_ctx *ctx, const char *section, const char *origin)
{
    const struct host *host = ctx->host;
    size_t count = 0, length = strcspn(section, ".");
    const char *name = section + length;
    SHEAF_AUTOFREE const char **known =
        sheaf_alloc(ctx, host->section_count + kind_count(), sizeof *known);
    SHEAF_AUTOFREE char *first = sheaf_asprintf(ctx, "%.*s", (int)length, section);
    SHEAF_AUTOTEXT struct sheaf_text all = {0};
    for (size_t i = 0; known && i < host->section_count; i++) {
        sheaf_text_printf(&all, "%s[%s]", i ? ", " : "", host->sections[i].options.section);
        if (!*name)
            known[count++] = host->sections[i].options.section;
    }
    if (!known || !first || !sheaf_text_get(ctx, &all))
        return -1;
    for (enum sheaf_kind kind = 1; kind_name(kind); kind++)
        known[count++] = kind_name(kind);
    const char *nearest = sheaf_nearest(first, known, count);
    if (!nearest)
        return sheaf_fail(
            ctx, "%s: there is no section [%s]; there are %s and [KIND.NAME] for each plugin",
            origin, section, all.data);
    return sheaf_fail(ctx, "%s: there is no section [%s]; did you mean [%s%s]?", origin, section,
                      nearest, !*name && kind_named(nearest) ? ".NAME" : name);
}

static struct instance *section_named(const struct host *host, const char *name)
{
    for (size_t i = 0; i < host->section_count; i++) {
        const char *own = host->sections[i].options.section;
        size_t length = strcspn(own, ".") + 1;
        if (strncasecmp(name, own, length) == 0 && (!own[length - 1] || name[length]))
            return &host->sections[i];
    }
    return NULL;
}

static int check_option(struct sheaf_ctx *ctx, const struct sheaf_option *table,
                        const struct setting *setting)
{
    struct options options;
    int result = options_init(ctx, &options, setting->section, table);
    if (result == 0 && setting->key)
        result = options_set(ctx, &options, setting->key, setting->value, setting->origin);
    options_free(&options);
    return result;
}

const char *sheaf_host_get(const struct sheaf_ctx *ctx, const char *section, const char *key)
{
    const struct instance *own = section_named(ctx->host, section);
    return own ? sheaf_option_text(&own->ctx, key) : NULL;
}

int sheaf_host_set(struct sheaf_ctx *ctx, const char *section, const char *key, const char *value,
                   const char *origin)
{
    struct host *host = ctx->host;
    struct instance *own = section_named(host, section);
    if (!own && !section_kind(section))
        return refuse_section(ctx, section, origin);
    if (own && key && !strchr(section, '.') &&
        options_set(ctx, &own->options, key, value, origin) < 0)
        return -1;
    if (SHEAF_RESERVE(ctx, host->settings, host->setting_capacity, host->setting_count + 1) < 0)
        return -1;
    struct setting setting = {sheaf_strdup(ctx, section), key ? sheaf_strdup(ctx, key) : NULL,
                              key ? sheaf_strdup(ctx, value) : NULL, sheaf_strdup(ctx, origin)};
    if (!setting.section || !setting.origin || (key && (!setting.key || !setting.value))) {
        setting_free(&setting);
        return -1;
    }
    host->settings[host->setting_count++] = setting;
    return 0;
}

/* Not done as each setting arrives, because a later one may change the search path. */
int sheaf_host_check(struct sheaf_ctx *ctx)
{
    for (size_t i = 0; i < ctx->host->setting_count; i++) {
        const struct setting *setting = &ctx->host->settings[i];
        enum sheaf_kind kind = section_kind(setting->section);
        const struct instance *own = kind ? NULL : section_named(ctx->host, setting->section);
        if (own && own->options.count && check_option(ctx, own->options.table, setting) < 0)
            return -1;
        if (!kind)
            continue;
        const struct module *module = module_find(ctx, kind, strchr(setting->section, '.') + 1);
        if (!module)
            return sheaf_fail_within(ctx, "%s", setting->origin);
        if (check_option(ctx, module->options, setting) < 0)
            return -1;
    }
    return 0;
}
