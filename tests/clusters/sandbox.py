"""Private Slurm and HTCondor clusters of three nodes, on loopback."""

import contextlib
import os
import shutil
import subprocess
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
