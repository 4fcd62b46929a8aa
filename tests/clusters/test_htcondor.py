"""What is particular to HTCondor. The pool forbids getenv, as many do."""

import pytest
from cluster import UNTIL_GO


@pytest.mark.parametrize("dispatch, managers", [("fixed", 1), ("pull", 0)])
def test_fixed_is_a_dag_and_pull_is_plain_jobs(htcondor, dispatch, managers):
    show = "grep -E '^(RequestCpus|MemoryProvisioned|Project|DAGManJobId) ' $_CONDOR_JOB_AD"
    tasks = htcondor.tasks("cores\tmemory\tcommand", f"2\t1G\t{show}", name="tasks.tsv")
    done = htcondor("run", tasks, "--dispatch", dispatch,
                    "-s", 'executor.htcondor.extra=priority = 1; +Project = "a;b"')
    ad = dict(line.split(" = ") for line in done.stdout.splitlines())
    assert (ad["RequestCpus"], ad["MemoryProvisioned"], ad["Project"]) == ("2", "1024", '"a;b"')
    assert ("DAGManJobId" in ad) == managers


def test_a_worker_that_cannot_submit_has_itself_started_again(htcondor):
    htcondor.script("cut/condor_submit", "echo Failed to connect >&2; exit 1")
    tasks = htcondor.tasks(*(f"sleep 1; echo {n} >> ran" for n in range(4)))
    htcondor("run", tasks, "--clusterer", "whole", "--job-time", "2.5s", "--detach",
             "-s", "executor.htcondor.setup=PATH=$PWD/cut:$PATH")
    assert htcondor.await_lines("ran", 4) == list("0123")
    htcondor.await_empty_queue()
    assert htcondor.counts() == {"done": 4}


@pytest.mark.parametrize("dispatch", ["fixed", "pull"])
@pytest.mark.parametrize("options, words", [
    (["-s", "executor.htcondor.requirements=(("], "Parse error"),
    (["-s", "executor.htcondor.check_nodes=no"], "50 cores are too many"),
])
def test_a_refusal_shows_htcondors_words(htcondor, dispatch, options, words):
    tasks = htcondor.tasks("cores,command", "1,true", "50,true", name="tasks.csv")
    done = htcondor("run", tasks, "--clusterer", "none", "--dispatch", dispatch, *options, status=2)
    assert words in done.stderr
    assert not htcondor.queue()


def test_a_batch_that_is_too_large_goes_in_parts(htcondor):
    tasks = htcondor.tasks(*[UNTIL_GO] * 10)
    said = htcondor("run", tasks, "--clusterer", "none", "-j", 10, "--detach").stderr
    assert "submitted 5 workers" in said and "no room for 5 more" in said


def test_a_limit_that_no_wait_can_lift_stops_the_run(htcondor):
    htcondor.stand_in("condor_submit", "echo would exceed MAX_JOBS_PER_OWNER >&2; exit 1")
    assert "MAX_JOBS_PER_OWNER" in htcondor("run", htcondor.tasks("true"), status=2).stderr


def test_a_job_that_no_machine_matches_is_reported(htcondor):
    htcondor.watch(htcondor.tasks("true"), "--cores", 40, "-s", "executor.htcondor.check_nodes=no")
    htcondor.await_said("waits: no match found")
    assert f"job {htcondor.queue()[0]} waits: no match found" in htcondor("status").stdout


def test_workers_are_told_apart_in_the_log_of_25_11(htcondor):
    htcondor.stand_in("condor_submit", """cd - >/dev/null
        sed -i 's/^submit_event_notes.*/submit_event_notes = [ JobBatchName = "w7" ]/' "$2"
        exec "$real" "$@" """)
    tasks = htcondor.tasks(*(f"echo {n} >> ran; {UNTIL_GO}" for n in range(3)))
    htcondor("run", tasks, "--clusterer", "none", "-j", 3, "--detach")
    htcondor.await_lines("ran", 3)
    [log] = htcondor.dir.glob(".sheaf/*/dispatch/*/scheduler/workers.log")
    assert log.read_text().splitlines()[1].strip() == '[ JobBatchName = "w7" ]'
    [first, *_] = htcondor.queue()
    htcondor.sandbox("condor_rm", first)
    assert sorted(htcondor.await_lines("ran", 4)[:3]) == list("012")
    htcondor.write("go", "")
    htcondor.await_empty_queue()
    assert (len(htcondor.lines("ran")), htcondor.counts()) == (4, {"done": 3})


def test_the_environment_is_not_on_show_and_leaves_out_an_enclosing_job(htcondor):
    outer = {"_CONDOR_JOB_AD": "/outer/.job.ad", "_CONDOR_SCRATCH_DIR": "/outer",
             "APPTAINER_CACHEDIR": "/outer/cache", "_CONDOR_AssignedGPUs": "outer",
             "CUDA_VISIBLE_DEVICES": "outer", "SLURM_JOB_ID": "outer", "TOKEN": "secret"}
    tasks = htcondor.tasks("env; ! grep secret $_CONDOR_JOB_AD")
    seen = htcondor("run", tasks, env=outer).stdout
    assert "TOKEN=secret\n" in seen and "outer" not in seen
