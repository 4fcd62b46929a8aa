"""the cost of a task, against the least that a runner can do"""

import subprocess

from harness import ROOT, SHEAF, Bench

TASKS, SLOTS = 5000, 2


def real_lines(bench: Bench) -> None:
    (bench.dir / "out").mkdir()
    forms = {"> file": "/bin/true > out/{}", "cd DIR &&": "cd out && /bin/true {}",
             "an assignment": "N={} /bin/true"}
    for name, form in forms.items():
        lines = [form.format(number) for number in range(TASKS)]
        (bench.dir / "lines.txt").write_text("\n".join(lines) + "\n")
        (bench.dir / "Makefile").write_text("all:" + "".join(f" t{n}" for n in range(TASKS)) + "\n"
                                            + "".join(f"t{n}:\n\t{line}\n"
                                                      for n, line in enumerate(lines)))
        plain, ours, xargs, make = bench.side_by_side(
            [SHEAF, "run", "tasks.txt", "-j", SLOTS, "--fresh"],
            [SHEAF, "run", "lines.txt", "-j", SLOTS, "--fresh"],
            ["xargs", "-a", "lines.txt", "-d", "\n", "-n", 1, "-P", SLOTS, "sh", "-c"],
            ["make", "-rs", "-j", SLOTS], rounds=3)
        parallel = bench.measure(["parallel", "--will-cite", "-j", SLOTS, "-a", "lines.txt"])
        bench.report(f"a line with {name}, over a plain line", ours.seconds / plain.seconds, "x",
                     at_most=1.3)
        for rival, theirs in (("xargs sh -c", xargs), ("make", make), ("GNU parallel", parallel)):
            bench.report(f"  under {rival}", theirs.seconds / plain.seconds, "x")


def cost_of_cd(bench: Bench) -> None:
    """Given one argument, true loads its locale. That is part of the line with a cd above."""
    for name, prefix in ("bare.txt", ""), ("cd.txt", "cd out && "):
        (bench.dir / name).write_text("".join(f"{prefix}/bin/true {n}\n" for n in range(TASKS)))
    runs = [[SHEAF, "run", name, "-j", SLOTS, "--fresh"]
            for name in ("tasks.txt", "bare.txt", "cd.txt")]
    plain, bare, with_cd = bench.side_by_side(*runs, rounds=7)
    bench.report("/bin/true N, over a plain line", bare.seconds / plain.seconds, "x")
    bench.report("cd DIR && /bin/true N, over /bin/true N", with_cd.seconds / bare.seconds, "x")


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
                 at_most=1.1)
    bench.report("xargs over the floor", xargs.seconds / bare.seconds, "x")
    bench.report("GNU parallel over the floor", parallel.seconds / bare.seconds, "x")
    real_lines(bench)
    cost_of_cd(bench)
