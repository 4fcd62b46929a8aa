"""Writing dax, pegasus, pmc, seqexec and provenance."""

import xml.etree.ElementTree as ElementTree

import pytest
from support import FIXTURES, SANITIZED
from support.allocations import runs_with_a_failed_allocation
from support.pegasus import as_dax, as_yaml, job, job_edges, task_graph

GOLDEN = FIXTURES / "pegasus"
GRAPH_FORMATS = ["dax", "pegasus", "pmc"]


def check_round_trip(sheaf, format, *args):
    plan = sheaf.json("plan", *args)
    sheaf("plan", *args, "--to", format, "-o", "written")
    tasks, edges = task_graph(sheaf, "written")
    node = dict(zip((job["id"] for job in plan["jobs"]), tasks, strict=True))
    assert edges == {(node[parent], node[child]) for parent, child in job_edges(plan)}
    return node


@pytest.mark.parametrize("format", GRAPH_FORMATS)
@pytest.mark.parametrize("case, chain", [
    ("h09-transformations-levels", "horizontal"), ("h10-diamond-skip-edges", "horizontal"),
    ("h11-file-dependencies", "horizontal"), ("h11-file-dependencies", "whole"),
    ("l06-label-then-horizontal", "label+horizontal"), ("r03-max-oversize", "runtime")])
def test_a_written_workflow_reads_back_to_the_same_jobs(sheaf, format, case, chain):
    node = check_round_trip(sheaf, format, GOLDEN / case / "workflow.yml", "--clusterer", chain)
    assert list(node) == list(node.values())


@pytest.mark.parametrize("format", GRAPH_FORMATS)
def test_real_workflows_read_back(sheaf, public, format):
    for file in "dax21-sipht.dax", "dax34-rseqflow.dax", "yaml-hierarchical.yml", "pmc-tries.dag":
        path = public / "pegasus" / file
        check_round_trip(sheaf, format, path, "--clusterer", "horizontal,num=2")


@pytest.mark.parametrize("format", GRAPH_FORMATS)
def test_odd_ids_become_plain_and_stay_apart(sheaf, format):
    path = sheaf.write("t.csv", "id,after,kind,command\na.b,,k,x\na/b,a.b,k,x\n<é>,a/b,k,x\n")
    node = check_round_trip(sheaf, format, path, "--clusterer", "horizontal")
    assert list(node.values()) == ["k_a_b", "k_a_b_2", "k_____"]


@pytest.mark.parametrize("format", ["dax", "pegasus"])
def test_files_that_would_change_the_graph_are_left_out_with_a_warning(sheaf, format):
    path = sheaf.write("w.yml", as_yaml(job("a", "/x", writes=["f", "g"]),
                                        job("b", "/x", reads=["f"], writes=["g"])))
    args = path, "--from", "pegasus,infer=no", "--clusterer", "none"
    check_round_trip(sheaf, format, *args)
    assert 'cannot list "g"' in sheaf("plan", *args, "--to", format).stderr


def test_a_merged_node_sums_runtimes_and_takes_the_largest_requests(sheaf):
    path = sheaf.write("w.yml", as_yaml(
        job("a", "/x", reads=["raw"], writes=["f"],
            profiles={"pegasus": {"runtime": 1800, "cores": 24, "memory": 20}}),
        job("b", "/x", reads=["f", "raw"], writes=["g"],
            profiles={"pegasus": {"runtime": 0.05, "cores": 2, "memory": 48, "pmc_priority": 7},
                      "dagman": {"retry": 1}})))
    args = "plan", path, "--clusterer", "whole", "--to"
    node, = ElementTree.fromstring(sheaf(*args, "dax").stdout).findall("{*}job")
    profiles = {profile.get("key"): profile.text for profile in node.findall("{*}profile")}
    assert [profiles[key] for key in ("runtime", "cores", "memory", "retry")] == [
        "1800.05", "24", "48", "1"]
    assert [(use.get("name"), use.get("link")) for use in node.findall("{*}uses")] == [
        ("raw", "input"), ("f", "output"), ("g", "output")]
    assert "TASK merge_whole-wf -m 48 -c 24 -t 2 -p 7 /bin/bash" in sheaf(*args, "pmc").stdout


@pytest.mark.parametrize("format, table, cause", [
    ("seqexec", "id,after,command\na,,x\nb,a,x\n", "the format has no edges"),
    ("seqexec", "memory,command\n1G,x\n", "it asks for memory"),
    ("pmc", "gpus,command\n1,x\n", "it asks for GPUs"),
    ("pmc", 'id,command\na,"x\ny"\n', "a line break"),
    ("seqexec", 'id,command\na,"x\ny"\n', "a line break"),
    ("dax", "label,command\n\x01,x\n", "XML cannot hold the control character"),
    ("dax", f"id,command\na,x | {'y' * 140_000}\n", "over 128 KiB"),
], ids=range(7))
def test_what_a_format_cannot_hold_is_refused(sheaf, format, table, cause):
    path = sheaf.write("t.csv", table)
    assert cause in sheaf.error("plan", path, "--clusterer", "none", "--to", format, "-o", "out")
    assert not (sheaf.dir / "out").exists()


@pytest.mark.parametrize("format", ["dax", "pegasus"])
def test_a_profile_that_is_not_utf8_is_refused(sheaf, format):
    path = sheaf.write("t.csv", b"label,command\ncaf\xe9,x\n")
    assert "not UTF-8" in sheaf.error("plan", path, "--to", format)


@pytest.mark.parametrize("format", [*GRAPH_FORMATS, "seqexec"])
def test_a_node_too_long_to_start_is_refused(sheaf, format):
    path = sheaf.write("list.txt", f"echo {'x' * 1000}\n" * 1100)
    assert "smaller bundles" in sheaf.error("plan", path, "--clusterer", "whole", "--to", format)


def test_a_node_with_too_many_words_to_start_is_refused(sheaf):
    path = sheaf.write("list.txt", "echo" + " x" * 220_000)
    assert "too many words" in sheaf.error("plan", path, "--to", "seqexec")


@pytest.mark.parametrize("choice, element, type", [
    ("provenance", "constituent", "seqexec"),
    ("provenance,old_spelling=yes,aggregator=mpiexec", "constitutent", "mpiexec")])
def test_provenance(sheaf, choice, element, type):
    odd = "<a & \"b\">'\té"
    jobs = job(odd), job("b"), job("c"), job("d", name="merge")
    path = sheaf.write("a&b.yml", as_yaml(*jobs))
    written = sheaf("plan", path.name, "--clusterer", "horizontal,size=2", "--to", choice).stdout
    root = ElementTree.fromstring(written)
    assert (root.tag, root.attrib) == ("workflow", {"url": "a&b.yml"})
    assert [(node.tag, node.attrib, [(member.tag, member.get("job")) for member in node])
            for node in root] == [
        ("clustered", {"job": "merge_work_PID1_ID1", "type": type},
         [(element, f"work_{odd}"), (element, "work_b")]),
        ("clustered", {"job": "merge_work_PID1_ID2", "type": type}, [(element, "work_c")])]


@pytest.mark.skipif(SANITIZED, reason="the sanitizers have an allocator of their own")
def test_a_dax_is_whole_or_refused_whichever_allocation_fails(sheaf):
    """libxml2's writer drops text that it has no memory for, and returns success."""
    sheaf.write("in", "")
    path = sheaf.write("w.dax", as_dax(job("a", "/x", "y", reads=["in"]),
                                       job("b", "/x", "$y", profiles={"env": {"V": "v"}})))
    sheaf("plan", path, "--clusterer", "none", "--to", "dax", "-o", "packed.dax")
    args = "plan", "packed.dax", "--from", "dax", "--clusterer", "none", "--to", "dax"
    expected = sheaf(*args).stdout
    for number, done in runs_with_a_failed_allocation(sheaf, *args):
        if done.returncode == 0:
            assert (done.stdout, done.stderr) == (expected, ""), number
        else:
            assert done.stderr.count("\n") == 1, number
