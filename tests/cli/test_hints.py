"""sheaf says so where the directory that it chose, or a kill, would surprise."""

import pytest
from support import wait_for
from support.runs import HOLD, ran

COMMAND = ("--command", "echo {} >> ran")


def numbers(kind, last, first=1):
    """The arguments and the stdin of a run of these numbers."""
    if kind == "range":
        return {"args": ["run", f"{first}:{last}", "--from", "range"], "input": ""}
    return {"args": ["run", "-"], "input": "".join(f"{n}\n" for n in range(first, last + 1))}


def said(sheaf, run, *flags):
    return sheaf(*run["args"], *flags, input=run["input"]).stderr


@pytest.mark.parametrize("kind", ["range", "pipe"])
def test_a_grown_input_names_the_run_that_has_its_first_tasks(sheaf, kind):
    said(sheaf, numbers(kind, 3), *COMMAND)
    said(sheaf, numbers(kind, 8), *COMMAND)
    longest = sheaf.read(".sheaf/latest").strip()
    assert "-d" not in said(sheaf, numbers(kind, 12), "--command", "true {}")
    assert "-d" not in said(sheaf, numbers(kind, 30, first=20), *COMMAND)
    [hint] = said(sheaf, numbers(kind, 12), *COMMAND, "--dry-run").splitlines()
    assert "8 of its tasks are done" in hint and hint.endswith(f"add -d {longest}")
    assert hint in said(sheaf, numbers(kind, 12), *COMMAND)
    sheaf.write("ran", "")
    said(sheaf, numbers(kind, 12), *COMMAND, "-d", longest)
    assert ran(sheaf).keys() == {"9", "10", "11", "12"}


@pytest.mark.parametrize("kind", ["file", "range", "pipe"])
def test_nothing_to_do_names_a_command_that_has_run_since(sheaf, kind):
    sheaf.write("in", "1\n2\n")
    run = {"args": ["run", "in"], "input": ""} if kind == "file" else numbers(kind, 2)
    good, bad = ("--command", "echo good > {}.out"), ("--command", "echo bad > {}.out")
    said(sheaf, run, *good)
    said(sheaf, run, *bad)
    assert "since" not in said(sheaf, run, *bad)
    assert "'echo bad > {}.out' has run on this input since" in said(sheaf, run, *good)
    said(sheaf, run, *good, "--fresh")
    assert "since" not in said(sheaf, run, *good) and sheaf.read("1.out") == "good\n"


def test_a_command_on_another_input_of_the_same_name_is_not_named(sheaf):
    for name, word in ("a/in", "good"), ("b/in", "bad"), ("a/in", "good"):
        sheaf.write(name, "1\n")
        assert "since" not in sheaf("run", name, "--command", f"echo {word} {{}}").stderr


@pytest.mark.parametrize("flags, unprinted", [(["-k"], True), ([], False), (["-q"], False)])
def test_output_that_a_kill_kept_from_being_printed(sheaf, flags, unprinted):
    sheaf.write("t.txt", f"{HOLD}\ntrue\n" + "".join(f"echo {n}\n" for n in range(5)))
    with sheaf.write("out", "").open("w") as out:
        run = sheaf.start("run", "t.txt", "-j", 2, *flags, stdout=out)
    wait_for(lambda: "6 done" in sheaf("status", status=None).stdout)
    if not flags:
        wait_for(lambda: next(sheaf.dir.glob(".sheaf/*/printed")).read_text().endswith(" 5\n"))
    run.kill()
    run.wait()
    sheaf.write("go", "")
    assert ("of 5 finished tasks; sheaf logs" in sheaf("run", "t.txt").stderr) == unprinted
    assert "finished task" not in sheaf("run", "t.txt").stderr
    assert not list(sheaf.dir.glob(".sheaf/*/printed"))


def test_a_file_of_the_users_named_printed_is_safe(sheaf):
    sheaf.write("printed", "mine")
    sheaf.write("t.txt", "echo a\n")
    assert sheaf("run", "t.txt", "-d", ".").stdout == "a\n" and sheaf.read("printed") == "mine"
