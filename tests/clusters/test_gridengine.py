"""The gridengine executor, on a real Grid Engine."""

import shlex

import pytest
import sandbox
from cluster import PATIENCE, UNTIL_GO, GridEngine, most_at_once, tidied
from support import ROOT, SHEAF


@pytest.fixture
def strict(tmp_path):
    with sandbox.gridengine("max_aj_tasks 2", "max_u_jobs 2") as running:
        with tidied(GridEngine(tmp_path, running)) as cluster:
            yield cluster


def submit_sheaf(cluster, flags, *args, first=""):
    """Run sheaf as a job, whose messages go to the file "said" and its status to "status"."""
    environment = [f"{name}={cluster.env[name]}" for name in ("PATH", "XDG_CONFIG_HOME")]
    command = shlex.join(["env", *environment, *map(str, (SHEAF, *args))])
    cluster.write("said", "")
    cluster.script("job.sh", f"trap : USR1 USR2\n{first}\n{command} 2>said\necho $? >status")
    return cluster.sandbox("qsub", "-terse", "-S", "/bin/bash", "-wd", cluster.dir, "-j", "y",
                           "-o", "/dev/null", *flags.split(), cluster.dir / "job.sh").strip()


def test_alike_workers_share_an_array_and_waiting_ones_are_counted(gridengine):
    tasks = gridengine.tasks(*[f"echo $JOB_ID >> ran; {UNTIL_GO}"] * 9)
    gridengine("run", tasks, "-c", ROOT / "conf/gridengine.ini", "--clusterer", "none", "--detach",
               "-s", "dispatch.poll=10m")
    [job] = set(gridengine.await_lines("ran", 6))
    gridengine.sandbox("qdel", f"{job}.8")
    shown = gridengine.afresh("status").stdout
    assert "6 running" in shown and "2 queued" in shown


def test_cores_come_from_a_parallel_environment_and_memory_is_per_slot(gridengine):
    tasks = gridengine.tasks("cores,memory,command", "2,1G,echo $PE $NSLOTS $(ulimit -v)",
                             name="tasks.csv")
    assert gridengine("run", tasks).stdout == f"smp 2 {1 << 20}\n"


def test_a_little_memory_is_enough_for_the_worker(gridengine):
    tasks = gridengine.tasks("memory,command", "10M,sleep 3; echo $NSLOTS", name="tasks.csv")
    gridengine("run", tasks, "--detach")
    gridengine.await_empty_queue()
    assert gridengine("logs").stdout == "1\n"
    assert [log.read_text() for log in gridengine.dir.glob(".sheaf/*/dispatch/*/logs/*")] == [""]


@pytest.mark.parametrize("flags, words", [
    (["--cores", 3], "no suitable queues"),
    (["--gpus", 1], 'unknown resource "gpu"'),
    (["--cores", 2, "-s", "executor.gridengine.pe=threads"], '"threads" does not exist'),
])
def test_what_could_never_run_is_refused(gridengine, flags, words):
    assert words in gridengine("run", gridengine.tasks("true"), *flags, status=2).stderr
    assert gridengine.queue() == []


def test_it_is_not_taken_for_pbs(gridengine):
    done = gridengine("run", gridengine.tasks("true"), "--executor", "pbs", status=3)
    assert "this qselect may be of another scheduler than pbs: SGE" in done.stderr


def test_a_setup_line_holds_no_directives(gridengine):
    setup = "executor.gridengine.setup=: '\n#$ -l no_such_resource=1\n'"
    assert gridengine("run", gridengine.tasks("echo ran"), "-s", setup).stdout == "ran\n"


@pytest.mark.parametrize("status", [99, 100])
def test_a_stray_status_neither_restarts_nor_holds_the_job(gridengine, status):
    setup = f"executor.gridengine.setup=echo $RESTARTED >> ran; exit {status}"
    done = gridengine("run", gridengine.tasks("true"), "-s", setup, "-s", "dispatch.attempts=1",
                      status=3)
    assert "did not start on node" in done.stderr
    assert gridengine.lines("ran") == ["0"] and gridengine.queue() == []


def test_where_nodes_may_not_submit_the_job_is_restarted(gridengine):
    gridengine.stand_in("qsub", 'mkdir submitted 2>/dev/null && exec "$real" "$@"\n'
                                'echo "denied: host is no submit host" >&2; exit 1')
    tasks = gridengine.tasks(*(f"echo $JOB_ID $RESTARTED >> ran; test -e {n} || "
                               f"{{ touch {n}; sleep 100; }}" for n in "ab"))
    gridengine("run", tasks, "--clusterer", "whole", "--job-time", "4s", "--detach")
    gridengine.await_empty_queue()
    jobs, restarted = zip(*map(str.split, gridengine.lines("ran")))
    assert len(set(jobs)) == 1 and (restarted[0], restarted[-1]) == ("0", "1")
    assert gridengine.counts() == {"done": 2}


def test_after_its_own_time_limit_a_successor_follows(gridengine):
    tasks = gridengine.tasks("echo $JOB_ID >> ran; mkdir tried || exit 0; sleep 100")
    gridengine.stand_in("qsub", 'mkdir first 2>/dev/null && exec "$real" "$@" -l h_rt=12\n'
                                'exec "$real" "$@"')
    gridengine("run", tasks, "--detach")
    assert len(set(gridengine.await_lines("ran", 2))) == 2
    gridengine.await_empty_queue()
    assert gridengine.counts() == {"done": 1}


def test_after_qdel_none_does(gridengine):
    gridengine("run", gridengine.tasks(f"echo x >> ran; {UNTIL_GO}"), "--detach")
    gridengine.await_lines("ran")
    gridengine.sandbox("qdel", *gridengine.queue())
    gridengine.await_empty_queue()
    assert gridengine.counts() == {"pending": 1} and gridengine.lines("ran") == ["x"]
    assert len(list(gridengine.dir.glob(".sheaf/*/dispatch/*/workers/*.gone"))) == 1


@pytest.mark.parametrize("extra, state", [("-h", "hqw"), ("-i /no/such/file", "Eqw")])
def test_a_job_that_waits_for_a_person_is_reported(gridengine, extra, state):
    gridengine.watch(gridengine.tasks("true"), "-s", f"executor.gridengine.extra={extra}")
    gridengine.await_said(f"is held: its state is {state}")
    gridengine.afresh("cancel")
    assert gridengine.queue() == []


def test_arrays_are_cut_to_the_sites_limits_and_the_rest_waits(strict):
    strict.sandbox("qconf", "-mattr", "queue", "h_rt", "48:00:00", "all.q")
    long = strict.tasks("runtime,command", "40h,true", name="long.csv")
    assert f"h_rt={48 * 3600}" in strict("run", long, "--dry-run").stdout
    strict.sandbox("qconf", "-mattr", "queue", "h_rt", "1:00:00", "all.q")
    tasks = strict.tasks(*[f"echo x >> ran; {UNTIL_GO}"] * 6)
    waiting = strict.watch(tasks, "--clusterer", "none")
    strict.await_said("the queue has no room")
    assert "--job-time 1h" in strict.read("said") and "allowed per user" in strict.read("said")
    strict.write("go", "")
    assert waiting.wait(PATIENCE) == 0 and len(strict.lines("ran")) == 6


@pytest.mark.parametrize("script", ['"$real" "$@" | head -n 8', "echo 'qstat: of another kind'",
                                    '"$real" "$@" | sed /tasks/d'])
def test_part_of_a_list_is_no_list(gridengine, script):
    tasks = gridengine.tasks(UNTIL_GO)
    gridengine("run", tasks, "--detach", "-s", "executor.gridengine.extra=-h")
    gridengine.stand_in("qstat", script)
    assert "cannot tell whether" in gridengine.error("run", tasks, "--fresh", status=3)


def test_in_a_parallel_job_each_host_gets_a_worker_with_its_slots(gridengine):
    tasks = gridengine.tasks(*[f"echo $JOB_ID $NSLOTS $(hostname) >> ran; {UNTIL_GO}"] * 8)
    job = submit_sheaf(gridengine, "-pe mpi 4", "run", tasks, "--clusterer", "none")
    first = gridengine.await_lines("ran", 4)
    assert sorted(map(first.count, set(first))) == [1, 1, 2] and gridengine.queue() == [job]
    assert "3 running" in gridengine.afresh("status").stdout
    gridengine.write("go", "")
    assert gridengine.await_lines("status") == ["0"]
    assert {tuple(line.split()[:2]) for line in gridengine.lines("ran")} == {(job, "1")}
    assert gridengine.counts() == {"done": 8}


def test_when_that_job_is_killed_the_run_resumes_at_once(gridengine):
    tasks = gridengine.tasks(*(f"exec 9>{n}; flock -n 9 && echo x >> ran && {UNTIL_GO}"
                               for n in range(2)))
    job = submit_sheaf(gridengine, "-pe mpi 2 -l h_rt=600", "run", tasks, "--clusterer", "none")
    gridengine.await_lines("ran", 2)
    gridengine.sandbox("qdel", job)
    gridengine.await_empty_queue()
    gridengine.start("run", tasks, "--executor", "local", "-j", 2)
    assert len(gridengine.await_lines("ran", 4)) == 4


def test_workers_stop_before_that_jobs_time_is_up(gridengine):
    submit_sheaf(gridengine, "-pe smp 2 -l h_rt=600", "run", gridengine.tasks("sleep 100"),
                 first='touch -d "595 seconds ago" "$PE_HOSTFILE"')
    assert gridengine.await_lines("status") == ["3"]
    assert "the allocation's time is up" in gridengine.read("said")
    assert gridengine.counts() == {"pending": 1}


def test_a_local_run_keeps_to_its_slots_and_heeds_the_warning(gridengine):
    tasks = gridengine.tasks(*["echo + >> log; sleep 0.5; echo - >> log"] * 2,
                             f"echo x >> ran; {UNTIL_GO}")
    job = submit_sheaf(gridengine, "-notify", "run", tasks, "--executor", "local")
    gridengine.await_lines("ran")
    gridengine.sandbox("qdel", job)
    assert gridengine.await_lines("status") == ["140"]
    assert most_at_once(gridengine.lines("log")) == 1
    assert gridengine.counts() == {"done": 2, "pending": 1}
