"""Running tasks on this machine: order, resources, failures and signals."""

import os
import signal
import subprocess
from itertools import accumulate

import pytest
from support import ROOT, SHEAF, wait_for
from support.runs import HOLD, counts, is_alive, pids_in, ran, rows, states, write_table

MARKS = "echo 1 >> busy; sleep 0.15; echo -1 >> busy"


def most_at_once(sheaf):
    return max(accumulate(map(int, sheaf.read("busy").split())))


def meet(count):
    """A task that ends only if this many are running together."""
    return f"echo . >> here; until [ $(wc -l < here) -ge {count} ]; do sleep 0.02; done"


@pytest.mark.parametrize("clusterer", ["auto", "none", "whole", "horizontal,size=2"])
def test_parents_run_first(sheaf, clusterer):
    write_table(sheaf, ("d", "b c", "cat b c"), ("b", "a", "sed s/a/b/ a > b"),
                ("c", "a", "sleep 0.1; sed s/a/c/ a > c"), ("a", "", "sleep 0.1; echo a > a"))
    assert sheaf("run", "t.csv", "-j", 4, "--clusterer", clusterer).stdout == "b\nc\n"


def test_slots_are_filled_and_never_exceeded(sheaf):
    sheaf.write("t.txt", f"{meet(3)}; {MARKS}\n" * 7)
    sheaf("run", "t.txt", "-j", 3, "--timeout", 30)
    assert most_at_once(sheaf) <= 3


def test_a_job_runs_its_tasks_in_series_or_on_its_cores(sheaf):
    sheaf.write("t.txt", f"{MARKS}\n" * 3)
    sheaf("run", "t.txt", "-j", 3, "--clusterer", "whole")
    assert most_at_once(sheaf) == 1
    sheaf.write("u.txt", f"{meet(2)}; {MARKS}\n" * 5)
    sheaf("run", "u.txt", "-j", 3, "--clusterer", "whole", "--job-cores", 2, "--timeout", 30)
    assert most_at_once(sheaf) <= 2


@pytest.mark.parametrize("flags", [["--cores", 3], ["--cores", 99], ["--memory", "600M"],
                                   ["--gpus", 2]])
def test_requests_keep_tasks_apart(sheaf, flags):
    sheaf.write("t.txt", f"{MARKS}\n" * 3)
    sheaf("run", "t.txt", "-j", 4, "--executor", "local,memory=1G,gpus=3", *flags)
    assert most_at_once(sheaf) == 1


def test_gpus_are_handed_out(sheaf):
    show = f"echo $SHEAF_TASK_ID=$CUDA_VISIBLE_DEVICES; {meet(3)}"
    write_table(sheaf, ("a", 2, show), ("b", 1, show), ("c", "", show), columns="id,gpus,command")
    done = sheaf("run", "t.csv", "-j", 3, "-k", "--timeout", 30,
                 env={"CUDA_VISIBLE_DEVICES": "4,GPU-x,7"})
    assert done.stdout == "a=4,GPU-x\nb=7\nc=\n"


def test_tasks_pass_those_that_wait_for_a_gpu(sheaf):
    write_table(sheaf, (1, HOLD), (1, "true"), (0, "touch go"), columns="gpus,command")
    sheaf("run", "t.csv", "-j", 2, "--executor", "local,gpus=1", "--timeout", 30)


def test_a_request_that_can_never_be_met_fails_only_that_task(sheaf):
    write_table(sheaf, ("big", "2G", "", "true"), ("gpu", "", 1, "true"), ("ok", "", "", "true"),
                columns="id,memory,gpus,command")
    said = sheaf("run", "t.csv", "--executor", "local,memory=1G,gpus=0", status=1).stderr
    assert "needs 2 GiB of memory, but this machine offers 1 GiB" in said
    assert "needs 1 GPU, but this machine offers 0" in said
    assert states(sheaf) == {"big": "failed", "gpu": "failed", "ok": "done"}


def test_default_slots_follow_affinity(sheaf):
    sheaf.write("t.txt", "true\n")
    one = {min(os.sched_getaffinity(0))}
    assert "slots      1," in sheaf("plan", "t.txt",
                                    preexec_fn=lambda: os.sched_setaffinity(0, one)).stdout


@pytest.mark.parametrize("quota, slots", [("50000 100000", 1), ("max 100000", None)])
def test_default_slots_follow_the_cgroup_quota(sheaf, quota, slots):
    sheaf.write("t.txt", "true\n")
    with open("/proc/self/cgroup") as groups:
        for line in groups:
            sheaf.write(f"cgroups/{line.split(':')[1]}/cpu.max", quota)
    summary = sheaf("plan", "t.txt", "--executor", "local,cgroups=cgroups").stdout
    assert f"slots      {slots or len(os.sched_getaffinity(0))}," in summary


def test_environment_and_stdin(sheaf):
    command = "cat; printenv SHEAF_TASK_ID SHEAF_SLOT SHEAF_CORES OMP_NUM_THREADS"
    write_table(sheaf, ("x", 2, command), columns="id,cores,command")
    assert sheaf("run", "t.csv", "-j", 4, input="not for tasks").stdout == "x\n0\n2\n2\n"
    assert sheaf("run", "t.csv", "-j", 4, "--fresh", env={"OMP_NUM_THREADS": "7"}).stdout[-2] == "7"


@pytest.mark.parametrize("clusterer", ["auto", "whole"])
def test_a_failure_costs_only_its_descendants(sheaf, clusterer):
    write_table(sheaf, ("a", "", "seq 20; echo why >&2; exit 7"), ("b", "a", "touch b"),
                ("c", "b", "touch c"), ("d", "", "true"))
    said = sheaf("run", "t.csv", "-q", "--clusterer", clusterer, status=1).stderr
    assert "task a failed: exit status 7\n  $ seq 20; echo why >&2; exit 7\n" in said
    assert "  | 20\n" in said and "  | why\n" in said and "  | 3\n" not in said
    assert counts(sheaf) == {"total": 4, "done": 1, "failed": 1, "blocked": 2}
    assert not (sheaf.dir / "b").exists()


def test_fail_fast_stops_the_rest(sheaf):
    sheaf.write("t.txt", "sleep 600\nfalse\ntouch late\n")
    sheaf("run", "t.txt", "-j", 2, "--fail-fast", status=1)
    assert states(sheaf) == {"1": "pending", "2": "failed", "3": "pending"}
    sheaf.write("t.txt", "false\ntouch late\n")
    sheaf("run", "t.txt", "-j", 1, "-s", "run.fail_fast=yes", "--keep-going", status=1)
    assert (sheaf.dir / "late").exists()


def test_retries_print_only_the_last_attempt(sheaf):
    sheaf.write("t.txt", "echo a >> ran; wc -l < ran; [ $(wc -l < ran) = 3 ]\necho b >> b; false\n")
    assert sheaf("run", "t.txt", "--retries", 3, status=1).stdout == "3\n"
    assert ran(sheaf) + ran(sheaf, "b") == {"a": 3, "b": 4}
    assert rows(sheaf)["1"]["attempts"] == "3"


def test_timeout_ends_everything_that_the_task_started(sheaf):
    sheaf.write("t.txt", "trap '' TERM; sleep 600 & echo $! >> pids; "
                         "setsid sleep 600 & echo $! >> pids; wait\n"
                         "trap 'exit 0' TERM; sleep 600 & wait\n")
    assert "timed out" in sheaf("run", "t.txt", "-j", 2, "--timeout", 1, status=1).stderr
    assert not any(map(is_alive, pids_in(sheaf, "pids", 2)))
    assert [row["ending"] for row in rows(sheaf).values()] == ["timeout", "timeout"]


def test_background_work_belongs_to_its_task_but_a_daemon_does_not(sheaf):
    sheaf.write("t.txt", "(sleep 0.2; echo late) &\n"
                         f"setsid sh -c 'echo $$ > pids; {HOLD}; trap \"\" PIPE; echo stray; "
                         "touch spoke; sleep 600' &\n"
                         "touch go; until [ -e spoke ]; do sleep 0.02; done; echo last\n")
    assert sheaf("run", "t.txt", "-j", 1, "--timeout", 30).stdout == "late\nlast\n"
    assert not is_alive(pids_in(sheaf, "pids", 1)[0])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_cleanly(sheaf, number):
    sheaf.write("t.txt", f"echo a >> ran\ntrap 'exit 0' TERM; echo $$ >> pids; {HOLD}\ntrue\n")
    run = sheaf.start("run", "t.txt", "-j", 1,
                      preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    (task,) = pids_in(sheaf, "pids", 1)
    run.send_signal(number)
    assert "the same command resumes" in run.communicate()[1]
    assert run.returncode == 128 + number and not is_alive(task)
    assert counts(sheaf) == {"total": 3, "done": 1, "pending": 2}
    sheaf.write("go", "")
    sheaf("run", "t.txt")
    assert ran(sheaf) == {"a": 1}


def test_cancel(sheaf):
    sheaf.write("t.txt", "true\necho $$ > pids; exec sleep 600\n")
    run = sheaf.start("run", "t.txt", "-j", 1)
    (task,) = pids_in(sheaf, "pids", 1)
    assert counts(sheaf) == {"total": 2, "done": 1, "running": 1}
    assert f"pid {run.pid}" in sheaf("status").stdout
    assert "stopped" in sheaf("cancel").stderr
    assert not is_alive(task) and run.wait() == 143
    assert "not running" in sheaf("cancel").stderr


def test_resources_are_recorded_from_a_small_start(sheaf):
    hog = "dd if=/dev/zero of=/dev/null bs=200M count=1 status=none"
    sheaf.write("t.txt", f"/bin/true\n{hog}\nsleep 0.2\n" + f"# {'x' * 1000}\n" * 10)
    sheaf("run", "t.txt")
    small, large, slow = rows(sheaf).values()
    assert int(small["peak_memory"]) < 40 << 20 < 200 << 20 < int(large["peak_memory"])
    assert float(large["cpu"]) > 0 and float(slow["runtime"]) >= 0.2
    assert slow["host"] == os.uname().nodename and slow["exit"] == "0"


def test_a_kill_at_the_memory_request_is_put_down_to_memory(sheaf):
    sheaf.write("t.txt", "dd if=/dev/zero of=/dev/null bs=100M count=1 status=none; kill -9 $$\n"
                         "kill -SEGV $$\n")
    said = sheaf("run", "t.txt", "--memory", "100M", status=1).stderr
    assert "task 1 failed: killed, probably for lack of memory; its peak was 10" in said
    assert "task 2 failed: killed by signal 11" in said


def test_tasks_that_cannot_run_are_refused_before_any_does(sheaf):
    assert "cannot run: it has no command" in sheaf.error("run", "1:3", "--from", "range")
    sheaf.write("t.txt", "touch a\n")
    assert "--shell" in sheaf.error("run", "t.txt", "--shell", "no-such-shell")
    assert not (sheaf.dir / "a").exists()


def test_a_stream_that_cannot_be_opened_is_named(sheaf):
    sheaf.write("w.dax", '<adag version="3.6"><executable name="x"><pfn url="/bin/true" site="s"/>'
                '</executable><job id="a" name="x"><stdout name="no/dir"/></job></adag>')
    assert "cannot open no/dir: No such file" in sheaf("run", "w.dax", status=1).stderr


def test_runs_within_a_task_die_with_the_outer_one(sheaf):
    sheaf.write("inner.txt", "echo $$ > pids; exec sleep 600\n")
    sheaf.write("t.txt", f"'{SHEAF}' run inner.txt\n")
    run = sheaf.start("run", "t.txt")
    (task,) = pids_in(sheaf, "pids", 1)
    run.kill()
    wait_for(lambda: not is_alive(task))


def test_the_demo(sheaf):
    env = sheaf.env | {"PATH": f"{SHEAF.parent}:{os.environ['PATH']}"}
    for folder in ("core", "include", "plugins"):
        sheaf.write(f"tree/{folder}/x.c", folder)
    done = subprocess.run([ROOT / "doc/examples/demo/run", sheaf.dir / "tree", sheaf.dir / "demo"],
                          env=env, capture_output=True, text=True, check=True)
    assert done.stdout.count("3 files packed and verified") == 2
