"""Jobs go to the nodes that hold their data."""

import collections

import pytest
from cluster import await_scheduler

NODE = {"slurm": "$SLURMD_NODENAME", "ssh": "$(hostname)",
        "htcondor": "$(sed -n 's/^Machine = .\\(.*\\).$/\\1/p' $_CONDOR_MACHINE_AD)"}


def run_placed(cluster, hosts, *options, status=0):
    """Run a task for each of `hosts`, and give the node that each ran on."""
    cluster.tasks("path\toffset\tlength\thosts",
                  *(f"/data/{n}\t0\t100\t{where}" for n, where in enumerate(hosts)), name="map.tsv")
    tasks = cluster.tasks("inputs\tcommand",
                          *(f"/data/{n}\techo {n} {NODE[cluster.executor]} >> ran"
                            for n in range(len(hosts))), name="tasks.tsv")
    done = cluster("run", tasks, "--locality", "map,file=map.tsv", "--clusterer", "none", *options,
                   status=status)
    ran = dict(line.split() for line in cluster.lines("ran"))
    return done.stderr if status else [ran[str(n)] for n in range(len(hosts))]


@pytest.mark.parametrize("dispatch", ["fixed", "pull"])
def test_a_demand_is_met(cluster, dispatch):
    hosts = ["node3", "node3", "node3", "node2", "elsewhere,node1"]
    ran = run_placed(cluster, hosts, "-s", "placement.rule=demand", "--dispatch", dispatch, "-j", 3)
    assert ran == ["node3", "node3", "node3", "node2", "node1"]


def test_a_demand_is_met_over_ssh(ssh):
    hosts = ["node3", "node3", "node2", "elsewhere,node1"]
    ran = run_placed(ssh, hosts, "-s", "placement.rule=demand")
    assert ran == ["node3", "node3", "node2", "node1"]


def test_a_preference_is_met_in_an_idle_cluster(cluster):
    assert run_placed(cluster, ["node3", "node2"], "--dispatch", "fixed") == ["node3", "node2"]


def test_jobs_are_spread_over_tied_hosts(slurm):
    ran = run_placed(slurm, ["node2,node3"] * 6, "-s", "placement.rule=demand",
                     "--dispatch", "fixed")
    assert collections.Counter(ran) == {"node2": 3, "node3": 3}


@pytest.mark.parametrize("executor", ["slurm", "slurm,host_feature=on_"])
def test_a_preference_gives_way_to_a_busy_node(slurm, executor):
    slurm.sandbox("sbatch", "-w", "node2", "-n2", "-o", "/dev/null", "--wrap", "sleep 200")
    await_scheduler(lambda: slurm.queue("running"))
    ran = run_placed(slurm, ["node3", "node2"], "--dispatch", "fixed", "--executor", executor)
    assert ran[0] == "node3" and ran[1] != "node2"


def test_a_pull_worker_takes_its_own_hosts_bundles_first(slurm):
    run_placed(slurm, ["node1", "node2", "node3"] * 2, "-j", 1,
               "-s", "executor.slurm.extra=--nodelist=node3")
    assert [line.split()[0] for line in slurm.lines("ran")] == list("250134")


def test_a_demand_for_an_unknown_host_is_refused(slurm):
    said = run_placed(slurm, ["$(node9)"], "-s", "placement.rule=demand", status=2)
    assert "must run on $(node9), which the scheduler does not offer" in said
    assert slurm.calls() == 0
