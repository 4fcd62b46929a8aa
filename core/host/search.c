/* Finding plugins on the search path. */
#include "core/host/state.h"
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

/* The places for a kind, strongest first: DIR/KIND and then DIR, for each DIR of the path. */
struct places {
    const char *kind;
    const char *lists[3];
    size_t list;
    char directory[PATH_MAX];
    bool flat; /* DIR itself, which holds plugins of any kind */
};

static struct places places_of(const struct sheaf_ctx *ctx, enum sheaf_kind kind)
{
    return (struct places){
        .kind = kind_name(kind),
        .lists = {sheaf_option_text(settings(ctx, SECTION_PLUGINS), "path"),
                  getenv("SHEAF_PLUGIN_PATH"), ctx->host->plugin_directory},
        .flat = true,
    };
}

static bool next_place(struct places *places)
{
    if (!places->flat) {
        *strrchr(places->directory, '/') = '\0';
        return places->flat = true;
    }
    while (places->list < COUNT_OF(places->lists)) {
        const char **rest = &places->lists[places->list];
        /* An empty entry is not the current directory. */
        if (!*rest || !*(*rest += strspn(*rest, ":"))) {
            places->list++;
            continue;
        }
        const char *entry = *rest;
        *rest += strcspn(entry, ":");
        int length = snprintf(places->directory, PATH_MAX, "%.*s/%s", (int)(*rest - entry), entry,
                              places->kind);
        if (length < PATH_MAX) {
            places->flat = false;
            return true;
        }
    }
    return false;
}

/* Only its own entry tells the kind of a plugin in a flat directory. */
static int is_of_kind(struct sheaf_ctx *ctx, const char *directory, const char *file,
                      enum sheaf_kind kind)
{
    struct isolated attempt;
    struct sheaf_ctx *quiet = context_isolate(&attempt, ctx);
    SHEAF_AUTOFREE char *path = sheaf_asprintf(quiet, "%s/%s", directory, file);
    const struct module *module = path ? module_load(quiet, path) : NULL;
    if (sheaf_fault(quiet) == SHEAF_FAULT_SYSTEM)
        return context_adopt_failure(ctx, quiet);
    return module && module->entry.kind == kind;
}

static int list_place(struct sheaf_ctx *ctx, const struct places *place, enum sheaf_kind kind,
                      struct sheaf_names *names)
{
    DIR *directory = opendir(place->directory);
    if (!directory)
        return errno == ENOMEM ? fail_memory(ctx) : 0;
    int result = 0;
    for (struct dirent *entry; result >= 0 && (entry = readdir(directory));) {
        size_t length = strspn(entry->d_name, NAME_CHARACTERS);
        if (length == 0 || strcmp(entry->d_name + length, ".so") != 0)
            continue;
        result = place->flat ? is_of_kind(ctx, place->directory, entry->d_name, kind) : 1;
        if (result > 0 && sheaf_names_add(names, entry->d_name, length) == SHEAF_NONE)
            result = -1;
    }
    closedir(directory);
    return result;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char **sorted_strings(struct sheaf_ctx *ctx, const struct sheaf_names *names)
{
    const char **strings = sheaf_alloc(ctx, sheaf_names_count(names), sizeof *strings);
    if (!strings)
        return NULL;
    for (uint32_t i = 0; i < sheaf_names_count(names); i++)
        strings[i] = sheaf_names_text(names, i);
    qsort(strings, sheaf_names_count(names), sizeof *strings, compare_strings);
    return strings;
}

struct sheaf_names *plugins_installed(struct sheaf_ctx *ctx, enum sheaf_kind kind)
{
    struct sheaf_names *found = sheaf_names_new(ctx), *sorted = sheaf_names_new(ctx);
    bool good = found && sorted;
    for (struct places place = places_of(ctx, kind); good && next_place(&place);)
        good = list_place(ctx, &place, kind, found) >= 0;
    SHEAF_AUTOFREE const char **strings = good ? sorted_strings(ctx, found) : NULL;
    good = strings != NULL;
    for (uint32_t i = 0; good && i < sheaf_names_count(found); i++)
        good = sheaf_names_add(sorted, strings[i], strlen(strings[i])) != SHEAF_NONE;
    sheaf_names_free(found);
    if (good)
        return sorted;
    sheaf_names_free(sorted);
    return NULL;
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
    const struct module *other_kind = NULL;
    for (struct places place = places_of(ctx, kind); next_place(&place);) {
        SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s/%s.so", place.directory, name);
        if (path && access(path, F_OK) < 0)
            continue;
        if (!path || !(*found = module_load(ctx, path)))
            return -1;
        if ((*found)->entry.kind == kind && strcmp((*found)->entry.name, name) != 0)
            return sheaf_fail(ctx, "%s calls itself \"%s\"; its name and its file's must agree",
                              path, (*found)->entry.name);
        if ((*found)->entry.kind == kind)
            return 1;
        if (!place.flat)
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
    SHEAF_AUTOFREE const char **names = installed ? sorted_strings(ctx, installed) : NULL;
    SHEAF_AUTOTEXT struct sheaf_text all = {0};
    uint32_t count = names ? sheaf_names_count(installed) : 0;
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
