"""a real run of a million tasks, and what it leaves"""

import csv
import subprocess
import time
from pathlib import Path

from harness import SHEAF, Bench

TASKS = 1_000_000
RUN = [str(SHEAF), "run", "tasks.txt", "-j", "2", "-d", "run"]


def resident_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 / 2**20


def run_and_watch_memory(bench: Bench) -> list[float]:
    samples = []
    with subprocess.Popen(RUN, cwd=bench.dir, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            samples.append(resident_mib(process.pid))
            time.sleep(1)
    if process.returncode:
        raise RuntimeError(f"the run ended with status {process.returncode}")
    return samples


def start_times(bench: Bench) -> list[float]:
    with subprocess.Popen([SHEAF, "status", "--tasks", "-d", "run"], cwd=bench.dir, text=True,
                          stdout=subprocess.PIPE) as process:
        assert process.stdout
        return sorted(float(row["start"]) for row in csv.DictReader(process.stdout, delimiter="\t"))


def run(bench: Bench) -> None:
    (bench.dir / "tasks.txt").write_text("".join(f"/bin/true input-{i}\n" for i in range(TASKS)))
    memory, starts, tenth = run_and_watch_memory(bench), start_times(bench), TASKS // 10
    first, last = starts[tenth] - starts[0], starts[-1] - starts[-1 - tenth]
    early, late = memory[len(memory) // 10], memory[-len(memory) // 10]
    bench.report("the whole run", starts[-1] - starts[0], "s")
    bench.report("time per task, last tenth over first", last / first, "x", at_most=1.15)
    bench.report("memory after a tenth of the run", early, "MiB")
    bench.report("memory after nine tenths, over that", late / early, "x", at_most=1.05)

    size = sum(path.stat().st_size for path in (bench.dir / "run").rglob("*") if path.is_file())
    status, resume, plan = bench.side_by_side(
        [SHEAF, "status", "-d", "run"], RUN, [SHEAF, "plan", "tasks.txt", "--json"])
    bench.report("run directory per task, commands included", size / TASKS, "B", at_most=100)
    bench.report("sheaf status", status.seconds, "s", at_most=1)
    bench.report("a resume with nothing to do, over planning", resume.seconds / plan.seconds, "x",
                 at_most=2)
