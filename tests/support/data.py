"""What the tests of splits and locality share."""

import csv
import io

from support import FIXTURES

HADOOP = FIXTURES / "data/hadoop"
LOCALITY = FIXTURES / "data/locality"
HEADER = "path\toffset\tlength\thosts\n"


def rows(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t", quoting=csv.QUOTE_NONE))


def blocks(text, column="hosts"):
    """A block map as tuples, with the hosts taken from this column."""
    return [(row["path"], int(row["offset"]), int(row["length"]), row[column])
            for row in rows(text)]


def block_map(entries):
    return HEADER + "".join("\t".join(map(str, entry)) + "\n" for entry in entries)


def paths_of(entries):
    return list(dict.fromkeys(entry[0] for entry in entries))


def job_hosts(sheaf, *args, clusterer="none"):
    """Plan, and give each job's hosts under its first task."""
    jobs = sheaf.json("plan", *args, "--clusterer", clusterer)["jobs"]
    return {job["tasks"][0]: job["hosts"] for job in jobs}
