"""The factoring clusterer, against what SystemML's own partitioners gave."""

import csv
import re

import pytest
from support import FIXTURES
from support.scheduling import bundles, plan_of, write_tasks

with open(FIXTURES / "data/locality/parfor/partitions.tsv") as file:
    CASES = [row for row in csv.DictReader(file, delimiter="\t") if "factoring" in row["scheme"]]


def iterations(task):
    numbers = [int(number) for number in re.findall(r"-?\d+", task)]
    return numbers if task.startswith("SET") else range(numbers[0], numbers[1] + 1, numbers[2])


@pytest.mark.parametrize("case", CASES, ids=lambda case: "-".join(list(case.values())[:4]))
def test_same_jobs_as_systemml(sheaf, case):
    first, last, step = int(case["from"]), int(case["to"]), int(case["incr"])
    # SystemML counts upward, whichever way the loop was written.
    values = sorted(range(first, last + (1 if step > 0 else -1), step))
    option = {"factoring": "", "factoring_cmin": f",min={case['task_size']}",
              "factoring_cmax": f",max={case['task_size']}"}[case["scheme"]]
    plan = plan_of(sheaf, [{}] * len(values), "-j", case["workers"],
                   "--clusterer", f"factoring{option}")
    assert [[values[task] for task in job] for job in bundles(plan)] == [
        list(iterations(task)) for task in case["tasks"].split()]


def test_levels_and_sites_are_factored_apart(sheaf):
    tasks = [{"site": site} for site in "abab"] + [{"site": "a", "after": [0]}] * 4
    plan = plan_of(sheaf, tasks, "-j", 1, "--clusterer", "factoring,min=2")
    assert bundles(plan) == [[0, 2], [1, 3], [4, 5], [6, 7]]


def test_sizes_that_contradict_are_refused(sheaf):
    line = sheaf.error("plan", write_tasks(sheaf, [{}]), "--clusterer", "factoring,min=5,max=2")
    assert "must be at least min, which is 5" in line
