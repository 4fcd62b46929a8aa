/* The host: settings in layers, and the plugins that they choose. */
#ifndef CORE_HOST_HOST_H
#define CORE_HOST_HOST_H

#include "core/base/context.h"
#include <sheaf/collections.h>
#include <sheaf/host.h>
#include <sheaf/plugin.h>

/* A section of settings that is not a plugin's. One named "WORD.NAME" stands for all that the user
 * names so; their settings are only kept, and if it has no options they may have any key. */
struct section {
    const char *name;
    const struct sheaf_option *options;
};
/* The first section is [plugins]: `path`, and a key for each kind that has a default. */
enum { SECTION_PLUGINS };
/* Borrows `sections`, which ends with {0}. Its failures and notes are those of `report_to`, unless
 * that is NULL. NULL if memory ran out. */
struct sheaf_ctx *host_new(const struct section *sections, const char *plugin_directory,
                           struct sheaf_ctx *report_to);
/* A section by its index, to be read like a plugin's options. Borrowed; failures go to the host. */
struct sheaf_ctx *settings(const struct sheaf_ctx *ctx, size_t section);
/* Where the user gave an option: "site.ini:7" or "--slots". NULL if they did not. */
const char *option_origin(const struct sheaf_ctx *ctx, const char *key);

/* "format" for SHEAF_KIND_FORMAT, and back again; 0 if there is no such kind. */
const char *kind_name(enum sheaf_kind kind);
enum sheaf_kind kind_named(const char *name);
size_t kind_count(void);

/* An open plugin's table of operations, in which those that it lacks are NULL. */
const void *plugin_ops(const struct sheaf_ctx *plugin);
const struct sheaf_plugin *plugin_entry(const struct sheaf_ctx *plugin);
/* Passes on the result of an operation as 0 or -1, giving a cause to a failure that has none. */
int plugin_result(struct sheaf_ctx *plugin, int result);
/* Records `KIND "NAME" gave an invalid result: text`. Returns -1. */
int plugin_invalid(struct sheaf_ctx *plugin, const char *format, ...) SHEAF_PRINTF(2, 3);
/* As sheaf_open(), naming `origin` (if not NULL) when the choice is wrong. */
struct sheaf_ctx *plugin_open(struct sheaf_ctx *ctx, enum sheaf_kind kind, const char *choice,
                              const char *origin);
/* The names of a kind's plugins on the search path, sorted. */
struct sheaf_names *plugins_installed(struct sheaf_ctx *ctx, enum sheaf_kind kind);

#endif
