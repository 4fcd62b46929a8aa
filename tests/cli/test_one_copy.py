"""No task runs beside a copy of itself, whichever process was killed."""

import os
import shutil
import signal

import pytest
from support import compile_plugin, wait_for
from support.runs import is_alive, pids_in, states

COUNT_SCANS = """
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
DIR *opendir(const char *path)
{
    if (strcmp(path, "/proc") == 0)
        fputs("scanning\\n", stderr);
    return ((DIR *(*)(const char *))dlsym(RTLD_NEXT, "opendir"))(path);
}
"""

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


@pytest.mark.parametrize("executor", ["local", "slurm"])
@pytest.mark.parametrize("fate", ["removed", "replaced", "copied back"])
def test_a_runner_stops_when_its_directory_goes(sheaf, scheduler, executor, fate):
    sheaf.write("t.txt", "echo $$ >> pids; exec sleep 600\n")
    scheduler.open()
    detach = ["--detach"] if executor == "slurm" else []
    run = sheaf.start("run", "t.txt", "-d", "r", "--executor", executor, *detach)
    [task] = pids_in(sheaf, "pids", 1)
    if detach:
        run.wait()
    directory, aside = sheaf.dir / "r", sheaf.dir / "aside"
    if fate == "removed":
        shutil.rmtree(directory)
    else:
        copy = shutil.copytree(directory, sheaf.dir / "copy")
        directory.rename(aside)
        if fate == "copied back":
            copy.rename(directory)
        else:
            directory.mkdir()
    before = sorted(directory.rglob("*"))
    wait_for(lambda: not is_alive(task) and not scheduler.queue())
    if not detach:
        assert run.wait() == 3 and "removed" in run.stderr.read()
    assert directory.exists() == (fate != "removed") and sorted(directory.rglob("*")) == before


def test_many_journals_cost_one_scan(sheaf):
    sheaf.write("t.txt", "echo $$ >> pids; exec sleep 600\n")
    run = sheaf.start("run", "t.txt", "-d", "r")
    pids_in(sheaf, "pids", 1)
    run.kill()
    run.wait()
    [journal] = (sheaf.dir / "r/journals").iterdir()
    for number in range(50):
        journal.with_name(f"{number:016x}").write_bytes(journal.read_bytes()[:320])
    sheaf.write("t.txt", "true\n")
    counter = compile_plugin(COUNT_SCANS, sheaf.dir / "count.so")
    env = {"LD_PRELOAD": str(counter), "ASAN_OPTIONS": "verify_asan_link_order=0"}
    said = sheaf("run", "t.txt", "-d", "r", env=env).stderr
    # A few more while the killed runner's shepherd has not quite gone.
    assert 1 <= said.count("scanning") <= 10
