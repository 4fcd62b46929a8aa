/* Loading one shared object, and checking that it is a plugin which this release can use. */
#include "core/host/state.h"
#include <dlfcn.h>
#include <errno.h>
#include <string.h>

/* A leak report can name a plugin's functions only while it is loaded. */
#ifdef __SANITIZE_ADDRESS__
static const bool unloads = false;
#else
static const bool unloads = true;
#endif

static void module_free(struct module *module)
{
    if (module->handle && unloads) {
        lt_dlclose(module->handle);
        lt_dlexit();
    }
    free(module->options);
    free(module->section);
    free(module->path);
    free(module);
}

void modules_unload(struct host *host)
{
    for (struct module *module = host->modules, *next; module; module = next) {
        next = module->next;
        module_free(module);
    }
}

/* libltdl binds lazily and says "file not found" whatever went wrong, so the system's loader tries
 * first: it resolves every symbol now, and gives the real reason. libltdl counts its users,
 * and each module with a handle is one. */
static int open_object(struct sheaf_ctx *ctx, struct module *module)
{
    errno = 0;
    void *trial = dlopen(module->path, RTLD_NOW | RTLD_LOCAL);
    if (!trial && errno == ENOMEM)
        return sheaf_fail_memory(ctx);
    if (!trial)
        return sheaf_fail(ctx, "%s would not load: %s", module->path, dlerror());
    int result = 0;
    if (lt_dlinit() != 0)
        result = sheaf_fail_system(ctx, 0, "cannot start libltdl");
    else if (!(module->handle = lt_dlopen(module->path)))
        result = sheaf_fail(ctx, "%s would not load in libltdl", module->path);
    if (result < 0)
        lt_dlexit();
    dlclose(trial);
    return result;
}

/* Copies what both sides know of a struct that may have grown. */
static void copy_common(void *to, size_t to_size, const void *from, size_t from_size)
{
    memcpy(to, from, from_size < to_size ? from_size : to_size);
}

static int copy_options(struct sheaf_ctx *ctx, struct module *module)
{
    const char *rows = (const char *)module->entry.options;
    size_t count = 0, size = module->entry.option_size;
    if (rows && size < sizeof(const char *))
        return sheaf_fail(ctx, "%s has an invalid option table", module->path);
    while (rows && ((const struct sheaf_option *)(rows + count * size))->key)
        count++;
    if (!(module->options = sheaf_alloc(ctx, count + 1, sizeof *module->options)))
        return -1;
    for (size_t i = 0; i < count; i++) {
        struct sheaf_option *option = &module->options[i];
        copy_common(option, sizeof *option, rows + i * size, size);
        if (option->type < SHEAF_TEXT || option->type > SHEAF_SHARE ||
            (option->type == SHEAF_CHOICE && !option->preset))
            return sheaf_fail(ctx, "%s: option \"%s\" has an invalid type", module->path,
                              option->key);
        if (!option->help)
            option->help = "";
    }
    module->entry.options = module->options;
    return 0;
}

static int read_entry(struct sheaf_ctx *ctx, struct module *module)
{
    struct sheaf_plugin *entry = &module->entry;
    const struct sheaf_plugin *exported = lt_dlsym(module->handle, "sheaf_plugin_entry");
    if (!exported)
        return sheaf_fail(ctx, "%s is not a sheaf plugin: it does not export sheaf_plugin_entry",
                          module->path);
    if (exported->abi == 0 || exported->abi > SHEAF_ABI)
        return sheaf_fail(ctx,
                          "%s was built for ABI version %u, but this sheaf has version %d; "
                          "rebuild it with these headers",
                          module->path, exported->abi, SHEAF_ABI);
    copy_common(entry, sizeof *entry, exported, exported->size);
    if (!kind_name(entry->kind))
        return sheaf_fail(ctx, "%s is a plugin of unknown kind %u", module->path, entry->kind);
    if (!entry->name)
        return sheaf_fail(ctx, "%s gives itself no name", module->path);
    if (!entry->summary)
        entry->summary = "";
    if (entry->ops)
        copy_common(module->operations, sizeof module->operations, entry->ops, entry->ops_size);
    entry->ops = module->operations;
    module->section = sheaf_asprintf(ctx, "%s.%s", kind_name(entry->kind), entry->name);
    if (!module->section || copy_options(ctx, module) < 0)
        return -1;
    return kind_check_operations(ctx, module);
}

const struct module *module_load(struct sheaf_ctx *ctx, const char *path)
{
    for (const struct module *loaded = ctx->host->modules; loaded; loaded = loaded->next)
        if (strcmp(loaded->path, path) == 0)
            return loaded;
    struct module *module = sheaf_alloc(ctx, 1, sizeof *module);
    if (!module)
        return NULL;
    /* Given a bare name, the loader would search the system's libraries. */
    module->path = sheaf_asprintf(ctx, "%s%s", strchr(path, '/') ? "" : "./", path);
    if (!module->path || open_object(ctx, module) < 0 || read_entry(ctx, module) < 0) {
        module_free(module);
        return NULL;
    }
    module->next = ctx->host->modules;
    return ctx->host->modules = module;
}
