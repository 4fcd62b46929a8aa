"""What holds on every scheduler."""

import signal
import time

import pytest
from cluster import PATIENCE, UNTIL_GO, await_scheduler, most_at_once
from support import BUILD, wait_for
from support.pipelines import add_sample, reasons, variants

DISPATCHES = pytest.mark.parametrize("dispatch", ["fixed", "pull"])


@DISPATCHES
def test_text_stays_text_in_an_odd_directory(cluster, dispatch):
    name = "my run (1) 100% $(x) 'q\" %j"
    cluster.tasks("""printf '%s\\n' "a b" 'c"d' '$HOME'""", 'echo "$ODD"', 'basename "$PWD"',
                  name=f"{name}/tasks.txt")
    done = cluster("run", "tasks.txt", "-k", "--dispatch", dispatch, "-j", 1,
                   cwd=cluster.dir / name, env={"ODD": "x;y, 'z'"})
    assert done.stdout.splitlines() == ["a b", 'c"d', "$HOME", "x;y, 'z'", name]


def test_a_finished_run_is_folded_into_a_snapshot(cluster):
    cluster.tasks("echo a", "echo b", name="tasks.txt")
    cluster("run", "tasks.txt", "-j", 1, "-d", "r")
    assert len(list((cluster.dir / "r").glob("snapshot.*"))) == 2
    assert not any((cluster.dir / "r/journals").iterdir())
    assert cluster("logs", "-d", "r").stdout == "a\nb\n"


@DISPATCHES
def test_a_failure_costs_only_its_descendants(cluster, dispatch):
    tasks = cluster.graph(("a", "", 1, "echo a >> ran"), ("b", "", 1, "echo b >> ran; test -e ok"),
                          ("c", "a", 1, "echo c >> ran"), ("d", "b", 1, "echo d >> ran"))
    command = ["run", tasks, "--dispatch", dispatch, "--clusterer", "horizontal,num=1"]
    cluster(*command, status=1)
    assert cluster.lines("ran") == ["a", "b", "c"]
    assert cluster.counts() == {"done": 2, "failed": 1, "blocked": 1}
    cluster.write("ok", "")
    cluster(*command)
    assert cluster.lines("ran")[3:] == ["b", "d"]
    cluster.await_empty_queue()


@DISPATCHES
def test_slots_cap_the_jobs_at_once(cluster, dispatch):
    # Their unlike runtimes call for separate arrays.
    rows = [(n, "", 1000 if n % 2 else 1, f"echo + >> log; sleep 1.{n}; echo - >> log")
            for n in range(6)]
    cluster("run", cluster.graph(*rows), "--dispatch", dispatch, "--clusterer", "none", "-j", 2)
    assert most_at_once(cluster.lines("log")) <= 2
    assert cluster.counts() == {"done": 6}


def test_jobs_outlive_the_submitter_and_a_second_run_attaches(cluster):
    tasks = cluster.tasks(f"echo started; echo once >> ran; {UNTIL_GO}; echo finished")
    first = cluster.start("run", tasks)
    cluster.await_lines("ran")
    first.kill()
    first.wait()
    wait_for(lambda: "started" in cluster("logs").stdout)
    assert cluster.counts() == {"running": 1}

    assert "attached" in cluster("run", tasks, "--detach").stderr
    second = cluster.start("run", tasks, "--executor", "local")
    assert "attached" in second.stderr.readline()
    cluster.write("go", "")
    assert second.communicate(timeout=PATIENCE)[0] == "started\nfinished\n"
    assert second.returncode == 0
    assert cluster.lines("ran") == ["once"]


def test_an_edit_is_refused_while_workers_live(cluster):
    cluster("run", cluster.tasks(UNTIL_GO), "--detach")
    assert "sheaf cancel" in cluster.error("run", cluster.tasks("true"), status=3)
    assert "sheaf cancel" in cluster.error("run", cluster.tasks(UNTIL_GO), "--fresh", status=3)


@DISPATCHES
def test_cancel_removes_every_job_and_the_run_resumes(cluster, dispatch):
    rows = [(n, "", 1, f"echo {n} >> ran; {UNTIL_GO}") for n in range(8)]
    tasks = cluster.graph(*rows, ("last", "0", 1, "true"))
    waiting = cluster.start("run", tasks, "--dispatch", dispatch, "--clusterer", "none", "-j", 8)
    cluster.await_lines("ran")
    cluster("cancel")
    assert waiting.wait(PATIENCE) == 128 + signal.SIGTERM
    cluster.await_empty_queue()
    assert cluster.counts() == {"pending": 9}
    cluster.write("go", "")
    cluster("run", tasks, "--executor", "local")
    assert cluster.counts() == {"done": 9}


@DISPATCHES
def test_work_past_the_time_limit_gets_new_workers_unattended(cluster, dispatch):
    tasks = cluster.tasks(*(f"sleep 1; echo {n} >> ran" for n in range(5)))
    cluster("run", tasks, "--dispatch", dispatch, "--clusterer", "whole", "--job-time", "2.5s",
            "--detach")
    cluster.await_lines("ran", 5)
    cluster.await_empty_queue()
    assert cluster.lines("ran") == list("01234")
    assert cluster.counts() == {"done": 5}


def test_a_task_that_never_fits_fails_alone(cluster):
    tasks = cluster.tasks("echo try >> ran; sleep 120", "echo behind")
    done = cluster("run", tasks, "--clusterer", "whole", "--job-time", "2s", status=1)
    assert cluster.lines("ran") == ["try"] * 3
    assert done.stdout == "behind\n"
    assert "task 1 " in done.stderr and "time limit of 2" in done.stderr
    assert cluster.counts() == {"done": 1, "failed": 1}


def test_the_setup_line_prepares_tasks_and_its_failure_is_shown(cluster):
    key = f"executor.{cluster.executor}.setup"
    tasks = cluster.tasks("test -e tasks.txt && echo $LOADED")
    failed = cluster("run", tasks, "-s", f"{key}=echo no such module; false", status=3)
    assert "setup line failed: no such module" in failed.stderr
    assert cluster("run", tasks, "-s", f"{key}=export LOADED=yes; cd /").stdout == "yes\n"


@DISPATCHES
def test_setup_sees_the_submitters_environment_and_its_functions_reach_tasks(cluster, dispatch):
    environment = {"BASH_FUNC_module%%": '() { export LOADED="$2 $ODD"; }', "ODD": "a;'b\n$(c)",
                   "OMP_NUM_THREADS": "7"}
    tasks = cluster.tasks("greet you", 'module load y; echo "$LOADED $OMP_NUM_THREADS"')
    setup = 'module load x; greet() { echo "hello $1 $LOADED"; }'
    done = cluster("run", tasks, "-k", "-j", 1, "--dispatch", dispatch,
                   "-s", f"executor.{cluster.executor}.setup={setup}", env=environment)
    assert done.stdout == "hello you x a;'b\n$(c)\ny a;'b\n$(c) 7\n"


def test_run_and_status_give_the_jobs_id(cluster):
    said = cluster("run", cluster.tasks(UNTIL_GO), "--detach").stderr
    [job] = cluster.queue()
    assert f"sheaf: job {job}\n" in said
    assert f"\njob {job}\n" in cluster("status").stdout


def test_a_held_job_is_reported_with_its_reason(cluster):
    extra, reason, release = {
        "slurm": ("--hold", "JobHeld", ["scontrol", "release"]),
        "htcondor": ("hold = true", "submitted on hold", ["condor_release"]),
    }[cluster.executor]
    waiting = cluster.watch(cluster.tasks("true"), "-s",
                            f"executor.{cluster.executor}.extra={extra}")
    cluster.await_said("is held")
    assert reason in cluster.read("said")
    assert reason in cluster("status").stdout
    cluster.sandbox(*release, *cluster.queue())
    assert waiting.wait(PATIENCE) == 0


def test_a_requeued_job_takes_up_its_own_work(cluster):
    tasks = cluster.tasks("echo 1 >> ran", f"echo 2 >> ran; {UNTIL_GO}")
    cluster("run", tasks, "--clusterer", "whole", "--detach")
    cluster.await_lines("ran", 2)
    [job] = cluster.queue()
    if cluster.executor == "slurm":
        cluster.sandbox("scontrol", "requeue", job)
        await_scheduler(lambda: cluster.queue("pending"))
        # Slurm kills a job that starts again in the second in which its credential was revoked.
        time.sleep(2)
        cluster.sandbox("scontrol", "update", f"job={job}", "StartTime=now")
    else:
        cluster.sandbox("condor_vacate_job", job)
    assert cluster.await_lines("ran", 3) == ["1", "2", "2"]
    assert cluster.queue() == [job]
    cluster.write("go", "")
    cluster.await_empty_queue()
    assert cluster.counts() == {"done": 2}


def test_a_worker_fills_its_cores(cluster):
    meet = "touch {0}; until test -e {1}; do sleep 0.1; done"
    tasks = cluster.tasks(meet.format("a", "b"), meet.format("b", "a"))
    cluster("run", tasks, "-j", 1, "--job-cores", 2, "--timeout", "20s")


def test_fail_fast_stops_every_worker(cluster):
    tasks = cluster.tasks("touch up; sleep 100", "until test -e up; do sleep 0.1; done; false")
    cluster("run", tasks, "--clusterer", "none", "-s", "run.fail_fast=yes", status=1, timeout=90)
    assert cluster.counts() == {"failed": 1, "pending": 1}
    cluster.await_empty_queue()


def test_the_executor_passes_the_conformance_checks(cluster):
    plugin = BUILD / f"built-plugins/executor/{cluster.executor}.so"
    # Its scratch directory is private, so it must run as whoever runs the jobs.
    user = (cluster.sandbox.dir / ("work" if cluster.executor == "htcondor" else "")).stat().st_uid
    done = cluster("plugins", "check", plugin, "--submit", env={"TMPDIR": str(cluster.dir)},
                   status=None, user=user)
    assert done.returncode == 0 and "0 skipped" in done.stdout, done.stdout


def test_the_pipeline_of_the_manual(cluster):
    add_sample(cluster, "s1", 500)
    add_sample(cluster, "s2", 900)
    cluster.dir.chmod(0o777)
    cluster("run", "variants.steps", "-q")
    assert variants(cluster)["chr1"] == [500, 900]
    add_sample(cluster, "s1", 700)
    assert reasons(cluster, "variants.steps").keys() & {"align.s1", "align.s2"} == {"align.s1"}
    cluster("run", "variants.steps", "-q")
    assert variants(cluster)["chr1"] == [700, 900]
