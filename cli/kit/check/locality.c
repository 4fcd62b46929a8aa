/* A locality plugin may reach a service, so it is asked only when the user names a path. */
#include "cli/kit/check/check.h"
#include "engine/plan/placement/blocks.h"

static int prepare(const struct subject *subject, uint32_t *count)
{
    for (*count = 0; subject->samples[*count];)
        ++*count;
    if (!locality_knows_hosts(subject->plugin))
        return CHECK_NOT_APPLICABLE;
    return *count ? 0 : skip(subject->ctx, "name a path that it knows with --sample");
}

/* Adds one file's blocks to `text`. */
static int describe(const struct subject *subject, const char *const *paths, uint32_t count,
                    uint32_t file, struct sheaf_text *text)
{
    struct block_map map = {0};
    int result = block_map_ask(subject->ctx, &map, subject->plugin, paths, count);
    uint32_t block = result < 0 ? 0 : map.first_block[file];
    for (; result == 0 && block < map.first_block[file + 1]; block++) {
        sheaf_text_add_bytes(text, &map.blocks[block], sizeof *map.blocks);
        struct sheaf_span hosts = sheaf_groups_get(&map.hosts, block);
        for (uint32_t i = 0; i < hosts.count; i++)
            sheaf_text_printf(text, "%s,", sheaf_names_text(map.host_names, hosts.at[i]));
    }
    block_map_free(&map);
    return result;
}

static int locates(const struct subject *subject)
{
    uint32_t count;
    int result = prepare(subject, &count);
    for (uint32_t file = 0; result == 0 && file < count; file++) {
        SHEAF_AUTOTEXT struct sheaf_text together = {0};
        SHEAF_AUTOTEXT struct sheaf_text alone = {0};
        if (describe(subject, subject->samples, count, file, &together) < 0 ||
            describe(subject, subject->samples + file, 1, 0, &alone) < 0)
            return -1;
        if (!same_text(&together, &alone))
            return sheaf_fail(subject->ctx, "it gave two answers for %s", subject->samples[file]);
    }
    return result;
}

static int invents_nothing(const struct subject *subject)
{
    uint32_t count;
    int result = prepare(subject, &count);
    if (result != 0)
        return result;
    SHEAF_AUTOFREE char *missing = sheaf_asprintf(subject->ctx, "%s.not there", *subject->samples);
    SHEAF_AUTOTEXT struct sheaf_text blocks = {0};
    if (missing && describe(subject, (const char *[]){missing}, 1, 0, &blocks) == 0)
        return sheaf_fail(subject->ctx, "it says that \"%s\" exists", missing);
    return forgive_refusal(subject->ctx);
}

const struct check locality_checks[] = {
    {"locates samples, alike in a batch and alone", locates, 0, OF_WORK},
    {"does not locate a missing file", invents_nothing, 0, OF_CONDUCT},
    {0},
};
