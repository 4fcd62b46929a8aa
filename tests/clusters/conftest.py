"""Each test process has its own sandboxes, started when first needed."""

import contextlib
import os
import tempfile
from pathlib import Path

import pytest
import sandbox
from cluster import PBS, GridEngine, HTCondor, Local, Site, Slurm, Ssh, tidied


@pytest.fixture(scope="session")
def slurm_sandbox():
    with sandbox.slurm("PreemptType=preempt/partition_prio", "PreemptMode=CANCEL",
                       "PartitionName=short Nodes=node[1-2] MaxTime=1",
                       "PartitionName=urgent Nodes=ALL PriorityTier=9") as running:
        yield running


@pytest.fixture(scope="session")
def htcondor_sandbox():
    with sandbox.htcondor("NEGOTIATOR_PRE_JOB_RANK=0", "DAGMAN_USE_STRICT=1",
                          "SUBMIT_ALLOW_GETENV=false", "MAX_JOBS_PER_SUBMISSION=8",
                          # As the stock policy on memory, which would need control groups.
                          "WANT_HOLD=Hungry =?= true && RequestMemory < 256 && "
                          "time() - JobStart > 4",
                          "PREEMPT=$(WANT_HOLD)", "WANT_HOLD_SUBCODE=102", "POLLING_INTERVAL=1",
                          "PERIODIC_EXPR_INTERVAL=1",
                          "SUBMIT_REQUIREMENT_NAMES=Modest",
                          "SUBMIT_REQUIREMENT_Modest=RequestCpus < 50",
                          'SUBMIT_REQUIREMENT_Modest_REASON="50 cores are too many"') as running:
        yield running


@pytest.fixture(scope="session")
def site_sandbox():
    with sandbox.site() as running:
        yield running


@pytest.fixture(scope="session")
def gridengine_sandbox():
    with sandbox.gridengine() as running:
        yield running


@pytest.fixture(scope="session")
def ssh_sandbox():
    with sandbox.ssh() as running:
        yield running


@pytest.fixture
def slurm(slurm_sandbox, tmp_path):
    with tidied(Slurm(tmp_path, slurm_sandbox)) as cluster:
        yield cluster


@pytest.fixture
def site(site_sandbox, tmp_path):
    with tidied(Site(tmp_path, site_sandbox)) as cluster:
        yield cluster


@pytest.fixture
def own_slurm(tmp_path):
    """Starts a sandbox for this test alone, with settings of its own."""
    with contextlib.ExitStack() as stack:
        def start(*extra, **options):
            running = stack.enter_context(sandbox.slurm(*extra, **options))
            return stack.enter_context(tidied(Slurm(tmp_path, running)))
        yield start


@pytest.fixture
def nfs():
    """Only for the tests in nfs/, which run inside that sandbox."""
    directory = Path(tempfile.mkdtemp(dir="/nfs"))
    with tidied(Slurm(directory, sandbox.Sandbox(Path("/nfs"), {}), standbys=3)) as cluster:
        yield cluster


@pytest.fixture
def notes():
    """There, a directory that all nodes share without NFS, so that it tells the truth at once."""
    return Path(tempfile.mkdtemp(dir="/run"))


@pytest.fixture
def htcondor(htcondor_sandbox):
    # Started by root, the pool runs jobs under another account, which must be able to write here.
    umask = os.umask(0)
    directory = Path(tempfile.mkdtemp(dir=htcondor_sandbox.dir / "work"))
    directory.chmod(0o777)
    with tidied(HTCondor(directory, htcondor_sandbox)) as cluster:
        yield cluster
    os.umask(umask)


@pytest.fixture
def gridengine(gridengine_sandbox, tmp_path):
    with tidied(GridEngine(tmp_path, gridengine_sandbox)) as cluster:
        yield cluster


@pytest.fixture
def ssh(ssh_sandbox, tmp_path):
    with tidied(Ssh(tmp_path, ssh_sandbox)) as cluster:
        yield cluster


@pytest.fixture
def pbs(tmp_path):
    with sandbox.pbs() as running, tidied(PBS(tmp_path, running)) as cluster:
        yield cluster


@pytest.fixture
def local(tmp_path):
    with tidied(Local(tmp_path, sandbox.Sandbox(tmp_path, {}))) as cluster:
        yield cluster


@pytest.fixture(params=["slurm", "htcondor"])
def cluster(request):
    return request.getfixturevalue(request.param)


WITH_WORKERS = ["slurm", "htcondor", "gridengine", "pbs", "ssh"]
WAYS = [*(f"{name}-pull" for name in WITH_WORKERS), "slurm-fixed", "htcondor-fixed"]


def set_up_way(request):
    name, _, dispatch = request.param.partition("-")
    cluster = request.getfixturevalue(name)
    if dispatch:
        settings = cluster.read("xdg/sheaf/sheaf.ini")
        cluster.write("xdg/sheaf/sheaf.ini",
                      settings.replace("[run]\n", f"[run]\ndispatch = {dispatch}\n"))
    return cluster


@pytest.fixture(params=["local", *WAYS])
def anywhere(request):
    """Every executor, under each dispatch that it has."""
    return set_up_way(request)


@pytest.fixture(params=WAYS)
def remote(request):
    """The same for those that have workers."""
    return set_up_way(request)


@pytest.fixture(params=WITH_WORKERS)
def supplier(request):
    """Those once each, for what does not depend on the dispatch."""
    return set_up_way(request)
