"""Users' text stays text in every form of plan that sheaf writes."""

import csv
import io
import json
import shlex
import subprocess
from xml.etree import ElementTree

import pytest
from support.reading import read_tasks

TEXTS = [
    '"]; n9 [label="x', "</argument><job id='x'/>&amp;]]>", "</script><!--", "\\N\\l\\",
    "$(touch hacked)`touch hacked`'\"", "a\nTASK x /bin/touch hacked\n#@ 9 k x", "${HOME} $HOME",
    "x: {y: [*z]} # !!str", "- ? &a |", "%s%n", "é\u2028\u0085\U0001F33E", "-m 5", "a\tb  c",
]
CONTROLS = ["\x1b[31m\x07", "\x01\x7f", "\u009b"]


def table(texts):
    """Each text is a task's id, kind, label and site, and what the task prints."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(
        [["id", "kind", "label", "site", "command"]]
        + [[t, t, t, t, f"/usr/bin/printf '[%s]' {shlex.quote(t)}"] for t in texts])
    return text.getvalue()


def written(sheaf, form, texts, clusterer="none", status=0):
    sheaf.write("t.csv", table(texts))
    return sheaf("plan", "t.csv", "--to", form, "--clusterer", clusterer, status=status)


def test_json(sheaf):
    text = written(sheaf, "json", TEXTS + CONTROLS).stdout
    assert [job["tasks"] for job in json.loads(text)["jobs"]] == [[t] for t in TEXTS + CONTROLS]
    assert "</" not in text and "\x1b" not in text


@pytest.mark.parametrize("clusterer", ["none", "label"])
def test_dot(sheaf, clusterer):
    texts = [*TEXTS, "é" * 20000]
    drawing = written(sheaf, "dot,tasks=yes", texts + CONTROLS, clusterer).stdout
    svg = subprocess.run(["dot", "-Tsvg"], input=drawing.encode(), capture_output=True, check=True)
    nodes = ElementTree.fromstring(svg.stdout).findall(".//{*}g[@class='node']")
    shown = {node.find("{*}text").text for node in nodes}
    assert len(nodes) == len(texts + CONTROLS)
    assert {t for t in TEXTS if t.isprintable()} | {"é" * 100 + "...", "\\x1b[31m\\x07"} <= shown


def test_dot_draws_the_jobs_and_their_edges(sheaf):
    text = "id,command,after,runtime\na,x,,1\nb,x,a,2\n"
    assert sheaf("plan", "-", "--to", "dot", "--clusterer", "none", input=text).stdout == (
        'digraph plan {\n  node [shape=box];\n  n1 [label="j1\\n1 task, 1 s"];\n'
        '  n2 [label="j2\\n1 task, 2 s"];\n  n1 -> n2;\n}\n')


def test_provenance(sheaf):
    def structure(texts):
        root = ElementTree.fromstring(written(sheaf, "provenance", texts, "whole").stdout)
        values = {value for element in root.iter() for value in element.attrib.values()}
        return [element.tag for element in root.iter()], values

    tags, values = structure(TEXTS)
    assert tags == structure([f"t{n}" for n in range(len(TEXTS))])[0]
    assert all(any(text in value for value in values) for text in TEXTS)


@pytest.mark.parametrize("clusterer", ["none", "whole"])
@pytest.mark.parametrize("form", ["dax", "pegasus", "pmc", "seqexec"])
def test_a_written_workflow_does_the_same_or_is_refused(sheaf, form, clusterer):
    for text in TEXTS + CONTROLS:
        done = written(sheaf, form, [text, "plain"], clusterer, status=None)
        if done.returncode != 0:
            assert done.returncode == 2 and not text.isprintable(), (text, done.stderr)
            continue
        if form == "dax":
            ElementTree.fromstring(done.stdout)
        tasks = read_tasks(sheaf, "-", "--from", form, input=done.stdout)
        assert len(tasks) == (2 if clusterer == "none" else 1), text
        output = "".join(subprocess.run(["bash", "-c", task["command"]], cwd=sheaf.dir, check=True,
                                        capture_output=True, text=True).stdout for task in tasks)
        assert output == f"[{text}][plain]"
    assert not (sheaf.dir / "hacked").exists()


@pytest.mark.parametrize("args", [
    ["plan", "--clusterer", "label"], ["compare"], ["plan", "--to", "parfor"],
    ["plan", "--to", "angel"], ["plan", "--to", "provenance"], ["plan", "--command", "$(({id}))"],
])
def test_the_terminal_gets_no_control_characters(sheaf, args):
    name = "\x1b[2J.csv"
    sheaf.write(name, table(CONTROLS))
    done = sheaf(args[0], name, *args[1:], status=None)
    shown = done.stdout + done.stderr
    assert done.returncode in (0, 2) and shown and not set(shown) & set("\x1b\x07\x01")
