"""A detached run finishes with nobody logged in."""

import shutil

import pytest
from support import wait_for
from support.runs import HOLD, counts, ran, write_table

DISPATCHES = pytest.mark.parametrize("dispatch", ["fixed", "pull"])


def submit(sheaf, dispatch="pull", *flags):
    write_table(sheaf, ("a", "", f"echo a >> ran; {HOLD}"), ("b", "a", "echo b >> ran"))
    return sheaf("run", "t.csv", "--detach", "--dispatch", dispatch, "--clusterer", "none",
                 "-s", "dispatch.standbys=3", *flags)


def on_nodes(sheaf, before, *commands):
    """The flags that make workers run `before` each time that they call these commands."""
    for command in commands:
        real = shutil.which(command, path=sheaf.env["PATH"])
        sheaf.write(f"bin/{command}", f'#!/bin/bash\n{before}\nexec {real} "$@"\n').chmod(0o755)
    return "-s", f"executor.slurm.setup=PATH={sheaf.dir}/bin:$PATH"


def standbys(scheduler):
    return [job for job in scheduler.jobs if job.options["job-name"].endswith("-standby")]


def workers(scheduler):
    return [job for job in scheduler.jobs if job not in standbys(scheduler)]


def start_first_task(sheaf, scheduler, times=1):
    job = scheduler.start()
    wait_for(lambda: ran(sheaf)["a"] == times)
    return job


def finish(sheaf, scheduler):
    sheaf.write("go", "")
    scheduler.drain()
    assert counts(sheaf) == {"total": 2, "done": 2} and ran(sheaf)["b"] == 1


@DISPATCHES
def test_they_go_at_a_clean_end_without_having_started(sheaf, scheduler, dispatch):
    assert "3 standby jobs" in submit(sheaf, dispatch).stderr
    assert "3 standing by" in sheaf("status").stdout
    assert not any(map(scheduler.may_start, standbys(scheduler)))
    finish(sheaf, scheduler)
    assert [(job.state, job.mark) for job in standbys(scheduler)] == [("CANCELLED", "")] * 3


@DISPATCHES
def test_the_last_worker_is_killed_outright_more_often_than_a_chain_is_long(sheaf, scheduler,
                                                                            dispatch):
    submit(sheaf, dispatch, "--clusterer", "whole", "-s", "dispatch.attempts=9")
    for kills in range(1, 6):
        scheduler.kill(start_first_task(sheaf, scheduler, kills))
        assert "submitted to slurm" in sheaf("status").stdout
        assert scheduler.run() in standbys(scheduler)
        assert len(scheduler.queue()) == 1 + 3
    finish(sheaf, scheduler)


def test_a_worker_dies_while_submitting(sheaf, scheduler):
    submit(sheaf, "pull", *on_nodes(sheaf, "mkdir once && kill -9 $PPID && exit", "sbatch"))
    scheduler.end(start_first_task(sheaf, scheduler), "TIMEOUT")
    assert (sheaf.dir / "once").exists() and len(workers(scheduler)) == 1
    finish(sheaf, scheduler)


@DISPATCHES
@pytest.mark.parametrize("barred", [["sbatch"], ["sbatch", "squeue", "scancel"]], ids=len)
def test_where_nodes_may_not_submit_they_do_the_work(sheaf, scheduler, dispatch, barred):
    refusal = "echo 'error: Access/permission denied' >&2; exit 1"
    submit(sheaf, dispatch, "--clusterer", "whole", "--job-time", "2s", "-s", "dispatch.attempts=9",
           *on_nodes(sheaf, refusal, *barred))
    for times in 1, 2:
        scheduler.wait(start_first_task(sheaf, scheduler, times))
    finish(sheaf, scheduler)
    assert len(scheduler.jobs) == 1 + 3


@pytest.mark.parametrize("forgotten", [False, True])
@pytest.mark.parametrize("running", [False, True])
def test_they_do_not_undo_an_scancel(sheaf, scheduler, running, forgotten):
    submit(sheaf)
    [worker] = workers(scheduler)
    if running:
        start_first_task(sheaf, scheduler)
    scheduler.end(worker, "CANCELLED")
    if forgotten:
        worker.options = worker.options | {"job-name": "no longer listed"}
    scheduler.run()
    assert not scheduler.queue() and len(scheduler.jobs) == 1 + 3
    assert "submitted to" not in sheaf("status").stdout


def test_a_killed_worker_that_the_scheduler_has_forgotten_was_not_removed(sheaf, scheduler):
    submit(sheaf)
    worker = scheduler.kill(start_first_task(sheaf, scheduler))
    worker.options = worker.options | {"job-name": "no longer listed"}
    finish(sheaf, scheduler)


@pytest.mark.parametrize("room, expected", [(1, 0), (2, 1)])
@pytest.mark.parametrize("limit", ["site", "max_queued"])
def test_they_take_only_the_room_that_is_left(sheaf, scheduler, limit, room, expected):
    flags = ["-s", f"executor.slurm.max_queued={room}"] if limit == "max_queued" else []
    scheduler.room = room if limit == "site" else 100
    assert "warning" not in submit(sheaf, "pull", *flags).stderr
    assert len(standbys(scheduler)) == expected
    finish(sheaf, scheduler)


def test_they_make_way_for_workers(sheaf, scheduler):
    scheduler.room = 4
    write_table(sheaf, ("a", "", "true"), *[(n, "a", f"echo {n} >> ran; {HOLD}") for n in "wxyz"])
    sheaf("run", "t.csv", "--detach", "--dispatch", "pull", "--clusterer", "none", "-j", 4,
          "-s", "dispatch.standbys=3", "-s", "dispatch.poll=100ms")
    assert len(standbys(scheduler)) == 3
    scheduler.open()
    wait_for(lambda: len(ran(sheaf)) == 4)
    sheaf.write("go", "")
    scheduler.drain()


def test_a_waiting_run_leaves_none_behind_and_nor_does_cancel(sheaf, scheduler):
    submit(sheaf)
    sheaf("cancel")
    assert not scheduler.queue()
    sheaf.write("go", "")
    scheduler.open()
    sheaf("run", "t.csv", "-s", "dispatch.standbys=3")
    assert len(standbys(scheduler)) == 6
    wait_for(lambda: not scheduler.queue())


def test_a_dry_run_shows_them(sheaf, scheduler):
    shown = submit(sheaf, "pull", "--dry-run").stdout
    assert "Standby jobs" in shown and "--array=0-2%1" in shown and not scheduler.jobs
