"""The auto clusterer and the tight packer: quality against outside references, and scale."""

import csv
import json
import random
import subprocess
import sys
from pathlib import Path
from typing import Any

from harness import SHARED, SHEAF, Bench, Command

SCORE = SHARED / "bin/score"
WORKFLOWS = SHARED / "public/workflows"
GOAL = ["-j", "64", "--overhead", "60"]


def last_json_line(command: Command) -> Any:
    done = subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True)
    return json.loads(done.stdout.splitlines()[-1])


def score(*arguments: str) -> Any:
    return last_json_line([sys.executable, SCORE, *arguments, "--sheaf", SHEAF])


def real_workflows(bench: Bench) -> None:
    exact, noisy = score("makespan"), score("makespan", "--noise", "0.3")
    bench.report(f"{exact['cases']} real cases: makespan over tuned Pegasus, geometric mean",
                 exact["over_tuned_pegasus"], "x", at_most=0.72)
    bench.report("  the worst case", exact["worst_over_tuned_pegasus"], "x", at_most=1)
    bench.report("  over the lower bound", exact["over_lower_bound"], "x")
    bench.report("  planned from runtimes that are off by up to 30%",
                 noisy["over_tuned_pegasus"], "x", at_most=0.75)
    slowest = max(bench.measure([SHEAF, "plan", path, "--json", *GOAL]).cpu_seconds
                  for path in WORKFLOWS.glob("*.json.gz"))
    bench.report("  most CPU time for one workflow on 64 slots", slowest, "s", at_most=2)


def write_graph(path: Path, tasks: int) -> None:
    """Layers of 10 sqrt(tasks); tasks after the first layer have one or two parents at random."""
    rng, width = random.Random(1), int(10 * tasks**0.5)
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["command", "runtime", "after"])
        for task in range(tasks):
            above = task // width * width - width
            parents = rng.sample(range(above + 1, above + width + 1), 1 + task % 2)
            table.writerow(["true", f"{rng.lognormvariate(1, 1):.3f}",
                            " ".join(map(str, parents)) if above >= 0 else ""])


def predicted(bench: Bench, name: str, clusterer: str) -> float:
    command = [SHEAF, "plan", name, "--json", "-o", "plan.json", "--clusterer", clusterer, *GOAL]
    bench.measure(command)
    return float(json.loads((bench.dir / "plan.json").read_text())["predicted"]["makespan"])


def scale(bench: Bench) -> None:
    write_graph(bench.dir / "small.csv", 100_000)
    write_graph(bench.dir / "large.csv", 1_000_000)
    small, large = bench.side_by_side(
        *([SHEAF, "plan", name, "--json", *GOAL] for name in ("small.csv", "large.csv")), rounds=3)
    bench.report("1,000,000 tasks and 1,500,000 edges: read, plan and write", large.seconds, "s",
                 at_most=10)
    bench.report("  peak memory", large.peak_mib, "MiB", at_most=400)
    bench.report("  time against 100,000 tasks", large.seconds / small.seconds, "x", at_most=13)
    bench.report("  makespan over horizontal with num = slots",
                 predicted(bench, "large.csv", "auto")
                 / predicted(bench, "large.csv", "horizontal,num=64"), "x", at_most=1)


def packing_time(bench: Bench) -> None:
    """Sizes to the microsecond never fill a bin exactly, so tight uses all its effort."""
    rng = random.Random(1)
    for items in (1000, 1_000_000):
        (bench.dir / "items.csv").write_text("command,runtime\n" + "".join(
            f"true,{rng.uniform(250, 500):.6f}\n" for _ in range(items)))
        tight, ffd = bench.side_by_side(
            *([SHEAF, "plan", "items.csv", "--json", "--clusterer", "runtime,max_runtime=1000",
               "--packer", packer] for packer in ("tight", "ffd")), rounds=3)
        bench.report(f"tight at full effort on {items:,} items: CPU time beyond ffd's",
                     tight.cpu_seconds - ffd.cpu_seconds, "s", at_most=1 if items == 1000 else None)


def run(bench: Bench) -> None:
    if SCORE.exists():
        real_workflows(bench)
        for packer, most in (("tight", 2), ("ffd", None)):
            bench.report(f"{packer}: bins wasted on 20 instances of known optimum",
                         score("packing", "--packer", packer)["excess_bins"], at_most=most)
    else:
        bench.skip("real workflows and bin packing", f"{SCORE} is not there")
    packing_time(bench)
    scale(bench)
