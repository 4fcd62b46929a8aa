"""Looking at runs and at the processes that they start."""

import csv
import io
from collections import Counter
from pathlib import Path

from support import wait_for

# A task that holds until the test creates the file `go`.
HOLD = "until [ -e go ]; do sleep 0.02; done"


def rows(sheaf, *args):
    """`status --tasks`, by id."""
    table = io.StringIO(sheaf("status", "--tasks", *args).stdout)
    return {row["id"]: row for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)}


def states(sheaf, *args):
    return {name: row["state"] for name, row in rows(sheaf, *args).items()}


def counts(sheaf, *args):
    return {state: n for state, n in sheaf.json("status", *args)["tasks"].items() if n}


def ran(sheaf, name="ran"):
    """How often each word was appended to a file."""
    path = sheaf.dir / name
    return Counter(path.read_text().split() if path.exists() else [])


def start_until(sheaf, words, *args, **options):
    """Run in the background, and wait for these words. All that it says goes to the file `said`."""
    with sheaf.write("said", "").open("a") as said:
        process = sheaf.start(*args, stderr=said, **options)
    wait_for(lambda: words in sheaf.read("said"))
    return process


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def pids_in(sheaf, name, count):
    """Wait until tasks have written this many pids to a file."""
    wait_for(lambda: sum(ran(sheaf, name).values()) >= count)
    return [int(pid) for pid in sheaf.read(name).split()]


def write_table(sheaf, *tasks, columns="id,after,command", name="t.csv"):
    text = io.StringIO()
    csv.writer(text).writerows([columns.split(","), *tasks])
    return sheaf.write(name, text.getvalue())
