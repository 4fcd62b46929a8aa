"""Each way in which a plugin can be unusable has its own error."""

import pytest
from support import compile_plugin
from support.plugins import build_own_executor, build_starter

PATH = {"SHEAF_PLUGIN_PATH": "site"}

PLUGIN = """
#include <sheaf/clusterer.h>
void missing_function(void);
static int cluster(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                   const struct sheaf_goal *goal, struct sheaf_plan *plan)
{
    %(body)s;
    return 0;
}
static int refuse(struct sheaf_ctx *ctx) { return sheaf_fail(ctx, "opened"); }
static const struct sheaf_clusterer ops = {cluster};
const struct sheaf_plugin sheaf_plugin_entry = {
    .abi = SHEAF_ABI, .size = sizeof(struct sheaf_plugin), .kind = SHEAF_KIND_CLUSTERER,
    .option_size = sizeof(struct sheaf_option), .ops_size = sizeof ops, .ops = &ops, .name = "odd",
    %(fields)s};
"""


def job(*tasks):
    return f"sheaf_job_add(plan, 0, (uint32_t[]){{{', '.join(map(str, tasks))}}}, {len(tasks)});"


def install(sheaf, body=job(0, 1, 2), fields=""):
    sheaf.write("chain.txt", "true\ntrue\ntrue\n")
    source = PLUGIN % {"body": body, "fields": fields}
    return compile_plugin(source, sheaf.dir / "site/clusterer/odd.so")


def refusal(sheaf, name="odd"):
    return sheaf.error("plan", "chain.txt", "--clusterer", name, env=PATH)


def test_not_found(sheaf):
    install(sheaf)
    assert 'clusterer "odf" was not found; did you mean "odd"?' in refusal(sheaf, "odf")
    assert "was not found; installed: " in refusal(sheaf, "nothing-like-it")
    assert "was not found" in refusal(sheaf, "../clusterer/odd")


def test_would_not_load_gives_the_loaders_reason(sheaf):
    plugin = install(sheaf, "missing_function()")
    message = refusal(sheaf)
    assert "odd.so would not load" in message and "undefined symbol: missing_function" in message
    plugin.write_text("not an object, but long enough to have a header\n" * 5)
    assert "invalid ELF header" in refusal(sheaf)


def test_a_missing_library_is_named(sheaf):
    library = compile_plugin("void missing_function(void) {}", sheaf.dir / "libgone.so")
    source = PLUGIN % {"body": "missing_function()", "fields": ""}
    compile_plugin(source, install(sheaf), f"-L{sheaf.dir}", "-lgone")
    library.unlink()
    assert "libgone.so: cannot open shared object file" in refusal(sheaf)


def test_an_object_that_is_no_plugin(sheaf):
    compile_plugin("int nothing;", install(sheaf))
    assert "is not a sheaf plugin" in refusal(sheaf)


@pytest.mark.parametrize("fields, message", [
    (".abi = 1000", "was built for ABI version 1000, but this sheaf has version"),
    (".kind = SHEAF_KIND_PACKER", "wrong kind: packer, not clusterer"),
    (".kind = 99", "unknown kind 99"),
    (".ops = &(struct sheaf_clusterer){0}", "a clusterer plugin needs cluster"),
    (".ops_size = 0", "missing an operation"),
    ('.name = "other"', 'calls itself "other"'),
    (".open = refuse", "opened"),
])
def test_a_wrong_entry(sheaf, fields, message):
    install(sheaf, fields=fields)
    assert message in refusal(sheaf)


@pytest.mark.parametrize("body, message", [
    (job(0, 1), 'task "3" is in no job'),
    (job(0, 1, 2, 1), 'task "2" appears more than once'),
    (job(0, 1, 2, 3), "task number 3, but there are only 3"),
])
def test_an_invalid_result(sheaf, body, message):
    install(sheaf, body)
    line = refusal(sheaf)
    assert 'clusterer "odd" gave an invalid result: ' in line and message in line


def test_a_failure_without_a_reason(sheaf):
    install(sheaf, "return -1")
    assert 'clusterer "odd" failed without saying why' in refusal(sheaf)


def test_what_an_older_entry_lacks_is_zero(sheaf):
    install(sheaf, fields=".size = offsetof(struct sheaf_plugin, state_size), .open = refuse")
    assert sheaf.jobs("chain.txt", "--clusterer", "odd", env=PATH) == [["1", "2", "3"]]


def test_what_an_older_table_of_operations_lacks_is_null(sheaf):
    build_starter(sheaf, "packer", (".name =", ".ops_size = sizeof ops.fill, .name ="))
    plan = ["1:4", "--from", "range", "--runtime", "60", "--packer", "mine", "--clusterer"]
    path = {"SHEAF_PLUGIN_PATH": "mine"}
    assert len(sheaf.jobs(*plan, "runtime,max_runtime=120", env=path)) == 2
    assert 'packer "mine" cannot balance' in sheaf.error("plan", *plan, "runtime,num=2", env=path)


def test_rows_of_options_may_be_longer_than_the_hosts(sheaf):
    row = "struct { struct sheaf_option option; long later[3]; }"
    rows = '{{{"a", SHEAF_COUNT, "1", "A"}, {-1}}, {{"b", SHEAF_BOOL, "no", "B"}, {-1}}, {0}}'
    install(sheaf, fields=f".option_size = sizeof({row}), .options = (void *)({row}[]){rows}")
    [plugin] = sheaf.json("plugins", "clusterer/odd", env=PATH)["plugins"]
    assert [option["key"] for option in plugin["options"]] == ["a", "b"]


@pytest.mark.parametrize("kind, operation, missing", [
    ("serializer", ", .read = read_token", "read"),
    ("codec", ".bound = bound,", "bound"),
    ("split", ".release = free,", "release"),
    ("trace", ", .write = write_timeline", "read or write"),
])
def test_each_kind_names_its_missing_operation(sheaf, kind, operation, missing):
    plugin = build_starter(sheaf, kind, (operation, ""))
    assert sheaf.error("plugins", "check", plugin).endswith(f"plugin needs {missing}")


def test_an_executor_and_a_schedulers_table_name_theirs(sheaf):
    build_starter(sheaf, "executor", (".list = list,", ""))
    said = sheaf.error("plan", "1:2", "--executor", "mine", env={"SHEAF_PLUGIN_PATH": "mine"})
    assert said.endswith("needs submit, number, id, list and cancel")
    plugin = build_own_executor(sheaf, ".list = list,", "")
    assert sheaf.error("plugins", "check", plugin).endswith("plugin needs list")


def test_a_broken_plugin_is_listed_and_hides_no_other(sheaf):
    install(sheaf, fields=".abi = 1000")
    listed = {plugin["name"]: plugin for plugin in
              sheaf.json("plugins", "clusterer", env=PATH)["plugins"]}
    assert "ABI version 1000" in listed["odd"]["error"] and listed["none"]["error"] is None
    assert "BROKEN: site/clusterer/odd.so" in sheaf("plugins", env=PATH).stdout
