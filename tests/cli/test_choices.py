"""Formats chosen in [plugins], and what is said of a choice that has no effect."""

import json

import pytest
from support import compile_plugin

TIMED = "command,runtime\n" + "true,5\n" * 4


def ini(sheaf, *lines):
    sheaf.write("a.ini", "[plugins]\n" + "".join(line + "\n" for line in lines))
    return "-c", "a.ini"


def said(sheaf, *args):
    """What the command, which must succeed, says of choices."""
    lines = sheaf(*args).stderr.splitlines()
    return [line for line in lines if "no effect" in line or "not found" in line]


def test_from_chooses_the_format_and_a_flag_beats_it(sheaf):
    sheaf.write("t.csv", TIMED)
    lines = ini(sheaf, "from = lines")

    def tasks(*flags):
        return sum(map(len, sheaf.jobs("t.csv", *flags)))

    assert (tasks(), tasks(*lines)) == (4, 5)
    assert tasks(*lines, "--from", "table") == tasks(*lines, "--from=") == 4
    ranges = ini(sheaf, "from = range")
    assert sheaf("run", "1:3", *ranges, "--command", "echo {}", "-k").stdout == "1\n2\n3\n"
    assert sheaf.jobs("1:3", *ranges, "--from=") == [["1"], ["2"], ["3"]]


def test_to_chooses_what_plan_writes_and_a_flag_beats_it(sheaf):
    sheaf.write("t.csv", TIMED)
    dot = ini(sheaf, "to = dot")

    def plan(*flags):
        return sheaf("plan", "t.csv", *flags).stdout

    assert plan(*dot) == plan("--to", "dot") and "digraph" in plan(*dot)
    assert plan(*dot, "--json") == plan(*dot, "--to", "json") == plan("--json")
    assert plan(*dot, "--to=") == plan() and plan().startswith("tasks ")


def test_trace_formats(sheaf):
    sheaf.write("t.csv", TIMED)
    sheaf("run", "t.csv", "-d", "r")
    sheaf("trace", "r", "--to", "native", "-o", "t.trace")
    both = ini(sheaf, "trace_from = hpctrace", "trace_to = chrome")
    tsv = sheaf("trace", "t.trace").stdout
    assert tsv.startswith("rank\ttime\tcpid\n")
    assert "traceEvents" in json.loads(sheaf("trace", "r", *both).stdout)
    misread = sheaf.error("trace", "t.trace", "--from=hpctrace")
    assert sheaf.error("trace", "t.trace", *both) == misread
    assert "traceEvents" in json.loads(sheaf("trace", "t.trace", *both, "--from=native").stdout)
    assert sheaf("trace", "t.trace", *both, "--from=", "--to=").stdout == tsv
    assert sheaf("trace", "r", *both, "--from=", "--to=tsv").stdout == tsv
    assert sheaf("report", "-d", "r", *both).stdout.lower().startswith("<!doctype html")


@pytest.mark.parametrize("command, line, cause", [
    ("plan", "from = tabel", 'format "tabel" was not found; did you mean "table"?'),
    ("run", "from = dot", 'format "dot" can be written but not read'),
    ("plan", "to = lines", 'format "lines" can be read but not written'),
    ("plan", "to = dot,nosuch=1", '[format.dot] has no key "nosuch"'),
    ("trace", "trace_from = tsv", 'trace format "tsv" can be written but not read'),
    ("trace", "trace_to = tracedb", 'trace format "tracedb" can be read but not written'),
    ("trace", "trace_to = nosuch", 'trace "nosuch" was not found')])
def test_a_bad_format_is_refused_with_its_line(sheaf, command, line, cause):
    sheaf.write("t.csv", TIMED)
    error = sheaf.error(command, "t.csv", *ini(sheaf, "", line))
    assert error.startswith("sheaf: a.ini:3: " + cause)


def test_config_shows_the_formats(sheaf):
    shown = sheaf.json("config", *ini(sheaf, "from = lines", "to = dot"))["plugins"]
    assert [(shown[key]["value"], shown[key]["origin"])
            for key in ("from", "to", "trace_from", "trace_to")] == [
        ("lines", "a.ini:2"), ("dot", "a.ini:3"), (None, "built in"), ("tsv", "built in")]


@pytest.mark.parametrize("command", [["plan"], ["run"], ["run", "--sample", "2"]], ids=" ".join)
@pytest.mark.parametrize("chain, idle", [
    ("auto", True), ("label+horizontal,size=2", True), ("runtime,num=2", False),
    ("none+runtime,num=2", False)])
def test_a_packer_that_no_clusterer_uses(sheaf, command, chain, idle):
    sheaf.write("t.csv", TIMED)
    note = ('sheaf: a.ini:2: packer "lpt" has no effect, because '
            f'clusterer "{chain}" used no packer for this plan')
    flags = ini(sheaf, "packer = lpt", f"clusterer = {chain}")
    assert said(sheaf, *command, "t.csv", *flags) == [note] * idle


ASKING = """
#include <sheaf/clusterer.h>
static int cluster(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                   const struct sheaf_goal *goal, struct sheaf_plan *plan)
{
    SHEAF_AUTOCLOSE struct sheaf_ctx *packer = OPEN(ctx, SHEAF_KIND_PACKER, "ffd");
    sheaf_job_add(plan, NULL, (uint32_t[]){0, 1, 2, 3}, 4);
    return packer ? 0 : -1;
}
static const struct sheaf_clusterer operations = {.cluster = cluster};
SHEAF_CLUSTERER(operations, .name = "asking", .summary = "Asks for a packer");
"""


@pytest.mark.parametrize("call, notes", [("sheaf_open_configured", 0), ("sheaf_open", 1)])
def test_any_clusterer_may_ask_for_the_packer(sheaf, call, notes):
    sheaf.write("t.csv", TIMED)
    compile_plugin(ASKING, sheaf.dir / "p/asking.so", f"-DOPEN={call}")
    flags = ini(sheaf, "path = p", "clusterer = asking", "packer = bfd")
    assert len(said(sheaf, "plan", "t.csv", *flags)) == notes


@pytest.mark.parametrize("key, kind, commands", [
    ("packer", "packer", "plan run compare config"),
    ("serializer", "serializer", "plan compare config"),
    ("codec", "codec", "plan config"), ("to", "format", "run compare config"),
    ("from", "format", "config"), ("trace_from", "trace", "plan config"),
    ("trace_to", "trace", "run config"), ("executor", "executor", "config"),
    ("locality", "locality", "config"), ("clusterer", "clusterer", "config")])
def test_a_missing_plugin_is_reported_though_it_is_not_needed(sheaf, key, kind, commands):
    sheaf.write("t.csv", TIMED)
    chain = "label,key=a\\+b+" if key == "clusterer" else ""
    flags = ini(sheaf, f"{key} = {chain}nosuch,size=1")
    for command in commands.split():
        (line,) = said(sheaf, command, *["t.csv"] * (command != "config"), *flags)
        assert line.startswith(f'sheaf: warning: a.ini:2: {kind} "nosuch" was not found')


def test_a_missing_plugin_that_is_needed_is_one_error(sheaf):
    sheaf.write("t.csv", TIMED)
    flags = ini(sheaf, "packer = nosuch", "clusterer = runtime,num=2")
    (line,) = sheaf("plan", "t.csv", *flags, status=2).stderr.splitlines()
    assert line.startswith('sheaf: a.ini:2: packer "nosuch" was not found')


def test_a_locality_for_tasks_that_read_no_files(sheaf):
    sheaf.write("t.csv", TIMED)
    sheaf.write("reads.csv", "command,inputs\ntrue,/a\n")
    sheaf.write("map", "path\toffset\tlength\thosts\n/a\t0\t1\tnode1\n")
    flags = ini(sheaf, "locality = map,file=map")
    for command in "plan", "compare", "run":
        assert said(sheaf, command, "t.csv", *flags) == [
            'sheaf: a.ini:2: locality "map" has no effect, '
            'because no task names a file that it reads']
    assert said(sheaf, "plan", "reads.csv", *flags) == []
    assert said(sheaf, "plan", "t.csv", "--locality", "none") == []


def test_storage_flags_where_nothing_is_stored(sheaf):
    sheaf.write("t.csv", TIMED)
    flags = "--serializer", "xml", "--codec", "raw"
    for command in "plan", "compare":
        assert said(sheaf, command, "t.csv", *flags) == [
            f'sheaf: --{kind}: {kind} "{name}" has no effect, because only sheaf run stores a plan'
            for kind, name in (("serializer", "xml"), ("codec", "raw"))]
    assert said(sheaf, "run", "t.csv", "-d", "r", *flags) == []


def test_a_shared_file_makes_no_noise(sheaf):
    sheaf.write("t.csv", TIMED)
    flags = ini(sheaf, "serializer = xml", "codec = raw", "trace_to = chrome")
    for command in "plan", "run", "compare":
        assert said(sheaf, command, "t.csv", *flags) == []
    flags = ini(sheaf, "packer = bfd", "to = nosuch")
    assert said(sheaf, "status", *flags) == said(sheaf, "logs", *flags) == []
    assert said(sheaf, "compare", "t.csv", "--packer", "lpt") == []
