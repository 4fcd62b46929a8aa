"""The jobs of the stand-in for Slurm, and their processes."""

import contextlib
import os
import signal
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

# Every process of a job inherits this variable, which does the work of a control group.
MARK = "STAND_IN_JOB"
# Seconds from SIGTERM to SIGKILL, as Slurm's KillWait. LeakSanitizer can hang on a SIGCONT at exit.
KILL_WAIT = 15


@dataclass(eq=False)
class Job:
    """A plain job, or one element of an array."""

    number: int
    array: int
    index: int | None
    options: dict  # sbatch's, without their dashes
    script: str
    environment: dict = field(repr=False)
    state: str = "PENDING"
    reason: str = "None"
    restarts: int = 0
    wait_status: int = 0
    seconds: int = 24 * 3600  # what it is told that it has left; nothing enforces it
    fate: str | None = None  # the state that it gets once its processes have gone
    process: subprocess.Popen | None = field(default=None, repr=False)
    mark: str = field(default="", repr=False)
    kill_at: float = field(default=0, repr=False)

    @property
    def id(self):
        return str(self.number) if self.index is None else f"{self.array}_{self.index}"

    @property
    def ended(self):
        return self.state not in ("PENDING", "RUNNING", "COMPLETING")

    def is_named_in(self, ids):
        return bool({self.id, str(self.number), str(self.array)} & set(ids))

    def start(self, directory, node_environment):
        script = directory / f"job-{self.number}"
        script.write_text(self.script)
        script.chmod(0o700)
        self.mark = f"{script}.{self.restarts}"
        given = {MARK: self.mark, "SLURM_JOB_ID": self.number, "SLURMD_NODENAME": "node1",
                 "SLURM_CPUS_ON_NODE": self.options.get("cpus-per-task", 1)}
        if "mem" in self.options:
            given["SLURM_MEM_PER_NODE"] = self.options["mem"].rstrip("M")
        else:
            given["SLURM_MEM_PER_CPU"] = 256
        if self.index is not None:
            given |= {"SLURM_ARRAY_JOB_ID": self.array, "SLURM_ARRAY_TASK_ID": self.index}
        if self.restarts:
            given["SLURM_RESTART_COUNT"] = self.restarts
        environment = self.environment | node_environment | {k: str(v) for k, v in given.items()}
        self.process = subprocess.Popen(
            [script], cwd=self.options.get("chdir"), env=environment, start_new_session=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        self.state, self.reason, self.fate = "RUNNING", "None", None

    def pids(self):
        wanted, found = f"{MARK}={self.mark}".encode(), set()
        if self.process.poll() is None:
            found.add(self.process.pid)
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError):
                if wanted in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0"):
                    found.add(int(pid))
        return found

    def send(self, *signals):
        """Each signal in turn to every process. Returns whether there was any."""
        pids = self.pids()
        for number in signals:
            for pid in pids:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, number)
        return bool(pids)

    def end(self, fate, reason="None"):
        """As Slurm ends a job: SIGCONT to all of its processes, and then SIGTERM."""
        if self.state == "PENDING":
            self.state = fate
        elif self.state == "RUNNING":
            self.state, self.fate, self.reason = "COMPLETING", fate, reason
            self.kill_at = time.monotonic() + KILL_WAIT
            self.send(signal.SIGCONT, signal.SIGTERM)

    def reap(self):
        """Once the script has exited, kill what it left, and only then count as ended."""
        if self.process and self.state == "COMPLETING" and 0 < self.kill_at < time.monotonic():
            self.send(signal.SIGKILL)
        if not self.process or self.process.poll() is None:
            return
        while self.send(signal.SIGKILL):
            time.sleep(0.01)
        status = self.process.returncode
        self.wait_status = -status if status < 0 else status << 8
        if status == -signal.SIGKILL and "STAND_IN_KILLS_ARE_FOR_MEMORY" in self.environment:
            self.fate = "OUT_OF_MEMORY"
        self.state = self.fate or ("FAILED" if status else "COMPLETED")
        self.process = None
