/* What the host keeps, shared by the files of this folder and by `sheaf config`. */
#ifndef CORE_HOST_STATE_H
#define CORE_HOST_STATE_H

#include "core/host/host.h"
#include <ltdl.h>

/* One line of a file, or one flag. A section's header is a setting without a key. */
struct setting {
    char *section, *key, *value, *origin;
};

struct option_value {
    char *text;   /* NULL if there is none */
    char *origin; /* NULL for the default */
    int64_t integer;
    double real;
};

/* An option table with a value for each row. */
struct options {
    const char *section; /* "run", or "packer.tight" */
    const struct sheaf_option *table;
    struct option_value *values;
    size_t count;
};

enum { MOST_OPERATIONS = 64 };
typedef void operation_fn(void);

/* A loaded shared object, with its structs copied into the sizes of this release. */
struct module {
    struct module *next;
    char *path, *section;
    lt_dlhandle handle;
    struct sheaf_plugin entry;
    struct sheaf_option *options;
    operation_fn *operations[MOST_OPERATIONS];
};

struct instance {
    struct sheaf_ctx ctx;
    const struct module *module; /* NULL for one of the host's sections */
    struct options options;
    void *state;
    bool opened;
};

struct host {
    struct isolated root;
    char *plugin_directory;
    struct setting *settings; /* weakest first */
    size_t setting_count, setting_capacity;
    struct instance *sections;
    size_t section_count;
    struct module *modules;
    uint32_t opened_kinds;     /* a bit for each kind whose configured plugin was asked for */
    uint32_t reviewed_choices; /* a bit for each key of [plugins] that needs no further word */
};

/* options.c */
bool same_key(const char *a, const char *b);
int options_init(struct sheaf_ctx *ctx, struct options *options, const char *section,
                 const struct sheaf_option *table);
/* An empty value restores the default. */
int options_set(struct sheaf_ctx *ctx, struct options *options, const char *key, const char *value,
                const char *origin);
void options_free(struct options *options);

/* kinds.c: refuses a module that lacks an operation which its kind requires. */
int kind_check_operations(struct sheaf_ctx *ctx, const struct module *module);

/* module.c */
const struct module *module_load(struct sheaf_ctx *ctx, const char *path);
void modules_unload(struct host *host);

/* search.c */
const struct module *module_find(struct sheaf_ctx *ctx, enum sheaf_kind kind, const char *name);

/* instance.c: applies the settings in a module's section. */
int options_configure(struct sheaf_ctx *ctx, struct options *options);

#endif
