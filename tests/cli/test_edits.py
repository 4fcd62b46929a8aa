"""Results outlive edits, and a task that never ran is never done."""

import pytest
from support import wait_for
from support.runs import counts, ran, states, write_table
from support.stored import restore_run

TWIN = "echo $SHEAF_TASK_ID | tee -a ran"


def what_runs(sheaf, *args, **options):
    sheaf.write("ran", "")
    sheaf("run", *args, **options)
    return " ".join(sorted(sheaf.read("ran").split()))


def run_words(sheaf, words, *flags):
    sheaf.write("t.txt", "".join(f"echo {word} | tee -a ran\n" for word in words))
    return what_runs(sheaf, "t.txt", *flags)


def run_twins(sheaf, names, command=TWIN):
    write_table(sheaf, *[(name, command) for name in names.split()], columns="id,command")
    return what_runs(sheaf, "t.csv")


def sweep(sheaf, rates, *flags, command="echo {rate} | tee -a ran", **options):
    sheaf.write("in", "x\n")
    return what_runs(sheaf, "in", "--command", command + " # {}", "--with", f"rate={rates}", *flags,
                     **options)


def test_a_sweep_in_parts_runs_nothing_twice(sheaf):
    assert [sweep(sheaf, rates) for rates in ("1,5", "10", "1,5,10")] == ["1 5", "10", ""]
    assert sheaf("logs").stdout == "1\n5\n10\n"


def test_a_task_that_comes_back_without_what_started_since_runs_again(sheaf):
    assert [sweep(sheaf, rates) for rates in ("1,5", "10", "1", "1,5,10")] == ["1 5", "10", "1", ""]


def test_an_edit_that_started_counts_even_if_it_failed_or_is_forgotten(sheaf):
    assert run_words(sheaf, "ab") == "a b"
    sheaf.write("t.txt", "false\n")
    sheaf("run", "t.txt", status=1)
    assert [run_words(sheaf, words) for words in ("x", "y", "z", "bxyz")] == ["x", "y", "z", "b x"]


def test_logs_all_shows_what_has_left(sheaf):
    run_twins(sheaf, "ann bob")
    write_table(sheaf, ("cy", "echo broken; false"), columns="id,command")
    sheaf("run", "t.csv", status=1)
    run_twins(sheaf, "dee")
    assert sheaf("logs").stdout == "dee\n"
    assert sheaf("logs", "--all").stdout == "dee\nann\nbob\nbroken\n"
    assert sheaf("logs", "--all", "--failed").stdout == "broken\n"
    assert sheaf("logs", "--all", "--task", "bob").stdout == "bob\n"
    assert sheaf.error("logs", "--task", "bob").endswith("any more; add --all")
    assert sheaf.error("logs", "--all", "--task", "eve").endswith('no task "eve"')
    assert counts(sheaf) == {"total": 1, "done": 1}


@pytest.mark.parametrize("names", ["ann bob cy", "bob ann cy", "cy bob ann", "cy ann"])
def test_a_new_twin_runs_wherever_it_goes(sheaf, names):
    sheaf.write("work", TWIN)
    run_twins(sheaf, "bob cy", "sh work")
    assert run_twins(sheaf, names, "sh work") == "ann"
    assert sheaf("logs").stdout.split() == names.split()


def test_a_lone_task_that_uses_its_id_is_not_done_under_another(sheaf):
    assert [run_twins(sheaf, name) for name in ("ann", "bob", "ann bob")] == ["ann", "bob", ""]


def test_twins_are_told_apart_by_values_that_the_command_does_not_use(sheaf):
    assert sweep(sheaf, "2,3", command=TWIN) == "1.1 1.2"
    assert sweep(sheaf, "1,2,3", command=TWIN) == "1.1"
    assert sweep(sheaf, "4", command=TWIN) == "1.1"
    for cells, expected in ("bc", "1 2"), ("abc", "1"), ("cab", ""):
        write_table(sheaf, *[(cell, TWIN) for cell in cells], columns="sample,command")
        assert len(what_runs(sheaf, "t.csv").split()) == len(expected.split())
    for lines, expected in ("b\nc\n", "1 2"), ("a\nb\nc\n", "1"):
        sheaf.write("values", lines)
        assert what_runs(sheaf, "values", "--from", "lines", "--command", TWIN) == expected


def test_the_children_of_twins_follow_their_own_parents(sheaf):
    def run(names):
        write_table(sheaf, *[row for name in names
                             for row in ((name, "", TWIN), (f"{name}2", name, TWIN + " #"))])
        return what_runs(sheaf, "t.csv")
    assert [run(names) for names in ("bc", "abc", "ca")] == ["b b2 c c2", "a a2", ""]


def test_a_new_twin_among_those_of_the_release(sheaf):
    restore_run(sheaf, "1/identical")
    sheaf.write("go", "")
    header, first, *rest = sheaf.read("fewer.csv").splitlines(keepends=True)
    sheaf.write("tasks.csv", "".join([header, first.replace("first", "new", 1), first, *rest]))
    assert sorted(sheaf("run", "tasks.csv").stdout.split()) == ["new", "second"]


def test_twins_whose_plan_is_lost_are_not_guessed_at(sheaf):
    run_twins(sheaf, "bob cy")
    next(sheaf.dir.glob(".sheaf/*/plan.*")).unlink()
    assert "ann" in run_twins(sheaf, "ann bob cy")


def files_of(directory):
    return {path: path.read_bytes() for path in directory.rglob("*")
            if path.is_file() and not path.name.startswith("owner.")}


@pytest.mark.parametrize("flags, status", [(["--dry-run"], 0), (["--detach"], 2),
                                           (["--shell", "nosuch"], 2),
                                           (["--fresh", "--shell", "nosuch"], 2)])
def test_a_run_that_is_refused_changes_nothing(sheaf, flags, status):
    sweep(sheaf, "1,5")
    before = files_of(sheaf.dir / ".sheaf")
    assert sweep(sheaf, "1.5", *flags, status=status) == ""
    assert files_of(sheaf.dir / ".sheaf") == before


@pytest.mark.parametrize("flags", [[], ["--fresh"]])
def test_nor_does_one_that_the_scheduler_refuses(sheaf, scheduler, flags):
    sweep(sheaf, "1,5", "--executor", "local")
    before = files_of(sheaf.dir / ".sheaf")
    (scheduler.dir / "sbatch").write_text(
        "#!/bin/sh\necho 'sbatch: error: invalid partition specified: nosuch' >&2; exit 1\n")
    sweep(sheaf, "1.5", *flags, status=2)
    assert files_of(sheaf.dir / ".sheaf") == before
    assert states(sheaf) == {"1.1": "done", "1.2": "done"} and not ran(sheaf)


def test_batches_of_a_plain_list_that_print_nothing_stay_done(sheaf):
    for words in "a", "b", "c", "d", "abcd":
        sheaf.write("t.txt", "".join(f"echo {word} >> ran\n" for word in words))
        sheaf("run", "t.txt")
    assert ran(sheaf) == dict.fromkeys("abcd", 1)


def test_a_renamed_task_is_pointed_out(sheaf):
    run_twins(sheaf, "bob", "true")
    write_table(sheaf, ("ann", "true"), columns="id,command")
    assert '1 task, such as "ann", took the result' in sheaf("run", "t.csv").stderr
    assert "took" not in sheaf("run", "t.csv").stderr


@pytest.mark.parametrize("kept", [0, 320])
def test_an_undo_runs_if_the_record_of_the_edit_is_damaged(sheaf, kept):
    run_words(sheaf, "a")
    sheaf.write("t.txt", "echo edit >> ran; sleep 600\n")
    run = sheaf.start("run", "t.txt")
    wait_for(lambda: "edit" in ran(sheaf))
    run.kill()
    run.wait()
    [journal] = sheaf.dir.glob(".sheaf/*/journals/*")
    journal.write_bytes(journal.read_bytes()[:kept].ljust(journal.stat().st_size, b"\0"))
    assert run_words(sheaf, "a") == "a"
