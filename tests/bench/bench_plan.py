"""Planning: a long list against ninja, ten times that list, and graphs of extreme shape."""

import shutil
from collections.abc import Iterable

from harness import SHEAF, Bench, Command

MILLION = 1_000_000


def command(number: int) -> str:
    return f"convert in/{number}.png -resize 50% out/{number}.png"


def write(bench: Bench, name: str, header: str, lines: Iterable[str]) -> None:
    with open(bench.dir / name, "w") as file:
        file.write(header)
        file.writelines(f"{line}\n" for line in lines)


def plan(name: str, *flags: str) -> Command:
    return [SHEAF, "plan", name, "--json", *flags]


def against_ninja(bench: Bench) -> None:
    if not shutil.which("ninja"):
        bench.skip("1,000,000 lines against ninja -n", "ninja is not installed")
        return
    write(bench, "build.ninja", "rule run\n  command = $line\n",
          (f"build t{i}: run\n  line = {command(i)}" for i in range(MILLION)))
    ours, ninja = bench.side_by_side(plan("million"), ["ninja", "-n"], rounds=3)
    bench.report("1,000,000 lines to JSON", ours.seconds, "s")
    bench.report("  peak memory", ours.peak_mib, "MiB", at_most=150)
    bench.report("  ninja -n on the same commands", ninja.seconds, "s")
    bench.report("  ninja's peak memory", ninja.peak_mib, "MiB")
    bench.report("  speed against ninja", ninja.seconds / ours.seconds, "x", at_least=15)


def ten_million(bench: Bench) -> None:
    write(bench, "ten-million", "", map(command, range(10 * MILLION)))
    small, large = bench.side_by_side(plan("million"), plan("ten-million"), rounds=3)
    bench.report("10,000,000 lines to JSON", large.seconds, "s")
    bench.report("  peak memory", large.peak_mib * 2**20 / 1e9, "GB", at_most=1.2)
    bench.report("  time against 1,000,000", large.seconds / small.seconds, "x", at_most=13)
    (bench.dir / "ten-million").unlink()


def shapes(bench: Bench) -> None:
    header = "id,command,runtime,after\n"
    write(bench, "deep.csv", header,
          (f"t{i},true,{1 + i % 7},{f't{i - 1}' if i else ''}" for i in range(MILLION)))
    write(bench, "pairs.csv", header,
          (f"a{i},true,{1 + i % 7},\nb{i},true,{1 + i % 5},a{i}" for i in range(MILLION)))
    # A table's row is too short for so many parents.
    parents = ",".join(f'"t{i}"' for i in range(MILLION))
    write(bench, "wide.json",
          f'{{"workflow": {{"tasks": [{{"name": "last", "runtime": 1, "parents": [{parents}]}}',
          [*(f',{{"name": "t{i}", "runtime": {1 + i % 7}}}' for i in range(MILLION)), "]}}"])

    goals: dict[str, list[str]] = {"on this machine": [],
                                   "on 64 slots at 60 s a job": ["-j64", "--overhead=60"]}
    for name, what in [("wide.json", "a task with 1,000,000 parents"),
                       ("deep.csv", "a chain 1,000,000 deep"),
                       ("pairs.csv", "1,000,000 chains of two")]:
        for where, flags in goals.items():
            cost = bench.measure(plan(name, *flags))
            bench.report(f"{what}, {where}", cost.seconds, "s", at_most=10)
            bench.report("  peak memory", cost.peak_mib, "MiB", at_most=768)


def run(bench: Bench) -> None:
    write(bench, "million", "", map(command, range(MILLION)))
    against_ninja(bench)
    ten_million(bench)
    shapes(bench)
