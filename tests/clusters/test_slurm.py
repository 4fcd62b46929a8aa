"""Submitting to Slurm: few calls, honest requests, and its limits and errors."""

import re
import shutil
import subprocess

import pytest
from cluster import PATIENCE, UNTIL_GO, await_scheduler, most_at_once
from sandbox import NODES
from support import SHEAF


def test_with_nothing_given_it_chooses_and_says_so(slurm):
    slurm.write("xdg/sheaf/sheaf.ini", "")
    tasks = slurm.tasks(*(f"echo {n}" for n in range(500)))
    done = slurm("run", tasks, "--executor", "slurm,partition=short",
                 env={"SQUEUE_STATES": "failed", "SQUEUE_NAMES": "other"})
    assert sorted(map(int, done.stdout.split())) == list(range(500))
    assert "-j 4 --overhead 30s --job-time 60s" in done.stderr
    assert set(slurm.submitted("Partition", "TimeLimit")) == {("short", "1:00")}
    assert slurm.calls() == 2  # the workers, and their standbys
    assert re.search(r"overhead .* seen.* 30.* assumed", slurm("status").stdout)


def test_of_several_partitions_one_that_has_the_time_is_enough(slurm):
    done = slurm("run", slurm.tasks("echo $SLURM_JOB_PARTITION"),
                 "-s", "executor.slurm.partition=short,main")
    assert "--job-time 4h" in done.stderr and done.stdout == "main\n"


@pytest.mark.parametrize("wrapper", [
    'date +"%F %T checked"; exec "$real" "$@"',
    'date +%Y%m%d; exec "$real" "$@"',
    'date +"%F %T checked"; shift; exec "$real" "$@"',  # without --parsable
    '"$real" "$@" >/dev/null',
])
def test_the_id_is_found_whatever_a_wrapper_of_sbatch_prints(slurm, wrapper):
    slurm.stand_in("sbatch", wrapper)
    tasks = slurm.graph(("a", "", 1, UNTIL_GO), ("b", "a", 1, "true"))
    slurm("run", tasks, "--clusterer", "none", "--detach")
    (parent, _), (_, dependency) = slurm.submitted("JobID", "Dependency")
    assert dependency == f"afterany:{parent}(unfulfilled)"


def test_requests_reach_slurm(slurm):
    tasks = slurm.tasks("runtime,cores,memory,command", "30m,2,1G,true", "20m,1,500M,true",
                        name="tasks.csv")
    slurm("run", tasks, "--clusterer", "whole", "--executor", "slurm,account=lab",
          "-s", "executor.slurm.extra=--comment 'two words'")
    assert slurm.submitted("TimeLimit", "NumCPUs", "MinMemory", "Account", "Comment") == [
        ("1:04:00", "2", "1G", "lab", "two words")]


def test_a_run_begun_locally_is_finished_on_slurm(slurm):
    tasks = slurm.graph(("a", "", 1, "echo a >> ran"), ("b", "a", 1, 'test "$SLURM_JOB_ID"'),
                        ("c", "b", 1, "echo c >> ran"))
    slurm("run", tasks, "--executor", "local", status=1)
    slurm("run", tasks)
    assert slurm.lines("ran") == ["a", "c"]


def test_a_copy_of_a_live_run_leaves_its_jobs_alone(slurm):
    tasks = slurm.tasks('echo x >> ran; test -z "$SLURM_JOB_ID" || sleep 100')
    slurm("run", tasks, "-d", "first", "--detach")
    slurm.await_lines("ran")
    shutil.copytree(slurm.dir / "first", slurm.dir / "copy")
    slurm("run", tasks, "-d", "copy", "--executor", "local")
    assert len(slurm.queue("running")) == 1


def test_two_thousand_jobs_make_two_arrays_under_one_throttle(slurm):
    tasks = slurm.tasks(*["echo x >> ran; sleep 100"] * 2000)
    slurm("run", tasks, "--clusterer", "none", "--dispatch", "fixed", "-j", 3, "--detach")
    slurm.await_lines("ran", 3)
    assert (slurm.calls(), len(slurm.queue()), len(slurm.queue("running"))) == (2, 2000, 3)
    slurm("cancel")
    assert not slurm.queue()
    assert len(slurm.lines("ran")) == 3


def test_small_limits_split_and_pace_the_arrays(own_slurm):
    slurm = own_slurm("MaxArraySize=4", "MaxJobCount=12", "MinJobAge=2")
    tasks = slurm.tasks(*["echo + >> log; sleep 0.3; echo - >> log"] * 14)
    done = slurm("run", tasks, "--clusterer", "none", "--dispatch", "fixed", "-j", 3)
    assert "submitted 11 " in done.stderr
    assert len(slurm.lines("log")) == 28 and most_at_once(slurm.lines("log")) <= 3


def test_a_limit_per_user_is_felt_for(slurm):
    # As where the limit is there, but cannot be read.
    slurm.stand_in("sbatch", """
        last=0; [[ $* =~ --array=0-([0-9]+) ]] && last=${BASH_REMATCH[1]}
        (($(squeue -h -r | wc -l) + last < 4)) && exec "$real" "$@"
        echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2; exit 1""")
    tasks = slurm.tasks(*(f"echo {n} >> ran" for n in range(9)))
    slurm("run", tasks, "--clusterer", "none", "--dispatch", "fixed")
    assert sorted(slurm.lines("ran")) == list("012345678")


@pytest.mark.parametrize("accepted", [True, False])
def test_a_time_out_of_sbatch_neither_loses_nor_doubles(slurm, accepted):
    slurm.stand_in("sbatch", f"""
        test -e timed-out && exec "$real" "$@"
        touch timed-out; {'"$real" "$@" >/dev/null' if accepted else ''}
        echo "sbatch: error: Socket timed out on send/recv operation" >&2
        exit 1""")
    tasks = slurm.graph(("a", "", 1, "echo a >> ran"), ("b", "a", 1, "echo b >> ran"))
    slurm("run", tasks, "--clusterer", "none")
    assert slurm.lines("ran") == ["a", "b"]
    assert slurm.calls() == 2


@pytest.mark.parametrize("option, message", [
    (["--executor", "slurm,partition=nowhere"], "Invalid partition name specified"),
    (["--memory", "1T", "--executor", "slurm,check_nodes=no"],
     "Requested node configuration is not available"),
])
def test_a_refusal_shows_slurms_words_and_is_not_repeated(slurm, option, message):
    slurm.stand_in("sbatch", 'echo x >> calls; exec "$real" "$@"')
    tasks = slurm.tasks("true")
    assert message in slurm("run", tasks, *option, status=2).stderr.splitlines()[-1]
    assert slurm.lines("calls") == ["x"]
    slurm("run", tasks, "--executor", "local")


@pytest.mark.parametrize("unseen, message", [
    ("/dispatch/", "cannot see or write to the run directory"),
    (f"-x {SHEAF}", f"cannot see the program {SHEAF}"),
])
def test_what_nodes_cannot_see_is_named(slurm, unseen, message):
    # The sandbox's nodes see everything, so spoil the path on its way to them.
    slurm.stand_in("sbatch", f"""sed 's|{unseen}|&unmounted/|' | "$real" "$@" """)
    assert message in slurm("run", slurm.tasks("true"), status=3).stderr
    assert slurm.calls() == 2  # it might have been one bad node
    assert message in slurm("status").stdout


def test_workers_that_never_start_are_not_replaced_for_ever(slurm):
    done = slurm("run", slurm.tasks("true"), "-s", "executor.slurm.setup=exit 0", status=3)
    assert "submitted 3 times" in done.stderr
    assert slurm.calls() == 3
    assert slurm.counts() == {"pending": 1}


def test_inside_an_allocation_each_node_gets_one_runner(slurm):
    # No task can end until six have started.
    meet = "echo $SLURMD_NODENAME >> ran; until test $(wc -l < ran) -ge 6; do sleep 0.1; done"
    tasks = slurm.tasks(*[meet] * 12)
    command = ["salloc", "-N3", "-n6", SHEAF, "run", tasks, "-j", "64", "--timeout", "60s"]
    subprocess.run(command, cwd=slurm.dir, env=slurm.env, check=True, timeout=PATIENCE)
    assert sorted(slurm.lines("ran")[:6]) == sorted(NODES * 2)
    assert slurm.calls() == 1
    assert slurm.counts() == {"done": 12}


def test_history_gives_runtimes_and_the_overhead(slurm):
    slurm.write("xdg/sheaf/sheaf.ini", "[plugins]\nexecutor = slurm\n")
    tasks = slurm.tasks(*["sleep 0.2"] * 6)
    slurm("run", tasks, "-d", "first")
    assert 0.2 < slurm.json("plan", tasks, "--history", "first")["predicted"]["makespan"] < 25


def test_a_sample_runs_first_and_is_kept(slurm):
    tasks = slurm.tasks(*(f"echo {n} >> ran" for n in range(40)))
    slurm("run", tasks, "--sample", 4)
    ran = list(map(int, slurm.lines("ran")))
    assert sorted(ran[:4]) == [5, 15, 25, 35] and sorted(ran) == list(range(40))
    assert slurm.submitted("TimeLimit")[-1] == ("2:00",)


def test_attaching_to_a_sample_goes_on_to_the_rest(slurm):
    tasks = slurm.tasks(*(f"echo {n} >> ran; {UNTIL_GO}" for n in range(9)))
    first = slurm.start("run", tasks, "--sample", 2)
    slurm.await_lines("ran", 2)
    first.terminate()
    assert "the jobs go on" in first.communicate(timeout=PATIENCE)[1]
    second = slurm.start("run", tasks, "--sample", 2)
    assert "attached" in second.stderr.readline()
    slurm.write("go", "")
    assert second.wait(PATIENCE) == 0
    assert sorted(slurm.lines("ran")) == list("012345678")


def test_a_run_stops_when_its_allocation_does(slurm):
    slurm.stand_in("squeue",
                   """[[ $* == *%L* ]] && echo "$SLURM_JOB_ID 0:03" || exec "$real" "$@" """)
    command = ["salloc", "-N2", SHEAF, "run", slurm.tasks("true", "sleep 100")]
    done = subprocess.run(command, cwd=slurm.dir, env=slurm.env, timeout=PATIENCE, text=True,
                          capture_output=True)
    assert done.returncode == 3 and "the allocation's time is up" in done.stderr
    assert slurm.counts() == {"done": 1, "pending": 1}


def test_another_cluster_does_not_take_live_jobs_for_dead(slurm, own_slurm):
    elsewhere = own_slurm()  # in the same directory
    tasks = slurm.tasks(f"echo x >> ran; {UNTIL_GO}")
    slurm("run", tasks, "--detach")
    slurm.await_lines("ran")
    assert "the jobs are on cluster sandbox" in elsewhere.error("run", tasks, status=3)
    assert elsewhere.counts() == {"running": 1}


def test_an_interrupt_ends_the_wait_for_a_silent_controller(slurm):
    slurm.stand_in("sbatch", "echo Unable to contact slurm controller >&2; exit 1")
    waiting = slurm.start("run", slurm.tasks("true"))
    assert any("does not answer; trying for 3m" in line for line in waiting.stderr)
    # Repeated, since one that comes between two waits is not noticed.
    await_scheduler(lambda: waiting.terminate() or waiting.poll() is not None)
    assert waiting.returncode == 143
