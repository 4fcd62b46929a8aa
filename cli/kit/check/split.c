#include "core/kinds/split/split.h"
#include "cli/kit/check/check.h"
#include "engine/rundir/disk.h"
#include <errno.h>
#include <fcntl.h>
#include <sheaf/serializer.h>
#include <string.h>
#include <unistd.h>

static const char content[] = "first\nsecond line\nthird\r\n\nthe last has no end";

static const char *configured_serializer(const struct subject *subject)
{
    return sheaf_option_text(settings(subject->ctx, SECTION_PLUGINS), "serializer");
}

static int store(const struct subject *subject, const struct sheaf_split *split,
                 const char *serializer, struct sheaf_text *bytes)
{
    struct sheaf_output *out = sheaf_output_memory(subject->ctx, bytes);
    struct sheaf_writer *writer = out ? sheaf_writer_open(subject->ctx, serializer, out) : NULL;
    int result = writer ? sheaf_split_write(subject->ctx, split, writer) : -1;
    if (sheaf_writer_close(writer) < 0)
        result = -1;
    sheaf_output_discard(out);
    return result;
}

static struct sheaf_split *load(const struct subject *subject, const char *serializer,
                                const char *bytes, size_t length)
{
    struct sheaf_split_types *types = sheaf_split_types_new(subject->ctx);
    struct sheaf_input *in = sheaf_input_memory(subject->ctx, "the stream", bytes, length);
    struct sheaf_reader *reader = in ? sheaf_reader_open(subject->ctx, serializer, in) : NULL;
    struct sheaf_split *split = types && reader ? sheaf_split_read(types, reader) : NULL;
    sheaf_reader_close(reader);
    sheaf_input_close(in);
    sheaf_split_types_free(types);
    return split;
}

/* Adds what the split is known by, and what it feeds if it does. */
static int describe(const struct subject *subject, const struct sheaf_split *split, bool fed,
                    struct sheaf_text *text)
{
    if (!split || split_identify(subject->ctx, split, text) < 0)
        return -1;
    if (!fed)
        return 0;
    SHEAF_AUTOFREE char *path = scratch_file(subject, "fed", "", 0);
    AUTOCLOSE_FD int fd = path ? open(path, O_WRONLY | O_CLOEXEC) : -1;
    if (fd >= 0 && split_feed(subject->ctx, split, fd) < 0)
        return -1;
    if (fd < 0 || read_file(path, text) < 0)
        return sheaf_fail_system(subject->ctx, errno, "cannot use a temporary file");
    return 0;
}

static int round_trip(const struct subject *subject, const struct sheaf_split *split,
                      const char *serializer, bool fed)
{
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
    SHEAF_AUTOTEXT struct sheaf_text before = {0};
    SHEAF_AUTOTEXT struct sheaf_text after = {0};
    if (describe(subject, split, fed, &before) < 0 || store(subject, split, serializer, &bytes) < 0)
        return -1;
    struct sheaf_split *back = load(subject, serializer, bytes.data, bytes.length);
    int result = describe(subject, back, fed, &after);
    sheaf_split_free(back);
    if (result == 0 && !same_text(&before, &after))
        return sheaf_fail(subject->ctx, "another split came back");
    return result;
}

static int keeps_itself(const struct subject *subject, const struct sheaf_split *split)
{
    struct sheaf_names *names = plugins_installed(subject->ctx, SHEAF_KIND_SERIALIZER);
    int result = names ? 0 : -1;
    for (uint32_t i = 0; result == 0 && i < sheaf_names_count(names); i++)
        if (round_trip(subject, split, sheaf_names_text(names, i), false) < 0)
            result = sheaf_fail_within(subject->ctx, "under %s", sheaf_names_text(names, i));
    sheaf_names_free(names);
    return result;
}

static int attempt_loading(const struct subject *subject, const char *bytes, size_t length)
{
    sheaf_split_free(load(subject, configured_serializer(subject), bytes, length));
    return forgive_refusal(subject->ctx);
}

static int survives_damage(const struct subject *subject, const struct sheaf_split *split)
{
    SHEAF_AUTOTEXT struct sheaf_text bytes = {0};
    if (store(subject, split, configured_serializer(subject), &bytes) < 0)
        return -1;
    return attempt_damaged(subject, &bytes, attempt_loading);
}

static int feeds(const struct subject *subject, const struct sheaf_split *split)
{
    if (!split->type->ops->feed)
        return CHECK_NOT_APPLICABLE;
    if (round_trip(subject, split, configured_serializer(subject), true) < 0)
        return -1;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return sheaf_fail_system(subject->ctx, errno, "cannot make a pipe");
    close(ends[0]);
    int result = split_feed(subject->ctx, split, ends[1]);
    close(ends[1]);
    return result < 0 ? sheaf_fail_within(subject->ctx, "feeding a task that reads nothing") : 0;
}

/* Of part of a file, or of the user's samples alone. */
static struct sheaf_split *create(const struct subject *subject, struct sheaf_split_types *types,
                                  const char *path)
{
    struct sheaf_extent extent = {path, 3, 20};
    struct sheaf_split *split = sheaf_split_new(types, subject->name, &extent, 1, subject->samples);
    if (split || !*subject->samples || forgive_refusal(subject->ctx) < 0)
        return split;
    return sheaf_split_new(types, subject->name, &extent, 0, subject->samples);
}

enum { KEEPS_ITSELF, SURVIVES_DAMAGE, FEEDS };

static int with_a_split(const struct subject *subject)
{
    static int (*const uses[])(const struct subject *, const struct sheaf_split *) = {
        [KEEPS_ITSELF] = keeps_itself, [SURVIVES_DAMAGE] = survives_damage, [FEEDS] = feeds};
    const struct sheaf_split_type *ops = plugin_ops(subject->plugin);
    if (!ops->create) {
        sheaf_fail(subject->ctx, "a split of type \"%s\" can be read, but not created",
                   subject->name);
        return CHECK_SKIPPED;
    }
    SHEAF_AUTOFREE char *path = scratch_file(subject, "some <data>", content, strlen(content));
    struct sheaf_split_types *types = path ? sheaf_split_types_new(subject->ctx) : NULL;
    struct sheaf_split *split = types ? create(subject, types, path) : NULL;
    int result = split ? uses[subject->variant](subject, split) : refused_or_failed(subject->ctx);
    sheaf_split_free(split);
    sheaf_split_types_free(types);
    return result;
}

const struct check split_checks[] = {
    {"comes back from each serializer", with_a_split, KEEPS_ITSELF, OF_WORK},
    {"survives damaged data", with_a_split, SURVIVES_DAMAGE, OF_WORK},
    {"feeds the same bytes once it has been stored", with_a_split, FEEDS, OF_WORK},
    {0},
};
