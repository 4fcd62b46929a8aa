"""Bad nodes, lost nodes, preemption and a slow scheduler."""

import os
import shutil
import signal

import pytest
from support import wait_for
from support.runs import HOLD, counts, is_alive, pids_in, ran, start_until, states

DISPATCHES = pytest.mark.parametrize("dispatch", ["fixed", "pull"])
# It notes whether another copy of it is running.
GUARDED = f"exec 9>lock; flock -n 9 || echo x >> overlaps; echo $$ >> pids; {HOLD}\n"
TOO_FEW_FILES = "ulimit -n 20"


def setup(line):
    return "-s", f"executor.slurm.setup={line}"


def on_nodes(sheaf, command, before):
    """The flags that make workers run `before` each time that they call a command."""
    real = shutil.which(command, path=sheaf.env["PATH"])
    sheaf.write(f"bin/{command}", f'#!/bin/bash\n{before}\nexec {real} "$@"\n').chmod(0o755)
    return setup(f"PATH={sheaf.dir}/bin:$PATH")


@DISPATCHES
def test_a_fault_in_one_worker_ends_no_other(sheaf, scheduler, dispatch):
    sheaf.write("t", f"echo 1 >> ran; {HOLD}\necho 2 >> ran\n")
    sheaf("run", "t", "--detach", "--dispatch", dispatch, "--clusterer", "none", "-j", 2,
          *setup(f"if rm bad; then {TOO_FEW_FILES}; fi"))
    good = scheduler.start()
    wait_for(lambda: ran(sheaf))
    sheaf.write("bad", "")
    bad = scheduler.run()
    assert (good.state, bad.state) == ("RUNNING", "FAILED")
    assert f"job {bad.id} on node1: " in sheaf("status").stdout
    sheaf.write("go", "")
    scheduler.drain()
    assert ran(sheaf) == {"1": 1, "2": 1} and counts(sheaf) == {"total": 2, "done": 2}


def test_a_variable_that_setup_unsets_stays_unset(sheaf, scheduler):
    sheaf.write("t", "echo ${GONE-unset} $KEPT\n")
    scheduler.open()
    done = sheaf("run", "t", "-s", "executor.slurm.setup=unset GONE",
                 env={"GONE": "back", "KEPT": "kept"})
    assert done.stdout == "unset kept\n"


def test_a_worker_that_cannot_ask_why_it_was_ended_is_not_taken_for_removed(sheaf, scheduler):
    sheaf.write("t", f"echo x >> ran; {HOLD}\n")
    sheaf("run", "t", "--detach")
    job = scheduler.start()
    wait_for(lambda: ran(sheaf))
    scheduler.down = True
    scheduler.end(job, "PREEMPTED")
    marks = [path.name for path in sheaf.dir.glob(".sheaf/*/dispatch/*/[cw]*/*")]
    assert "0.0.left" in marks and not any(name.startswith("removed") for name in marks)


def test_a_fault_in_every_worker_stops_the_run_and_blames_no_task(sheaf, scheduler):
    sheaf.write("t", "true\n")
    scheduler.open()
    assert "open files" in sheaf("run", "t", *setup(TOO_FEW_FILES), status=3).stderr
    assert len(scheduler.jobs) == 3 and states(sheaf) == {"1": "pending"}


@DISPATCHES
def test_requeues_use_up_no_attempts(sheaf, scheduler, dispatch):
    sheaf.write("t", GUARDED)
    sheaf("run", "t", "--detach", "--dispatch", dispatch, "-s", "dispatch.attempts=1")
    for start in 1, 2:
        job = scheduler.start()
        pids_in(sheaf, "pids", start)
        scheduler.restart(job)
    sheaf.write("go", "")
    scheduler.drain()
    assert states(sheaf) == {"1": "done"} and scheduler.jobs == [job]


def test_tasks_go_on_while_the_scheduler_is_slow_to_answer(sheaf, scheduler):
    slow = on_nodes(sheaf, "squeue", f"if [ -e ran ]; then touch asked; {HOLD}; fi")
    sheaf.write("t", "echo 1 >> ran; until [ -e asked ]; do sleep 0.02; done\n"
                     "echo 2 >> ran\necho 3 >> ran\n")
    sheaf("run", "t", "--detach", "--clusterer", "none", "-j", 1, "--dispatch", "pull",
          "-s", "dispatch.poll=50ms", *slow)
    scheduler.start()
    wait_for(lambda: len(ran(sheaf)) == 3)
    sheaf.write("go", "")
    scheduler.drain()
    assert counts(sheaf) == {"total": 3, "done": 3}


def test_a_successor_ends_what_survived_on_its_host(sheaf, scheduler):
    # Without its environment the task escapes the stand-in, as it would a lax Slurm.
    sheaf.write("t", f"echo $PPID >> shepherds; env -i bash -c '{GUARDED[:-1]}'; :")
    waiting = start_until(sheaf, "submitted", "run", "t")
    job = scheduler.start()
    [survivor] = pids_in(sheaf, "pids", 1)
    job.process.send_signal(signal.SIGSTOP)
    os.kill(pids_in(sheaf, "shepherds", 1)[0], signal.SIGKILL)
    scheduler.kill(job)
    assert is_alive(survivor)
    scheduler.open()
    pids_in(sheaf, "pids", 2)
    sheaf.write("go", "")
    assert waiting.wait(60) == 0 and not ran(sheaf, "overlaps")


def test_a_worker_on_a_lost_node_stops_before_its_work_is_given_away(sheaf, scheduler):
    sheaf.write("t", GUARDED)
    waiting = start_until(sheaf, "submitted", "run", "t")
    job = scheduler.start()
    [first] = pids_in(sheaf, "pids", 1)
    worker = job.process.pid
    scheduler.lose(job)
    wait_for(scheduler.queue)
    assert not is_alive(first)
    wait_for(lambda: not is_alive(worker))
    sheaf.write("go", "")
    scheduler.open()
    assert waiting.wait(60) == 0


def test_a_worker_that_finds_its_own_job_gone_stops(sheaf, scheduler):
    sheaf.write("t", GUARDED)
    sheaf("run", "t", "--detach", "-s", "dispatch.poll=50ms")
    job = scheduler.start()
    [task] = pids_in(sheaf, "pids", 1)
    worker = job.process.pid
    scheduler.lose(job)
    wait_for(lambda: not is_alive(task) and not is_alive(worker))
    assert states(sheaf) == {"1": "pending"}


@pytest.mark.parametrize("warned", [True, False])
def test_preemption_uses_up_no_attempts(sheaf, scheduler, warned):
    sheaf.write("t", GUARDED)
    waiting = start_until(sheaf, "submitted", "run", "t", "-s", "dispatch.attempts=1")
    for start in 1, 2:
        job = scheduler.start()
        pids_in(sheaf, "pids", start)
        if warned:
            scheduler.end(job, "PREEMPTED")
        else:
            job.fate = "PREEMPTED"
            scheduler.kill(job)
    sheaf.write("go", "")
    scheduler.open()
    assert waiting.wait(60) == 0 and not ran(sheaf, "overlaps")
