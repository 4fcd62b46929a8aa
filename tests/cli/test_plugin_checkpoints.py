"""A plugin can keep checkpoints of its own, under the user's serializer and codec."""

from support import compile_plugin

# Makes jobs one task larger each time that it is called.
GROWING = """
#include <sheaf/checkpoint.h>
#include <sheaf/clusterer.h>

static int cluster(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                   const struct sheaf_goal *goal, struct sheaf_plan *plan)
{
    struct sheaf_checkpoint *kept = sheaf_checkpoint_restore(ctx, "state", "size", 1, 0);
    uint32_t size = 1 + (kept && kept->reader ? sheaf_read_bounded(kept->reader, "size", 9) : 0);
    if (sheaf_checkpoint_close(kept) < 0 ||
        !(kept = sheaf_checkpoint_begin(ctx, "state", "size", 1, 0)))
        return -1;
    sheaf_write_integer(kept->writer, "size", size);
    int result = sheaf_checkpoint_commit(kept, 2);
    sheaf_checkpoint_close(kept);
    const uint32_t tasks[] = {0, 1, 2, 3, 4, 5};
    for (uint32_t first = 0; first < 6; first += size)
        sheaf_job_add(plan, NULL, tasks + first, size);
    return result;
}
static const struct sheaf_clusterer operations = {.cluster = cluster};
SHEAF_CLUSTERER(operations, .name = "growing", .summary = "Remembers");
"""


def test_a_clusterer_remembers_between_plans(sheaf):
    compile_plugin(GROWING, sheaf.dir / "plugins/growing.so")
    sheaf.write("list", "true\n" * 6)
    state = sheaf.dir / "state"
    state.mkdir()
    plan = "list", "-s", "plugins.path=plugins", "--clusterer", "growing"
    assert len(sheaf.jobs(*plan)) == 6
    assert len(sheaf.jobs(*plan, "--serializer", "writable", "--codec", "zlib")) == 3
    assert (state / "size.2").read_bytes().startswith(b"sheaf-stored 1 size 1 writable zlib 1 ")
    assert len(sheaf.jobs(*plan)) == 2
    assert sorted(path.name for path in state.iterdir()) == ["size.2", "size.3"]

    sheaf.write("state/size.3", "")
    assert "warning: state/size.3: damaged" in sheaf("plan", *plan).stderr
    assert (state / "size.4").exists()
