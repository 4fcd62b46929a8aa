"""the cost of a task, against the least that a runner can do"""

import subprocess

from harness import ROOT, SHEAF, Bench

TASKS, SLOTS = 5000, 2


def run(bench: Bench) -> None:
    floor = bench.dir / "spawn_floor"
    source = ROOT / "tests/bench/spawn_floor.c"
    subprocess.run(["cc", "-O2", "-D_GNU_SOURCE", "-o", floor, source], check=True)
    (bench.dir / "tasks.txt").write_text("/bin/true\n" * TASKS)
    bare, sheaf, xargs = bench.side_by_side(
        [floor, TASKS, SLOTS],
        [SHEAF, "run", "tasks.txt", "-j", SLOTS, "--fresh"],
        ["xargs", "-a", "tasks.txt", "-n", 1, "-P", SLOTS, "/bin/true"], rounds=7)
    parallel = bench.measure(["parallel", "--will-cite", "-j", SLOTS, "-a", "tasks.txt"])
    bench.report(f"spawn floor, {TASKS:,} x /bin/true on {SLOTS} slots", bare.seconds, "s")
    bench.report("sheaf run, journal on, over the floor", sheaf.seconds / bare.seconds, "x",
                 at_most=1.15)
    bench.report("xargs over the floor", xargs.seconds / bare.seconds, "x")
    bench.report("GNU parallel over the floor", parallel.seconds / bare.seconds, "x")
