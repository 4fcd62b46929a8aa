/* The inside of a context. */
#ifndef CORE_BASE_CONTEXT_H
#define CORE_BASE_CONTEXT_H

#include <sheaf/context.h>
#include <stdarg.h>

enum { MESSAGE_SIZE = 2048 };

/* Hears warnings and notes, on whichever thread raised them. */
typedef void listener_fn(void *data, bool warning, const char *text);

/* Shared by a context and the plugin instances opened from it. */
struct diagnostics {
    enum sheaf_fault fault;
    bool plugin_misbehaved; /* the failure is the host's verdict on a plugin, not its refusal */
    int error_number;       /* the errno behind it, or 0 */
    char error[MESSAGE_SIZE];
    listener_fn *listener;
    void *listener_data;
};

struct sheaf_ctx {
    struct diagnostics *diagnostics;
    struct host *host;
    struct instance *instance; /* NULL outside a plugin */
};

/* A context that fails on its own: for another thread, or for an attempt that may be dropped. It
 * must not move, and needs no freeing. Plugins opened from `ctx` report to it. */
struct isolated {
    struct sheaf_ctx ctx;
    struct diagnostics diagnostics;
};
/* Returns &isolated->ctx, with the host, instance and listener of `like`, which may be NULL. */
struct sheaf_ctx *context_isolate(struct isolated *isolated, const struct sheaf_ctx *like);
/* Moves the failure of `from` to `ctx`. Returns -1. */
int context_adopt_failure(struct sheaf_ctx *ctx, struct sheaf_ctx *from);

/* Records `prefix` and then the formatted text. Returns -1. */
int context_vfail(struct sheaf_ctx *ctx, enum sheaf_fault fault, const char *prefix,
                  const char *format, va_list arguments) SHEAF_PRINTF(4, 0);

#endif
