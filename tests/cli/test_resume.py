"""The same command resumes, and a task is known by its content."""

import os
import shutil
import stat

import pytest
from support import FIXTURES, SHEAF, wait_for
from support.runs import HOLD, counts, is_alive, pids_in, ran, rows, states, write_table


def note(*words):
    return "".join(f"echo {word} >> ran\n" for word in words)


def run_list(sheaf, words, *flags):
    """Run a task for each word, and return the words of those that ran."""
    sheaf.write("t.txt", note(*words))
    sheaf.write("ran", "")
    sheaf("run", "t.txt", *flags)
    return "".join(sorted(sheaf.read("ran").split()))


def test_a_failure_is_never_hidden_and_only_it_runs_again(sheaf):
    sheaf.write("t.txt", note(1, 2) + "echo 3 >> ran; false\n" + note(*range(4, 11)))
    for _ in range(2):
        sheaf("run", "t.txt", "--clusterer", "whole", status=1)
    assert ran(sheaf) == {str(n): 1 for n in range(1, 11)} | {"3": 2}


def test_edits_run_only_what_is_new(sheaf):
    assert run_list(sheaf, "abc") == "abc"
    assert run_list(sheaf, "abc") == ""
    assert run_list(sheaf, "xabc") == "x"
    assert run_list(sheaf, "cbax") == ""
    assert rows(sheaf)["1"]["command"] == "echo c >> ran"
    assert run_list(sheaf, "cbaxaa") == "aa"
    assert run_list(sheaf, "b") == ""
    assert run_list(sheaf, "aaabcx") == ""
    assert run_list(sheaf, "aaabcx", "--fresh") == "aaabcx"


def test_ids_runtimes_and_strategies_are_not_identity(sheaf):
    columns = "id,after,runtime,cores,command"
    write_table(sheaf, ("a", "", 1, 1, "echo a >> ran"), ("b", "a", 1, 1, "test -e go"),
                columns=columns)
    sheaf("run", "t.csv", status=1)
    write_table(sheaf, ("y", "x", 5, 2, "test -e go"), ("x", "", 9, 2, "echo a >> ran"),
                columns=columns)
    sheaf.write("go", "")
    sheaf("run", "t.csv", "--clusterer", "whole", "-j", 7, "--serializer", "xml", "--codec", "raw")
    assert ran(sheaf) == {"a": 1} and states(sheaf) == {"x": "done", "y": "done"}


def write_chain(sheaf, value, middle="cp a b"):
    write_table(sheaf, ("a", "", f"echo {value} > a; echo a >> ran"),
                ("b", "a", f"{middle}; echo b >> ran"), ("c", "b", "cp b c; echo c >> ran"),
                ("other", "", "echo other >> ran"))


def test_editing_a_parent_and_undoing_it(sheaf):
    for value in (1, 2, 1):
        write_chain(sheaf, value)
        sheaf("run", "t.csv")
        assert sheaf.read("c") == f"{value}\n"
    assert ran(sheaf) == {"a": 3, "b": 3, "c": 3, "other": 1}


def test_a_child_is_done_only_against_its_parents_latest_completion(sheaf):
    parent, child = ("a", "", "echo a >> ran"), ("b", "a", "echo b >> ran")
    for tasks, flags in ([parent, child], []), ([parent], ["--rerun", "a"]), ([parent, child], []):
        write_table(sheaf, *tasks)
        sheaf("run", "t.csv", *flags)
    assert ran(sheaf) == {"a": 2, "b": 2}


def test_rerun_takes_the_descendants_too(sheaf):
    write_chain(sheaf, 1)
    sheaf("run", "t.csv")
    sheaf("run", "t.csv", "--rerun", "b")
    assert ran(sheaf) == {"a": 1, "b": 2, "c": 2, "other": 1}
    assert 'no task "z"' in sheaf.error("run", "t.csv", "--rerun", "z")


@pytest.mark.parametrize("slip", [["--clusterer", "nosuch"], ["--shell", "nosuch"], ["--detach"],
                                  ["--codec", "nosuch"]])
def test_a_slip_in_the_settings_costs_no_results(sheaf, slip):
    run_list(sheaf, "ab")
    sheaf.error("run", "t.txt", "--fresh", *slip)
    sheaf.write("t.txt", note("x"))
    sheaf.error("run", "t.txt", *slip)
    assert run_list(sheaf, "ab") == ""


def test_the_latest_run_is_found_in_a_copy_and_is_not_an_inner_one(sheaf, tmp_path_factory):
    sheaf.write("inner.txt", "true\ntrue\n")
    sheaf.write("t.txt", f"'{SHEAF}' run inner.txt\n")
    sheaf("run", "t.txt")
    copy = shutil.copytree(sheaf.dir, tmp_path_factory.mktemp("copy") / "x")
    assert sheaf.json("status", cwd=copy)["tasks"]["total"] == 1


def test_different_inputs_never_share_a_run(sheaf):
    for name in ("t.txt", "sub/t.txt", "./t.txt"):
        sheaf.write(name, note("file"))
        sheaf("run", name)
    for text in (note("pipe"), note("pipe", "other"), note("pipe")):
        sheaf("run", "-", input=text)
    for word in ("one", "two", "one"):
        sheaf("run", "t.txt", "--command", f"echo {word} >> ran; : {{}}")
    assert ran(sheaf) == {"file": 2, "pipe": 2, "other": 1, "one": 1, "two": 1}


def test_a_second_run_is_refused_but_a_copy_is_free(sheaf, tmp_path_factory):
    sheaf.write("t.txt", note("a") + f"echo $$ >> pids; {HOLD}\n")
    first = sheaf.start("run", "t.txt", "-j", 1)
    (task,) = pids_in(sheaf, "pids", 1)
    for flags in ([], ["--take-over"], ["--fresh"]):
        refusal = sheaf.error("run", "t.txt", *flags, status=3)
        assert f"pid {first.pid} on host {os.uname().nodename}" in refusal

    copy = shutil.copytree(sheaf.dir, tmp_path_factory.mktemp("copy") / "x", symlinks=True)
    (copy / "go").touch()
    sheaf("run", "t.txt", cwd=copy)
    assert (copy / "ran").read_text() == "a\n" and is_alive(task)
    sheaf.write("go", "")
    assert first.wait() == 0


def test_an_owner_on_another_host_needs_take_over(sheaf):
    run_list(sheaf, "a", "-d", "r")
    sheaf.write("r/owner.1", f"far\nanother-boot\n1\n42\n7\n{(sheaf.dir / 'r').stat().st_ino}\n")
    assert "pid 42 on host far; if you know" in sheaf.error("run", "t.txt", "-d", "r", status=3)
    assert run_list(sheaf, "ab", "-d", "r", "--take-over") == "b"


def test_of_many_contenders_one_runs(sheaf):
    sheaf.write("t.txt", f"echo a >> ran; {HOLD}\n")
    runs = [sheaf.start("run", "t.txt") for _ in range(6)]
    wait_for(lambda: [run.poll() for run in runs].count(3) == 5)
    sheaf.write("go", "")
    assert sorted(run.wait() for run in runs) == [0, 3, 3, 3, 3, 3] and ran(sheaf) == {"a": 1}


def test_the_directory_is_as_private_as_the_umask(sheaf):
    sheaf.write("t.txt", "echo a\n")
    sheaf("run", "t.txt", umask=0o077)
    paths = [path for path in (sheaf.dir / ".sheaf").rglob("*") if not path.is_symlink()]
    assert len(paths) > 4 and not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in paths)


def test_a_directory_shared_with_other_files_keeps_them(sheaf):
    for name in ("outputs/mine", "journals/mine", "plan.1.txt", "snapshot.png"):
        sheaf.write(name, "mine")
    before = set(sheaf.dir.rglob("*"))
    run_list(sheaf, "a", "-d", ".", "--fresh")
    assert before < set(sheaf.dir.rglob("*"))


@pytest.mark.parametrize("name", ["plan.2024", "snapshot.1"])
def test_a_file_of_the_users_with_a_name_of_ours_is_safe(sheaf, name):
    sheaf.write(name, "mine")
    sheaf.write("t.txt", "true\n")
    assert "give another -d" in sheaf.error("run", "t.txt", "-d", ".", "--fresh")
    assert sheaf.read(name) == "mine"


def test_commands_without_a_run(sheaf):
    (sheaf.dir / "empty").mkdir()
    for command in ("status", "logs", "cancel"):
        assert "no run" in sheaf.error(command)
        assert "empty holds no run" in sheaf.error(command, "-d", "empty")


@pytest.mark.parametrize("stored", ["binary", "writable", "xml"])
def test_format_version_1_always_opens(sheaf, stored):
    """Each was killed in its second run, so it has a snapshot, a journal and two output files."""
    shutil.copytree(FIXTURES / "runs/1" / stored, sheaf.dir / "r")
    shutil.copy(FIXTURES / "runs/1/tasks.csv", sheaf.dir)
    assert counts(sheaf, "-d", "r") == {"total": 6, "done": 3, "failed": 1, "blocked": 1,
                                        "pending": 1}
    assert sheaf("logs", "-d", "r").stdout.split() == [*map(str, range(1, 201)), "flaky", "child",
                                                       "broken", "started"]
    sheaf.write("go", "")
    assert sheaf("run", "tasks.csv", "-d", "r", "-k").stdout == "broken\nbelow\nstarted\n"
