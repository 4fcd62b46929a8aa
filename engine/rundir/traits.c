#include "engine/rundir/traits.h"
#include "engine/rundir/bytes.h"
#include <xxhash.h>

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

/* Without the ".N" that --with adds, which is only a position. */
static uint64_t hash_id(const char *id, bool swept)
{
    const char *dot = swept ? strrchr(id, '.') : NULL;
    bool numbered = dot && !dot[1 + strspn(dot + 1, "0123456789")];
    return XXH3_64bits_withSeed(id, numbered ? (size_t)(dot - id) : strlen(id), 0) | 1;
}

/* Sums, so that the order of columns and of flags does not matter. */
static void add_values(struct traits *traits, const struct sheaf_workflow *flow, uint32_t task)
{
    struct sheaf_span values = sheaf_task_list(flow, task, SHEAF_TASK_VALUES);
    for (uint32_t i = 0; i < values.count; i++) {
        const char *pair = sheaf_list_text(flow, SHEAF_TASK_VALUES, values.at[i]);
        if (*pair == '=' || values.count - i <= flow->sweeps)
            traits->parameters += hash_text(pair, 0);
        else if (pair[strcspn(pair, "=")] && strchr(pair, '=')[1])
            traits->cells += hash_text(pair, 0);
    }
}

void traits_describe(struct traits *traits, const struct sheaf_workflow *flow, uint32_t task,
                     const struct sheaf_workflow *like)
{
    *traits = (struct traits){.base = traits->base, .known = like == flow ? KNOWN_ALL : KNOWN_ID};
    if (like->has_own_ids)
        traits->id = hash_id(sheaf_task_id(flow, task), like->sweeps > 0);
    add_values(traits, flow, task);
}

uint64_t task_form(const struct sheaf_workflow *flow, uint32_t task)
{
    struct traits traits = {0};
    add_values(&traits, flow, task);
    struct sheaf_span values = sheaf_task_list(flow, task, SHEAF_TASK_VALUES);
    bool is_its_line = !flow->has_own_ids && values.count > 0 &&
                       *sheaf_list_text(flow, SHEAF_TASK_VALUES, values.at[0]) == '=';
    uint64_t id = is_its_line ? 0 : hash_id(sheaf_task_id(flow, task), flow->sweeps > 0);
    return (id + traits.parameters + traits.cells) | 1;
}

struct digests workflow_digests(const struct sheaf_workflow *flow, const struct key *keys)
{
    uint64_t ids = 0, rest = (uint64_t)flow->sweeps << 1 | flow->has_own_ids;
    for (uint32_t task = 0; task < flow->count; task++) {
        struct traits traits = {0};
        add_values(&traits, flow, task);
        unsigned char bytes[4 * sizeof rest], *at = bytes;
        put_field(&at, keys[task].low, 8);
        put_field(&at, keys[task].high, 8);
        put_field(&at, traits.parameters, 8);
        put_field(&at, traits.cells, 8);
        rest = XXH3_64bits_withSeed(bytes, sizeof bytes, rest);
        ids = hash_text(sheaf_task_id(flow, task), ids);
    }
    return (struct digests){.ids = ids, .content = rest | 1};
}
