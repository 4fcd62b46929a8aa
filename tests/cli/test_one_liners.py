"""Values after :::, live output, and pace."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import ROOT, SHEAF, wait_for
from support.runs import HOLD, counts, pids_in, ran, rows

PAGE = (ROOT / "doc/coming-from.md").read_text()
PAIRS = [[side.replace("\\|", "|") for side in pair]
         for pair in re.findall(r"^\| `(.*parallel .*)` \| `(.*sheaf .*)` \|$", PAGE, re.M)]


@pytest.mark.parametrize("theirs, ours", PAIRS)
def test_the_manuals_pairs_print_the_same(sheaf, theirs, ours):
    env = sheaf.env | {"PATH": f"{SHEAF.parent}:{os.environ['PATH']}", "HOME": str(sheaf.dir)}
    _, expected, got = (
        subprocess.run(["bash", "-c", command], cwd=sheaf.dir, env=env, text=True,
                       stdin=subprocess.DEVNULL, capture_output=True)
        for command in (re.search(r"^\$ (.*)", PAGE, re.M)[1], theirs, ours))
    assert got.stdout == expected.stdout != "", got.stderr


def test_values_stay_text(sheaf):
    values = ["$(touch oops)", "a  b", "-n", "'\"\\", "x\ny", "{}", ""]
    done = sheaf("run", "-k", "--", "printf '<%s>' {} \"({1})\"", ":::", *values)
    assert done.stdout == "".join(f"<{value}><({value})>" for value in values)


def test_the_slot_works_in_any_quotes_and_in_arithmetic(sheaf):
    command = "echo {%} '{%}' \"{%}\" $(({%} - 1)) `echo {%}`"
    assert sheaf("run", command, ":::", "a").stdout == "1 1 1 0 1\n"


@pytest.mark.parametrize("group", [[], ["-n", 2]])
def test_a_grown_list_runs_only_the_new_values(sheaf, group):
    for values in ("b d f", "a b c d e f", "a aa b c d e f g"):
        sheaf("run", *group, "echo {} >> ran", ":::", *values.split())
        assert ran(sheaf) == dict.fromkeys(values.split(), 1)


def test_values_that_name_files_are_inputs_when_files_count(sheaf):
    command = ["run", "--files", "time", "echo {} >> ran", ":::", "a", "b", "word"]
    sheaf.write("a", "")
    sheaf.write("b", "")
    sheaf(*command)
    sheaf.write("b", "changed")
    sheaf(*command)
    assert ran(sheaf) == {"a": 1, "b": 2, "word": 1}


@pytest.mark.parametrize("args, message", [
    (["gzip", "-k", ":::", "a"], "is -k for sheaf or for gzip"),
    (["echo {}", ":::", "--odd"], "put -- before"), (["echo {}", ":::+", "a"], "begin with :::"),
    (["echo {}", "::::", "absent"], "absent"), (["-n", 0, "echo {}", ":::", "a"], "whole number"),
    (["echo {}", *[":::", *range(100)] * 4], "limit of 50,000,000"),
    (["-j", "0%", "echo {}", ":::", "a"], "a share such as 50%"), ([], "needs INPUT")])
def test_refusals(sheaf, args, message):
    assert message in sheaf.error("run", *args)


def test_a_range_needs_no_flag_unless_it_is_a_file(sheaf):
    assert sheaf("run", "09:10", "-k", "--command", "echo {}").stdout == "09\n10\n"
    done = sheaf("run", "08:09", "-k", "--from", "range", "--command", "echo {}")
    assert done.stdout == "8\n9\n" and "pad=yes" in done.stderr
    sheaf.write("1:2", "line\n")
    assert sheaf("run", "1:2", "--command", "echo {}").stdout == "line\n"


def test_a_pipe_is_cut_once_and_cleaned_away(sheaf):
    command = ["run", "-", "--from", "splits,size=4", "-k", "--command", "cat"]
    assert sheaf(*command, input="a\nb\nc\nd\ne\n").stdout == "a\nb\nc\nd\ne\n"
    assert "nothing to do" in sheaf(*command, input="a\nb\nc\nd\ne\n").stderr
    sheaf("clean", "--all")
    assert not list((sheaf.dir / ".sheaf").iterdir())


def test_tags_begin_each_line_of_both_streams(sheaf):
    done = sheaf("run", "-k", "--tag", "printf '1\\n2'; echo e >&2; : {}", ":::", "a", "b\tc")
    assert done.stdout == "a\t1\na\t2\nb\\x09c\t1\nb\\x09c\t2\n" and "a\te\n" in done.stderr
    assert sheaf("logs", "--tag").stdout == done.stdout


@pytest.mark.parametrize("where", ["local", "slurm"])
def test_lines_come_whole_while_their_tasks_run(sheaf, request, where):
    if where == "slurm":
        request.getfixturevalue("scheduler").open()
    run = sheaf.start("run", "--line-buffer", "-j", 2, "--clusterer", "none",
                      f"echo {{}}; printf half; {HOLD}; echo ' {{}}'", ":::", "a", "b")
    assert {run.stdout.readline(), run.stdout.readline()} == {"a\n", "b\n"}
    sheaf.write("go", "")
    assert sorted(run.stdout) == ["half a\n", "half b\n"] and run.wait() == 0


def test_starts_are_delayed(sheaf):
    sheaf("run", "-j", 4, "--delay", "150ms", "true {}", ":::", *range(4))
    starts = sorted(float(row["start"]) for row in rows(sheaf).values())
    assert all(later - earlier >= 0.149 for earlier, later in zip(starts, starts[1:]))


@pytest.mark.parametrize("limit, failed", [(3, 3), ("20%", 2), ("25%", 3), (11, 10)])
def test_a_run_stops_at_so_many_failures(sheaf, limit, failed):
    sheaf("run", "-j", 1, "--max-failures", limit, "false {}", ":::", *range(10), status=1)
    assert counts(sheaf)["failed"] == failed and sheaf("wait", status=1)


def test_failures_add_up_across_workers(sheaf, scheduler):
    sheaf("run", "-j", 1, "--max-failures", 3, "--clusterer", "none", "--dispatch", "fixed",
          "--detach", "false {}", ":::", *range(6))
    scheduler.open()
    sheaf("wait", status=1)
    assert counts(sheaf)["failed"] == 3


def test_suspending_stops_the_tasks_and_their_timeouts(sheaf):
    def state(pid):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]

    os.mkfifo(sheaf.dir / "gate")
    run = sheaf.start("run", "--timeout", 2, "echo $$ > pid; read < {}", ":::", "gate")
    task, = pids_in(sheaf, "pid", 1)
    run.send_signal(signal.SIGTSTP)
    wait_for(lambda: state(task) == state(run.pid) == "T")
    time.sleep(2.1)
    run.send_signal(signal.SIGCONT)
    sheaf.write("gate", "\n")
    assert run.wait(30) == 0 and float(rows(sheaf)["1"]["runtime"]) < 2


def test_an_empty_line_never_shifts_the_pairs(sheaf):
    sheaf.write("names", "A\n\nC\n")
    sheaf.write("same", "a\n\nc\n")
    sheaf.write("other", "a\nb\n\n")
    command = ["run", "-k", "echo {1}{2}", "::::", "names"]
    assert sheaf(*command, "::::+", "same").stdout == "Aa\nCc\n"
    for paired in (["::::+", "other"], [":::+", "a", "b", "c"]):
        assert "names:2: this line has no value" in sheaf.error(*command, *paired)
