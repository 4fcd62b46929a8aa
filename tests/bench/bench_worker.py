"""What a worker of a 10,000,000-task run takes to start, and then to go on."""

import os
import time
from pathlib import Path

import sandbox
from harness import SHEAF, Bench

TASKS = 10_000_000
TASKS_WATCHED = 10_000  # enough for a worker to go through many segments
# The first task notes how the worker stands. Each adds a byte to a file.
PROBE = ("test -e NAME.count || cat /proc/$SLURM_TASK_PID/stat > NAME.first; "
         "echo >> NAME.count # {i} ")


def measure(bench: Bench, slurm: sandbox.Sandbox, name: str, padding: int) -> None:
    env = os.environ | slurm.env | {"XDG_CONFIG_HOME": str(bench.dir)}
    command = PROBE.replace("NAME", name) + "x" * padding
    submission = bench.measure(
        [SHEAF, "run", f"1:{TASKS}", "--from", "range", "--command", command, "--shell", "/bin/sh",
         "--executor", "slurm", "-j", 1, "-d", name, "--detach"], env)
    count = bench.dir / f"{name}.count"
    deadline = time.monotonic() + 300
    while not count.exists() or count.stat().st_size < TASKS_WATCHED:
        if time.monotonic() > deadline:
            raise RuntimeError("the worker does not get on")
        time.sleep(0.2)
    pid, *fields = (bench.dir / f"{name}.first").read_text().split()
    seconds = sum(map(int, fields[12:16])) / os.sysconf("SC_CLK_TCK")  # its children's too
    status = dict(line.split(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    slurm("scancel", *slurm("squeue", "-h", "-o", "%F").split())
    what = f"commands of about {len(command)} bytes"
    bench.report(f"{what}: CPU time before the first task", seconds, "s", at_most=0.3)
    bench.report(f"{what}: peak memory after {TASKS_WATCHED:,} tasks",
                 int(status["VmHWM"].split()[0]) / 1024, "MiB", at_most=40)
    bench.report(f"{what}: planning and submitting", submission.seconds, "s")


def run(bench: Bench) -> None:
    with sandbox.slurm() as slurm:
        measure(bench, slurm, "short", 0)
        measure(bench, slurm, "long", 400)
