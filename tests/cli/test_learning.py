"""Runtimes from earlier runs and from samples."""

import csv
import re

import pytest


def measured(sheaf, *args):
    table = sheaf("status", "--tasks", *args).stdout.splitlines()
    return [float(row["runtime"]) for row in csv.DictReader(table, delimiter="\t")]


def planned(sheaf, *args):
    jobs = sheaf.json("plan", *args, "--clusterer", "none")["jobs"]
    return {job["tasks"][0]: job["runtime"] for job in jobs}


def test_history_gives_the_same_task_else_its_program(sheaf):
    sheaf.write("old.txt", "sleep 0.01\nsleep 0.05\ntrue\n")
    sheaf("run", "old.txt", "-d", "old")
    short, long, trivial = measured(sheaf, "-d", "old")
    sheaf.write("new.txt", "sleep 0.05\nLANG=C /bin/sleep 7\ntrue again\n")
    assert planned(sheaf, "new.txt", "--history", "old") == pytest.approx(
        {"1": long, "2": (short + long) / 2, "3": trivial}, abs=2e-6)
    assert ("1 measured for the same task, 2 from the mean of the same kind"
            in sheaf("plan", "new.txt", "--history", "old").stdout)


def test_a_measurement_beats_the_input_which_beats_a_mean_which_beats_the_default(sheaf):
    sheaf.write("old.csv", "kind,command\nx,true a\ny,false\n")
    sheaf("run", "old.csv", "-d", "old", status=1)
    took = measured(sheaf, "-d", "old")[0]
    sheaf.write("new.csv", "kind,runtime,command\nx,50,true a\nx,60,true b\nx,,true c\ny,,false\n")
    args = ["new.csv", "--history", "old", "--runtime", 70]
    assert planned(sheaf, *args) == pytest.approx(
        {"1": took, "2": 60, "3": took, "4": 70}, abs=2e-6)
    assert ("1 measured for the same task, 1 from the input, 1 from the mean of the same kind, "
            "1 from --runtime") in sheaf("plan", *args).stdout


def test_several_histories_add_up(sheaf):
    for name in ("true", "echo"):
        sheaf("run", "-", "-d", name, input=f"{name}\n")
    sheaf.write("new.txt", "true\necho\n")
    assert sheaf.json("plan", "new.txt", "--history", "true")["predicted"] is None
    assert sheaf.json("plan", "new.txt", "--history", "true:echo")["predicted"]
    assert "--history: nowhere" in sheaf.error("plan", "new.txt", "--history", "true:nowhere")


def test_a_resumed_run_learns_from_itself_and_asks_for_the_memory_seen(sheaf):
    hungry = "dd if=/dev/zero of=/dev/null bs=160M count=1"
    sheaf.write("tasks.txt", f"{hungry}\n{hungry} bad=operand\n")
    sheaf("run", "tasks.txt", status=1)
    shown = sheaf("run", "tasks.txt", "--executor", "slurm", "--dry-run", "--overhead", 0,
                  env={"PATH": "/nonexistent"}).stdout
    assert "--time=2'" in shown
    assert 200 <= int(re.search(r"--mem=(\d+)M", shown)[1]) < 260


def test_a_sample_is_spread_over_kinds_and_input_and_runs_once(sheaf):
    lines = [f"{'printf %s' if n % 2 else 'echo -n'} '{n} '" for n in range(20)] + ["expr 20"]
    sheaf.write("tasks.txt", "\n".join(lines))
    ran = list(map(int, sheaf("run", "tasks.txt", "--sample", 5, "-j", 1).stdout.split()))
    assert sorted(ran[:5]) == [4, 5, 14, 15, 20]
    assert sorted(ran) == list(range(21))


def test_a_sample_takes_only_tasks_that_can_start_and_its_failures_stand(sheaf):
    sheaf.write("tasks.csv",
                "id,after,command\na,,echo a; false\nb,a,echo b\nc,,echo c\nd,c,echo d\n")
    done = sheaf("run", "tasks.csv", "--sample", 3, "-j", 1, status=1)
    assert "a sample of 2" in done.stderr
    assert done.stdout.split() == ["a", "c", "d"]
    assert sheaf.json("status")["tasks"]["blocked"] == 1
