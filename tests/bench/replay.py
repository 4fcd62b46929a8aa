"""Real workflows as tables of sleeps."""

import gzip
import json
from pathlib import Path
from typing import NamedTuple

from harness import SHARED

WORKFLOWS = SHARED / "public/workflows"


class Task(NamedTuple):
    id: str
    parents: list[str]
    kind: str
    seconds: float


def read_tasks(source: Path) -> list[Task]:
    """WfFormat 1.5 keeps what was measured apart from the graph; earlier versions do not."""
    workflow = json.loads(gzip.decompress(source.read_bytes()))["workflow"]
    if "specification" not in workflow:
        return [Task(task["name"], task["parents"], task["name"].partition("_")[0],
                     task.get("runtimeInSeconds", task.get("runtime")))
                for task in workflow.get("tasks", workflow.get("jobs"))]
    ran = {task["id"]: task for task in workflow["execution"]["tasks"]}
    return [Task(task["id"], task["parents"], ran[task["id"]]["command"]["program"],
                 ran[task["id"]]["runtimeInSeconds"])
            for task in workflow["specification"]["tasks"]]


def write_replay(source: Path, target: Path, *, scale: float = 0, work: float = 0) -> None:
    """Each task sleeps for its runtime, times `scale` or so that they add up to `work` seconds."""
    tasks = read_tasks(source)
    scale = scale or work / sum(task.seconds for task in tasks)
    rows = ["id\tafter\tkind\truntime\tcommand"]
    for task in tasks:
        seconds = f"{task.seconds * scale:.3f}"
        rows.append(f"{task.id}\t{' '.join(task.parents)}\t{task.kind}\t{seconds}\tsleep {seconds}")
    target.write_text("\n".join(rows) + "\n")
