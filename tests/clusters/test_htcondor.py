"""What is particular to HTCondor."""

import pytest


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


def test_a_refusal_shows_htcondors_words(htcondor):
    done = htcondor("run", htcondor.tasks("true"), "-s", "executor.htcondor.requirements=((",
                    status=2)
    assert "Parse error" in done.stderr
    assert not htcondor.queue()
