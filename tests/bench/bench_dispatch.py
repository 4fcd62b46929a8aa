"""--dispatch best: its plans against tuned Pegasus, and its runs against its predictions."""

import shutil

import sandbox
from bench_auto import GOAL, SCORE, score, write_graph
from harness import SHEAF, Bench
from on_slurm import OnSlurm
from replay import WORKFLOWS, write_replay

REPLAYS = {"Montage": "montage-chameleon-2mass-005d-001.json.gz",
           "Epigenomics": "epigenomics-chameleon-hep-1seq-50k-001.json.gz",
           "1000Genome": "1000genome-chameleon-2ch-100k-001.json.gz"}
WORK = 110  # seconds, which is Montage at half scale


def real_workflows(bench: Bench) -> None:
    exact, noisy = score("dispatch"), score("dispatch", "--noise", "0.3")
    bench.report(f"{exact['cases']} real cases: makespan over tuned Pegasus, geometric mean",
                 exact["over_tuned_pegasus"], "x", at_most=0.52)
    bench.report("  core time over the fixed plan's", exact["cost_over_fixed"], "x")
    bench.report("  the same in the worst case", exact["worst_cost_over_fixed"], "x", at_most=1)
    bench.report("  core time over the work", exact["cost_over_work"], "x", at_most=1.9)
    bench.report("  makespan, planned from runtimes that are off by up to 30%",
                 noisy["over_tuned_pegasus"], "x", at_most=0.54)


def planning_time(bench: Bench) -> None:
    write_graph(bench.dir / "large.csv", 1_000_000)
    inputs = {"Montage": [str(WORKFLOWS / "montage-chameleon-2mass-05d-001.json.gz")],
              "a graph of 1,000,000 tasks": ["large.csv"],
              "a list of 1,000,000 tasks": ["1:1000000", "--from", "range", "--runtime", "1"]}
    for name, source in list(inputs.items())[not WORKFLOWS.exists():]:
        best, fixed = bench.side_by_side(
            *([SHEAF, "plan", *source, "--json", "--dispatch", dispatch, *GOAL]
              for dispatch in ("best", "fixed")), rounds=3)
        bench.report(f"planning {name}: time over fixed's", best.seconds / fixed.seconds, "x",
                     at_most=2)


def replay(bench: Bench, cluster: OnSlurm, name: str, overhead: float) -> None:
    write_replay(WORKFLOWS / REPLAYS[name], bench.dir / f"{name}.tsv", work=WORK)
    args = [f"{name}.tsv", "--overhead", f"{overhead:.3f}"]
    predicted = cluster.best(*args)
    best = cluster.run(f"{name}-best", *args)
    fixed = cluster.run(f"{name}-fixed", *args, "--dispatch", "fixed")
    for what, expected, measured in (
            ("time", predicted["makespan"], best.seconds),
            ("core time", 3600 * predicted["core_hours"], best.core_seconds)):
        bench.report(f"{name} as sleeps, {predicted['chosen']}: {what} predicted", expected, "s")
        bench.report("  measured", measured, "s")
        bench.report(f"  error of {name}'s {what}", 100 * abs(measured - expected) / expected, "%",
                     at_most=20)
    bench.report("  core time held, less queueing, by sheaf status", cluster.held(f"{name}-best"),
                 "s")
    bench.report("  time under --dispatch fixed", fixed.seconds, "s")
    bench.report(f"  {name}'s time over that", best.seconds / fixed.seconds, "x", at_most=1)


def replays(bench: Bench) -> None:
    with sandbox.slurm(timers="stock") as slurm:
        cluster = OnSlurm(bench, slurm)
        overhead = cluster.measure_overhead()
        bench.report("overhead per job", overhead, "s")
        for name in REPLAYS:
            replay(bench, cluster, name, overhead)


def run(bench: Bench) -> None:
    planning_time(bench)
    if not SCORE.exists():
        bench.skip("real workflows", f"{SCORE} is not there")
        return
    real_workflows(bench)
    if shutil.which("sbatch"):
        replays(bench)
    else:
        bench.skip("replays on Slurm", "it is not installed; ./dev test clusters installs it")
