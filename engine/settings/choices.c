#include "engine/settings/choices.h"
#include "core/host/state.h"
#include "engine/settings/installation.h"
#include "engine/settings/settings.h"
#include <stdio.h>
#include <string.h>

static const struct sheaf_option *option_named(const char *key)
{
    const struct sheaf_option *option = sections[SECTION_PLUGINS].options;
    while (option->key && strcmp(option->key, key) != 0)
        option++;
    return option;
}

static struct choice configured(const struct sheaf_ctx *ctx, const char *key)
{
    const struct sheaf_ctx *plugins = settings(ctx, SECTION_PLUGINS);
    return (struct choice){sheaf_option_text(plugins, key), option_origin(plugins, key)};
}

struct choice format_choice(const struct sheaf_ctx *ctx, const char *key, const char *flag,
                            const char *given)
{
    if (!given)
        return configured(ctx, key);
    return (struct choice){*given ? given : option_named(key)->preset, flag};
}

size_t chain_link_length(const char *chain)
{
    size_t length = 0;
    while (chain[length] && chain[length] != '+')
        length += chain[length] == '\\' && chain[length + 1] ? 2 : 1;
    return length;
}

bool choice_was_opened(const struct sheaf_ctx *ctx, enum sheaf_kind kind)
{
    return ctx->host->opened_kinds & 1U << kind;
}

bool choice_is_flag(const struct sheaf_ctx *ctx, enum sheaf_kind kind)
{
    const char *origin = configured(ctx, kind_name(kind)).origin;
    return origin && *origin == '-' && !strchr(origin, ':');
}

static bool is_in_system_file(const char *origin)
{
    size_t length = strlen(installation.config);
    return strncmp(origin, installation.config, length) == 0 && origin[length] == ':';
}

/* 0 for a key that chooses no plugin. */
static enum sheaf_kind kind_chosen_by(const char *key)
{
    if (strcmp(key, "from") == 0 || strcmp(key, "to") == 0)
        return SHEAF_KIND_FORMAT;
    if (strcmp(key, "trace_from") == 0 || strcmp(key, "trace_to") == 0)
        return SHEAF_KIND_TRACE;
    return kind_named(key);
}

/* Loads each plugin that a choice names, and opens none. */
static int find_chosen(struct sheaf_ctx *ctx, enum sheaf_kind kind, const char *text)
{
    do {
        size_t length = kind == SHEAF_KIND_CLUSTERER ? chain_link_length(text) : strlen(text);
        SHEAF_AUTOFREE char *name = sheaf_asprintf(ctx, "%.*s", (int)length, text);
        if (!name)
            return -1;
        name[strcspn(name, ",")] = '\0';
        if (!module_find(ctx, kind, sheaf_trim(name)))
            return -1;
        text += length;
    } while (*text++);
    return 0;
}

/* Marks the user's choice as dealt with, warning if its plugin is missing. Returns whether there
 * is more to be said: it exists, and was not dealt with before. */
static bool take_up(struct sheaf_ctx *ctx, const struct sheaf_option *option)
{
    struct choice choice = configured(ctx, option->key);
    uint32_t mark = 1U << (option - sections[SECTION_PLUGINS].options);
    if (!choice.origin || (ctx->host->reviewed_choices & mark))
        return false;
    ctx->host->reviewed_choices |= mark;
    struct isolated attempt;
    struct sheaf_ctx *quiet = context_isolate(&attempt, ctx);
    if (find_chosen(quiet, kind_chosen_by(option->key), choice.text) == 0)
        return true;
    /* A fault of the system says nothing about the choice. */
    if (sheaf_fault(quiet) != SHEAF_FAULT_SYSTEM)
        sheaf_warn(ctx, "%s: %s", choice.origin, sheaf_error(quiet));
    return false;
}

void note_idle_choice(struct sheaf_ctx *ctx, enum sheaf_kind kind, const char *reason, ...)
{
    struct choice choice = configured(ctx, kind_name(kind));
    if (!take_up(ctx, option_named(kind_name(kind))) || is_in_system_file(choice.origin))
        return;
    char why[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, reason);
    vsnprintf(why, sizeof why, reason, arguments);
    va_end(arguments);
    sheaf_note(ctx, "%s: %s \"%.*s\" has no effect, because %s", choice.origin, kind_name(kind),
               (int)strcspn(choice.text, ","), choice.text, why);
}

void warn_of_missing_choices(struct sheaf_ctx *ctx)
{
    const struct sheaf_option *option = sections[SECTION_PLUGINS].options;
    for (; option->key; option++)
        if (kind_chosen_by(option->key))
            take_up(ctx, option);
}
