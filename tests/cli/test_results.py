"""results, logs, wait, status --watch, list and clean."""

import csv
import io
import json

import pytest
from support import wait_for
from support.runs import HOLD, ran, write_table


def table(sheaf, *args):
    csv.field_size_limit(1 << 24)
    text = sheaf("results", *args, text=False).stdout.decode()
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_a_row_has_the_values_the_result_and_the_output(sheaf):
    write_table(sheaf, ("a", "", "x", "echo 1; echo 2; echo e >&2"), ("b", "", "y", "exit {n}"),
                ("c", "b", "z", "true"), columns="id,after,state,command")
    sheaf("run", "t.csv", "--with", "n=3", status=1)
    a, b, c = table(sheaf)
    assert list(a) == ["id", "value.state", "n", "state", "exit", "runtime", "cpu", "peak_memory",
                       "output"]
    assert (a["value.state"], a["n"], a["exit"], a["output"]) == ("x", "3", "0", "1\n2")
    assert float(a["runtime"]) > 0 and int(a["peak_memory"]) > 0
    assert (b["state"], b["exit"], c["state"], c["exit"]) == ("failed", "3", "blocked", "")
    a, b, c = json.loads(sheaf("results", "t.csv", "--to", "json").stdout)
    assert (a["output"], a["n"], b["exit"], b["output"], c["output"]) == ("1\n2", "3", 3, "", None)
    assert sheaf("results", "--to", "tsv", "--task", "a.1").stdout.endswith("\t1\\n2\n")


def test_no_text_becomes_a_formula_and_numbers_stay(sheaf):
    risky, safe = ["=1+1", "+a", "-2+3", "@x", "\t1", " =x", "-"], ["-0.5", "+3", "-1e-9", 'a,"b']
    sheaf("run", "-q", "--", "printf %s {}", ":::", *risky, *safe)
    expected = [f"'{text}" for text in risky] + safe
    assert [(row["1"], row["output"]) for row in table(sheaf)] == list(zip(expected, expected))


def test_long_output_comes_whole(sheaf):
    text = 'é€😀"\n' * 40_000 + "\0end"
    sheaf.write("text", text + "\n")
    sheaf("run", "-q", "cat {}", ":::", "text")
    assert json.loads(sheaf("results", "--to", "json").stdout)[0]["output"] == text
    assert table(sheaf)[0]["output"] == text


def test_an_earlier_attempt(sheaf):
    sheaf("run", "--retries", 2, "echo >> {}; wc -l < {}; false", ":::", "n", status=1)
    assert [sheaf("logs", "--attempt", n).stdout for n in (1, 2, 3)] == ["1\n", "2\n", "3\n"]
    assert "attempt 4" in sheaf.error("logs", "--attempt", 4)


@pytest.mark.parametrize("where", ["local", "slurm"])
def test_following_watching_and_waiting_end_with_the_run(sheaf, request, where):
    flags = ["--detach"] if where == "slurm" else []
    if flags:
        request.getfixturevalue("scheduler").open()
    write_table(sheaf, ("a", "", f"echo a >> ran; echo early; {HOLD}; echo late"),
                ("b", "a", "echo last; exit 3"))
    sheaf.start("run", "t.csv", "--on-finish", 'echo "$SHEAF_STATUS" >> hook', *flags)
    wait_for(lambda: ran(sheaf))
    follow, watch, wait = (sheaf.start(*args, "t.csv") for args in
                           (["logs", "--follow", "--tag"], ["status", "--watch"], ["wait"]))
    assert follow.stdout.readline() == "a\tearly\n" and "running" in watch.stdout.readline()
    assert wait.poll() is None and "is running" in sheaf.error("clean", "t.csv", status=3)
    sheaf.write("go", "")
    assert follow.stdout.read() == "a\tlate\nb\tlast\n" and wait.wait(30) == 1
    assert "mean time" in (shown := watch.stdout.read()) and "task b failed" in shown
    assert wait_for(lambda: ran(sheaf, "hook")) == {"1": 1}


def test_the_finishing_command_runs_once_with_a_follower_too(sheaf, scheduler):
    scheduler.open()
    command = ["run", "-j3", "--on-finish", 'sleep 0.3; ls "$SHEAF_RUN/journals" && echo x >> ran',
               "true {}", ":::", *range(9)]
    sheaf(*command)
    assert ran(sheaf) == {"x": 1}
    sheaf(*command)
    assert ran(sheaf) == {"x": 1}


def test_waiting_for_a_run_that_is_cancelled(sheaf):
    sheaf.start("run", f"echo {{}} >> ran; {HOLD}", ":::", "a")
    wait_for(lambda: ran(sheaf))
    wait = sheaf.start("wait")
    sheaf("cancel")
    assert wait.wait(30) == 143


def test_runs_are_found_listed_and_cleaned(sheaf):
    sheaf.write("list", "a\n")
    sheaf.write("mine/notes", "keep")
    sheaf("run", "list", "--command", "echo {}")
    sheaf("run", "false {}", ":::", 1, status=1)
    sheaf("run", "-d", "mine", "echo {}", ":::", "m")
    assert sheaf("logs", "list").stdout == "a\n"
    assert "1 failed" in sheaf("status", "false {}").stdout
    assert "no run of" in sheaf.error("status", "other")
    runs = sheaf.json("list")["runs"]
    assert [(run["input"], run["command"], run["state"]) for run in runs] == [
        ("list", "echo {}", "finished"), (":::", "false {}", "failed"),
        (":::", "echo {}", "finished")] and all(run["bytes"] > 0 for run in runs)
    assert "choose the runs" in sheaf.error("clean")
    assert "mine" in sheaf("clean", "--finished", "--dry-run").stdout
    assert "nothing to remove" in sheaf("clean", "--older-than", "1h").stderr
    assert len(sheaf("clean", "--finished").stdout.splitlines()) == 3
    assert [run["state"] for run in sheaf.json("list")["runs"]] == ["failed"]
    assert [path.name for path in (sheaf.dir / "mine").iterdir()] == ["notes"]
    assert len(list((sheaf.dir / ".sheaf").iterdir())) == 1
