"""adding tasks one at a time, against sbatch on Slurm with stock timers"""

import os
import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path

import sandbox
from harness import BUILD, SHEAF, Bench, Command
from on_slurm import SLOTS

ONE_BY_ONE, MANY, RECIPES = 1000, 100_000, 200


def call(bench: Bench, env: Mapping[str, str], *command: object) -> None:
    subprocess.run(list(map(str, command)), cwd=bench.dir, env=env, stdin=subprocess.DEVNULL,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)


def await_number(path: Path) -> float:
    while not (path.exists() and path.read_text().endswith("\n")):
        time.sleep(0.05)
    return float(path.read_text())


def time_to_start(bench: Bench, env: Mapping[str, str], submit: Command, rounds: int,
                  cycle: float) -> float:
    """The median from calling `submit` to the start of the line that it is given.

    The calls fall anywhere in a cycle of that many seconds, so as to favour no phase of a timer.
    """
    chance, stamp, delays = random.Random(1), bench.dir / "stamp", []
    for _ in range(rounds):
        time.sleep(chance.uniform(0, cycle))
        stamp.unlink(missing_ok=True)
        began = time.time()
        call(bench, env, *submit, f"date +%s.%N > {stamp}")
        delays.append(await_number(stamp) - began)
    return statistics.median(delays)


def time_calls(bench: Bench, env: Mapping[str, str], count: int, *command: object) -> float:
    loop = f'for ((i = 0; i < {count}; i++)); do "$@" || exit; done'
    return bench.measure(["bash", "-c", loop, "bash", *command], env).seconds


def locally(bench: Bench) -> None:
    env = os.environ | {"SHEAF_RUN": str(bench.dir / "local")}
    call(bench, env, SHEAF, "open", "-d", "local", "-j", 2)
    call(bench, env, SHEAF, "add", "--wait", "--", "true")
    delay = time_to_start(bench, env, [SHEAF, "add", "--command"], rounds=101, cycle=0.2)
    bench.report("from add to the start of its task, locally", 1000 * delay, "ms", at_most=15)

    first = time_calls(bench, env, ONE_BY_ONE, SHEAF, "add", "--", "true")
    time_calls(bench, env, MANY - 2 * ONE_BY_ONE, SHEAF, "add", "--", "true")
    last = time_calls(bench, env, ONE_BY_ONE, SHEAF, "add", "--", "true")
    call(bench, env, SHEAF, "wait")
    call(bench, env, SHEAF, "cancel", "-d", "local")
    bench.report(f"one of the first {ONE_BY_ONE:,} adds", 1000 * first / ONE_BY_ONE, "ms")
    bench.report(f"one of the last {ONE_BY_ONE:,} of {MANY:,}, over that", last / first, "x",
                 at_most=1.5)
    files = sum(path.is_file() for path in (bench.dir / "local").rglob("*"))
    bench.report("files in that run", files)


def against_sbatch(bench: Bench, slurm: sandbox.Sandbox) -> None:
    env = os.environ | slurm.env | {"SHEAF_RUN": str(bench.dir / "slurm")}
    sbatch = ["sbatch", "--output=/dev/null"]
    theirs = time_to_start(bench, env, [*sbatch, "--wrap"], rounds=15, cycle=3)
    call(bench, env, SHEAF, "open", "-d", "slurm", "--executor", "slurm", "-j", SLOTS)
    call(bench, env, SHEAF, "add", "--wait", "--", "true")
    ours = time_to_start(bench, env, [SHEAF, "add", "--command"], rounds=15, cycle=3)
    bench.report("from sbatch to the start of its job", theirs, "s")
    bench.report("from add to the start of its task on Slurm, over that", ours / theirs, "x",
                 at_most=0.2)

    ours = time_calls(bench, env, ONE_BY_ONE, SHEAF, "add", "--", "true")
    call(bench, env, SHEAF, "wait")
    call(bench, env, SHEAF, "cancel", "-d", "slurm")
    theirs = time_calls(bench, env, ONE_BY_ONE, *sbatch, "--hold", "--wrap", "true")
    bench.report(f"{ONE_BY_ONE:,} x sbatch --hold", theirs, "s")
    bench.report(f"{ONE_BY_ONE:,} x add on Slurm, over that", ours / theirs, "x", at_most=1)


def under_make(bench: Bench, slurm: sandbox.Sandbox) -> None:
    env = os.environ | slurm.env | {"SHEAF_RUN": str(bench.dir / "made")}
    targets = " ".join(f"{number}.made" for number in range(RECIPES))
    (bench.dir / "Makefile").write_text(f"all: {targets}\n%.made:\n\ttouch $@\n")
    call(bench, env, SHEAF, "open", "-d", "made", "--executor", "slurm", "-j", 50)
    cost = bench.measure(["make", "-j", RECIPES, f"SHELL={BUILD}/sheaf-sh"], env)
    jobs = slurm("squeue", "-h", "--array", "-t", "all", "-o", "%i").split()
    call(bench, env, SHEAF, "cancel", "-d", "made")
    bench.report(f"make -j {RECIPES} with {RECIPES} trivial recipes", cost.seconds, "s")
    bench.report("its Slurm jobs, of 50 allowed", len(jobs), at_most=6)


def run(bench: Bench) -> None:
    locally(bench)
    if not shutil.which("sbatch"):
        bench.skip("Slurm", "it is not installed; ./dev test clusters installs it")
        return
    for part in against_sbatch, under_make:
        with sandbox.slurm(timers="stock") as slurm:
            part(bench, slurm)
