/* A host with sheaf's own sections, and the files that it reads by default. */
#include "engine/settings/installation.h"
#include "engine/settings/settings.h"
#include <unistd.h>

struct sheaf_ctx *sheaf_host_new(const char *plugin_directory)
{
    return host_new(sections, plugin_directory ? plugin_directory : installation.plugins, NULL);
}

static int read_if_present(struct sheaf_ctx *ctx, const char *path)
{
    return access(path, F_OK) == 0 ? sheaf_host_read_config(ctx, path) : 0;
}

static int read_user_file(struct sheaf_ctx *ctx)
{
    const char *base = getenv("XDG_CONFIG_HOME"), *below = "";
    if (!base || *base != '/') {
        base = getenv("HOME");
        below = "/.config";
    }
    /* A relative one would read from the current directory unasked. */
    if (!base || *base != '/')
        return 0;
    SHEAF_AUTOFREE char *path = sheaf_asprintf(ctx, "%s%s/sheaf/sheaf.ini", base, below);
    return path ? read_if_present(ctx, path) : -1;
}

int sheaf_host_read_defaults(struct sheaf_ctx *ctx)
{
    return read_if_present(ctx, installation.config) < 0 ? -1 : read_user_file(ctx);
}
