"""Reading and clustering a Pegasus workflow of 100,000 tasks, against parsing it alone."""

import random
import statistics
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import BUILD, SHEAF, Bench

LEVELS, WIDTH = 4, 25_000
CLUSTERERS = ["horizontal,size=100", "runtime,max_runtime=1h", "runtime,num=250", "label"]
READING_TARGETS = {"pegasus": 1.5}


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


def dax(tasks: list[Task], files: bool) -> Iterator[str]:
    """As Pegasus's own API lays it out. With `files`, each edge is implied as well as declared."""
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
        if files:
            yield from (f'\t\t<uses name="{parent}.dat" link="input"/>' for parent in task.parents)
            yield f'\t\t<uses name="{task.id}.dat" link="output" register="false" transfer="true"/>'
        yield "\t</job>"
    for task in tasks[WIDTH:]:
        yield f'\t<child ref="{task.id}">'
        yield from (f'\t\t<parent ref="{parent}"/>' for parent in task.parents)
        yield "\t</child>"
    yield "</adag>"


def yaml(tasks: list[Task], files: bool) -> Iterator[str]:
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
        yield f"  arguments: [{inputs}-o, {task.id}.dat]"
        for parent in task.parents:
            children.setdefault(parent, []).append(task.id)
        yield "  uses:" if files else "  uses: []"
        if files:
            yield from (f"  - {{lfn: {parent}.dat, type: input}}" for parent in task.parents)
            yield f"  - {{lfn: {task.id}.dat, type: output, stageOut: true, registerReplica: true}}"
        yield f"  profiles:\n    pegasus: {{runtime: '{task.runtime}', label: {task.label}}}"
    yield "jobDependencies:"
    for parent in sorted(children):
        yield f"- id: {parent}\n  children: [{', '.join(children[parent])}]"


def build(name: str) -> Path:
    subprocess.run(["make", "-s", "-C", str(BUILD), f"tests/bench/{name}"], check=True,
                   stdout=subprocess.DEVNULL)
    return BUILD / "tests/bench" / name


def clustering_share(command: list[str]) -> float:
    runs = [subprocess.check_output(command, text=True).split() for _ in range(3)]
    return statistics.median(float(clustering) / float(reading) for reading, clustering in runs)


def measure(bench: Bench, name: str, what: str, path: Path, phases: Path, parser: Path) -> None:
    reading = [str(phases), str(path)]
    parse, read = bench.side_by_side([parser, path], reading, rounds=3)
    bench.report(f"{what}: reading {path.stat().st_size / 1e6:.0f} MB", read.seconds, "s")
    bench.report(f"{what}: reading / parsing alone", read.seconds / parse.seconds, "x",
                 at_most=READING_TARGETS.get(name))
    costs = []
    for clusterer in CLUSTERERS:
        bench.report(f"{what}: {clusterer} / reading", clustering_share([*reading, clusterer]), "x",
                     at_most=0.1)
        costs.append(bench.measure([SHEAF, "plan", path, "--clusterer", clusterer, "--to", name]))
    bench.report(f"{what}: sheaf plan --to {name}, slowest", max(c.seconds for c in costs), "s")
    bench.report(f"{what}: its peak memory", max(c.peak_mib for c in costs), "MiB", at_most=100)


def run(bench: Bench) -> None:
    tasks = make_tasks()
    phases = build("plan_phases")
    for name, lines, baseline in ("dax", dax, "parse_xml"), ("pegasus", yaml, "parse_yaml"):
        if not (BUILD / f"built-plugins/format/{name}.so").exists():
            bench.skip(name, "the plugin is not built")
            continue
        parser = build(baseline)
        for files in False, True:
            path = bench.dir / f"workflow.{name}"
            path.write_text("\n".join(lines(tasks, files)) + "\n")
            measure(bench, name, f"{name} with files" if files else name, path, phases, parser)
