/* Finding plugins on the search path. */
#include "core/base/names.h"
#include "core/host/state.h"
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

/* Directories between colons, strongest first. In each DIR a plugin is in DIR/KIND or, with those
 * of any kind, in DIR itself. strtok_r() drops an empty entry, which is not the current one. */
static char *search_path(struct sheaf_ctx *ctx)
{
    const char *configured = sheaf_option_text(settings(ctx, SECTION_PLUGINS), "path");
    const char *inherited = getenv("SHEAF_PLUGIN_PATH");
    return sheaf_asprintf(ctx, "%s:%s:%s", configured ? configured : "", inherited ? inherited : "",
                          ctx->host->plugin_directory);
}

/* The kind that a file's own entry states, 0 if it is no plugin, or -1. */
static int load_kind(struct sheaf_ctx *ctx, const char *directory, const char *file)
{
    struct isolated attempt;
    struct sheaf_ctx *quiet = context_isolate(&attempt, ctx);
    SHEAF_AUTOFREE char *path = sheaf_asprintf(quiet, "%s/%s", directory, file);
    const struct module *module = path ? module_load(quiet, path) : NULL;
    if (sheaf_fault(quiet) == SHEAF_FAULT_SYSTEM)
        return context_adopt_failure(ctx, quiet);
    return module ? (int)module->entry.kind : 0;
}

/* Adds every NAME.so or, unless `only` is 0, those of that kind. */
static int list_directory(struct sheaf_ctx *ctx, const char *path, enum sheaf_kind only,
                          struct sheaf_names *names)
{
    DIR *directory = opendir(path);
    if (!directory)
        return errno == ENOMEM ? sheaf_fail_memory(ctx) : 0;
    int kind = 0;
    for (struct dirent *entry; kind >= 0 && (entry = readdir(directory));) {
        size_t length = strspn(entry->d_name, NAME_CHARACTERS);
        if (length == 0 || strcmp(entry->d_name + length, ".so") != 0)
            continue;
        if (only)
            kind = load_kind(ctx, path, entry->d_name);
        if (kind == (int)only && sheaf_names_add(names, entry->d_name, length) == SHEAF_NONE)
            kind = -1;
    }
    closedir(directory);
    return kind < 0 ? -1 : 0;
}

struct sheaf_names *plugins_installed(struct sheaf_ctx *ctx, enum sheaf_kind kind)
{
    SHEAF_AUTOFREE char *path = search_path(ctx);
    struct sheaf_names *names = path ? sheaf_names_new(ctx) : NULL;
    if (!names)
        return NULL;
    for (char *rest = path, *directory; (directory = strtok_r(rest, ":", &rest));) {
        SHEAF_AUTOFREE char *own = sheaf_asprintf(ctx, "%s/%s", directory, kind_name(kind));
        if (!own || list_directory(ctx, own, 0, names) < 0 ||
            list_directory(ctx, directory, kind, names) < 0) {
            sheaf_names_free(names);
            return NULL;
        }
    }
    names_sort(names);
    return names;
}

static int refuse_kind(struct sheaf_ctx *ctx, const struct module *module, enum sheaf_kind kind)
{
    return sheaf_fail(ctx, "%s is a plugin of the wrong kind: %s, not %s", module->path,
                      kind_name(module->entry.kind), kind_name(kind));
}

/* Returns 1 with the module, 0 if no file has this name, or -1. */
static int find_exactly(struct sheaf_ctx *ctx, enum sheaf_kind kind, const char *name,
                        const struct module **found)
{
    /* A name may come from a stored file, and must never lead outside the search path. */
    if (!*name || name[strspn(name, NAME_CHARACTERS)])
        return 0;
    SHEAF_AUTOFREE char *path = search_path(ctx);
    if (!path)
        return -1;
    const struct module *other_kind = NULL;
    for (char *rest = path, *directory; (directory = strtok_r(rest, ":", &rest));) {
        SHEAF_AUTOFREE char *own =
            sheaf_asprintf(ctx, "%s/%s/%s.so", directory, kind_name(kind), name);
        SHEAF_AUTOFREE char *flat = sheaf_asprintf(ctx, "%s/%s.so", directory, name);
        if (!own || !flat)
            return -1;
        const char *file = access(own, F_OK) == 0 ? own : flat;
        if (file == flat && access(flat, F_OK) < 0)
            continue;
        if (!(*found = module_load(ctx, file)))
            return -1;
        if ((*found)->entry.kind == kind && strcmp((*found)->entry.name, name) != 0)
            return sheaf_fail(ctx, "%s calls itself \"%s\"; its name and its file's must agree",
                              file, (*found)->entry.name);
        if ((*found)->entry.kind == kind)
            return 1;
        if (file == own)
            return refuse_kind(ctx, *found, kind);
        other_kind = *found;
    }
    return other_kind ? refuse_kind(ctx, other_kind, kind) : 0;
}

const struct module *module_find(struct sheaf_ctx *ctx, enum sheaf_kind kind, const char *name)
{
    const struct module *module = NULL;
    int found = find_exactly(ctx, kind, name, &module);
    if (found)
        return found > 0 ? module : NULL;

    struct sheaf_names *installed = plugins_installed(ctx, kind);
    if (!installed)
        return NULL;
    const char *const *names = names_array(installed);
    uint32_t count = sheaf_names_count(installed);
    SHEAF_AUTOTEXT struct sheaf_text all = {0};
    for (uint32_t i = 0; i < count; i++)
        sheaf_text_printf(&all, "%s%s", i ? ", " : "", names[i]);
    const char *nearest = sheaf_nearest(name, names, count);
    if (nearest && strcasecmp(nearest, name) == 0)
        found = find_exactly(ctx, kind, nearest, &module);
    if (!found && nearest)
        sheaf_fail(ctx, "%s \"%s\" was not found; did you mean \"%s\"?", kind_name(kind), name,
                   nearest);
    else if (!found)
        sheaf_fail(ctx, "%s \"%s\" was not found; installed: %s", kind_name(kind), name,
                   all.length ? all.data : "none");
    sheaf_names_free(installed);
    return found > 0 ? module : NULL;
}
