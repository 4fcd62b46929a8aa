"""What the benchmarks share: timing commands side by side, and reporting against targets."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SHEAF_BUILD", ROOT / "build")).resolve()
SHEAF = BUILD / "sheaf"
SHARED = ROOT.parent / "shared"

Command = Sequence[object]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mib: float


class Bench:
    """One benchmark's scratch directory and its results."""

    def __init__(self, directory: Path) -> None:
        self.dir = directory
        self.missed: list[str] = []

    def measure(self, command: Command, env: Mapping[str, str] | None = None) -> Cost:
        """Run a command that must succeed, dropping its output."""
        with tempfile.NamedTemporaryFile("r") as usage:
            # Through time(1), because a child's peak memory begins at its parent's size.
            timed = ["/usr/bin/time", "-o", usage.name, "-f", "%U %S %M", *map(str, command)]
            start = time.monotonic()
            done = subprocess.run(timed, cwd=self.dir, env=env, stdin=subprocess.DEVNULL,
                                  stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
            seconds = time.monotonic() - start
            if done.returncode:
                raise RuntimeError(f"{command}: exit {done.returncode}: {done.stderr}")
            user, system, peak_kib = map(float, usage.read().split())
        return Cost(seconds, user + system, peak_kib / 1024)

    def side_by_side(self, *commands: Command, rounds: int = 5) -> list[Cost]:
        """Run the commands in turn, several times over, and give each one's medians."""
        runs = [[self.measure(command) for command in commands] for _ in range(rounds)]
        return [Cost(statistics.median(cost.seconds for cost in costs),
                     statistics.median(cost.cpu_seconds for cost in costs),
                     statistics.median(cost.peak_mib for cost in costs)) for costs in zip(*runs)]

    def report(self, what: str, value: float, unit: str = "", *, at_most: float | None = None,
               at_least: float | None = None) -> None:
        """Print a figure, and whether it meets its target if it has one."""
        verdict = ""
        if at_most is not None:
            verdict = f"{'met' if value <= at_most else 'MISSED'}: at most {at_most:g}"
        elif at_least is not None:
            verdict = f"{'met' if value >= at_least else 'MISSED'}: at least {at_least:g}"
        if verdict.startswith("MISSED"):
            self.missed.append(what)
        print(f"  {what:<68}{value:>10.4g} {unit:<5} {verdict}".rstrip(), flush=True)

    def skip(self, what: str, reason: str) -> None:
        print(f"  {what}: skipped, {reason}", flush=True)


Benchmark = Callable[[Bench], None]
