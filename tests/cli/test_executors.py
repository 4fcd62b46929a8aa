"""What executors do with no scheduler at hand: options, previews, and a job around a local run."""

import os
import signal
import socket
from pathlib import Path

import pytest
from support import FIXTURES, wait_for

HERE = socket.gethostname()
NO_SCHEDULER = {"PATH": str(FIXTURES)}
GRID_ENGINE = {"JOB_ID": "7", "SGE_JOB_SPOOL_DIR": "/spool"}


def slots(sheaf, environment):
    """As many tasks of a second as there are slots end within that second."""
    plan = sheaf.json("plan", "1:5040", "--from", "range", "--runtime", 1, "--clusterer", "none",
                      env=environment)
    return round(5040 / plan["predicted"]["makespan"])


@pytest.mark.parametrize("environment", [
    GRID_ENGINE | {"NSLOTS": "1"},
    GRID_ENGINE | {"NSLOTS": "9", "PE_HOSTFILE": "hosts"},
    {"PBS_JOBID": "7.pbs", "NCPUS": "1"},
    {"LSB_JOBID": "7", "LSB_MCPU_HOSTS": f"{HERE}x 8 {HERE} 1 "},
    {"LSB_JOBID": "7", "LSB_DJOB_NUMPROC": "1"},
], ids=["Grid Engine", "its hosts", "PBS", "LSF's hosts", "LSF"])
def test_a_local_run_keeps_to_the_cores_of_its_job(sheaf, environment):
    sheaf.write("hosts", f"{HERE}x 8 all.q@x UNDEFINED\n{HERE}.example 1 all.q@y UNDEFINED\n")
    assert slots(sheaf, environment) == 1


def test_but_not_to_a_stray_variable_nor_to_more_than_there_are(sheaf):
    usual = slots(sheaf, {})
    assert slots(sheaf, {"NSLOTS": "1", "NCPUS": "1", "JOB_ID": "7"}) == usual
    assert slots(sheaf, {"PBS_JOBID": "7.pbs", "NCPUS": "9999"}) == usual


@pytest.mark.parametrize("given, flags, expected", [
    ("8", [], "1"), ("8", ["-s", "executor.local.setup=true"], "1"), ("3", [], "3"),
    ("8", ["-s", "executor.local.setup=export OMP_NUM_THREADS=8"], "8"),
], ids=["PBS's", "with a setup line", "the user's", "the setup line's"])
def test_in_a_pbs_job_a_task_has_threads_for_its_own_cores(sheaf, given, flags, expected):
    sheaf.write("tasks.txt", "echo $OMP_NUM_THREADS\n")
    job = {"PBS_JOBID": "7.pbs", "NCPUS": "8", "OMP_NUM_THREADS": given}
    assert sheaf("run", "tasks.txt", *flags, env=job).stdout == f"{expected}\n"


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGUSR2])
def test_a_warning_that_reaches_the_task_too_leaves_it_pending(sheaf, number):
    sheaf.write("tasks.txt", "echo $$ > new; mv new pid; exec sleep 100\n")
    run = sheaf.start("run", "tasks.txt", env={"LSB_JOBID": "7", "LSB_DJOB_NUMPROC": "1"})
    wait_for((sheaf.dir / "pid").exists)
    task = int(sheaf.read("pid"))
    run.send_signal(signal.SIGSTOP)
    os.kill(task, number)
    wait_for(lambda: not Path(f"/proc/{task}").exists())
    run.send_signal(number)
    run.send_signal(signal.SIGCONT)
    assert run.wait(30) == 128 + number
    assert sheaf.json("status")["tasks"]["pending"] == 1


@pytest.mark.parametrize("choice, words", [
    ("ssh", "needs hosts: --executor ssh,hosts=a:b:c"),
    ("ssh,hosts=a::b", '"" is not the name of a host'),
    ("ssh,hosts=-v", '"-v" is not the name of a host'),
    ("ssh,hosts=a$(b)", '"a$(b)" is not the name of a host'),
    ("ssh,hosts=a:22", "give a port in ~/.ssh/config"),
    ("ssh,hosts=a:b:a", '"a" is named twice'),
    ("ssh,hosts=" + "a" * 64, "is too long"),
    ("ssh,hosts=@bad", 'bad:2: "many" is not a number of cores'),
    ("ssh,hosts=@port", 'port:3: "b:22" is not the name of a host; an @FILE has lines of HOST'),
    ("ssh,hosts=4/a", '"4/a" is not the name of a host; an @FILE has lines of HOST [CORES]'),
    ("ssh,hosts=@empty", "empty: it names no host"),
    ("ssh,hosts=@missing", "missing"),
    ("ssh,hosts=a,lease=1s", "must be from 3 to 50 seconds"),
    ("ssh,hosts=a,lease=51s", "must be from 3 to 50 seconds"),
    ("pbs,extra=-N mine", "cannot hold -N, which sheaf relies on"),
    ("pbs,extra=-Nmine", "cannot hold -Nmine"),
    ("pbs,queue=workq@other", "cannot name a server; set PBS_SERVER"),
    ("gridengine,extra=-clear", "cannot hold -clear"),
    ("gridengine,extra=-l a=$b", "must be plain words"),
])
def test_bad_options_are_refused(sheaf, choice, words):
    sheaf.write("tasks.txt", "true\n")
    sheaf.write("bad", "a 2\nb many\n")
    sheaf.write("port", "ssh://me@a:22 2\nfe80::1\nb:22\n")
    sheaf.write("empty", "# none\n")
    assert words in sheaf.error("run", "tasks.txt", "--executor", choice, env=NO_SCHEDULER)


@pytest.mark.parametrize("executor, request_", [
    ("gridengine,queue=q,project=p", "-t 1-1 -pe smp 2 -l h_rt=4560 -l h_vmem=1536M -l gpu=1 "
                                     "-q q -P p"),
    ("gridengine,memory_per=job,memory_resource=mem_free", "-l mem_free=3072M"),
    ("pbs,chunk=model=bro,account=a,extra=-m n",
     "-l select=1:ncpus=2:mem=3072mb:ngpus=1:model=bro -l walltime=4560 -A a -m n"),
])
def test_a_dry_run_shows_the_request(sheaf, executor, request_):
    sheaf.write("t.csv", "cores,memory,gpus,runtime,command\n2,3G,1,1h,true\n")
    done = sheaf("run", "t.csv", "--executor", executor, "--overhead", 0, "--dry-run",
                 env=NO_SCHEDULER)
    assert request_ in done.stdout.replace("'", "")


def test_an_executor_may_offer_only_pull(sheaf):
    command = ["run", "1:9", "--from", "range", "--command", "true {}", "--runtime", "1m",
               "--executor", "pbs", "--dry-run"]
    assert "has no fixed dispatch" in sheaf.error(*command, "--dispatch", "fixed", env=NO_SCHEDULER)
    assert "fixed, which this executor does not offer" in sheaf(*command, env=NO_SCHEDULER).stdout
