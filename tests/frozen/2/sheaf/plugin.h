/* What every plugin exports, and how it reads its options and asks for another plugin.
 *
 * A plugin built against this header loads in every later release. Structs only grow at the end,
 * the host treats what an older plugin lacks as zero, and zero always means "the default".
 *
 * A plugin never prints or exits, and keeps no static state: it may be open several times at once,
 * with different options and on different threads. */
#ifndef SHEAF_PLUGIN_H
#define SHEAF_PLUGIN_H

#include <sheaf/context.h>

/* A release that adds to a struct which the host owns raises this, and still loads lower ones. */
#define SHEAF_ABI 2

SHEAF_BEGIN_DECLS

enum sheaf_kind {
    SHEAF_KIND_FORMAT = 1,
    SHEAF_KIND_SERIALIZER,
    SHEAF_KIND_CLUSTERER,
    SHEAF_KIND_PACKER,
    SHEAF_KIND_SPLIT,
    SHEAF_KIND_LOCALITY,
    SHEAF_KIND_CODEC,
    SHEAF_KIND_TRACE,
    SHEAF_KIND_EXECUTOR,
};

enum sheaf_option_type {
    SHEAF_TEXT = 1,
    SHEAF_BOOL,
    SHEAF_INTEGER,  /* 0 to 2^32 - 1, in decimal or as 0x... */
    SHEAF_COUNT,    /* 1 to 2^32 - 1 */
    SHEAF_REAL,     /* 0 or more */
    SHEAF_DURATION, /* seconds; read it as a real */
    SHEAF_SIZE,     /* bytes; read it as an integer */
    SHEAF_CHOICE,   /* `preset` lists the words, the default first: "prefer|demand" */
    /* Since ABI 2. A count; or a percentage, which reads as the integer 0 and as a real fraction.
     */
    SHEAF_SHARE,
};

/* A table of these ends with {0}. It alone drives validation, defaults and the manual. */
struct sheaf_option {
    const char *key;
    enum sheaf_option_type type;
    const char *preset; /* the default, as a user would write it; NULL for none */
    const char *help;
};

struct sheaf_plugin {
    /* Set by the kind's macro, such as SHEAF_PACKER(). */
    uint32_t abi, size, option_size, kind, ops_size;
    const void *ops;

    const char *name; /* the file's name, less ".so" */
    const char *summary;
    const struct sheaf_option *options;

    /* Optional. The host gives each instance `state_size` zeroed bytes, then calls `open`. It calls
     * `close` even if `open` failed. */
    size_t state_size;
    int (*open)(struct sheaf_ctx *ctx);
    void (*close)(struct sheaf_ctx *ctx);
};

/* The one symbol that a plugin exports. */
extern const struct sheaf_plugin sheaf_plugin_entry;

#define SHEAF_PLUGIN(plugin_kind, operations, ...)                                                 \
    _Pragma("GCC diagnostic push")                                                                 \
    _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"")                             \
    const struct sheaf_plugin sheaf_plugin_entry = {.abi = SHEAF_ABI,                              \
                                                    .size = sizeof(struct sheaf_plugin),           \
                                                    .option_size = sizeof(struct sheaf_option),    \
                                                    .kind = (plugin_kind),                         \
                                                    .ops_size = sizeof(operations),                \
                                                    .ops = &(operations),                          \
                                                    __VA_ARGS__};                                  \
    _Pragma("GCC diagnostic pop")                                                                  \
    struct sheaf_plugin

/* This instance's options, already validated. One with no value reads as NULL, 0 or false. */
const char *sheaf_option_text(const struct sheaf_ctx *ctx, const char *key);
int64_t sheaf_option_integer(const struct sheaf_ctx *ctx, const char *key);
double sheaf_option_real(const struct sheaf_ctx *ctx, const char *key);
bool sheaf_option_bool(const struct sheaf_ctx *ctx, const char *key);
/* Whether the user gave a value. */
bool sheaf_option_given(const struct sheaf_ctx *ctx, const char *key);
/* Refuses an option's value, naming the file and line or the flag that gave it. Returns -1. */
int sheaf_option_fail(struct sheaf_ctx *ctx, const char *key, const char *format, ...)
    SHEAF_PRINTF(3, 4);

/* This instance's `state_size` bytes, and its plugin's name. */
void *sheaf_state(const struct sheaf_ctx *ctx);
const char *sheaf_name(const struct sheaf_ctx *ctx);

/* Opens an instance of another plugin, chosen as "NAME[,key=value...]". Its failures show in `ctx`
 * too. Each kind's header has the functions that call it and check its results. Loading is not
 * thread-safe: open plugins on one thread only. */
struct sheaf_ctx *sheaf_open(struct sheaf_ctx *ctx, enum sheaf_kind kind, const char *choice);
/* The same for a name that comes from data, such as a stored file: it can carry no options. */
struct sheaf_ctx *sheaf_open_named(struct sheaf_ctx *ctx, enum sheaf_kind kind, const char *name);
/* Opens the plugin that the user chose for this kind, or `otherwise` if there is no choice. */
struct sheaf_ctx *sheaf_open_configured(struct sheaf_ctx *ctx, enum sheaf_kind kind,
                                        const char *otherwise);
/* Accepts NULL. */
void sheaf_close(struct sheaf_ctx *plugin);

/* `SHEAF_AUTOCLOSE struct sheaf_ctx *packer = ...;` is closed when it goes out of scope. */
#define SHEAF_AUTOCLOSE __attribute__((cleanup(sheaf_close_at)))
void sheaf_close_at(struct sheaf_ctx **plugin);

SHEAF_END_DECLS
#endif
