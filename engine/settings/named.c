#include "engine/settings/named.h"
#include "engine/settings/settings.h"
#include <sheaf/text.h>
#include <string.h>
#include <strings.h>

/* NULL if the setting is of some other section, or is only a header. */
static const char *name_in(const struct setting *setting, const char *prefix)
{
    bool fits = setting->key && strncasecmp(setting->section, prefix, strlen(prefix)) == 0;
    return fits ? setting->section + strlen(prefix) : NULL;
}

const char **named_sections(struct sheaf_ctx *ctx, const char *prefix, size_t *count)
{
    const struct host *host = ctx->host;
    const char **names = sheaf_alloc(ctx, host->setting_count, sizeof *names);
    *count = 0;
    for (size_t i = 0; names && i < host->setting_count; i++) {
        const char *name = name_in(&host->settings[i], prefix);
        size_t known = 0;
        while (name && known < *count && strcasecmp(names[known], name) != 0)
            known++;
        if (name && known == *count)
            names[(*count)++] = name;
    }
    return names;
}

static bool takes_option(const struct module *module, const char *key)
{
    for (const struct sheaf_option *option = module->options; option->key; option++)
        if (same_key(option->key, key))
            return true;
    return false;
}

struct sheaf_ctx *open_executor_for(struct sheaf_ctx *ctx, const struct sheaf_ctx *configured,
                                    const char *site)
{
    const struct host *host = ctx->host;
    SHEAF_AUTOTEXT struct sheaf_text choice = {0};
    sheaf_text_add(&choice, sheaf_option_text(settings(ctx, SECTION_PLUGINS), "executor"));
    for (const struct setting *s = host->settings; s < host->settings + host->setting_count; s++) {
        const char *name = name_in(s, SITE_PREFIX);
        if (!name || strcasecmp(name, site) != 0 ||
            !takes_option(configured->instance->module, s->key))
            continue;
        sheaf_text_printf(&choice, ",%s=", s->key);
        for (const char *at = s->value; *at; at++)
            sheaf_text_printf(&choice, "%s%c", strchr(",+\\", *at) ? "\\" : "", *at);
    }
    SHEAF_AUTOFREE char *origin = sheaf_asprintf(ctx, "[" SITE_PREFIX "%s]", site);
    if (!origin || !sheaf_text_get(ctx, &choice))
        return NULL;
    return plugin_open(ctx, SHEAF_KIND_EXECUTOR, choice.data, origin);
}

/* A row of free text for each key that the section has. */
static struct sheaf_option *table_of_keys(struct sheaf_ctx *ctx, const char *section)
{
    const struct host *host = ctx->host;
    struct sheaf_option *table = sheaf_alloc(ctx, host->setting_count + 1, sizeof *table);
    for (size_t i = 0; table && i < host->setting_count; i++) {
        const struct setting *setting = &host->settings[i];
        if (!setting->key || strcasecmp(setting->section, section) != 0)
            continue;
        struct sheaf_option *row = table;
        while (row->key && !same_key(row->key, setting->key))
            row++;
        *row = (struct sheaf_option){setting->key, SHEAF_TEXT, NULL, "An option of the executor"};
    }
    return table;
}

int named_section_open(struct sheaf_ctx *ctx, struct named_section *section, const char *prefix,
                       const char *name)
{
    struct instance *instance = &section->instance;
    *section = (struct named_section){.name = sheaf_asprintf(ctx, "%s%s", prefix, name)};
    instance->ctx = (struct sheaf_ctx){ctx->diagnostics, ctx->host, instance};
    if (!section->name)
        return -1;
    const struct sheaf_option *table = sections[SECTION_KIND].options;
    if (strcmp(prefix, SITE_PREFIX) == 0)
        table = section->own_table = table_of_keys(ctx, section->name);
    if (!table || options_init(ctx, &instance->options, section->name, table) < 0)
        return -1;
    return options_configure(ctx, &instance->options);
}

void named_section_close(struct named_section *section)
{
    options_free(&section->instance.options);
    free(section->own_table);
    free(section->name);
}

/* Loading every executor is the price of telling a slip from an option for another machine. */
static bool some_executor_takes(struct sheaf_ctx *ctx, const char *key)
{
    struct sheaf_names *names = plugins_installed(ctx, SHEAF_KIND_EXECUTOR);
    bool found = false;
    for (uint32_t i = 0; !found && i < sheaf_names_count(names); i++) {
        const struct module *module =
            module_find(ctx, SHEAF_KIND_EXECUTOR, sheaf_names_text(names, i));
        found = module && takes_option(module, key);
        if (sheaf_fault(ctx) == SHEAF_FAULT_INPUT)
            sheaf_recover(ctx);
    }
    sheaf_names_free(names);
    return found;
}

int check_site_sections(struct sheaf_ctx *ctx, const struct sheaf_ctx *configured)
{
    const struct host *host = ctx->host;
    for (const struct setting *s = host->settings; s < host->settings + host->setting_count; s++)
        if (name_in(s, SITE_PREFIX) && !takes_option(configured->instance->module, s->key) &&
            !some_executor_takes(ctx, s->key))
            return sheaf_fail(ctx,
                              "%s: [%s] has \"%s\", which is no executor's option; sheaf plugins "
                              "executor/%s lists them",
                              s->origin, s->section, s->key, sheaf_name(configured));
    return 0;
}
