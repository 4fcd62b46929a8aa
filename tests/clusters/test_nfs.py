"""Boots a cluster on Linux's own NFS, with default caching, and runs the tests of nfs/ in it."""

import os
import subprocess
import sys
import tempfile

import pytest
from sandbox import SCRIPTS
from support import ROOT

MOUNTS = {
    # Times that are kept to the second make a cached listing look current for longest.
    "3": {"NFS_SANDBOX_MOUNT": "vers=3", "NFS_SANDBOX_COARSE": "1"},
    "4.2": {"NFS_SANDBOX_MOUNT": "vers=4.2"},
}


@pytest.mark.parametrize("version", MOUNTS)
@pytest.mark.parametrize("tests", ["soak", "caches", "adding"])
def test_on_nfs(version, tests):
    inside = [sys.executable, "-m", "pytest", "-q", "-rP",
              "--rootdir", ROOT, SCRIPTS / f"nfs/{tests}.py"]
    environment = {name: value for name, value in os.environ.items()
                   if not name.startswith("PYTEST_")}
    with tempfile.TemporaryDirectory(prefix="sheaf-nfs-") as directory:
        subprocess.run([SCRIPTS / "nfs-sandbox", "run", directory, *inside], check=True,
                       env=environment | MOUNTS[version] | {"NFS_SANDBOX_TIMEOUT": "1200"})
