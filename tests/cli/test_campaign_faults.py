"""Workers that run out of time, die or never start, and a scheduler that does not answer."""

import pytest
from support import wait_for
from support.runs import HOLD, counts, is_alive, pids_in, ran, start_until, states, write_table

DISPATCHES = pytest.mark.parametrize("dispatch", ["fixed", "pull"])
TASKS = f"echo 1 >> ran\necho 2 >> ran; echo $$ >> pids; {HOLD}\necho 3 >> ran\n"
ONLY_THE_SECOND_TWICE = {"1": 1, "2": 2, "3": 1}


def start_and_hold(sheaf, scheduler, *flags):
    """Returns the only job, once it has finished its first task and is in its second."""
    sheaf.write("t", TASKS)
    sheaf("run", "t", "--detach", "--clusterer", "whole", *flags)
    job = scheduler.start()
    pids_in(sheaf, "pids", 1)
    return job


def finish(sheaf, scheduler):
    sheaf.write("go", "")
    scheduler.drain()
    assert counts(sheaf) == {"total": 3, "done": 3}


@DISPATCHES
def test_a_worker_leaves_before_its_time_is_up_and_submits_a_successor(sheaf, scheduler, dispatch):
    sheaf.write("t", f"{HOLD}\necho behind >> ran\ntrue\n")
    sheaf("run", "t", "--detach", "--clusterer", "whole", "--dispatch", dispatch)
    [job] = scheduler.queue()
    job.seconds = 1
    assert scheduler.run(job).state == "COMPLETED"
    assert len(scheduler.queue()) == 1 and counts(sheaf) == {"total": 3, "pending": 3}
    finish(sheaf, scheduler)
    assert ran(sheaf) == {"behind": 1}


@pytest.mark.parametrize("dispatch, fate", [("fixed", "TIMEOUT"), ("pull", "TIMEOUT"),
                                            ("pull", "PREEMPTED")])
def test_a_worker_that_the_scheduler_ends_submits_a_successor(sheaf, scheduler, dispatch, fate):
    job = start_and_hold(sheaf, scheduler, "--dispatch", dispatch)
    scheduler.end(job, fate)
    assert len(scheduler.queue()) == 1
    assert states(sheaf) == {"1": "done", "2": "pending", "3": "pending"}
    finish(sheaf, scheduler)
    assert ran(sheaf) == ONLY_THE_SECOND_TWICE


def test_a_job_that_a_person_cancels_has_no_successor(sheaf, scheduler):
    job = start_and_hold(sheaf, scheduler)
    scheduler.end(job, "CANCELLED")
    assert scheduler.jobs == [job]
    assert counts(sheaf) == {"total": 3, "done": 1, "pending": 2}


def test_a_task_that_never_fits_fails_alone(sheaf, scheduler):
    sheaf.write("t", f"echo $$ >> pids; {HOLD}\necho behind >> ran\n")
    sheaf("run", "t", "--detach", "--clusterer", "whole", "-s", "dispatch.attempts=2")
    for attempt in 1, 2:
        job = scheduler.start()
        pids_in(sheaf, "pids", attempt)
        scheduler.end(job, "TIMEOUT")
    scheduler.drain()
    assert states(sheaf) == {"1": "failed", "2": "done"}
    assert ran(sheaf, "pids").total() == 2 and ran(sheaf) == {"behind": 1}


@DISPATCHES
def test_a_waiting_run_replaces_a_killed_worker(sheaf, scheduler, dispatch):
    job = start_and_hold(sheaf, scheduler, "--dispatch", dispatch)
    waiting = start_until(sheaf, "attached", "run", "t")
    scheduler.kill(job)
    assert not is_alive(*pids_in(sheaf, "pids", 1))
    sheaf.write("go", "")
    scheduler.open()
    assert waiting.wait(60) == 0
    assert ran(sheaf) == ONLY_THE_SECOND_TWICE and len(scheduler.jobs) == 2


@DISPATCHES
def test_a_killed_workers_claim_passes_on_with_nobody_waiting(sheaf, scheduler, dispatch):
    write_table(sheaf, ("a", "", f"echo a >> ran; {HOLD}"), ("b", "", "echo b >> ran"),
                ("c", "a b", "echo c >> ran"))
    sheaf("run", "t.csv", "--detach", "--dispatch", dispatch, "--clusterer", "none", "-j", 2)
    job = scheduler.start()
    wait_for(lambda: "a" in ran(sheaf))
    scheduler.kill(job)
    sheaf.write("go", "")
    scheduler.drain()
    assert ran(sheaf) == {"a": 2, "b": 1, "c": 1}
    assert counts(sheaf) == {"total": 3, "done": 3}


def test_after_the_last_worker_is_killed_the_next_run_goes_on(sheaf, scheduler):
    scheduler.kill(start_and_hold(sheaf, scheduler))
    sheaf("run", "t", "--detach")
    finish(sheaf, scheduler)
    assert ran(sheaf) == ONLY_THE_SECOND_TWICE


def test_a_requeued_job_takes_up_its_own_work(sheaf, scheduler):
    job = start_and_hold(sheaf, scheduler)
    scheduler.requeue(job)
    finish(sheaf, scheduler)
    assert ran(sheaf) == ONLY_THE_SECOND_TWICE


def test_no_claim_is_taken_over_while_the_scheduler_is_silent(sheaf, scheduler):
    job = start_and_hold(sheaf, scheduler)
    waiting = start_until(sheaf, "attached", "run", "t")
    scheduler.down = True
    wait_for(lambda: "still waiting" in sheaf.read("said"))
    scheduler.down = False
    sheaf.write("go", "")
    assert waiting.wait(60) == 0
    assert ran(sheaf) == dict.fromkeys("123", 1) and scheduler.jobs == [job]


def test_a_run_whose_jobs_cannot_be_seen_needs_take_over(sheaf, scheduler):
    job = start_and_hold(sheaf, scheduler)
    scheduler.kill(job)
    scheduler.down = True
    sheaf.write("go", "")
    command = ["run", "t", "--executor", "local", "-s", "executor.slurm.patience=0"]
    assert "--take-over" in sheaf.error(*command, status=3)
    assert ran(sheaf) == {"1": 1, "2": 1}
    sheaf(*command, "--take-over")
    assert ran(sheaf) == ONLY_THE_SECOND_TWICE


def test_a_worker_that_can_submit_no_successor_asks_to_be_started_again(sheaf, scheduler):
    job = start_and_hold(sheaf, scheduler)
    scheduler.room = 0
    assert scheduler.end(job, "TIMEOUT").wait_status == 75 << 8


def test_a_setup_line_that_fails_stops_the_run_and_is_shown(sheaf, scheduler):
    sheaf.write("t", "echo x >> ran\n")
    scheduler.open()
    done = sheaf("run", "t", "-s", "executor.slurm.setup=echo no such module; false", status=3)
    assert "setup line failed: no such module" in done.stderr
    assert not ran(sheaf) and not scheduler.queue()
