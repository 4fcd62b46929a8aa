"""Bundles against a job array, and predicted against measured time, on Slurm with stock timers."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import sandbox
from harness import Bench
from on_slurm import SLOTS, OnSlurm
from replay import WORKFLOWS, write_replay

TRIVIAL = 1000
WORKFLOW = WORKFLOWS / "montage-chameleon-2mass-005d-001.json.gz"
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


def replay(bench: Bench, cluster: OnSlurm) -> None:
    if not WORKFLOW.exists():
        bench.skip("Montage replay", f"{WORKFLOW} is not there")
        return
    write_replay(WORKFLOW, bench.dir / "replay.tsv", scale=SCALE)
    overhead = cluster.measure_overhead()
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
