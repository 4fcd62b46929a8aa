"""A run on a scheduler: submitting, waiting, attaching, looking and cancelling."""

import signal

import pytest
from support import wait_for
from support.runs import HOLD, counts, ran, start_until, states, write_table

DISPATCHES = pytest.mark.parametrize("dispatch", ["fixed", "pull"])


def write_diamond(sheaf, b="true"):
    write_table(sheaf, ("a", "", "echo a >> ran"), ("b", "a", f"echo b >> ran; {b}"),
                ("c", "a", "echo c >> ran"), ("d", "b c", "echo d >> ran"))


@DISPATCHES
def test_it_waits_prints_and_leaves_nothing_behind(sheaf, scheduler, dispatch):
    sheaf.write("t", 'echo "$ODD"\necho "$PWD"\necho $SLURM_JOB_ID >&2\n')
    scheduler.open()
    done = sheaf("run", "t", "-k", "-j", 2, "--dispatch", dispatch, "-d", "r", env={"ODD": "x; 'y"})
    assert done.stdout == sheaf("logs", "-d", "r").stdout == f"x; 'y\n{sheaf.dir}\n"
    assert f"with {dispatch} dispatch" in done.stderr
    assert {str(job.number) for job in scheduler.jobs} & set(done.stderr.splitlines())
    wait_for(lambda: not scheduler.queue())
    submitted = len(scheduler.jobs)
    assert "nothing to do" in sheaf("run", "t", "-d", "r").stderr
    assert len(scheduler.jobs) == submitted


@DISPATCHES
def test_a_detached_graph_runs_in_order_with_nobody_waiting(sheaf, scheduler, dispatch):
    write_diamond(sheaf)
    sheaf("run", "t.csv", "--detach", "--dispatch", dispatch, "--clusterer", "none", "-j", 2)
    assert counts(sheaf) == {"total": 4, "pending": 4} and not ran(sheaf)
    scheduler.drain()
    assert "".join(sheaf.read("ran").split()) in ("abcd", "acbd")
    assert counts(sheaf) == {"total": 4, "done": 4}


def test_a_worker_that_starts_too_soon_waits_for_its_parents(sheaf, scheduler):
    write_table(sheaf, ("a", "", f"echo a >> ran; {HOLD}"), ("b", "a", "echo b >> ran"))
    sheaf("run", "t.csv", "--detach", "--dispatch", "fixed", "--clusterer", "none")
    parent, child = scheduler.queue()
    assert child.options["dependency"] == f"afterany:{parent.id}"
    scheduler.start(parent)
    wait_for(lambda: ran(sheaf))
    scheduler.run(child)
    assert states(sheaf) == {"a": "running", "b": "pending"}
    sheaf.write("go", "")
    scheduler.drain()
    assert sheaf.read("ran") == "a\nb\n"


@DISPATCHES
def test_a_failure_costs_only_its_descendants(sheaf, scheduler, dispatch):
    write_diamond(sheaf, b="test -e mended")
    command = ["run", "t.csv", "--dispatch", dispatch, "--clusterer", "whole"]
    scheduler.open()
    sheaf(*command, status=1)
    assert states(sheaf) == {"a": "done", "b": "failed", "c": "done", "d": "blocked"}
    sheaf.write("mended", "")
    sheaf(*command)
    assert ran(sheaf) == {"a": 1, "b": 2, "c": 1, "d": 1}


def test_workers_that_are_not_needed_are_cancelled(sheaf, scheduler):
    sheaf.write("t", "true\n" * 6)
    sheaf("run", "t", "--detach", "--dispatch", "pull", "--clusterer", "none", "-j", 3)
    scheduler.run()
    assert [job.state for job in scheduler.jobs] == ["COMPLETED", "CANCELLED", "CANCELLED"]
    assert counts(sheaf) == {"total": 6, "done": 6}


def test_what_the_queue_has_no_room_for_is_submitted_by_workers(sheaf, scheduler):
    sheaf.write("t", "".join(f"echo {n} >> ran\n" for n in range(4)))
    scheduler.room = 2
    said = sheaf("run", "t", "--detach", "--dispatch", "fixed", "--clusterer", "none").stderr
    assert "no room for 2 more" in said
    scheduler.room = 10
    scheduler.drain()
    assert ran(sheaf) == dict.fromkeys("0123", 1)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=lambda number: number.name)
def test_jobs_outlive_the_submitter_and_another_run_attaches(sheaf, scheduler, ending):
    sheaf.write("t", f"echo started; echo once >> ran; {HOLD}; echo finished\n")
    first = start_until(sheaf, "submitted", "run", "t")
    job = scheduler.start()
    wait_for(lambda: ran(sheaf))
    first.send_signal(ending)
    assert first.wait(30) == {signal.SIGINT: 130, signal.SIGKILL: -9}[ending]
    assert "attached" in sheaf("run", "t", "--detach").stderr
    second = start_until(sheaf, "attached", "run", "t", "--executor", "local")
    sheaf.write("go", "")
    assert second.communicate(timeout=60)[0] == "started\nfinished\n"
    assert second.returncode == 0
    assert ran(sheaf) == {"once": 1} and scheduler.jobs == [job]


def test_attaching_keeps_the_settings_and_environment_of_the_submission(sheaf, scheduler):
    sheaf.write("t", "echo $WORD >> ran; false\n")
    sheaf("run", "t", "--detach", "--retries", 1, env={"WORD": "first"})
    second = start_until(sheaf, "attached", "run", "t", "--retries", 5, env={"WORD": "second"})
    scheduler.open()
    assert second.wait(60) == 1
    assert ran(sheaf) == {"first": 2}


def test_an_edit_is_refused_while_workers_live(sheaf, scheduler):
    sheaf.write("t", "echo old >> ran\n")
    sheaf("run", "t", "--detach")
    for flags in ["--fresh"], ["--rerun", 1]:
        assert "sheaf cancel" in sheaf.error("run", "t", *flags, status=3)
    sheaf.write("t", "echo new >> ran\n")
    assert "the input has changed" in sheaf.error("run", "t", status=3)
    scheduler.drain()
    assert ran(sheaf) == {"old": 1}
    sheaf("run", "t", "--executor", "local")
    assert ran(sheaf) == {"old": 1, "new": 1}


@DISPATCHES
def test_cancel_removes_every_job_and_keeps_what_is_done(sheaf, scheduler, dispatch):
    # The shell would exit with 0 if only its child were signalled.
    write_diamond(sheaf, b=f"({HOLD}); true")
    waiting = start_until(sheaf, "submitted", "run", "t.csv", "--dispatch", dispatch,
                          "--clusterer", "none", "-j", 1)
    scheduler.open()
    wait_for(lambda: "b" in ran(sheaf))
    sheaf("cancel")
    assert not scheduler.queue()
    assert waiting.wait(60) == 128 + signal.SIGTERM
    assert [states(sheaf)[task] for task in "abd"] == ["done", "pending", "pending"]
    sheaf.write("go", "")
    sheaf("run", "t.csv", "--executor", "local")
    assert [ran(sheaf)[task] for task in "abd"] == [1, 2, 1]


def test_a_worker_that_starts_after_a_cancel_runs_nothing(sheaf, scheduler):
    sheaf.write("t", "echo x >> ran\n")
    sheaf("run", "t", "--detach")
    assert "is stopped" in sheaf("cancel").stderr
    [job] = scheduler.jobs
    assert job.state == "CANCELLED"
    job.state = "PENDING"
    assert scheduler.run(job).state == "COMPLETED"
    assert not ran(sheaf) and "was not running" in sheaf("cancel").stderr


def test_fail_fast_stops_every_worker(sheaf, scheduler):
    sheaf.write("t", f"touch up; {HOLD}\nuntil [ -e up ]; do sleep 0.02; done; false\ntrue\n")
    waiting = start_until(sheaf, "submitted", "run", "t", "--dispatch", "fixed", "-j", 3,
                          "--clusterer", "none", "-s", "run.fail_fast=yes")
    scheduler.start()
    scheduler.start()
    assert waiting.wait(60) == 1
    assert not scheduler.queue() and scheduler.jobs[2].state == "CANCELLED"
    assert states(sheaf) == {"1": "pending", "2": "failed", "3": "pending"}


@pytest.mark.parametrize("attached", [False, True], ids=["waiting", "attached"])
def test_a_sample_runs_first_and_then_the_rest(sheaf, scheduler, attached):
    sheaf.write("t", "".join(f"echo {n} >> ran\n" for n in range(8)))
    command = ["run", "t", "--sample", 2, "-j", 1]
    waiting = start_until(sheaf, "submitted", *command)
    if attached:
        waiting.kill()
        waiting.wait()
        waiting = start_until(sheaf, "attached", *command)
    while ran(sheaf).total() < 2:
        scheduler.run()
    wait_for(scheduler.queue)
    assert counts(sheaf) == {"total": 8, "done": 2, "pending": 6}
    scheduler.open()
    assert waiting.wait(60) == 0
    assert ran(sheaf) == dict.fromkeys("01234567", 1)


def test_status_joins_the_journals_with_the_schedulers_view(sheaf, scheduler):
    sheaf.write("t", f"echo started; echo x >> ran; {HOLD}\ntrue\ntrue\n")
    sheaf("run", "t", "--detach", "--dispatch", "fixed", "--clusterer", "none", "-j", 3)
    first, _, last = scheduler.queue()
    last.reason = "JobHeldUser"
    scheduler.start(first)
    wait_for(lambda: ran(sheaf) and sheaf("logs").stdout == "started\n")
    status = sheaf.json("status")
    assert status["workers"] == {"running": 1, "queued": 1, "held": 1}
    assert (status["tasks"]["running"], status["tasks"]["pending"]) == (1, 2)
    assert f"job {last.id} is held: JobHeldUser" in sheaf("status").stdout

    scheduler.kill(first)
    assert counts(sheaf) == {"total": 3, "pending": 3}
    assert f"job {first.id} was cut short: FAILED" in sheaf("status").stdout
    scheduler.down = True
    assert sheaf.json("status")["workers"] is None
    assert "going by the journals alone" in sheaf("status").stderr
