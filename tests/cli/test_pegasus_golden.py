"""Agreement with what Pegasus 5.1.2 planned, and the right answer where it has a defect."""

import csv
import json
from collections import Counter

import pytest
from support import FIXTURES
from support.pegasus import job_edges, membership, task_graph

GOLDEN = FIXTURES / "pegasus"
CASES = {path.parent.name: json.loads(path.read_text()) for path in GOLDEN.glob("*/expected.json")}


def cases(compare):
    return sorted(name for name, case in CASES.items() if case["compare"] == compare)


def arguments(name):
    """The command line that stands for the case's technique and properties."""
    config = CASES[name]["config"]
    chain = CASES[name]["technique"].replace(",", "+")
    if config.get("pegasus.clusterer.preference") == "Runtime":
        chain = "runtime"
    if key := config.get("pegasus.clusterer.label.key"):
        chain += f",key={key}"
    if size := config.get("pegasus.clusters.size"):
        chain += f",size={size}"
    return "plan", next((GOLDEN / name).glob("workflow.*")), "--clusterer", chain


def edges_by_members(jobs, edges):
    members = {job.get("id", job.get("name")): frozenset(job["tasks"]) for job in jobs}
    return {(members[parent], members[child]) for parent, child in edges}


def test_every_case_is_covered():
    assert Counter(case["compare"] for case in CASES.values()) == {
        "exact": 19, "sizes": 11, "error": 2, "none": 8}


@pytest.mark.parametrize("name", cases("exact"))
def test_exact(sheaf, name):
    plan, expected = sheaf.json(*arguments(name)), CASES[name]
    assert membership(plan) == membership(expected)
    assert (edges_by_members(plan["jobs"], job_edges(plan))
            == edges_by_members(expected["jobs"], expected["edges"]))
    assert {job["id"] for job in plan["jobs"]} == {job["name"] for job in expected["jobs"]}


@pytest.mark.parametrize("name", cases("sizes"))
def test_sizes(sheaf, name):
    def sizes(jobs, key):
        return Counter((job[key].rsplit("_ID", 1)[0], len(job["tasks"])) for job in jobs)

    plan, expected = sheaf.json(*arguments(name)), CASES[name]
    assert sizes(plan["jobs"], "id") == sizes(expected["jobs"], "name")
    assert job_edges(plan) == {tuple(edge) for edge in expected["edges"]}


@pytest.mark.parametrize("name, cause", [
    ("l03-level-gap", "ID1 -> ID2 -> ID3"),
    ("l04-crossed-labels", "ID1 -> ID3 -> ID2 -> ID4"),
    ("r14-missing-runtime", 'workflow.yml:25: task "ID3" has no runtime'),
])
def test_refused(sheaf, name, cause):
    assert cause in sheaf.error(*arguments(name))


def test_an_edge_into_the_middle_of_a_label_is_kept(sheaf):
    plan = sheaf.json(*arguments("l02-outside-parent-of-inner-task"))
    assert job_edges(plan) == {("a_ID2", "merge_g")}


@pytest.mark.parametrize("name, like", [("l05-custom-key", "l07-known-custom-key"),
                                        ("r06-max-default-settings", "r01-max-distinct")])
def test_a_key_that_pegasus_ignores_takes_effect(sheaf, name, like):
    assert membership(sheaf.json(*arguments(name))) == membership(CASES[like])


@pytest.mark.parametrize("name, loads", [
    ("r05-max-fractional-close", [1, 1, 1, 1]),
    ("r08-max-fractional-limit", [7, 10]),
    ("r12-num-fractional", [0.375, 0.40625]),
])
def test_fractions_of_a_second_count(sheaf, name, loads):
    assert sorted(job["runtime"] for job in sheaf.json(*arguments(name))["jobs"]) == loads


def test_a_group_of_oversize_tasks_stays_plain(sheaf):
    done = sheaf(*arguments("r07-max-all-oversize"), "--json")
    assert [job["id"] for job in json.loads(done.stdout)["jobs"]] == [
        "work_ID1", "work_ID2", "work_ID3"]
    assert done.stderr.count("\n") == 1 and '"ID1" and 2 more take longer' in done.stderr


def test_pegasus_s_own_files_give_their_counts(sheaf, public):
    with open(public / "pegasus/SOURCES.tsv") as sources:
        rows = [row for row in csv.DictReader(sources, delimiter="\t") if row["edges"].isdigit()]
    assert len(rows) == 24
    for row in rows:
        named = ["--from", "seqexec"] if row["file"].endswith(".in") else []
        tasks, edges = task_graph(sheaf, public / "pegasus" / row["file"], *named)
        assert (len(tasks), len(edges)) == (int(row["tasks"]), int(row["edges"])), row["file"]


@pytest.mark.parametrize("file, cause, counts", [
    ("dax21-broadband.dax", None, (64, 72)),
    ("dax-python-api.xml", None, (6, 4)),
    ("dax-schema-sample.xml", "cycle: - -> -", None),
    ("yaml-sample.yml", None, (4, 4)),
])
def test_files_that_pegasus_refuses(sheaf, public, file, cause, counts):
    path = public / "pegasus" / file
    if cause:
        assert cause in sheaf.error("plan", path)
    if counts:
        tasks, edges = task_graph(sheaf, path)
        assert (len(tasks), len(edges)) == counts
