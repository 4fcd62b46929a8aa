"""Balance without estimates on Slurm, learning from it, and the load on the file system."""

import collections
import heapq
import random
import re
import shutil
import subprocess

import sandbox
from harness import SHEAF, Bench
from on_slurm import SLOTS, OnSlurm

TASKS = 600


def sleeps(bench: Bench, name: str, ideal_seconds: float, weights: list[float]) -> str:
    scale = ideal_seconds * SLOTS / sum(weights)
    (bench.dir / name).write_text("".join(f"sleep {weight * scale:.4f}\n" for weight in weights))
    return name


def balance(bench: Bench, cluster: OnSlurm) -> None:
    chance = random.Random(1)
    lists = {
        # Long enough to predict: Slurm starts a job anywhere within its three-second cycle.
        "heavy-tailed": sleeps(bench, "tail.txt", 30,
                               [chance.lognormvariate(0, 1.2) for _ in range(TASKS)]),
        "slow ones together": sleeps(bench, "block.txt", 12,
                                     [10 if 450 <= n < 510 else 1 for n in range(TASKS)]),
    }
    for label, tasks in lists.items():
        pulled = cluster.run(f"pull-{tasks}", tasks)
        bench.report(f"{label}: span over work / slots", pulled.span / (pulled.work / SLOTS), "x",
                     at_most=1.2)
        bench.report(f"{label}: the longest task over work / slots",
                     max(end - start for start, end in pulled.tasks) / (pulled.work / SLOTS), "x")
        fixed = cluster.run(f"fixed-{tasks}", tasks, "--dispatch", "fixed",
                            "--clusterer", f"horizontal,num={SLOTS}")
        bench.report(f"{label}: the same for fixed equal bundles",
                     fixed.span / (fixed.work / SLOTS), "x")

    again = ["tail.txt", "--history", "pull-tail.txt"]
    predicted, measured = cluster.predict(*again), cluster.run("again", *again).seconds
    bench.report("second run with --history: predicted", predicted, "s")
    bench.report("second run with --history: measured", measured, "s")
    bench.report("second run with --history: error of the prediction",
                 100 * abs(predicted - measured) / measured, "%", at_most=15)


def bundle_sizes(tasks: int, workers: int) -> list[int]:
    """Those of the real plan."""
    command = [str(SHEAF), "plan", f"1:{tasks}", "--from", "range", "--command", "true {i}",
               "--json", "--dispatch", "pull", "--overhead", "30", "-j", str(workers)]
    plan = subprocess.run(command, capture_output=True, check=True).stdout
    return [found.count(b",") + 1 for found in re.findall(rb'"tasks": \[([^]]*)\]', plan)]


class Load:
    """The calls that reach a file server, following engine/dispatch with the default settings."""

    NAMES_PER_READ = 100  # in one reply to a directory read
    POLL, SYNC = 30, 0.9  # seconds

    def __init__(self, workers: int, sizes: list[int]) -> None:
        self.workers, self.sizes = workers, sizes
        self.calls: collections.Counter[str] = collections.Counter()
        self.claimed = self.done = 0

    def survey(self) -> None:
        self.calls["listing"] += 1 + (self.claimed + self.done) // self.NAMES_PER_READ

    def claim(self, last_seen: int) -> int:
        self.calls["claims"] += 2 * (self.claimed - last_seen).bit_length() + 2  # looks, and a link
        self.claimed += 1
        return self.sizes[self.claimed - 1]

    def simulate(self) -> float:
        """Tasks take a second on average. Returns the seconds that the run lasts."""
        chance = random.Random(1)
        period = self.workers * len(self.sizes) * 2 / 100_000
        free = [(0.0, 0, -period) for _ in range(self.workers)]  # when, last seen, last survey
        now = 0.0
        while free:
            now, seen, surveyed = heapq.heappop(free)
            if now > 0:
                self.done += 1
                self.calls["claims"] += 1
                self.calls["syncs"] += 2
            if now - surveyed >= period or self.claimed == len(self.sizes):
                self.survey()
                seen, surveyed = self.claimed, now
            if self.claimed < len(self.sizes):
                seconds = chance.gammavariate(self.claim(seen), 1)
                self.calls["syncs"] += round(2 * seconds / self.SYNC)  # journal and output
                self.calls["turns"] += round(4 * seconds / self.POLL)
                heapq.heappush(free, (now + seconds, self.claimed, surveyed))
        for _ in range(round(now / self.POLL)):  # each turn reads every open claim
            self.calls["turns"] += 2 * self.workers
            self.calls["listing"] += 2 * len(self.sizes) // self.NAMES_PER_READ
        return now


def file_operations(bench: Bench) -> None:
    load = Load(1000, bundle_sizes(10_000_000, 1000))
    seconds = load.simulate()
    label = "1,000 workers, 10,000,000 tasks of 1 s (simulated)"
    bench.report(f"{label}: bundles", len(load.sizes))
    for kind, calls in sorted(load.calls.items()):
        bench.report(f"{label}: {kind}", calls / seconds, "/s")
    bench.report(f"{label}: in all", load.calls.total() / seconds, "/s")


def run(bench: Bench) -> None:
    if shutil.which("sbatch"):
        with sandbox.slurm(timers="stock") as slurm:
            balance(bench, OnSlurm(bench, slurm))
    else:
        bench.skip("Slurm", "it is not installed; ./dev test clusters installs it")
    file_operations(bench)
