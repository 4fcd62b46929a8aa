"""Decoding 20,000,000 records in 256 ranks, and the report on 1,000,000 tasks."""

import heapq
import importlib
import random
import shutil
import subprocess
import sys
from collections.abc import Iterator

from harness import BUILD, ROOT, SHEAF, Bench

TOOL = BUILD / "tests/bench/trace_bench"
STAGED_RUN = BUILD / "tests/support/staged_run"
RANKS, RECORDS = 256, 20_000_000
TASKS, HOSTS, CORES = 1_000_000, 8, 8
KINDS = {"align": 4.0, "sort": 1.5, "call": 0.5}

# The canvas is drawn in software and read back, so this includes making the pixels.
REDRAW = """(() => {
  const times = [1, 1, 1, 1, 1].map(() => {
    const start = performance.now(); draw(); return performance.now() - start; });
  return times.sort((a, b) => a - b)[2]; })()"""


def decoding(bench: Bench) -> None:
    for format in "packets", "native":
        bench.measure([TOOL, "make", format, format, RANKS, RECORDS])
    commands = [[TOOL, "decode", "packets", "zlib", 1], [TOOL, "decode", "packets", "zlib", 2],
                [TOOL, "decode", "native", "zlib", 1]]
    sums = {subprocess.check_output(list(map(str, each)), cwd=bench.dir) for each in commands}
    assert len(sums) == 1, "the decoders disagree"
    bare, one, two, native = bench.side_by_side([TOOL, "inflate", "packets"], *commands, rounds=9)
    bench.report("zlib packets, one thread", RECORDS / one.seconds / 1e6, "M/s")
    bench.report("zlib packets on one thread / bare inflate", one.seconds / bare.seconds, "x",
                 at_most=1.2)
    bench.report("speed-up on two threads", one.seconds / two.seconds, "x", at_least=1.7)
    bench.report("speed-up of native over zlib packets", one.seconds / native.seconds, "x",
                 at_least=3)
    sizes = [(bench.dir / name).stat().st_size for name in ("native", "packets")]
    bench.report("native is smaller by", 100 * (1 - sizes[0] / sizes[1]), "%", at_least=15)
    if (BUILD / "built-plugins/codec/libdeflate.so").exists():
        zlib, libdeflate = bench.side_by_side(commands[0],
                                              [TOOL, "decode", "packets", "libdeflate", 1])
        bench.report("speed-up of libdeflate over zlib", zlib.seconds / libdeflate.seconds, "x")


def history(kinds: list[str]) -> Iterator[str]:
    """Each task goes to the first free slot, and one in 10,000 fails."""
    rng = random.Random(1)
    free = [(30.0, slot) for slot in range(HOSTS * CORES)]
    yield from (f"runner node{host} {CORES} 0 30 30" for host in range(HOSTS))
    for task, kind in enumerate(kinds):
        (start, slot), wall = free[0], KINDS[kind] * rng.lognormvariate(0, 0.6)
        heapq.heapreplace(free, (start + wall + 0.002, slot))
        status = int(rng.random() < 1e-4)
        yield f"attempt {task} {slot // CORES} {slot % CORES} {start:.6f} {wall:.6f} {status}"


def report(bench: Bench) -> None:
    kinds = [list(KINDS)[len(KINDS) * task // TASKS] for task in range(TASKS)]
    lines = (f"{kind} --threads 1 data/part-{task:07}.in\n" for task, kind in enumerate(kinds))
    (bench.dir / "tasks.txt").write_text("".join(lines))
    subprocess.run([STAGED_RUN, "run", "tasks.txt", f"slots={HOSTS * CORES}"], cwd=bench.dir,
                   input="\n".join(history(kinds)), text=True, check=True)
    cost = bench.measure([SHEAF, "report", "-d", "run", "-o", "run.html"])
    page = bench.dir / "run.html"
    bench.report("report on 1,000,000 tasks: size", page.stat().st_size / 1e6, "MB", at_most=10)
    bench.report("report on 1,000,000 tasks: time to write", cost.seconds, "s")
    bench.report("report on 1,000,000 tasks: memory to write", cost.peak_mib, "MiB")
    if not shutil.which("chromium"):
        bench.skip("the report in a browser", "chromium is not installed")
        return
    sys.path.append(str(ROOT / "tests"))
    browser = importlib.import_module("support.browser").Browser(bench.dir / "profile")
    try:
        browser.open(page)
        loaded = browser.value("performance.getEntriesByType('navigation')[0].loadEventStart")
        bench.report("report in Chromium: time to open", loaded, "ms")
        bench.report("report in Chromium: time to redraw it all", browser.value(REDRAW), "ms")
    finally:
        browser.close()


def run(bench: Bench) -> None:
    programs = [str(path.relative_to(BUILD)) for path in (TOOL, STAGED_RUN)]
    subprocess.run(["make", "-s", "-C", BUILD, *programs], check=True, stdout=subprocess.DEVNULL)
    decoding(bench)
    report(bench)
