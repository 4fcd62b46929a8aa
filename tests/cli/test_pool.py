"""Workers that pull: when they come and go, and whether the prediction describes that."""

import json
import signal
import time

import pytest
from support import wait_for
from support.runs import HOLD, counts, ran, rows, write_table

TIMED = "id,after,runtime,command"
PULL = ["run", "t.csv", "--dispatch", "pull", "--clusterer", "none"]


def running(scheduler):
    return sum(job.state == "RUNNING" for job in scheduler.jobs)


def test_they_wait_for_the_graph_to_widen_and_leave_when_it_has_narrowed(sheaf, scheduler):
    wide = "echo {0} >> ran; until [ $(wc -l < ran) -ge 4 ]; do sleep 0.02; done"
    write_table(sheaf, ("a", "", 10, f"echo a > began; {HOLD}"),
                *((name, "a", 10, wide.format(name)) for name in "bcde"),
                ("f", "b c d e", 10, "until [ -e end ]; do sleep 0.02; done"),
                ("g", "f", 10, "true"), ("h", "f", 10, "true"), columns=TIMED)
    sheaf(*PULL, "-j", 9, "--detach")
    assert len(scheduler.jobs) == 4 and not any("dependency" in j.options for j in scheduler.jobs)
    scheduler.open()
    wait_for(lambda: (sheaf.dir / "began").exists())
    time.sleep(0.5)  # five times the overhead
    assert running(scheduler) == 4
    sheaf.write("go", "")
    wait_for(lambda: len(ran(sheaf)) == 4 and running(scheduler) == 2)
    sheaf.write("end", "")
    scheduler.drain()
    assert counts(sheaf) == {"total": 8, "done": 8} and len(scheduler.jobs) == 4


def write_fan(sheaf, command):
    write_table(sheaf, ("a", "", "true"), *((f"t{i}", "a", command) for i in range(30)))


@pytest.mark.parametrize("detach", [["--detach"], []])
def test_no_worker_is_submitted_for_less_work_than_its_start_takes(sheaf, scheduler, detach):
    write_fan(sheaf, "sleep 0.08")
    scheduler.open()
    sheaf(*PULL, "-j", 8, "--overhead", 8, *detach)
    scheduler.drain()
    assert counts(sheaf)["done"] == 31 and len(scheduler.jobs) == 1


def test_but_they_are_once_a_task_turns_out_to_be_long(sheaf, scheduler):
    write_fan(sheaf, HOLD)
    sheaf(*PULL, "-j", 4, "--overhead", 8, "--detach")
    scheduler.start()
    wait_for(lambda: len(scheduler.jobs) == 4, 15)
    sheaf.write("go", "")
    scheduler.drain()
    assert counts(sheaf)["done"] == 31


def test_idle_ones_do_not_wait_for_a_task_that_is_long_overdue(sheaf, scheduler):
    write_table(sheaf, ("a", "", 0.2, HOLD), *((name, "a", 10, "true") for name in "bcd"),
                columns=TIMED)
    sheaf(*PULL, "-j", 3, "--detach")
    scheduler.open()
    wait_for(lambda: [job.state for job in scheduler.jobs].count("COMPLETED") == 2)
    sheaf.write("go", "")
    scheduler.drain()
    assert counts(sheaf)["done"] == 4


@pytest.mark.parametrize("detach", [["--detach"], []])
def test_a_pool_grows_toward_the_ceiling_when_runtimes_prove_far_too_short(sheaf, scheduler,
                                                                           detach):
    write_table(sheaf, *((i, "", 0.1, HOLD) for i in range(6)), columns=TIMED)
    flags = ["t.csv", "-j", 6, "--dispatch", "best", "--clusterer", "none", "--budget", 0.7]
    assert sheaf.json("plan", *flags)["workers"] == 2
    scheduler.open()
    run = sheaf.start("run", *flags, *detach)
    wait_for(lambda: running(scheduler) == 6)
    sheaf.write("go", "")
    assert run.wait(30) == 0
    scheduler.drain()
    assert counts(sheaf)["done"] == 6 and len(scheduler.jobs) == 6


@pytest.mark.parametrize("detach", [["--detach"], []])
def test_a_graph_leaves_no_file_for_each_task(sheaf, scheduler, detach):
    write_table(sheaf, *((i, i - 3 if i > 2 else "", f"echo {i} >> ran") for i in range(150)))
    scheduler.open()
    sheaf(*PULL, "-j", 3, "-d", "r", *detach)
    scheduler.drain()
    assert set(ran(sheaf).values()) == {1} and counts(sheaf, "-d", "r")["done"] == 150
    assert len(list((sheaf.dir / "r").rglob("*"))) < 30 + 8 * len(scheduler.jobs)


def test_a_worker_that_slept_through_the_end_runs_nothing_again(sheaf, scheduler):
    write_table(sheaf, ("a", "", 10, f"echo a >> ran; {HOLD}"),
                *((name, "a", 10, f"echo {name} >> ran") for name in "bc"), columns=TIMED)
    sheaf(*PULL, "-j", 2, "--detach", "-d", "r")
    first = scheduler.start()
    wait_for(lambda: ran(sheaf))
    sleeper = scheduler.start()
    wait_for(lambda: len(list(sheaf.dir.glob("r/dispatch/*/workers/*"))) == 2)
    sleeper.process.send_signal(signal.SIGSTOP)
    sheaf.write("go", "")
    scheduler.wait(first)
    assert [path.name for path in sheaf.dir.glob("r/dispatch/*/claims/*")] == ["0.all.done"]
    sleeper.process.send_signal(signal.SIGCONT)
    assert scheduler.wait(sleeper).state == "COMPLETED"
    assert ran(sheaf) == {"a": 1, "b": 1, "c": 1}


def test_status_and_the_report_give_core_hours(sheaf, scheduler):
    write_table(sheaf, ("a", 2, "sleep 0.4"), columns="id,cores,command")
    scheduler.open()
    sheaf("run", "t.csv", "--job-cores", 2, "--clusterer", "none")
    hours = sheaf.json("status")["core_hours"]
    assert hours["used"] * 3600 == pytest.approx(2 * float(rows(sheaf)["a"]["runtime"]), abs=0.01)
    assert hours["used"] <= hours["held"] < hours["used"] + 10 / 3600
    assert f"{hours['used']:.4f} used by tasks" in sheaf("status").stdout
    sheaf("report", "-o", "r.html")
    assert f"{hours['used']:.4f} used by tasks" in sheaf.read("r.html")


@pytest.mark.parametrize("tasks, flags, seconds, core_seconds", [
    # A worker of two cores takes a second job beside the first.
    ([("a", "", 10, 1, ""), ("b", "", 10, 1, "")], ["-j", 1, "--job-cores", 2], 15, 30),
    # A larger task waits for a worker of its own, which then serves smaller ones too.
    ([("a", "", 10, 1, ""), ("b", "a", 10, 2, ""), ("c", "b", 10, 1, "")], ["-j", 2], 40, 70),
    # With one slot, that comes only when the idle one has left.
    ([("a", "", 10, 1, ""), ("b", "a", 10, 2, ""), ("c", "b", 10, 1, "")], ["-j", 1], 45, 70),
    ([("a", "", 10, 1, ""), ("b", "a", 10, 1, "far")], ["-j", 2], 30, 30),
    # Time in the queue does not count toward the limit, but 5% of it is kept for the end.
    ([(name, "", 19, 1, "") for name in "abc"], ["-j", 1, "--job-time", 40], 67, 67),
    ([(name, "", 20, 1, "") for name in "abc"], ["-j", 1, "--job-time", 40], 75, 75),
])
def test_the_prediction_follows_sizes_sites_and_limits(sheaf, scheduler, tasks, flags, seconds,
                                                       core_seconds):
    write_table(sheaf, *((*task, "true") for task in tasks),
                columns="id,after,runtime,cores,site,command")
    table = json.loads(sheaf("compare", "t.csv", "--json", "--overhead", 5, *flags,
                             "-s", "site.far.account=far").stdout)
    row, = (row for row in table["strategies"]
            if (row["clusterer"], row["dispatch"]) == ("none", "pull"))
    assert (row["makespan"], round(row["core_hours"] * 3600)) == (seconds, core_seconds)
