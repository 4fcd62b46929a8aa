"""Running sheaf on a Slurm sandbox, for the benchmarks that do."""

import csv
import json
import os
import random
import subprocess
import time
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from harness import SHEAF, Bench
from sandbox import Sandbox

SLOTS = 6  # the sandbox's CPUs


@dataclass(frozen=True)
class Outcome:
    seconds: float  # of the whole command
    tasks: list[tuple[float, float]]  # each one's start and end
    sbatch_calls: int
    core_seconds: float  # by Slurm's own record, from when each job could start until it ended

    @property
    def span(self) -> float:
        return max(end for _, end in self.tasks) - min(start for start, _ in self.tasks)

    @property
    def work(self) -> float:
        return sum(end - start for start, end in self.tasks)


class OnSlurm:
    def __init__(self, bench: Bench, slurm: Sandbox) -> None:
        self.dir = bench.dir
        self.slurm = slurm
        self.env = os.environ | slurm.env | {"XDG_CONFIG_HOME": str(bench.dir)}

    def _sheaf(self, *args: object) -> str:
        done = subprocess.run([SHEAF, *map(str, args)], cwd=self.dir, env=self.env, text=True,
                              stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            raise RuntimeError(f"sheaf {args}: exit {done.returncode}: {done.stderr}")
        return done.stdout

    def _submissions(self) -> set[str]:
        return set(self.slurm("squeue", "-h", "-t", "all", "-o", "%F").split())

    def _core_seconds(self, jobs: set[str]) -> float:
        total = 0.0
        for line in self.slurm("scontrol", "-o", "show", "jobs").splitlines():
            job = dict(word.split("=", 1) for word in line.split() if "=" in word)
            if job.get("ArrayJobId", job.get("JobId")) in jobs and job["JobState"] == "COMPLETED":
                began, ended = (datetime.fromisoformat(job[key])
                                for key in ("EligibleTime", "EndTime"))
                total += (ended - began).total_seconds() * int(job["NumCPUs"])
        return total

    def best(self, *args: object) -> dict[str, Any]:
        """The row of sheaf compare for --dispatch best."""
        table = self._sheaf("compare", *args, "--executor", "slurm", "-j", SLOTS, "--json")
        return dict(json.loads(table)["strategies"][-1])

    def held(self, directory: str) -> float:
        """The core-seconds that sheaf status gives."""
        status = json.loads(self._sheaf("status", "-d", directory, "--json"))
        return float(3600 * status["core_hours"]["held"])

    def predict(self, *args: object) -> float:
        plan = self._sheaf("plan", *args, "--executor", "slurm", "-j", SLOTS, "--json")
        return float(json.loads(plan)["predicted"]["makespan"])

    def run(self, directory: str, *args: object) -> Outcome:
        while self.slurm("squeue", "-h"):
            time.sleep(0.5)
        earlier = self._submissions()
        began = time.monotonic()
        self._sheaf("run", *args, "--executor", "slurm", "-j", SLOTS, "-d", directory, "-q")
        seconds = time.monotonic() - began
        table = self._sheaf("status", "-d", directory, "--tasks").splitlines()
        tasks = [(float(row["start"]), float(row["start"]) + float(row["runtime"]))
                 for row in csv.DictReader(table, delimiter="\t")]
        jobs = self._submissions() - earlier
        return Outcome(seconds, tasks, len(jobs), self._core_seconds(jobs))

    def measure_overhead(self) -> float:
        """The time that a slot spends on a job beyond its task, with jobs of 0 to 3 s queued."""
        chance = random.Random(1)
        (self.dir / "jobs.txt").write_text(
            "".join(f"sleep {chance.uniform(0, 3):.3f}\n" for _ in range(8 * SLOTS)))
        tasks = self.run("jobs", "jobs.txt", "--clusterer", "none", "--dispatch", "fixed").tasks
        starts, ends = sorted(start for start, _ in tasks), sorted(end for _, end in tasks)
        gaps = [start - end for end, start in zip(ends, starts[SLOTS:])]
        return sum(gaps) / len(gaps)
