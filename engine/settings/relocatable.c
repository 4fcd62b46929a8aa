/* In place of installation.c under --enable-relocatable: every part is found from where this
 * program or library really is, in the layout that configure gives by default. */
#include "engine/settings/installation.h"
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PATH_SIZE = PATH_MAX + 32 };
static char plugins[PATH_SIZE], helpers[PATH_SIZE], command[PATH_SIZE], config[PATH_SIZE];

const struct installation installation = {
    .plugins = plugins,
    .helpers = helpers,
    .command = command,
    .config = config,
};

static void place_under(const char *prefix)
{
    snprintf(plugins, sizeof plugins, "%s/lib/sheaf", prefix);
    snprintf(helpers, sizeof helpers, "%s/libexec/sheaf", prefix);
    snprintf(command, sizeof command, "%s/bin/sheaf", prefix);
    snprintf(config, sizeof config, "%s/etc/sheaf/sheaf.ini", prefix);
}

/* The loader gives the program itself no name. */
static const char *own_file(void)
{
    Dl_info symbol;
    struct link_map *object = NULL;
    dladdr1(plugins, &symbol, (void **)&object, RTLD_DL_LINKMAP);
    return object && *object->l_name ? object->l_name : "/proc/self/exe";
}

/* At load time, since a library's name may be relative to the directory of that moment. */
__attribute__((constructor)) static void locate(void)
{
    enum { DEEPEST = 3 }; /* libexec/sheaf/NAME */
    char path[PATH_MAX], *slash;
    if (!realpath(own_file(), path))
        *path = '\0';
    for (int depth = 1; depth <= DEEPEST && (slash = strrchr(path, '/')); depth++) {
        *slash = '\0';
        place_under(path);
        if (access(helpers, F_OK) == 0)
            return;
    }
    place_under(CONFIGURED_PREFIX);
}
