"""--files: when a task runs again, and what becomes of its outputs."""

import os

import pytest
from support import wait_for
from support.pipelines import reasons
from support.runs import HOLD, ran, rows, states, write_table

CHAIN = """each = n=1,2
[copy]
inputs  = in{n}
outputs = out/{n}
command = cp {inputs} {outputs}; echo copy{n} >> ran
[sum]
inputs  = out/{n*}
outputs = sum
command = cat "$SHEAF_INPUTS" > sum; echo sum >> ran
"""


@pytest.fixture(autouse=True)
def chain(sheaf):
    sheaf.write("in1", "one")
    sheaf.write("in2", "two")
    sheaf.write("p.steps", CHAIN)


@pytest.fixture(params=["local", "slurm"])
def anywhere(request):
    if request.param == "slurm":
        request.getfixturevalue("scheduler").open()


def run(sheaf, *flags, name="p.steps"):
    """The tasks that ran."""
    sheaf.write("ran", "")
    sheaf("run", name, *flags)
    return sorted(ran(sheaf).elements())


def step(sheaf, command, keys="outputs = o"):
    sheaf.write("p.steps", f"[a]\n{keys}\ncommand = {command}\n")


def test_each_cause_is_named_and_acted_on(sheaf, anywhere):
    assert set(reasons(sheaf, "p.steps").items()) >= {("copy.1", "new"), ("sum", "new")}
    assert run(sheaf) == ["copy1", "copy2", "sum"] and run(sheaf) == []
    os.utime(sheaf.dir / "in1", (5, 5))  # older than its output, which must not matter
    why = reasons(sheaf, "p.steps")
    assert (why["copy.1"], why["sum"]) == ("input changed: in1", "a parent runs: copy.1")
    assert run(sheaf) == ["copy1", "sum"]
    (sheaf.dir / "sum").unlink()
    assert reasons(sheaf, "p.steps")["sum"] == "output missing: sum"
    assert run(sheaf) == ["sum"]
    sheaf.write("p.steps", CHAIN.replace("out/{n*}", "out/{n*} in1"))
    assert reasons(sheaf, "p.steps")["sum"] == "its list of inputs changed"
    assert run(sheaf) == ["sum"]
    sheaf.write("p.steps", CHAIN.replace("cat", "false"))
    assert reasons(sheaf, "p.steps")["sum"].startswith("command changed")
    sheaf("run", "p.steps", status=1)
    assert reasons(sheaf, "p.steps")["sum"] == "failed: exit status 1"


def test_under_content_only_bytes_count(sheaf):
    run(sheaf, "--files", "content")
    os.utime(sheaf.dir / "in1", (5, 5))
    assert run(sheaf, "--files", "content") == []
    sheaf.write("in1", "One")
    os.utime(sheaf.dir / "in1", (5, 5))
    assert run(sheaf, "--files", "content") == ["copy1", "sum"]


def test_under_ignore_nothing_does(sheaf):
    run(sheaf)
    sheaf.write("in1", "other")
    (sheaf.dir / "sum").unlink()
    assert run(sheaf, "--files", "ignore") == []
    assert run(sheaf) == ["copy1", "sum"]


def test_an_input_that_changes_while_its_task_runs_counts_as_changed(sheaf):
    step(sheaf, f"echo a >> ran; {HOLD}", "inputs = in1")
    first = sheaf.start("run", "p.steps")
    wait_for(lambda: ran(sheaf))
    sheaf.write("in1", "changed")
    sheaf.write("go", "")
    assert first.wait(30) == 0
    assert run(sheaf) == ["a"] and run(sheaf) == []


def test_a_directory_stands_for_its_files(sheaf):
    sheaf.write("d/e/f", "1")
    step(sheaf, "echo a >> ran", "inputs = d")
    assert run(sheaf) == ["a"] and run(sheaf) == []
    sheaf.write("d/e/f", "22")
    assert run(sheaf) == ["a"]


def test_a_task_without_its_output_has_failed(sheaf, anywhere):
    step(sheaf, "true")
    assert "did not make its output o" in sheaf("run", "p.steps", status=1).stderr
    assert rows(sheaf)["a"]["ending"] == "incomplete"


def test_what_failed_attempts_wrote_is_set_aside_and_nothing_is_lost(sheaf, anywhere):
    sheaf.write("o.failed", "mine")
    step(sheaf, "echo x >> tries; wc -l < tries >> o; [ $(wc -l < tries) = 3 ]")
    sheaf("run", "p.steps", "--retries", 1, status=1)
    sheaf("run", "p.steps")
    assert {path.name: path.read_text() for path in sheaf.dir.glob("o*")} == {
        "o": "3\n", "o.failed": "mine", "o.failed.2": "1\n", "o.failed.3": "2\n"}


@pytest.mark.parametrize("command, keys, content", [
    ("test -e ok", "outputs = in1", "one"),
    ("printf + >> in1; test -e ok", "inputs = ./in1\noutputs = in1", "one++")])
def test_an_untouched_output_and_an_input_stay_where_they_are(sheaf, command, keys, content):
    step(sheaf, command, keys)
    sheaf("run", "p.steps", status=1)
    sheaf.write("ok", "")
    sheaf("run", "p.steps")
    assert "nothing to do" in sheaf("run", "p.steps").stderr
    assert sheaf.read("in1") == content and not list(sheaf.dir.glob("*.failed*"))


def test_a_table_heeds_its_files_only_when_asked(sheaf):
    write_table(sheaf, ("b", "mid", "end", "touch end; echo b >> ran"),
                ("a", "in1", "mid", "touch mid; echo a >> ran"),
                columns="id,inputs,outputs,command")
    assert "--files time" in sheaf("run", "t.csv").stderr
    (sheaf.dir / "mid").unlink()
    assert run(sheaf, name="t.csv") == []
    assert run(sheaf, "--files", "time", name="t.csv") == ["a", "b"]
    assert sheaf.read("ran") == "a\nb\n" and run(sheaf, "--files", "time", name="t.csv") == []


def test_so_does_a_pegasus_workflow(sheaf):
    sheaf.write("w.dax", """<adag name="w" version="3.6">
<executable name="cp"><pfn url="file:///bin/cp" site="local"/></executable>
<job id="a" name="cp"><argument>in1 o</argument>
<uses name="in1" link="input"/><uses name="o" link="output"/></job></adag>""")
    sheaf("run", "w.dax", "--files", "time")
    sheaf.write("in1", "changed")
    assert "nothing to do" in sheaf("run", "w.dax").stderr
    sheaf("run", "w.dax", "--files", "time")
    assert sheaf.read("o") == "changed"


@pytest.mark.parametrize("flags, tasks", [
    (["--only", "copy.1"], ["copy1"]), (["--only", "n=2"], ["copy2"]),
    (["--only", "kind=copy"], ["copy1", "copy2"]), (["--only", "s*"], ["copy1", "copy2", "sum"]),
    (["--skip", "n=1"], ["copy2"]), (["--only", "copy.*", "--skip", "n=2"], ["copy1"])])
def test_only_and_skip_leave_the_rest_pending(sheaf, anywhere, flags, tasks):
    assert run(sheaf, *flags) == tasks
    assert list(states(sheaf).values()).count("pending") == 3 - len(tasks)
    assert sorted(tasks + run(sheaf)) == ["copy1", "copy2", "sum"]


def test_rerun_and_logs_take_patterns_and_an_exact_id_wins(sheaf):
    write_table(sheaf, *((name, size, f"echo '{name}' | tee -a ran")
                         for name, size in [("a*", 1), ("ab", 2), ("b", 2)]),
                columns="id,size,command")
    sheaf("run", "t.csv")
    assert run(sheaf, "--rerun", "a*", name="t.csv") == ["a*"]
    assert run(sheaf, "--rerun", "a?", name="t.csv") == ["a*", "ab"]
    assert sheaf("logs", "--task", "size=2").stdout == "ab\nb\n"
    assert 'no task "size=3"' in sheaf.error("run", "t.csv", "--only", "size=3")


def test_a_task_that_is_left_out_is_not_called_done_when_it_is_stale(sheaf):
    run(sheaf)
    (sheaf.dir / "out/2").unlink()
    assert run(sheaf, "--only", "n=1") == []
    assert states(sheaf) == {"copy.1": "done", "copy.2": "pending", "sum": "pending"}


@pytest.mark.parametrize("written, read", [
    ("link/new/o", "real/new/o"), ("real/o", "{here}/link/o"), ("o", "../{name}/o"),
    ("link/o", "link")])
def test_a_file_is_the_same_however_its_folder_is_reached(sheaf, written, read):
    (sheaf.dir / "real").mkdir()
    (sheaf.dir / "link").symlink_to("real")
    sheaf.write("p.steps", f"[b]\ninputs = {read.format(here=sheaf.dir, name=sheaf.dir.name)}\n"
                           f"command = echo b\n[a]\noutputs = {written}\n"
                           "command = touch {outputs}; echo a\n")
    assert sheaf("run", "p.steps", "-j", 1).stdout == "a\nb\n"


def test_a_sample_that_comes_back_is_done_while_its_outputs_are_untouched(sheaf):
    sheaf.write("p.steps", CHAIN.replace('"$SHEAF_INPUTS"', "{inputs}"))
    run(sheaf)
    assert run(sheaf, "--each", "n=1") == ["sum"] and run(sheaf) == ["sum"]
    assert sheaf.read("sum") == "onetwo"
