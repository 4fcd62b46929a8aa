"""Reading and clustering a Pegasus workflow of 100,000 tasks, against parsing it alone."""

import random
import statistics
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import BUILD, ROOT, SHEAF, Bench

LEVELS, WIDTH = 4, 25_000
CLUSTERERS = ["horizontal,size=100", "runtime,max_runtime=1h", "runtime,num=250", "label"]


@dataclass(frozen=True)
class Task:
    id: str
    kind: str
    label: str
    runtime: str
    parents: list[str]


def make_tasks() -> list[Task]:
    """Each task below the first level has two parents, drawn from the level above."""
    draw = random.Random(1)
    tasks: list[Task] = []
    for level in range(LEVELS):
        above = [task.id for task in tasks[-WIDTH:]]
        tasks += [Task(f"ID{level * WIDTH + i:07}", f"step{level}", f"part{level}_{i // 100}",
                       f"{draw.uniform(1, 100):.2f}", draw.sample(above, 2) if above else [])
                  for i in range(WIDTH)]
    return tasks


def dax(tasks: list[Task]) -> Iterator[str]:
    """As Pegasus's own API lays it out: arguments, files and declared edges."""
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<adag xmlns="http://pegasus.isi.edu/schema/DAX" version="3.6" name="bench">'
    for level in range(LEVELS):
        yield f'\t<executable name="step{level}" installed="true">'
        yield '\t\t<pfn url="file:///bin/true" site="local"/>\n\t</executable>'
    for task in tasks:
        inputs = "".join(f'<file name="{parent}.dat"/> ' for parent in task.parents)
        yield f'\t<job id="{task.id}" name="{task.kind}">'
        yield f'\t\t<argument>{inputs}-o <file name="{task.id}.dat"/></argument>'
        yield f'\t\t<profile namespace="pegasus" key="runtime">{task.runtime}</profile>'
        yield f'\t\t<profile namespace="pegasus" key="label">{task.label}</profile>'
        yield from (f'\t\t<uses name="{parent}.dat" link="input"/>' for parent in task.parents)
        yield f'\t\t<uses name="{task.id}.dat" link="output" register="false" transfer="true"/>'
        yield "\t</job>"
    for task in tasks[WIDTH:]:
        yield f'\t<child ref="{task.id}">'
        yield from (f'\t\t<parent ref="{parent}"/>' for parent in task.parents)
        yield "\t</child>"
    yield "</adag>"


def yaml(tasks: list[Task]) -> Iterator[str]:
    """The same workflow."""
    yield "pegasus: 5.0.4\nname: bench\ntransformationCatalog:\n  transformations:"
    for level in range(LEVELS):
        yield f"  - name: step{level}\n    sites:"
        yield "    - {name: local, pfn: /bin/true, type: installed}"
    yield "jobs:"
    children: dict[str, list[str]] = {}
    for task in tasks:
        inputs = "".join(f"{parent}.dat, " for parent in task.parents)
        yield f"- type: job\n  name: {task.kind}\n  id: {task.id}"
        yield f"  arguments: [{inputs}-o, {task.id}.dat]\n  uses:"
        for parent in task.parents:
            yield f"  - {{lfn: {parent}.dat, type: input}}"
            children.setdefault(parent, []).append(task.id)
        yield f"  - {{lfn: {task.id}.dat, type: output, stageOut: true, registerReplica: false}}"
        yield f"  profiles:\n    pegasus: {{runtime: '{task.runtime}', label: {task.label}}}"
    yield "jobDependencies:"
    for parent in sorted(children):
        yield f"- id: {parent}\n  children: [{', '.join(children[parent])}]"


def build(bench: Bench, name: str, *flags: str) -> Path:
    program = bench.dir / name
    source = ROOT / f"tests/bench/{name}.c"
    subprocess.run(["cc", "-O2", str(source), "-o", str(program), *flags], check=True)
    return program


def flags_of(library: str) -> list[str]:
    return subprocess.check_output(["pkg-config", "--cflags", "--libs", library], text=True).split()


def planning_share(command: list[str]) -> float:
    """Planning's CPU time over reading's. Planning also checks and simulates what is clustered."""
    runs = [subprocess.check_output(command, text=True).split() for _ in range(3)]
    return statistics.median(float(planning) / float(reading) for reading, planning in runs)


def run(bench: Bench) -> None:
    tasks = make_tasks()
    libraries = BUILD / ".libs"
    phases = build(bench, "plan_phases", f"-I{ROOT}/include", f"-L{libraries}", "-lsheaf",
                   f"-Wl,-rpath,{libraries}")
    for name, lines, baseline, library in [("dax", dax, "parse_xml", "libxml-2.0"),
                                           ("pegasus", yaml, "parse_yaml", "yaml-0.1")]:
        if not (BUILD / f"built-plugins/format/{name}.so").exists():
            bench.skip(name, "the plugin is not built")
            continue
        path = bench.dir / f"workflow.{name}"
        path.write_text("\n".join(lines(tasks)) + "\n")
        reading = [str(phases), str(BUILD / "built-plugins"), str(path)]
        parsing = [build(bench, baseline, *flags_of(library)), path]
        parse, read = bench.side_by_side(parsing, reading)
        bench.report(f"{name}: reading {path.stat().st_size / 1e6:.0f} MB", read.seconds, "s")
        bench.report(f"{name}: reading / parsing alone with {library}",
                     read.seconds / parse.seconds, "x", at_most=1.5)
        peak = 0.0
        for clusterer in CLUSTERERS:
            bench.report(f"{name}: planning with {clusterer} / reading",
                         planning_share([*reading, clusterer]), "x", at_most=0.1)
            cost = bench.measure([SHEAF, "plan", path, "--clusterer", clusterer, "--to", name])
            peak = max(peak, cost.peak_mib)
        bench.report(f"{name}: peak memory to read, cluster and write", peak, "MiB", at_most=100)
