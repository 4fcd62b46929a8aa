/* Types of split, and making splits of them. */
#include "core/kinds/split/split.h"
#include "core/host/host.h"
#include "core/model/workflow.h"
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

const char *sheaf_local_path(const char *path)
{
    size_t scheme = strspn(path, "abcdefghijklmnopqrstuvwxyz0123456789+-.");
    if (scheme == 0 || strncmp(path + scheme, ":/", 2) != 0)
        return path;
    if (strncmp(path, "file:", 5) != 0)
        return NULL;
    if (strncmp(path, "file:///", 8) == 0)
        return path + 7;
    return path[6] == '/' ? NULL : path + 5;
}

stamp_t stamp_of(const char *path)
{
    const char *local = sheaf_local_path(path);
    struct stat status;
    if (!local || stat(local, &status) < 0 || !S_ISREG(status.st_mode))
        return NO_STAMP;
    const uint64_t state[] = {htole64((uint64_t)status.st_size),
                              htole64((uint64_t)status.st_mtim.tv_sec),
                              htole64((uint64_t)status.st_mtim.tv_nsec)};
    return (stamp_t)(XXH3_64bits(state, sizeof state) >> 1 | 1);
}

struct sheaf_split_types *sheaf_split_types_new(struct sheaf_ctx *ctx)
{
    struct sheaf_split_types *types = sheaf_alloc(ctx, 1, sizeof *types);
    if (!types)
        return NULL;
    types->ctx = ctx;
    types->references = 1;
    context_isolate(&types->home, ctx)->instance = NULL;
    return types;
}

static void release_types(struct sheaf_split_types *types)
{
    if (--types->references > 0)
        return;
    for (struct split_type *type = types->first, *next; type; type = next) {
        next = type->next;
        sheaf_close(type->plugin);
        free(type);
    }
    sheaf_text_free(&types->last_path);
    free(types->stamps);
    free(types);
}

void sheaf_split_types_free(struct sheaf_split_types *types)
{
    if (!types)
        return;
    types->ctx = NULL;
    release_types(types);
}

const struct split_type *split_type_named(struct sheaf_split_types *types, const char *name)
{
    for (const struct split_type *type = types->first; type; type = type->next)
        if (strcmp(sheaf_name(type->plugin), name) == 0)
            return type;
    struct split_type *type = sheaf_alloc(types->ctx, 1, sizeof *type);
    if (!type)
        return NULL;
    struct sheaf_ctx *plugin = sheaf_open_named(&types->home.ctx, SHEAF_KIND_SPLIT, name);
    if (!plugin) {
        free(type);
        context_adopt_failure(types->ctx, &types->home.ctx);
        return NULL;
    }
    *type = (struct split_type){types->first, types, plugin, plugin_ops(plugin)};
    return types->first = type;
}

struct sheaf_ctx split_type_context(const struct split_type *type, const struct sheaf_ctx *caller)
{
    struct sheaf_ctx call = *type->plugin;
    call.diagnostics = caller->diagnostics;
    return call;
}

struct sheaf_split *split_wrap(struct sheaf_ctx *call, const struct split_type *type, void *data)
{
    if (!data) {
        plugin_result(call, -1);
        return NULL;
    }
    struct sheaf_split *split = sheaf_alloc(call, 1, sizeof *split);
    if (!split) {
        type->ops->release(data);
        return NULL;
    }
    *split = (struct sheaf_split){.type = type, .data = data, .fed = true};
    type->types->references++;
    return split;
}

static int stamp_extent(void *listener, const struct sheaf_extent *extent)
{
    struct sheaf_split_types *types = listener;
    if (!types->last_path.length || strcmp(types->last_path.data, extent->path) != 0) {
        sheaf_text_clear(&types->last_path);
        sheaf_text_add(&types->last_path, extent->path);
        types->last_stamp = stamp_of(extent->path);
    }
    if (!sheaf_text_get(types->ctx, &types->last_path) ||
        SHEAF_RESERVE(types->ctx, types->stamps, types->stamp_capacity, types->stamp_count + 1) < 0)
        return -1;
    types->stamps[types->stamp_count++] = types->last_stamp;
    return 0;
}

static int take_stamps(struct sheaf_split *split, struct sheaf_split_types *types)
{
    types->stamp_count = 0;
    if (sheaf_split_extents(types->ctx, split, stamp_extent, types) < 0)
        return -1;
    size_t count = types->stamp_count;
    while (count > 0 && types->stamps[count - 1] == NO_STAMP)
        count--;
    if (count == 0)
        return 0;
    if (!(split->stamps = sheaf_alloc(types->ctx, count, sizeof *split->stamps)))
        return -1;
    memcpy(split->stamps, types->stamps, count * sizeof *split->stamps);
    split->stamp_count = count;
    return 0;
}

struct sheaf_split *split_stamp(struct sheaf_split *split)
{
    if (!split || take_stamps(split, split->type->types) == 0)
        return split;
    sheaf_split_free(split);
    return NULL;
}

struct sheaf_split *sheaf_split_new(struct sheaf_split_types *types, const char *name,
                                    const struct sheaf_extent *extents, size_t count,
                                    const char *const *arguments)
{
    static const char *const no_arguments[] = {NULL};
    const struct split_type *type = split_type_named(types, name);
    if (!type)
        return NULL;
    if (!type->ops->create) {
        sheaf_fail(types->ctx, "a split of type \"%s\" can be read, but not created", name);
        return NULL;
    }
    struct sheaf_ctx call = split_type_context(type, types->ctx);
    void *data = type->ops->create(&call, extents, count, arguments ? arguments : no_arguments);
    return split_stamp(split_wrap(&call, type, data));
}

void sheaf_split_free(struct sheaf_split *split)
{
    if (!split)
        return;
    split->type->ops->release(split->data);
    release_types(split->type->types);
    free(split->stamps);
    free(split);
}

void sheaf_split_set_feeding(struct sheaf_split *split, bool fed, uint32_t header_lines)
{
    split->fed = fed;
    split->header_lines = header_lines;
}

const char *sheaf_split_type_name(const struct sheaf_split *split)
{
    return sheaf_name(split->type->plugin);
}

struct checked_listener {
    struct sheaf_ctx *call;
    sheaf_extent_fn *hear;
    void *listener;
};

static int check_extent(void *listener, const struct sheaf_extent *extent)
{
    const struct checked_listener *checked = listener;
    if (!extent->path || extent->start < 0 || extent->length < 0)
        return plugin_invalid(checked->call, "an extent without a path, or with a negative number");
    return checked->hear(checked->listener, extent);
}

int sheaf_split_extents(struct sheaf_ctx *ctx, const struct sheaf_split *split,
                        sheaf_extent_fn *hear, void *listener)
{
    struct sheaf_ctx call = split_type_context(split->type, ctx);
    struct checked_listener checked = {&call, hear, listener};
    int result = split->type->ops->extents(&call, split->data, check_extent, &checked);
    return plugin_result(&call, result);
}

static int identify_extent(void *text, const struct sheaf_extent *extent)
{
    sheaf_text_printf(text, "%" PRId64 "+%" PRId64 " %s%c", extent->start, extent->length,
                      extent->path, '\0');
    return 0;
}

int split_identify(struct sheaf_ctx *ctx, const struct sheaf_split *split, struct sheaf_text *text)
{
    sheaf_text_printf(text, "%s %d %" PRIu32, sheaf_split_type_name(split), split->fed,
                      split->header_lines);
    for (size_t i = 0; i < split->stamp_count; i++)
        sheaf_text_printf(text, " %" PRId64, split->stamps[i]);
    sheaf_text_add(text, "\n");
    if (sheaf_split_extents(ctx, split, identify_extent, text) < 0)
        return -1;
    sheaf_text_add(text, "\n");
    if (split->type->ops->identify)
        split->type->ops->identify(split->data, text);
    return sheaf_text_get(ctx, text) ? 0 : -1;
}

int sheaf_task_set_split(struct sheaf_workflow *flow, uint32_t task, struct sheaf_split *split)
{
    if (!flow->splits && (flow->splits = sheaf_alloc(flow->ctx, 1, sizeof *flow->splits)))
        *flow->splits = (struct split_table){.references = 1, .release = sheaf_split_free};
    struct split_table *splits = flow->splits;
    if (!split || !splits || workflow_check_target(flow, task, 0, 1) < 0 ||
        SHEAF_RESERVE(flow->ctx, splits->at, splits->capacity, splits->count + 1) < 0) {
        sheaf_split_free(split);
        return workflow_result(flow, -1);
    }
    splits->at[splits->count++] = split;
    return workflow_set_code(flow, &flow->split, task, (uint32_t)splits->count);
}
