"""Private clusters of three nodes, on loopback; and a stand-in for PBS."""

import contextlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[1] / "clusters"
NODES = ["node1", "node2", "node3"]


@dataclass(frozen=True)
class Sandbox:
    dir: Path
    env: dict[str, str]  # what its commands need, on top of this process's

    def __call__(self, *command: object, check: bool = True) -> str:
        """Run one of the scheduler's commands, and give what it prints."""
        done = subprocess.run(list(map(str, command)), env=os.environ | self.env, cwd="/",
                              stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if check and done.returncode:
            raise RuntimeError(f"{command}: {done.stderr}")
        return done.stdout


@contextlib.contextmanager
def _running(script: str, settings: dict[str, str]) -> Iterator[Path]:
    directory = Path(tempfile.mkdtemp(prefix="sheaf-sandbox-"))
    try:
        start: list[str | Path] = [SCRIPTS / script, "start", directory]
        # Two sandboxes that start together may choose the same free ports.
        if subprocess.run(start, env=os.environ | settings).returncode:
            subprocess.run(start, env=os.environ | settings, check=True)
        yield directory
    finally:
        subprocess.run([SCRIPTS / script, "stop", directory], check=True)
        shutil.rmtree(directory)


@contextlib.contextmanager
def slurm(*extra: str, cpus: int = 2, timers: str = "fast") -> Iterator[Sandbox]:
    """`extra` is lines for slurm.conf."""
    settings = {"SLURM_SANDBOX_EXTRA": "\n".join(extra), "SLURM_SANDBOX_CPUS": str(cpus),
                "SLURM_SANDBOX_TIMERS": timers}
    with _running("slurm-sandbox", settings) as directory:
        yield Sandbox(directory, {"SLURM_CONF": str(directory / "etc/slurm.conf")})


@contextlib.contextmanager
def site(*extra: str) -> Iterator[Sandbox]:
    """A strict Slurm 24.11 with accounting. SITE_SANDBOX_PREFIX says where that is."""
    with _running("site-sandbox", {"SITE_SANDBOX_EXTRA": "\n".join(extra)}) as directory:
        yield Sandbox(directory, {"SLURM_CONF": str(directory / "etc/slurm.conf"),
                                  "PATH": f"{directory / 'bin'}:{os.environ['PATH']}"})


@contextlib.contextmanager
def htcondor(*extra: str) -> Iterator[Sandbox]:
    """`extra` is lines for its configuration. CONDOR_SANDBOX_PREFIX says where HTCondor is."""
    with _running("condor-sandbox", {"CONDOR_SANDBOX_EXTRA": "\n".join(extra)}) as directory:
        yield Sandbox(directory, {"CONDOR_CONFIG": str(directory / "condor_config"),
                                  "PATH": f"{directory / 'bin'}:{os.environ['PATH']}"})


@contextlib.contextmanager
def gridengine(*extra: str) -> Iterator[Sandbox]:
    """`extra` is lines for its configuration. GRIDENGINE_SANDBOX_PREFIX says where it is."""
    # Or every job would run the profile of whoever runs the tests.
    settings = {"GRIDENGINE_SANDBOX_EXTRA": "\n".join(["login_shells tcsh", *extra])}
    with _running("gridengine-sandbox", settings) as directory:
        yield Sandbox(directory, {"SGE_ROOT": str(directory / "root"), "SGE_CELL": "default",
                                  "PATH": f"{directory / 'bin'}:{os.environ['PATH']}"})


@contextlib.contextmanager
def ssh() -> Iterator[Sandbox]:
    """Its ssh knows no other hosts. SSH_SANDBOX_PREFIX says where the server is."""
    with _running("ssh-sandbox", {}) as directory:
        yield Sandbox(directory, {"PATH": f"{directory / 'bin'}:{os.environ['PATH']}"})


@contextlib.contextmanager
def pbs(server: str = "pbs.head-node-01.cluster.physics.university.example") -> Iterator[Sandbox]:
    """By default its ids are longer than sheaf's may be, as at many sites."""
    with tempfile.TemporaryDirectory(prefix="sheaf-pbs-") as name:
        directory = Path(name)
        (directory / "bin").mkdir()
        (directory / "jobs").mkdir()
        (directory / "server").write_text(server)
        program = shlex.join([sys.executable, "-IS", str(SCRIPTS / "pbs_stand_in.py"), name])
        for command in "qsub", "qselect", "qstat", "qdel", "qrls":
            (directory / "bin" / command).write_text(f'#!/bin/sh\nexec {program} {command} "$@"\n')
            (directory / "bin" / command).chmod(0o755)
        yield Sandbox(directory, {"PATH": f"{directory / 'bin'}:{os.environ['PATH']}"})
