"""The rules of a strict Slurm with accounting: limits, refusals and reasons for waiting."""

import re
import shlex

import pytest
from cluster import PATIENCE, UNTIL_GO
from support import SHEAF

ALONE = ["--clusterer", "none", "--dispatch", "fixed"]


def options(**values):
    return [word for key, value in values.items()
            for word in ("-s", f"executor.slurm.{key}={value}")]


def minutes_granted(site, *args, **keywords):
    """Run a task with the default --job-time, and give the time that Slurm accepted."""
    tasks = site.tasks("squeue -h -j $SLURM_JOB_ID -o %l")
    shown = site("run", tasks, "--fresh", *args, **keywords).stdout
    *_, hours, minutes, _ = f"0:{shown}".split(":")
    return 60 * int(hours) + int(minutes)


def test_a_setup_line_that_fails_is_blamed(site):
    done = site("run", site.tasks("true"), *options(setup="false"), status=3)
    assert "setup line failed" in done.stderr


def test_the_default_time_fits_the_partition_and_its_qos_however_they_are_chosen(site):
    assert minutes_granted(site) == 10
    assert minutes_granted(site, *options(partition="long")) == 120
    assert minutes_granted(site, *options(partition="short", extra="-p long")) == 120
    assert minutes_granted(site, env={"SBATCH_PARTITION": "long"}) == 120


def test_the_default_time_fits_every_partition_that_can_refuse(site):
    endless = site.partition()
    assert minutes_granted(site, *options(partition=f"{endless},short")) == 10
    assert minutes_granted(site, *options(partition=f"{endless},long")) == 120


def test_the_first_to_set_a_limit_decides(site):
    plain, over = site.qos("MaxWall=50"), site.qos("MaxWall=150", "Flags=OverPartQOS")
    account = site.account("MaxWall=30", user=[f"QOS=normal,{plain},{over}"])
    preferring = site.account(user=[f"QOS=normal,{plain}", f"DefaultQOS={plain}"])
    endless = site.partition()
    assert minutes_granted(site, *options(partition=endless, account=account)) == 30
    assert minutes_granted(site, *options(partition=endless, account=preferring)) == 50
    assert minutes_granted(site, *options(partition="long", account=account, qos=plain)) == 120
    assert minutes_granted(site, *options(partition="long",
                                          extra=f"-A{account} --qos={over}")) == 150


def test_an_association_may_be_for_one_partition(site):
    account = site.account(user=["MaxWall=7"], partition="whole")
    assert minutes_granted(site, *options(account=account, partition="whole")) == 7
    assert minutes_granted(site, *options(account=account)) == 10


def test_a_limit_on_cpu_minutes_is_shared_among_the_cores(site):
    account = site.account("MaxTRESMins=cpu=20")
    assert minutes_granted(site, "--cores", 4, *options(account=account)) == 5


def test_the_default_slots_fit_limits_on_cpus_and_jobs(site):
    def slots(account, *args):
        summary = site("plan", site.tasks("true"), *args, *options(account=account)).stdout
        return int(re.search(r"slots +(\d+)", summary)[1])

    beneath = site.account(f"Parent={site.account('GrpTRES=cpu=8')}")
    assert (slots("project"), slots(beneath), slots(beneath, "--job-cores", 4)) == (12, 8, 2)
    few = site.account(user=["MaxJobs=2"])
    assert (slots(few), slots(few, "--job-cores", 4)) == (2, 2)


def test_a_dry_run_and_a_real_one_agree_on_the_room_and_the_rest_follows(site):
    account = site.account(user=["MaxSubmitJobs=4"])
    site.sandbox("sbatch", "--hold", "-A", account, "--wrap", "true")
    command = ["run", site.tasks(*["true"] * 7), *ALONE, "-j", 7, *options(account=account)]
    shown = site(*command, "--dry-run").stdout
    assert "'--array=0-2'" in shown and "# 3 workers at first" in shown
    assert "submitted 3 workers" in site(*command).stderr
    assert site.counts() == {"done": 7}


@pytest.mark.parametrize("limit", ["own", "group", "unreadable"])
def test_a_limit_of_no_jobs_stops_the_run_with_slurms_words(site, limit):
    if limit == "group":
        account = site.account(f"Parent={site.account('GrpSubmitJobs=0')}")
    else:
        account = site.account(user=["MaxSubmitJobs=0"])
    if limit == "unreadable":
        site.stand_in("sacctmgr", "echo Access denied >&2; exit 1")
    else:
        site.sandbox("sbatch", "--hold", "--wrap", "true")  # its end would not help
    done = site("run", site.tasks("true", "true"), *ALONE, *options(account=account), status=2)
    words = "AssocGrpSubmitJobsLimit" if limit == "group" else "AssocMaxSubmitJobLimit"
    assert words in done.stderr.splitlines()[-1]


def test_a_queue_that_is_only_full_is_waited_for(site):
    account = site.account(user=["MaxSubmitJobs=1"])
    other = site.sandbox("sbatch", "--parsable", "--hold", "-A", account, "--wrap", "true")
    waiting = site.watch(site.tasks("true"), *options(account=account))
    site.await_said("AssocMaxSubmitJobLimit")
    site.sandbox("scancel", other.strip())
    assert waiting.wait(PATIENCE) == 0


@pytest.mark.parametrize("limit, told", [
    ("MaxTRESPerJob=cpu=2", "is held: QOSMaxCpuPerJobLimit"),
    ("MinTRESPerJob=cpu=8", "is held: QOSMinCpuNotSatisfied"),
    ("GrpTRESMins=cpu=0", "waits: QOSGrpCPUMinutesLimit"),
    (None, "waits: PartitionDown"),
])
def test_a_wait_that_is_not_the_ordinary_queue_is_explained(site, limit, told):
    partition = site.partition(f"QOS={site.qos(limit)}" if limit else "State=DOWN")
    site.watch(site.tasks("true"), "--cores", 4, *options(partition=partition))
    site.await_said(told)
    [job] = site.queue()
    assert f"job {job} {told}" in site.read("said")
    assert f"job {job} {told}" in site("status").stdout


def test_the_ordinary_queue_needs_no_explaining(site):
    tasks = site.tasks(*[f"echo >> ran; {UNTIL_GO}"] * 5)
    site("run", tasks, *ALONE, "-j", 4, "--cores", 4, "--detach")
    site.await_lines("ran", 3)
    status = site("status").stdout
    assert "3 running, 2 queued" in status and "waits" not in status


def test_nothing_of_an_enclosing_job_reaches_the_tasks_of_a_new_one(site):
    inner = shlex.join(map(str, [
        SHEAF, "run", site.tasks("env -0 > inner"), "--memory", "100M",
        *options(allocation="ignore")]))
    site.script("outer.sh", f"""
        srun --cpu-bind=none bash -c 'export TMPDIR=$PWD/job$SLURM_JOB_ID; env -0 > outer; {inner}'
        echo $? > status""")
    site.sandbox("env", f"XDG_CONFIG_HOME={site.dir}/xdg", "MINE=kept", "sbatch", "-D", site.dir,
                 "--array=7", "--mem-per-cpu=300", "--gres=gpu:1", "-p", "gpu",
                 site.dir / "outer.sh")
    assert site.await_lines("status") == ["0"]
    outer, inner = ({entry.partition("=")[0]: entry for entry in site.read(name).split("\0")}
                    for name in ("outer", "inner"))
    for name in ("SLURM_ARRAY_TASK_ID", "SLURM_MEM_PER_CPU", "SLURM_CPU_BIND", "SLURM_STEP_ID",
                 "SLURM_SRUN_COMM_PORT", "SLURM_JOB_GPUS", "CUDA_VISIBLE_DEVICES", "TMPDIR"):
        assert outer[name] != inner.get(name)
    assert (inner["MINE"], inner["SLURM_CONF"]) == ("MINE=kept", outer["SLURM_CONF"])


def test_a_node_that_cannot_open_the_jobs_stderr_is_said_not_to_see_the_directory(site):
    site.stand_in("sbatch", 'exec "$real" "${@/--error=/--error=/dev/null}"')
    said = site("run", site.tasks("true"), status=3).stderr
    assert "cannot see or write to the run directory" in said
