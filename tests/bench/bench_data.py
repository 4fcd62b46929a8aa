"""Placing jobs near their data, and feeding splits to tasks."""

import json
import random
import shutil
import subprocess
from typing import Any

from harness import SHEAF, Bench

HOSTS = [f"node{i:02}" for i in range(30)]
MAP = ["--locality", "map,file=map.tsv"]


def write_inputs(bench: Bench, count: int) -> list[list[str]]:
    """Equal tasks of one block each, and their map in another order. Gives each task's hosts."""
    generator = random.Random(count)
    replicas = [generator.sample(HOSTS, 3) for _ in range(count)]
    with open(bench.dir / "tasks.tsv", "w") as tasks:
        tasks.write("command\truntime\tinputs\n")
        tasks.writelines(f"scan {i}\t60\t/data/part-{i}\n" for i in range(count))
    with open(bench.dir / "map.tsv", "w") as blocks:
        blocks.write("path\toffset\tlength\thosts\n")
        blocks.writelines(f"/data/part-{i}\t0\t{128 << 20}\t{','.join(replicas[i])}\n"
                          for i in generator.sample(range(count), count))
    return replicas


def plan(bench: Bench, *args: str) -> Any:
    command = [str(SHEAF), "plan", "tasks.tsv", "--json", "--overhead", "60", *args]
    return json.loads(subprocess.check_output(command, cwd=bench.dir))


def locality(bench: Bench) -> None:
    replicas = write_inputs(bench, 10_000)
    for slots in "30", "100", "480":
        blind, placed = plan(bench, "-j", slots), plan(bench, "-j", slots, *MAP)
        # Counted here, as if each job ran on the worst of its hosts.
        local = sum(min(sum(host in replicas[int(task) - 1] for task in job["tasks"])
                        for host in job["hosts"]) for job in placed["jobs"])
        what = f"10,000 tasks on 30 hosts, {slots} slots"
        bench.report(f"{what}: bytes read locally", 100 * local / len(replicas), "%", at_least=95)
        slowdown = placed["predicted"]["makespan"] / blind["predicted"]["makespan"]
        bench.report(f"{what}: time / without locality", slowdown, "x", at_most=1.05)


def placing(bench: Bench) -> None:
    """Placing is what a placed plan costs beyond reading the tasks and scanning the map."""
    write_inputs(bench, 1_000_000)
    plain = [SHEAF, "plan", "tasks.tsv", "--clusterer", "horizontal,size=100"]
    tasks, blocks, placed = bench.side_by_side(
        plain, [SHEAF, "locate", "/data/part-0", *MAP], [*plain, *MAP])
    reading = tasks.seconds + blocks.seconds
    bench.report("1,000,000 tasks: reading them and their map", reading, "s")
    bench.report("1,000,000 tasks: placing / reading", (placed.seconds - reading) / reading, "x",
                 at_most=1)
    bench.report("1,000,000 tasks: peak memory of the placed plan", placed.peak_mib, "MiB")


def feeding(bench: Bench) -> None:
    what = "2 GB to wc -l: time / parallel --pipepart"
    if not shutil.which("parallel"):
        bench.skip(what, "GNU parallel is not installed")
        return
    generator = random.Random(2)
    piece = b"".join(b"x" * generator.randrange(160) + b"\n" for _ in range(25_000))
    with open(bench.dir / "big.txt", "wb") as big:
        while big.tell() < 2 * 10**9:
            big.write(piece)
    ours, theirs = bench.side_by_side(
        ["sh", "-c", 'rm -rf .sheaf && exec "$@"', "sh",
         SHEAF, "run", "big.txt", "--from", "splits,size=64M", "--command", "wc -l"],
        ["parallel", "--pipepart", "-a", "big.txt", "--block", "64M", "wc -l"])
    (bench.dir / "big.txt").unlink()
    bench.report("2 GB to wc -l", ours.seconds, "s")
    bench.report(what, ours.seconds / theirs.seconds, "x", at_most=1)


def run(bench: Bench) -> None:
    locality(bench)
    placing(bench)
    feeding(bench)
