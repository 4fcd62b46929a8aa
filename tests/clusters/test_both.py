"""What holds on both Slurm and HTCondor, beyond test_behaviour.py."""

import time

import pytest
from cluster import PATIENCE, UNTIL_GO, await_scheduler, most_at_once
from support.pipelines import add_sample, reasons, variants

DISPATCHES = pytest.mark.parametrize("dispatch", ["fixed", "pull"])


def test_a_finished_run_is_folded_into_a_snapshot(cluster):
    cluster.tasks("echo a", "echo b", name="tasks.txt")
    cluster("run", "tasks.txt", "-j", 1, "-d", "r")
    assert len(list((cluster.dir / "r").glob("snapshot.*"))) == 2
    assert not any((cluster.dir / "r/journals").iterdir())
    assert cluster("logs", "-d", "r").stdout == "a\nb\n"


@DISPATCHES
def test_slots_cap_the_jobs_at_once(cluster, dispatch):
    # Their unlike runtimes call for separate arrays.
    rows = [(n, "", 1000 if n % 2 else 1, f"echo + >> log; sleep 1.{n}; echo - >> log")
            for n in range(6)]
    cluster("run", cluster.graph(*rows), "--dispatch", dispatch, "--clusterer", "none", "-j", 2)
    assert most_at_once(cluster.lines("log")) <= 2
    assert cluster.counts() == {"done": 6}


def test_an_edit_is_refused_while_workers_live(cluster):
    cluster("run", cluster.tasks(UNTIL_GO), "--detach")
    assert "sheaf cancel" in cluster.error("run", cluster.tasks("true"), status=3)
    assert "sheaf cancel" in cluster.error("run", cluster.tasks(UNTIL_GO), "--fresh", status=3)


def test_a_task_that_never_fits_fails_alone(cluster):
    tasks = cluster.tasks("echo try >> ran; sleep 120", "echo behind")
    done = cluster("run", tasks, "--clusterer", "whole", "--job-time", "2s", status=1)
    assert cluster.lines("ran") == ["try"] * 3
    assert done.stdout == "behind\n"
    assert "task 1 " in done.stderr and "time limit of 2" in done.stderr
    assert cluster.counts() == {"done": 1, "failed": 1}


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
