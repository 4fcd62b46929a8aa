"""No task runs beside a copy of itself, whichever process was killed."""

import os
import signal

import pytest
from support import wait_for
from support.runs import is_alive, pids_in, states

FAMILY = ("echo $PPID > shepherd; sleep 600 & echo $! >> pids; env -i sleep 600 & echo $! >> pids; "
          "setsid sleep 600 & echo $! >> pids; echo $$ >> pids; wait")


def test_tasks_and_their_descendants_die_with_the_runner(sheaf):
    sheaf.write("t.txt", FAMILY + "\n")
    run = sheaf.start("run", "t.txt")
    family = pids_in(sheaf, "pids", 4)
    run.kill()
    wait_for(lambda: not any(map(is_alive, family)))


@pytest.mark.parametrize("flags", [[], ["--fresh"]])
def test_survivors_are_gone_before_their_task_runs_again(sheaf, flags):
    sheaf.write("t.txt", "if [ -e pids ]; then for pid in $(cat pids); do grep -qs '^State:.[^Z]' "
                         f"/proc/$pid/status && exit 1; done; exit 0; fi; {FAMILY}\n")
    run = sheaf.start("run", "t.txt")
    family = pids_in(sheaf, "pids", 4)
    kill_runner_and_shepherd(run, int(sheaf.read("shepherd")))
    assert all(map(is_alive, family[:3]))
    sheaf("run", "t.txt", *flags)


def test_a_survivor_is_found_while_it_execs(sheaf):
    sheaf.write("loop", '#!/bin/sh\n[ -e stop ] || exec ./loop\n').chmod(0o755)
    sheaf.write("t.txt", "./loop & echo $! $PPID > pids; wait\n")
    try:
        for _ in range(10):
            sheaf.write("pids", "")
            run = sheaf.start("run", "t.txt")
            survivor, shepherd = pids_in(sheaf, "pids", 2)
            kill_runner_and_shepherd(run, shepherd)
            sheaf("cancel")
            assert not is_alive(survivor)
    finally:
        sheaf.write("stop", "")


def test_a_killed_shepherd_fails_one_task_and_leaves_nothing(sheaf):
    sheaf.write("t.txt", FAMILY + "\n" + "true\n")
    run = sheaf.start("run", "t.txt", "-j", 1)
    family = pids_in(sheaf, "pids", 4)
    os.kill(int(sheaf.read("shepherd")), signal.SIGKILL)
    assert run.wait() == 1 and not any(map(is_alive, family))
    assert states(sheaf) == {"1": "failed", "2": "done"}


def kill_runner_and_shepherd(run, shepherd):
    run.send_signal(signal.SIGSTOP)
    os.kill(shepherd, signal.SIGKILL)
    run.kill()
    run.wait()


@pytest.mark.parametrize("wrapper", ["env -i", "env -i setsid -w"])
@pytest.mark.parametrize("runner_too", [False, True])
def test_a_survivor_is_found_without_its_environment(sheaf, wrapper, runner_too):
    sheaf.write("hide", "echo $$ >> pids; exec sleep 600\n")
    sheaf.write("t.txt", f"test -e pids && exit; echo $PPID >> pids; {wrapper} /bin/sh hide; :\n")
    run = sheaf.start("run", "t.txt", "--retries", 1)
    shepherd, survivor = pids_in(sheaf, "pids", 2)
    if runner_too:
        kill_runner_and_shepherd(run, shepherd)
        assert is_alive(survivor)
        sheaf("run", "t.txt")
    else:
        os.kill(shepherd, signal.SIGKILL)
        assert run.wait() == 0
    assert not is_alive(survivor)


def test_the_tasks_of_another_run_are_no_survivors(sheaf):
    sheaf.write("t.txt", "env -i sleep 600 & echo $PPID $! >> pids; wait\n")
    first = sheaf.start("run", "t.txt", "-d", "first")
    shepherd, survivor = pids_in(sheaf, "pids", 2)
    second = sheaf.start("run", "t.txt", "-d", "second")
    bystander = pids_in(sheaf, "pids", 4)[3]
    kill_runner_and_shepherd(first, shepherd)
    sheaf("cancel", "-d", "first")
    assert not is_alive(survivor) and is_alive(bystander) and second.poll() is None
