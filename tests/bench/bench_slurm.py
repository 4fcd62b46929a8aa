"""Bundles against a job array, and predicted against measured time, on Slurm with stock timers."""

import gzip
import json
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import sandbox
from harness import SHARED, Bench
from on_slurm import SLOTS, OnSlurm

TRIVIAL = 1000
WORKFLOW = SHARED / "public/workflows/montage-chameleon-2mass-005d-001.json.gz"
SCALE = 0.5


def time_job_array() -> float:
    """Seconds for one array element per task. It is minutes of waiting, so it has its own Slurm."""
    with sandbox.slurm(timers="stock") as slurm:
        began = time.monotonic()
        slurm("sbatch", f"--array=1-{TRIVIAL}", "--output=/dev/null", "--wrap=true")
        while slurm("squeue", "-h"):
            time.sleep(1)
        return time.monotonic() - began


def trivial_tasks(bench: Bench, cluster: OnSlurm, count: int) -> float:
    (bench.dir / "trivial.txt").write_text("true\n" * count)
    outcome = cluster.run(f"trivial-{count}", "trivial.txt")
    bench.report(f"{count:,} trivial tasks", outcome.seconds, "s")
    bench.report(f"{count:,} trivial tasks: calls of sbatch", outcome.sbatch_calls, at_most=5)
    return outcome.seconds


def measure_overhead(bench: Bench, cluster: OnSlurm) -> float:
    """The time that a slot spends on a job beyond its task, with jobs of 0 to 3 s in a queue."""
    chance = random.Random(1)
    (bench.dir / "jobs.txt").write_text(
        "".join(f"sleep {chance.uniform(0, 3):.3f}\n" for _ in range(8 * SLOTS)))
    tasks = cluster.run("jobs", "jobs.txt", "--clusterer", "none", "--dispatch", "fixed").tasks
    starts, ends = sorted(start for start, _ in tasks), sorted(end for _, end in tasks)
    gaps = [start - end for end, start in zip(ends, starts[SLOTS:])]
    return sum(gaps) / len(gaps)


def write_replay(bench: Bench) -> None:
    workflow = json.loads(gzip.decompress(WORKFLOW.read_bytes()))["workflow"]
    ran = {task["id"]: task for task in workflow["execution"]["tasks"]}
    rows = ["id\tafter\tkind\truntime\tcommand"]
    for task in workflow["specification"]["tasks"]:
        seconds = f"{ran[task['id']]['runtimeInSeconds'] * SCALE:.3f}"
        kind = ran[task["id"]]["command"]["program"]
        parents = " ".join(task["parents"])
        rows.append(f"{task['id']}\t{parents}\t{kind}\t{seconds}\tsleep {seconds}")
    (bench.dir / "replay.tsv").write_text("\n".join(rows) + "\n")


def replay(bench: Bench, cluster: OnSlurm) -> None:
    if not WORKFLOW.exists():
        bench.skip("Montage replay", f"{WORKFLOW} is not there")
        return
    write_replay(bench)
    overhead = measure_overhead(bench, cluster)
    bench.report("overhead per job", overhead, "s")
    for clusterer in ("none", f"horizontal,num={SLOTS}", "auto"):
        args = ["replay.tsv", "--clusterer", clusterer, "--dispatch", "fixed",
                "--overhead", f"{overhead:.3f}"]
        predicted = cluster.predict(*args)
        measured = cluster.run(clusterer, *args).seconds
        bench.report(f"Montage as sleeps, {clusterer}: predicted", predicted, "s")
        bench.report(f"Montage as sleeps, {clusterer}: measured", measured, "s")
        bench.report(f"Montage as sleeps, {clusterer}: error of the prediction",
                     100 * abs(predicted - measured) / measured, "%", at_most=20)


def run(bench: Bench) -> None:
    if not shutil.which("sbatch"):
        bench.skip("Slurm", "it is not installed; ./dev test clusters installs it")
        return
    with ThreadPoolExecutor() as pool, sandbox.slurm(timers="stock") as slurm:
        array = pool.submit(time_job_array)
        cluster = OnSlurm(bench, slurm)
        bundled = trivial_tasks(bench, cluster, TRIVIAL)
        replay(bench, cluster)
        trivial_tasks(bench, cluster, 100_000)
        bench.report(f"{TRIVIAL:,} trivial tasks as one array element each", array.result(), "s")
        bench.report(f"{TRIVIAL:,} trivial tasks: speed against that", array.result() / bundled,
                     "x", at_least=20)
