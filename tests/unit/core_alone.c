/* Linked with core/ and nothing else, this loads every plugin in the build tree. Plugins
 * are bound when they load, so one that calls anything outside the core fails here. */
#include "core/host/state.h"
#include <glob.h>
#include <stdio.h>

static const struct sheaf_option plugins_options[] = {{"path", SHEAF_TEXT, NULL, ""}, {0}};
static const struct section sections[] = {{"plugins", plugins_options}, {0}};

/* Returns how many loaded. */
static size_t load_kind(struct sheaf_ctx *ctx, enum sheaf_kind kind)
{
    struct sheaf_names *names = plugins_installed(ctx, kind);
    size_t loaded = 0;
    for (uint32_t i = 0; i < sheaf_names_count(names); i++) {
        if (module_find(ctx, kind, sheaf_names_text(names, i)))
            loaded++;
        else
            fprintf(stderr, "%s\n", sheaf_error(ctx));
        sheaf_recover(ctx);
    }
    sheaf_names_free(names);
    return loaded;
}

int main(void)
{
    glob_t built;
    if (glob(BUILT_PLUGINS "/*/*.so", 0, NULL, &built) != 0)
        return EXIT_FAILURE;
    struct sheaf_ctx *ctx = host_new(sections, BUILT_PLUGINS, NULL);
    size_t loaded = 0, expected = built.gl_pathc;
    for (enum sheaf_kind kind = 1; ctx && kind_name(kind); kind++)
        loaded += load_kind(ctx, kind);
    printf("the core alone loads %zu of %zu plugins\n", loaded, expected);
    globfree(&built);
    sheaf_host_free(ctx);
    return loaded == expected ? EXIT_SUCCESS : EXIT_FAILURE;
}
