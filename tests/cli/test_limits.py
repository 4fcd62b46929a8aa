"""Input past a limit is refused quickly, under caps on memory and time. See doc/limits.md."""

import contextlib
import gzip
import itertools
import json
import resource
import struct
import subprocess
import time

import pytest
from support import SANITIZED, wait_for

MIB = 1 << 20
DAX = '<adag xmlns="http://pegasus.isi.edu/schema/DAX" version="3.6" name="w">'
YAML = "pegasus: '5.0'\nname: w\n"
TASKS = '{"workflow": {"tasks": ['


def apply_caps():
    resource.setrlimit(resource.RLIMIT_CPU, (60 if SANITIZED else 10,) * 2)
    if not SANITIZED:  # which reserves terabytes
        resource.setrlimit(resource.RLIMIT_AS, (768 * MIB,) * 2)


def refusal(sheaf, args, chunks):
    """Feed the chunks, which may never end, and return the one line that refuses them."""
    process = sheaf.start(*args, stdin=subprocess.PIPE, text=False, bufsize=0,
                          preexec_fn=apply_caps)
    with contextlib.suppress(BrokenPipeError), process.stdin:
        for chunk in chunks:
            process.stdin.write(chunk if isinstance(chunk, bytes) else chunk.encode())
    error = process.stderr.read().decode()
    assert process.wait() == 2 and error.count("\n") == 1, (process.returncode, error[:500])
    return error


def endless(start, filler):
    """The start, and then the filler for ever, with each @ a new number."""
    yield start
    if "@" not in filler:
        yield from itertools.repeat(filler * (1 + 65536 // len(filler)))
    for first in itertools.count(step=1000):
        yield "".join(filler.replace("@", str(n)) for n in range(first, first + 1000))


def plan(form):
    return ["plan", "-", "--from", form]


def locate(plugin):
    return ["locate", "/a", "--locality", f"{plugin},file=-"]


LONG = "limit of 1 MiB"
DEEP = "limit of 100 levels"
ENDLESS = {
    "a line": (plan("lines"), "", "x", LONG),
    "a command's lines": (plan("lines"), "", "x" * 100 + " \\\n", LONG),
    "an item": ([*plan("lines"), "-0", "--command", "f {}"], "", "x", LONG),
    "a step's value": (plan("steps"), "[a]\ncommand = x\n", "  x\n", LONG),
    "a table's line": (plan("table"), "id,command\n", "x", LONG),
    "a table's row": (plan("table"), 'id,command\na,"', "x\n", LONG),
    "a table's cells": (plan("table"), "id,command\n", "," * 30000 + "\n", "20,000 cells"),
    "a JSON string": (plan("wfformat"), '{"description": "', "x", LONG),
    "a JSON number": (plan("wfformat"), '{"size": ', "1", LONG),
    "JSON nesting": (plan("wfformat"), '{"x": ', "[", DEEP),
    "a WfFormat task": (plan("wfformat"), TASKS + '{"parents": [', f'"{"x" * 500}",', "128 MiB"),
    "XML nesting": (plan("dax"), DAX + "<metadata>", "<a>", DEEP),
    "an XML attribute": (plan("dax"), DAX + '<job id="', "x", "limit of"),
    "an XML comment": (plan("dax"), DAX + "<!--", "x", "limit of"),
    "XML text": (plan("dax"), DAX + '<job id="a" name="n"><argument>', "x", LONG),
    "a DAX job's arguments": (plan("dax"), DAX + '<job id="a" name="n"><argument>',
                              '<file name="f"/> ', LONG),
    "a job's profiles": (plan("dax"), DAX + '<job id="a" name="n">',
                         '<profile namespace="env" key="k@">v</profile>', "1000 profiles"),
    "YAML nesting": (plan("pegasus"), YAML + "x-note: ", "[", DEEP),
    "a YAML scalar": (plan("pegasus"), YAML + "x-note: ", "x", "a value or comment is over"),
    "a YAML block": (plan("pegasus"), YAML + "x-note: |\n", "  x\n", "a value or comment is over"),
    "a YAML job's arguments": (plan("pegasus"), YAML + "jobs:\n- id: a\n  arguments:\n",
                               f"  - {'x' * 100}\n", LONG),
    "a pmc line": (plan("pmc"), "TASK a ", "x", LONG),
    "a seqexec line": (plan("seqexec"), "", "x", LONG),
    "a parfor line": (plan("parfor"), "SET.i.{", "1,", LONG),
    "a block map's line": (locate("map"), "path\toffset\tlength\thosts\n", "x", LONG),
    "an fsck line": (locate("hdfs-fsck"), "/a ", "x", LONG),
    "a setting": (["config", "-c", "-"], "[run]\nshell = ", "x", "limit of"),
    "settings": (["config", "-c", "-"], "", "[run]\n", "limit of 4096 settings"),
}


@pytest.mark.parametrize("name", ENDLESS)
def test_endless_input(sheaf, name):
    args, start, filler, limit = ENDLESS[name]
    assert limit in refusal(sheaf, args, endless(start, filler))


@pytest.mark.parametrize("form, start, filler, limit", [
    ("lines", "", "x", LONG),
    ("lines", "", "#" + " " * 1000 + "\n", "unpacks to more than"),
    ("wfformat", '{"x": [', f'"{" " * 1000}",', "unpacks to more than"),
    ("dax", DAX, " " * 1000 + "<!---->", "unpacks to more than"),
], ids=["line", "comments", "json", "xml"])
def test_a_gzip_bomb(sheaf, form, start, filler, limit):
    member = gzip.compress(filler.encode() * (4 * MIB // len(filler)))
    chunks = itertools.chain([gzip.compress(start.encode())], itertools.repeat(member))
    assert limit in refusal(sheaf, plan(form), chunks)


def test_yaml_aliases_that_multiply(sheaf):
    levels = "".join(f"  - &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 20))
    text = f"{YAML}x-note:\n  - &a0 [x]\n{levels}jobs: [{{id: j, name: n, arguments: *a19}}]\n"
    assert "aliases stand for more than the limit" in refusal(sheaf, plan("pegasus"), [text])


def test_xml_entities_that_multiply(sheaf):
    levels = "".join(f'<!ENTITY a{n} "{f"&a{n - 1};" * 10}">' for n in range(1, 20))
    text = f'<!DOCTYPE adag [<!ENTITY a0 "x">{levels}]>{DAX}<job id="&a19;"/></adag>'
    assert "DOCTYPE" in refusal(sheaf, plan("dax"), [text])


def test_a_template_that_multiplies_its_value(sheaf):
    args = ["plan", "-", "--command", "{}" * 50000]
    assert LONG in refusal(sheaf, args, ["x" * 100000 + "\n"])


@pytest.mark.parametrize("args, text, limit", [
    (["1:999999999999", "--from", "range"], "", "50,000,000 tasks"),
    (["-", "--with", "a=1:9999", "--with", "b=1:9999"], "f {a} {b}\n", "50,000,000 tasks"),
    (["-", "--with", "a=1:1000000"], "id,command,after\n" + "".join(
        f"{n},f {{a}},{' '.join(map(str, range(n)))}\n" for n in range(30)), "200,000,000 edges"),
    (["-"], "command,cores\nx,1000001\n", "from 0 to 1e+06"),
    (["-"], "command,runtime\nx,1000000000\n", "is not a duration"),
], ids=["range", "with", "edges", "cores", "runtime"])
def test_numbers_that_ask_for_too_much(sheaf, args, text, limit):
    assert limit in refusal(sheaf, ["plan", *args], [text])


@pytest.mark.parametrize("count, length", [(2**31 - 1, 8), (1, 2**31 - 1)])
def test_a_trace_packet_that_claims_too_much(sheaf, count, length):
    header = b"HERE" + struct.pack(">iiqqi", 0, count, 0, 0, length)
    assert "limit" in refusal(sheaf, ["trace", "-", "--from", "packets"], [header])


@pytest.mark.parametrize("start, piece", [
    ("`", "\\\\"), ("", "$([)"), ("", "$([[ a)"), ("", "$("), ("", "${a:-"), ("", "{"), ("", "{n}"),
])
def test_long_templates_take_linear_time(sheaf, start, piece):
    line = "{n} " + start + piece * (MIB // len(piece) - 10) + start
    assert sheaf.jobs("-", "--with", "n=1", input=line, preexec_fn=apply_caps) == [["1.1"]]


def test_input_just_within_the_limits_is_read(sheaf):
    assert sheaf.jobs("-", input="x" * MIB + "\n") == [["1"]]
    nested = '{"x": ' + "[" * 99 + "]" * 99 + ", " + TASKS[1:] + '{"name": "a"}]}}'
    assert sheaf.jobs("-", input=nested) == [["a"]]
    names = ",".join(f"c{n}" for n in range(19999))
    table = f"command,{names}\n{'x,' * 19999}x\n"
    assert sheaf.jobs("-", "--from", "table", input=table) == [["1"]]


def write_steps(sheaf, each, keys):
    return sheaf.write("p.steps", f"each = {each}\n[a]\n{keys}\n")


@pytest.mark.parametrize("each, keys, limit", [
    ("n=1:50000001", "command = f {n}", "50,000,000 values"),
    ("a.csv\n b.csv", "command = f {a} {b}", "50,000,000 rows"),
    ("a=1:400\n b=1:400\n c=1:400", "inputs = {a*}{b*}{c*}\ncommand = f", "gather more than"),
], ids=["source", "join", "gather"])
def test_a_pipeline_that_multiplies(sheaf, each, keys, limit):
    for name in "ab":
        sheaf.write(f"{name}.csv", f"key,{name}\n" + "".join(f"k,{n}\n" for n in range(7072)))
    assert limit in refusal(sheaf, ["plan", write_steps(sheaf, each, keys)], [])


def test_only_so_many_here_documents_are_unindented(sheaf):
    steps = write_steps(sheaf, "n=1", "command = true\n" + "  cat <<E\n  x\n  E\n" * 101)
    shown = sheaf("run", steps, "--dry-run").stdout
    assert (shown.count(r"\x0aE"), shown.count(r"\x0a  E")) == (100, 1)


@pytest.mark.parametrize("depth, tasks", [(99, 1), (101, 2)])
def test_a_command_that_is_nested_too_deep_ends_with_its_line(sheaf, depth, tasks):
    assert len(sheaf.jobs("-", input="echo " + "$(a " * depth + "\n" + ")" * depth + "\n")) == tasks


def test_the_digits_of_a_range(sheaf):
    least = "0." + "0" * 11 + "1"
    assert sheaf.jobs(f"{least}:{least}", "--from", "range") == [[least]]
    assert "is not a range" in sheaf.error("plan", f"{least}0:1", "--from", "range")
    assert sheaf.jobs("0" * 18 + "1:1") == [["0" * 17 + "1"]]


def test_a_column_is_judged_by_the_start_of_its_table(sheaf):
    def table(mebibytes):
        return "memory,note\n" + f"1G,{'x' * (MIB // 2)}\n" * 2 * mebibytes + "poor,x\n"

    args = ["plan", "-", "--from", "table", "--command", "f {memory}"]
    sheaf(*args, input=table(63))
    assert "poor" in sheaf.error(*args, input=table(66))


def test_too_many_tasks_at_once(sheaf):
    assert "limit of 16384" in sheaf.error("run", "1:16385", "--command", "true {}", "-j", 16385)


@pytest.mark.parametrize("rest, words", [
    ("x" * (2 * MIB), LONG), ("echo '" + "x\n" * 1001 + "'\n", "quote"),
], ids=["bytes", "lines"])
def test_a_stream_ends_at_a_command_that_is_too_long(sheaf, adding, rest, words):
    # The bad last line makes sheaf go through the others one by one.
    path = sheaf.write("list", f"echo first\n{rest}echo '\n")
    with path.open() as stream:
        done = sheaf("run", "-", "--stream", "-d", "q", stdin=stream, status=2)
    assert done.stdout == "first\n" and words in done.stderr and "from its line 2" in done.stderr


def test_a_stream_does_not_wait_long_for_the_rest_of_a_command(sheaf, adding):
    stream = sheaf.start("run", "-", "--stream", "-d", "q", stdin=subprocess.PIPE)
    print("echo 'unclosed", file=stream.stdin, flush=True)
    assert stream.wait(30) == 2


def test_a_stream_is_not_read_far_ahead_of_its_tasks(sheaf, adding):
    def total():
        done = sheaf("status", "-d", "q", "--json", status=None)
        return json.loads(done.stdout)["tasks"]["total"] if done.stdout else 0

    with sheaf.write("list", "sleep 60\n" * 200000).open() as stream:
        sheaf.start("run", "-", "--stream", "-d", "q", "-j", 1, stdin=stream)
    wait_for(lambda: total() >= 65536)
    time.sleep(0.5)
    assert total() < 75000


def test_a_very_long_line_is_printed_before_it_ends(sheaf):
    sheaf.write("list", f"head -c {2 * MIB} /dev/zero; sleep 600\n")
    assert len(sheaf.start("run", "list", "--line-buffer").stdout.read(MIB)) == MIB


def test_a_dry_run_explains_only_the_first_tasks(sheaf):
    sheaf("run", "true", ":::", 0)
    done = sheaf("run", "--dry-run", "true", ":::", *range(30))
    assert done.stdout.count("\n") == 29 and done.stderr.count(": new") == 20


def test_only_the_latest_runs_are_searched_for_a_hint(sheaf):
    def has_hint():
        return " -d " in sheaf("run", "1:2", "--command", "true {}", "--dry-run").stderr

    sheaf("run", "1:1", "--command", "true {}")
    for other in range(10, 26):
        assert has_hint()
        sheaf("run", f"{other}:{other}", "--command", "true {}")
    assert not has_hint()
