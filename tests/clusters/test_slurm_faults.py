"""Slurm's workers under time limits, preemption and kills."""

import collections
import os
import random
import signal
import time
from pathlib import Path

import pytest
from cluster import PATIENCE, UNTIL_GO, await_scheduler, most_at_once
from support import compile_plugin


def test_the_deadline_comes_from_the_jobs_end_time(slurm):
    """The site's option cuts the limit to a minute, most of which the setup line then takes."""
    tasks = slurm.tasks("echo 1 >> ran", "echo 2 >> ran; test $(wc -l < ran) = 3 || sleep 200")
    slurm("run", tasks, "--clusterer", "whole", "--detach", "-s", "executor.slurm.extra=--time=1",
          "-s", "executor.slurm.setup=test -e ran || sleep 35")
    assert slurm.await_lines("ran", 3) == ["1", "2", "2"]
    slurm.await_empty_queue()
    assert slurm.submitted("State") == [("COMPLETED",)] * 2
    assert slurm.counts() == {"done": 2}


def test_a_job_that_slurm_times_out_is_replaced_without_using_retries(slurm):
    tasks = slurm.tasks("echo x >> ran; test $(wc -l < ran) = 2 || sleep 200")
    slurm("run", tasks, "--detach")
    slurm.await_lines("ran")
    slurm.sandbox("scontrol", "update", f"job={slurm.queue()[0]}", "EndTime=now+1")
    slurm.await_lines("ran", 2)
    slurm.await_empty_queue()
    assert slurm.submitted("State") == [("TIMEOUT",), ("COMPLETED",)]
    assert slurm.counts() == {"done": 1}


def test_a_parent_times_out_while_its_children_are_queued(slurm):
    tasks = slurm.graph(
        ("a", "", 1, "test -e once || { touch once; sleep 100; }; sleep 1; echo a >> ran"),
        ("b", "a", 1, "echo b >> ran"), ("c", "a", 1, "echo c >> ran"),
        ("d", "b c", 1, "echo d >> ran"))
    slurm("run", tasks, "--clusterer", "none", "--job-time", "4s", "--detach")
    assert len(slurm.queue()) == 4
    ran = slurm.await_lines("ran", 4)
    assert ran in (list("abcd"), list("acbd"))
    slurm.await_empty_queue()
    assert slurm.counts() == {"done": 4}


def test_a_child_takes_over_from_a_parent_that_vanished(slurm):
    tasks = slurm.graph(("a", "", 1, f"echo a >> ran; {UNTIL_GO}"), ("b", "a", 1, "echo b >> ran"))
    slurm("run", tasks, "--clusterer", "none", "--detach")
    slurm.await_lines("ran")
    slurm.sandbox("scancel", "--signal=KILL", "--batch", *slurm.queue("running"))
    assert slurm.await_lines("ran", 2) == ["a", "a"]
    slurm.write("go", "")
    slurm.await_empty_queue()
    assert slurm.lines("ran") == ["a", "a", "b"]


def test_a_preempted_worker_submits_its_successor(slurm):
    slurm("run", slurm.tasks("echo x >> ran; test $(wc -l < ran) = 2 || sleep 200"), "--detach")
    slurm.await_lines("ran")
    slurm.sandbox("sbatch", "-p", "urgent", "-N3", "-n6", "-o", "/dev/null", "--wrap", "true")
    slurm.await_lines("ran", 2)
    slurm.await_empty_queue()
    assert slurm.submitted("State")[0] == ("PREEMPTED",)
    assert slurm.counts() == {"done": 1}


def test_a_standby_goes_on_after_the_last_worker_is_killed_outright(slurm):
    tasks = slurm.tasks("echo x >> ran; test $(wc -l < ran) = 2 || kill -KILL $SLURM_TASK_PID")
    slurm("run", tasks, "--detach", "-s", "dispatch.standbys=3")
    slurm.await_empty_queue()
    assert slurm.lines("ran") == ["x", "x"]
    assert slurm.counts() == {"done": 1}


def test_standbys_do_not_undo_a_persons_scancel(slurm):
    slurm("run", slurm.tasks("echo x >> ran; sleep 200"), "--detach", "-s", "dispatch.standbys=3")
    slurm.await_lines("ran")
    slurm.sandbox("scancel", *slurm.queue("running"))
    slurm.await_empty_queue()
    assert slurm.lines("ran") == ["x"]


def test_a_job_that_a_person_cancels_stays_cancelled(slurm):
    slurm("run", slurm.tasks("echo started; echo x >> ran; sleep 200"), "--detach")
    slurm.await_lines("ran")
    slurm.sandbox("scancel", *slurm.queue())
    slurm.await_empty_queue()
    assert slurm.calls() == 1
    assert slurm.counts() == {"pending": 1}
    assert slurm("logs").stdout == "started\n"


def test_where_nodes_cannot_reach_slurm_the_next_run_goes_on(slurm):
    tasks = slurm.tasks("echo 1 >> ran", "echo 2 >> ran; test -e go || sleep 100")
    cut_off = ["-s", "executor.slurm.setup=PATH=$PWD/bin:$PATH"]
    slurm.script("bin/squeue", "echo Unable to contact slurm controller >&2; exit 1")
    slurm("run", tasks, "--clusterer", "whole", "--job-time", "2s", "--detach", *cut_off)
    slurm.await_empty_queue()
    assert slurm.counts() == {"done": 1, "pending": 1}
    slurm.write("go", "")
    slurm("run", tasks, *cut_off)
    assert slurm.lines("ran") == ["1", "2", "2"]


def test_idle_workers_leave_and_come_back_when_the_graph_widens(slurm):
    wide = "echo + >> log; until test $(grep -c + log) -ge 4; do sleep 0.1; done; echo - >> log"
    tasks = slurm.graph(("long", "", "", UNTIL_GO), *((f"s{n}", "", "", "true") for n in range(3)),
                        *((f"w{n}", "long", "", wide) for n in range(4)))
    slurm("run", tasks, "--clusterer", "none", "-j", 4, "--detach")
    assert len(slurm.queue()) == 4
    await_scheduler(lambda: len(slurm.queue()) == 1)
    slurm.write("go", "")
    slurm.await_lines("log", 8)
    assert most_at_once(slurm.lines("log")) == 4


def test_queued_workers_that_are_not_needed_are_cancelled(slurm):
    slurm.sandbox("sbatch", "-N3", "-n5", "-o", "/dev/null", "--wrap", "sleep 200")
    blocker = await_scheduler(lambda: slurm.queue("running"))
    slurm("run", slurm.tasks(*["echo $SLURM_JOB_ID >> ran"] * 20), "-j", 5, "--detach")
    await_scheduler(lambda: slurm.queue() == blocker)
    assert slurm.counts() == {"done": 20}
    assert len(set(slurm.lines("ran"))) == 1


def test_a_node_dies_in_mid_run(own_slurm):
    slurm = own_slurm("JobRequeue=0")
    who = "$SLURMD_NODENAME $(cut -d' ' -f4 /proc/$SLURM_TASK_PID/stat) $SLURM_TASK_PID"
    tasks = slurm.tasks(*(f"echo {n} {who} >> ran; {UNTIL_GO}" for n in range(12)))
    waiting = slurm.start("run", tasks, "--clusterer", "none")
    on_node = [line.split() for line in slurm.await_lines("ran", 6) if "node2" in line]
    victims = [task for task, *_ in on_node]

    # Slurm's daemons go before the workers, so that nothing reports their end.
    slurmd = (slurm.sandbox.dir / "pids/node2").read_text().split()[0]
    for pid in [slurmd, *(pid for _, _, *pids in on_node for pid in pids)]:
        os.kill(int(pid), signal.SIGKILL)
    slurm.sandbox("scontrol", "update", "node=node2", "state=down", "reason=test")
    slurm.write("go", "")
    assert waiting.wait(PATIENCE) == 0
    runs = collections.Counter(line.split()[0] for line in slurm.lines("ran"))
    assert len(victims) == 2
    assert runs == {str(n): 2 if str(n) in victims else 1 for n in range(12)}


def test_racing_workers_under_random_kills_run_each_task_once(own_slurm):
    """SHEAF_RACE=64:100000 gives the full size."""
    workers, count = map(int, os.environ.get("SHEAF_RACE", "16:6000").split(":"))
    slurm = own_slurm("DefMemPerCPU=64", cpus=workers // 3 + 2)
    tasks = slurm.tasks(*(f"echo {n} >> ran" for n in range(count)))
    waiting = slurm.start("run", tasks, "-j", workers, "--clusterer", "horizontal,size=25")
    chance, kills = random.Random(1), 0
    for share in range(1, workers):
        slurm.await_lines("ran", count * share // (workers + 4))
        if running := slurm.queue("running"):
            victim = chance.choice(running)
            slurm.sandbox("scancel", "--signal=KILL", "--batch", victim, check=False)
            kills += 1
        time.sleep(0.05)
    assert waiting.wait(20 * PATIENCE) == 0
    runs = collections.Counter(slurm.lines("ran"))
    killed = slurm.submitted("exit_code").count((str(signal.SIGKILL.value),))
    print(f"{killed} of {kills} kills hit, {runs.total() - count} reruns, {slurm.calls()} sbatch")
    assert killed > 0
    assert set(runs) == set(map(str, range(count)))
    assert runs.total() - count <= killed  # a worker of one core has one task in flight
    assert slurm.counts() == {"done": count}


def test_a_stale_directory_cache_costs_no_correctness(slurm):
    shim = compile_plugin(Path(__file__).with_name("stale.c"), slurm.dir / "stale.so",
                          "-D_GNU_SOURCE", "-ldl")
    chance = random.Random(2)
    parents = [chance.sample(range(n), 2) if n >= 20 else [] for n in range(150)]
    tasks = slurm.graph(*((n, " ".join(map(str, above)), "", f"echo {n} >> ran")
                          for n, above in enumerate(parents)))
    slurm("run", tasks, "--clusterer", "none", "-s",
          f"executor.slurm.setup=export LD_PRELOAD={shim} ASAN_OPTIONS=verify_asan_link_order=0")
    ran = list(map(int, slurm.lines("ran")))
    assert sorted(ran) == list(range(150))
    assert all(ran.index(parent) < ran.index(n) for n in ran for parent in parents[n])


def test_a_task_whose_child_slurm_ends_first_is_not_taken_for_done(slurm):
    unmasked = "grep -q '^SigBlk:.0*$' /proc/self/status"
    tasks = slurm.tasks(*[f"{unmasked} && echo x >> ran; sleep 300; true"] * 6)
    for attempt in range(1, 4):
        slurm("run", tasks, "--clusterer", "none", "--detach")
        slurm.await_lines("ran", 6 * attempt)
        slurm("cancel")
        assert slurm.counts() == {"pending": 6}


@pytest.mark.parametrize("dispatch", ["fixed", "pull"])
@pytest.mark.parametrize("unattended", [False, True])
def test_a_node_on_which_no_worker_can_start_is_avoided(slurm, dispatch, unattended):
    slurm("run", slurm.tasks(*["true"] * 4), "-j", 2, "--dispatch", dispatch, "--clusterer", "none",
          "-s", "executor.slurm.setup=test $SLURMD_NODENAME != node1 || ! echo x >> failed",
          *["--detach", "-s", "dispatch.standbys=3"] * unattended)
    slurm.await_empty_queue()
    assert slurm.lines("failed") and slurm.counts() == {"done": 4}


def test_time_spent_suspended_does_not_count(slurm):
    slurm("run", slurm.tasks("echo x >> ran; for i in 1 2 3 4 5 6 7 8; do sleep 0.5; done"),
          "--job-time", "8s", "--detach")
    slurm.await_lines("ran")
    [job] = slurm.queue()
    slurm.sandbox("scontrol", "suspend", job)
    time.sleep(9)
    slurm.sandbox("scontrol", "resume", job)
    slurm.await_empty_queue()
    assert slurm.lines("ran") == ["x"] and slurm.counts() == {"done": 1}
