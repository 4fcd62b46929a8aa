"""Real workflows as tables of sleeps."""

import gzip
import json
from pathlib import Path

from harness import SHARED

WORKFLOWS = SHARED / "public/workflows"


def write_replay(source: Path, target: Path, *, scale: float = 0, work: float = 0) -> None:
    """Each task sleeps for its runtime, times `scale` or so that they add up to `work` seconds."""
    workflow = json.loads(gzip.decompress(source.read_bytes()))["workflow"]
    ran = {task["id"]: task for task in workflow["execution"]["tasks"]}
    scale = scale or work / sum(task["runtimeInSeconds"] for task in ran.values())
    rows = ["id\tafter\tkind\truntime\tcommand"]
    for task in workflow["specification"]["tasks"]:
        seconds = f"{ran[task['id']]['runtimeInSeconds'] * scale:.3f}"
        kind = ran[task["id"]]["command"]["program"]
        parents = " ".join(task["parents"])
        rows.append(f"{task['id']}\t{parents}\t{kind}\t{seconds}\tsleep {seconds}")
    target.write_text("\n".join(rows) + "\n")
