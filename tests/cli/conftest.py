"""Fixtures for the tests of the command line alone."""

import contextlib
import os
import signal

import pytest
from support import added
from support.slurm import StandInSlurm


@pytest.fixture
def scheduler(sheaf):
    """A stand-in for Slurm, which `sheaf` then uses by default."""
    # An idle worker waits as long as the overhead. Most tests count jobs, so ask for any standbys.
    sheaf.write("xdg/sheaf/sheaf.ini", "[plugins]\nexecutor = slurm\n[dispatch]\nstandbys = 0\n"
                                       "[run]\noverhead = 100ms\n")
    stand_in = StandInSlurm(sheaf.env)
    yield stand_in
    sheaf.stop_all()
    stand_in.close()
    logs = "".join(log.read_text() for log in sorted(sheaf.dir.glob("**/dispatch/*/logs/*")))
    print(logs, end="")  # pytest shows it if the test failed
    assert "Sanitizer" not in logs and "runtime error" not in logs


@pytest.fixture
def adding(sheaf):
    """For tests that add tasks to the run in `q`. What still works on it is ended afterwards."""
    added.prepare(sheaf)
    yield
    sheaf.stop_all()
    for runner in added.runners(sheaf):
        with contextlib.suppress(ProcessLookupError):
            os.kill(runner, signal.SIGKILL)
    logs = "".join(log.read_text() for pattern in ("runner.log", "*/logs/*")
                   for log in sheaf.dir.glob(f"q/added/{pattern}"))
    print(logs, end="")
    assert "Sanitizer" not in logs and "runtime error" not in logs
