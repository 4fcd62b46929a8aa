"""Memory, partitions and real nodes. The site's have 2 cores of 2 threads, and 4 GiB."""

import re

import pytest
from cluster import most_at_once
from support import SHEAF

WATCHED = "echo + >> log; sleep 1.5; echo - >> log"


def holding(mib):
    return f"perl -e 'vec($x, {mib} << 20, 8) = 1; sleep 3'"


def test_three_of_sixty_need_more_and_the_others_jobs_stay_small(site):
    note = "echo {} ${{SLURM_MEM_PER_NODE:-default}} >> ran"
    tasks = site.tasks(*(f"{holding(1536)}; {note.format('big')}" if n % 20 == 7
                         else f"perl -e 'select $x, $x, $x, 0.3'; {note.format('small')}"
                         for n in range(60)))
    said = site("run", tasks, timeout=240).stderr
    assert sorted(site.lines("ran")) == ["big 2048"] * 3 + ["small default"] * 57
    assert said.count("at 1 GiB; trying again with 2 GiB") == 3


def test_tasks_that_fit_only_alone_are_soon_run_so(site):
    tasks = site.tasks(*["perl -e 'vec($x, 600 << 20, 8) = 1; sleep 1.5'"] * 12)
    site("run", tasks, "-j", 1, "--clusterer", "whole", timeout=240)
    assert 1 <= site.submitted("State").count(("FAILED",)) <= 3


def test_memory_grows_no_further_than_the_qos_allows(site):
    qos = site.qos("MaxTRESPerJob=mem=150M")
    account = site.account(f"QOS={qos}")
    said = site("run", site.tasks(holding(300)), "--memory", "100M", "--executor",
                f"slurm,account={account},qos={qos}", status=1).stderr
    assert "trying again with 150 MiB" in said and "it gets no more" in said


def test_the_default_time_allows_for_the_threads_that_are_charged(site):
    qos = site.qos("MaxTRESMins=cpu=6")
    account = site.account(f"QOS={qos}")
    site("run", site.tasks("true"), "--executor", f"slurm,account={account},qos={qos}")
    assert site.submitted("TimeLimit") == [("3:00",)]


def test_what_a_node_keeps_for_itself_is_not_asked_for(site):
    site.stand_in("scontrol", """"$real" "$@" |
        sed 's/CPUEfctv=4/CPUEfctv=2/; s/ RealMemory=4096/& MemSpecLimit=256/'""")
    shown = site("run", site.tasks("true"), "--executor", "slurm,partition=whole", "--memory",
                 "100M", "--dry-run").stdout
    assert "--cpus-per-task=2" in shown and "--mem=3840M" in shown


def test_whole_nodes_beside_another_site_get_no_more_workers_than_they_need(site):
    tasks = site.tasks("site,runtime,command", ",1,true", *["w,1,true"] * 8, name="tasks.csv")
    shown = site("run", tasks, "-s", "site.w.partition=whole", "--clusterer", "none",
                 "--dry-run").stdout
    assert "# 3 workers at first" in shown


def test_htcondor_holds_a_job_for_its_memory_and_a_larger_one_follows(htcondor):
    tasks = htcondor.tasks(f"test $SHEAF_MEMORY -ge {256 << 20} || sleep 100")
    said = htcondor("run", tasks, "-s", "executor.htcondor.extra=+Hungry = true").stderr
    assert "at 128 MiB; trying again with 256 MiB" in said
    htcondor.await_empty_queue()


@pytest.mark.parametrize("dispatch", ["fixed", "pull"])
def test_one_run_spans_partitions(site, dispatch):
    site.write("sites.ini", "[kind.train]\ngpus = 1\nsite = gpu\n[kind.sum]\nsite = long\n"
                            "[site.gpu]\npartition = gpu\nsetup = export LOADED=cuda\n"
                            "[site.long]\npartition = long\n")
    show = "echo $SHEAF_TASK_ID $SLURM_JOB_PARTITION $LOADED"
    tasks = site.tasks("id,after,kind,command", f"a,,prepare,{show}", f"b,a,train,{show}",
                       f"c,b,sum,{show}", name="tasks.csv")
    done = site("run", tasks, "-c", "sites.ini", "--dispatch", dispatch)
    assert done.stdout == "a short\nb gpu cuda\nc long\n"
    assert dict(site.submitted("Partition", "TimeLimit")) == {
        "short": "10:00", "gpu": "2:00:00", "long": "2:00:00"}


def test_a_task_that_its_partition_cannot_hold_names_those_that_could(site):
    small = site.partition("MaxMemPerNode=1024")
    tasks = site.tasks("id,memory,command", "big,2G,true", "fine,100M,true", name="tasks.csv")
    said = site("run", tasks, "--executor", f"slurm,partition={small}", status=1).stderr
    assert f"in partition {small}; these partitions could hold it: short, long" in said
    assert site.counts() == {"done": 1, "failed": 1} and site.calls() == 1


@pytest.mark.parametrize("choice", ["partition=whole", "extra=--exclusive"])
def test_whole_nodes_are_planned_for_counted_and_filled(site, choice):
    command = ["run", site.tasks(*[WATCHED] * 8), "--executor", f"slurm,{choice}", "--memory",
               "200M", "--job-time", "6m"]
    shown = site(*command, "--dry-run").stdout
    [(workers, hours)] = re.findall(r"(\d+) workers? at first.* ([\d.]+) core-hours", shown)
    assert int(workers) <= 3 and float(hours) == pytest.approx(int(workers) * 4 * 0.1)
    site(*command, "-j", 1)
    assert most_at_once(site.lines("log")) == 4


def test_threads_that_a_job_may_not_use_get_no_tasks(site):
    site("run", site.tasks(*[WATCHED] * 4), "-j", 1, "--job-cores", 2, "--clusterer", "whole",
         "-s", "executor.slurm.extra=--hint=nomultithread")
    assert most_at_once(site.lines("log")) == 2


def test_under_mem_per_cpu_more_memory_is_more_cpus(site):
    tasks = site.tasks("echo $SLURM_CPUS_ON_NODE $SLURM_MEM_PER_CPU")
    done = site("run", tasks, "--memory", "1G", "-s", "executor.slurm.extra=--mem-per-cpu=300")
    assert done.stdout == "4 300\n"


def test_a_site_that_refuses_mem_is_asked_per_cpu(site):
    site.stand_in("sbatch", '[[ $* != *--mem=* ]] || { echo "use --mem-per-cpu" >&2; exit 1; }'
                            '\nexec "$real" "$@"')
    tasks = site.tasks("echo $SLURM_MEM_PER_CPU")
    assert site("run", tasks, "--memory", "600M", "--cores", 2).stdout == "300\n"


def test_every_gpu_of_an_allocation_is_used(site):
    site.tasks(*["printenv CUDA_VISIBLE_DEVICES >> gpus; sleep 1.5"] * 2)
    site.sandbox("sbatch", "--wait", "-p", "gpu", "--gpus-per-task=1", "-n2", "-D", site.dir,
                 "--wrap", f"{SHEAF} run tasks.txt --executor slurm --gpus 1")
    assert sorted(site.lines("gpus")) == ["0", "1"]


@pytest.mark.parametrize("name", ["slurm", "site"])
@pytest.mark.parametrize("launcher, rank", [
    ("srun", "SLURM_PROCID"), ("mpirun --allow-run-as-root", "OMPI_COMM_WORLD_RANK")])
def test_a_task_starts_a_rank_for_each_of_its_cores(request, name, launcher, rank):
    cluster = request.getfixturevalue(name)
    done = cluster("run", cluster.tasks(f"{launcher} -n 2 printenv {rank}"), "--cores", 2)
    assert sorted(done.stdout.split()) == ["0", "1"]


@pytest.mark.parametrize("name", ["slurm", "site"])
def test_one_core_steps_run_side_by_side(request, name):
    cluster = request.getfixturevalue(name)
    meet = "srun sh -c 'touch {0}; until test -e {1}; do sleep 0.1; done'"
    cluster("run", cluster.tasks(meet.format("a", "b"), meet.format("b", "a")), "-j", 1,
            "--job-cores", 2, "--timeout", "30s")


def test_thread_variables_follow_the_task_unless_the_user_set_them(cluster):
    own = {"slurm": "SLURM_CPUS_PER_TASK", "htcondor": "OPENBLAS_NUM_THREADS"}[cluster.executor]
    tasks = cluster.tasks(*[f"echo $OMP_NUM_THREADS ${own} $MKL_NUM_THREADS"] * 2)
    done = cluster("run", tasks, "-j", 1, "--job-cores", 2, env={"MKL_NUM_THREADS": "2"})
    assert done.stdout == "1 1 2\n" * 2
