"""Running sheaf on a Slurm sandbox, for the benchmarks that do."""

import csv
import json
import os
import subprocess
import time
from dataclasses import dataclass

from harness import SHEAF, Bench
from sandbox import Sandbox

SLOTS = 6  # the sandbox's CPUs


@dataclass(frozen=True)
class Outcome:
    seconds: float  # of the whole command
    tasks: list[tuple[float, float]]  # each one's start and end
    sbatch_calls: int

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
        return Outcome(seconds, tasks, len(self._submissions() - earlier))
