"""More memory for tasks that need it, on the stand-in, where a core comes with 256 MiB."""

import os
import re
import signal
import time

import pytest
from support.runs import counts, pids_in, ran, states, write_table

DISPATCHES = pytest.mark.parametrize("dispatch", ["fixed", "pull"])
GRANTED = "${SLURM_MEM_PER_NODE:-$((SLURM_MEM_PER_CPU * SLURM_CPUS_ON_NODE))}"
KILL_JOB = "kill -KILL $(cut -d' ' -f4 /proc/$PPID/stat); sleep 30"
# As the kernel would, once the task has used what it has.
KILL_TASK = "perl -e 'vec($x, $ENV{SHEAF_MEMORY}, 8) = 1; kill 9, $$'"


@pytest.fixture
def strict(sheaf, scheduler):
    sheaf.env["STAND_IN_KILLS_ARE_FOR_MEMORY"] = "yes"
    return scheduler


def needing(mib, name, kill=KILL_JOB):
    return f"echo {name}:{GRANTED} >> ran; test {GRANTED} -ge {mib} || {{ {kill}; }}"


def run(sheaf, scheduler, *flags, status=0):
    scheduler.open()
    return sheaf("run", "t.csv", "-s", "dispatch.poll=200ms", *flags, status=status)


def tries(sheaf):
    return sheaf.read("ran").split()


@DISPATCHES
def test_a_task_whose_job_is_killed_gets_twice_as_much_without_a_retry(sheaf, strict, dispatch):
    write_table(sheaf, ("hog", "", needing(1000, "hog")), ("child", "hog", needing(0, "child")))
    said = run(sheaf, strict, "--dispatch", dispatch, "--clusterer", "none").stderr
    assert tries(sheaf) == ["hog:256", "hog:512", "hog:1024", "child:256"]
    assert "task hog was killed for lack of memory at 256 MiB; trying again with 512 MiB" in said


def test_a_kill_that_reaches_the_worker_last_fails_no_task(sheaf, strict):
    write_table(sheaf, ("hog", "", needing(500, "hog", "echo $PPID > shepherd; sleep 30")))
    waiting = sheaf.start("run", "t.csv", "-s", "dispatch.poll=200ms")
    job = strict.start()
    os.kill(*pids_in(sheaf, "shepherd", 1), signal.SIGKILL)
    time.sleep(2.5)
    strict.kill(job)
    strict.open()
    assert waiting.wait(60) == 0
    assert tries(sheaf) == ["hog:256", "hog:512"]


def test_a_task_that_is_killed_alone_grows_too(sheaf, strict):
    write_table(sheaf, ("hog", "", needing(100, "hog", KILL_TASK)))
    run(sheaf, strict, "--memory", "64M")
    assert tries(sheaf) == ["hog:64", "hog:128"]


def test_it_grows_within_its_job_if_that_has_room(sheaf, strict):
    hog = f"echo $SHEAF_MEMORY >> ran; test $SHEAF_MEMORY -gt {64 << 20} || {KILL_TASK}"
    write_table(sheaf, ("hog", "", hog), ("b", "", "true"))
    run(sheaf, strict, "--memory", "64M", "--job-cores", 2, "--clusterer", "whole")
    assert tries(sheaf) == [str(64 << 20), str(128 << 20)]
    assert len(strict.jobs) == 1


@pytest.mark.parametrize("settings, expected", [
    ([], [256, 512, 1024, 2048]), (["run.memory_growth=1"], [256]),
    (["run.memory_growth=4", "run.max_memory=3G"], [256, 1024, 3072]),
    (["run.memory_growth=100"], [256, 25600, 65536]),  # the node's
    (["run.max_memory=4G"], [256, 512, 1024, 2048, 4096])])
def test_growth_has_bounds(sheaf, strict, settings, expected):
    write_table(sheaf, ("hog", "", needing(10**6, "hog")))
    said = run(sheaf, strict, *(f"--set={setting}" for setting in settings), status=1).stderr
    assert tries(sheaf) == [f"hog:{mib}" for mib in expected]
    assert "it gets no more" in said


def test_growth_ends_where_asking_for_more_gets_no_more(sheaf, strict):
    write_table(sheaf, ("hog", "", needing(300, "hog")))
    run(sheaf, strict, "-s", "executor.slurm.extra=--mem=100M", "--max-memory", "2G", status=1)
    assert tries(sheaf) == ["hog:100"] * 2


def test_a_resume_starts_from_what_was_learned(sheaf, strict):
    write_table(sheaf, ("hog", "", needing(1000, "hog")))
    run(sheaf, strict, "-s", "run.max_memory=512M", status=1)
    run(sheaf, strict)
    assert tries(sheaf) == ["hog:256", "hog:512", "hog:1024"]


def test_suspects_are_run_apart_and_no_neighbour_grows(sheaf, strict):
    everyone = "until test $(wc -l < ran) -ge 4; do sleep 0.02; done"
    neighbour = f"echo n:{GRANTED} >> ran; test -e killed || sleep 30"
    write_table(sheaf, ("n1", "", neighbour),
                ("hog", "", needing(2000, "hog", f"{everyone}; touch killed; {KILL_JOB}")),
                ("n2", "", neighbour), ("n3", "", neighbour))
    said = run(sheaf, strict, "--job-cores", 4, "--clusterer", "whole").stderr
    assert ran(sheaf) == {"n:1024": 6, "hog:1024": 2, "hog:2048": 1}
    assert re.findall(r"task (\w+) was killed", said) == ["hog"]


@pytest.mark.parametrize("attempts", [1, 3])
def test_a_task_that_kills_its_job_for_no_known_cause_fails_alone(sheaf, scheduler, attempts):
    neighbour = "sleep 0.6"
    write_table(sheaf, ("n1", "", neighbour), ("bad", "", f"sleep 0.2; {KILL_JOB}"),
                ("n2", "", neighbour))
    run(sheaf, scheduler, "--job-cores", 3, "--clusterer", "whole",
        "-s", f"dispatch.attempts={attempts}", status=1)
    assert states(sheaf) == {"n1": "done", "bad": "failed", "n2": "done"}
    assert not any("mem" in job.options for job in scheduler.jobs)


def test_a_kind_is_raised_once_most_of_it_needed_more(sheaf, strict):
    write_table(sheaf, *((n, "big", needing(500, "big")) for n in range(20)),
                *((f"s{n}", "small", needing(0, "small")) for n in range(5)),
                columns="id,kind,command")
    run(sheaf, strict, "-j", 1, "--clusterer", "whole")
    assert ran(sheaf) == {"big:256": 5, "big:512": 20, "small:256": 5}


def test_a_few_hungry_tasks_do_not_raise_their_kind(sheaf, strict):
    write_table(sheaf, *((n, "", needing(500 * (n % 4 == 3), n % 4 == 3)) for n in range(16)))
    run(sheaf, strict, "-j", 1, "--clusterer", "whole")
    assert ran(sheaf) == {"False:256": 12, "True:256": 4, "True:512": 4}

    write_table(sheaf, *((n, "", needing(500 * (n % 4 == 3), n % 4 == 3)) for n in range(17)))
    assert "--mem" not in sheaf("run", "t.csv", "--dry-run").stdout


def test_a_learned_peak_never_lowers_a_request(sheaf, scheduler):
    use = "perl -e 'vec($x, {} << 20, 8) = 1'"
    write_table(sheaf, ("a", "", use.format(140)))
    run(sheaf, scheduler)
    assert "--mem" not in sheaf("run", "t.csv", "--dry-run", "--rerun", "a").stdout
    assert "--mem=500M" in sheaf("run", "t.csv", "--dry-run", "--rerun", "a", "--memory",
                                 "500M").stdout


def test_a_worker_runs_no_more_than_it_has_memory_for(sheaf, scheduler):
    write_table(sheaf, *((n, "", "echo + >> ran; sleep 0.2; echo - >> ran") for n in range(3)))
    run(sheaf, scheduler, "--memory", "100M", "--clusterer", "whole",
        "-s", "executor.slurm.setup=export SLURM_CPUS_ON_NODE=8")
    assert tries(sheaf) == list("+-+-+-")


@pytest.mark.parametrize("detach", [[], ["--detach"]])
def test_a_task_that_nothing_can_hold_fails_alone_and_gets_no_job(sheaf, scheduler, detach):
    write_table(sheaf, ("huge", "", "1T", "true"), ("below", "huge", "", "true"),
                ("fine", "", "", "true"), columns="id,after,memory,command")
    assert "task huge cannot run: the task needs 1 core and 1 TiB" in \
        sheaf("run", "t.csv", "--dry-run").stderr
    said = run(sheaf, scheduler, *detach, status=None).stderr
    scheduler.drain()
    assert "task huge" in said and "no node offers in partition main, nor in any other" in said
    assert states(sheaf) == {"huge": "failed", "below": "blocked", "fine": "done"}

    run(sheaf, scheduler, status=1)
    assert counts(sheaf) == {"total": 3, "done": 1, "failed": 1, "blocked": 1}
    assert [job.options.get("mem") for job in scheduler.jobs] == [None]


def test_a_silent_task_that_has_given_signs_of_life_is_still_the_only_suspect(sheaf, strict):
    write_table(sheaf, ("hog", "", needing(512, "hog", kill=f"sleep 2.5; {KILL_JOB}")))
    strict.open()
    sheaf("run", "t.csv", "-s", "dispatch.poll=200ms", timeout=25)
    assert tries(sheaf) == ["hog:256", "hog:512"]
