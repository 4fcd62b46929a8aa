"""Each test process has its own sandboxes, started when first needed."""

import contextlib
import os
import tempfile
from pathlib import Path

import pytest
import sandbox
from cluster import HTCondor, Site, Slurm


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


@contextlib.contextmanager
def tidied(cluster):
    try:
        yield cluster
    finally:
        cluster.stop_all()
        cluster.clear()
        logs = "".join(log.read_text() for log in sorted(cluster.dir.glob("**/dispatch/*/logs/*")))
        print(logs, end="")  # pytest shows it if the test failed
    assert "Sanitizer" not in logs and "runtime error" not in logs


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


@pytest.fixture(params=["slurm", "htcondor"])
def cluster(request):
    return request.getfixturevalue(request.param)
