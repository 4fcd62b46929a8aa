"""none, whole, horizontal, runtime and label; and what holds for every clusterer and packer."""

import graphlib
import json
import random

import pytest
from support import compile_plugin
from support.pegasus import as_yaml, installed, job, job_edges


def table(sheaf, header, *rows):
    return sheaf.write("tasks.csv", "\n".join([header, *rows]) + "\n")


def timed(sheaf, *runtimes):
    return table(sheaf, "runtime,command", *(f"{runtime},true" for runtime in runtimes))


def named_jobs(sheaf, *args):
    return {job["id"]: " ".join(job["tasks"]) for job in sheaf.json("plan", *args)["jobs"]}


@pytest.mark.parametrize("choice, jobs", [
    ("none", ["1", "2", "3", "4", "5"]),
    ("whole", ["1 2 3 4 5"]),
    ("horizontal,size=2", ["1 2", "3 4", "5"]),
    ("horizontal,num=2", ["1 2 3", "4 5"]),
    ("horizontal,size=1,num=3", ["1 2", "3 4", "5"]),
    ("horizontal,num=4294967295", ["1", "2", "3", "4", "5"]),
    ("horizontal,size=4294967295", ["1 2 3 4 5"]),
])
def test_a_plain_list_keeps_its_order_and_gets_plain_names(sheaf, choice, jobs):
    named = named_jobs(sheaf, sheaf.write("list.txt", "true\n" * 5), "--clusterer", choice)
    assert named == {f"j{number}": tasks for number, tasks in enumerate(jobs, 1)}


def test_none_keeps_input_order_and_whole_puts_parents_first(sheaf):
    path = table(sheaf, "id,after,command", "b,a,true", "a,,true")
    assert sheaf.jobs(path, "--clusterer", "none") == [["b"], ["a"]]
    assert sheaf.jobs(path, "--clusterer", "whole") == [["a", "b"]]


def test_sites_have_their_own_sizes_and_share_a_serial_number(sheaf):
    path = table(sheaf, "kind,site,command", *(f"k,{site},true" for site in "xyzxyzxyz"))
    assert named_jobs(sheaf, path, "--clusterer", r"horizontal,size=2,sites=x=3\, z=1") == {
        "merge_k_PID1_ID1": "1 4 7", "merge_k_PID1_ID2": "2 5", "merge_k_PID1_ID3": "8",
        "k_3": "3", "k_6": "6", "k_9": "9"}


@pytest.mark.parametrize("choice, cause", [
    ("horizontal,sites=x", '"x" is not SITE=N'),
    ("horizontal,sites=x=0", "is not SITE=N"),
    ("runtime,max_runtime=0", "must be above 0"),
])
def test_bad_options(sheaf, choice, cause):
    assert cause in sheaf.error("plan", timed(sheaf, 1, 2), "--clusterer", choice)


@pytest.mark.parametrize("clusterer, key", [
    ("horizontal", "clusters.size"), ("horizontal", "clusters.num"),
    ("runtime", "clusters.num"), ("runtime", "clusters.maxruntime")])
@pytest.mark.parametrize("value", ["0", "many"])
def test_a_bad_profile_names_its_task(sheaf, clusterer, key, value):
    path = sheaf.write("w.yml", as_yaml(job("a", profiles={"pegasus": {key: value}}), job("b")))
    assert f'task "a" has {key} "{value}"' in sheaf.error("plan", path, "--clusterer", clusterer)


@pytest.mark.parametrize("choice, warning, count", [
    ("horizontal", "give it size or num", 3),
    ("label", 'no task has a value for "label"', 3),
    ("runtime", "neither max_runtime nor num", 1),
    ("runtime,max_runtime=5", 'task "3" takes longer than max_runtime', 2),
])
def test_warnings(sheaf, choice, warning, count):
    done = sheaf("plan", timed(sheaf, 2, 3, 5.000001), "--clusterer", choice, "--json")
    assert warning in done.stderr and done.stderr.count("\n") == 1
    assert len(json.loads(done.stdout)["jobs"]) == count


def test_default_runtime_stands_in_for_a_missing_one(sheaf):
    path = timed(sheaf, 6, "", 4)
    assert 'task "2" has no runtime' in sheaf.error("plan", path, "--clusterer", "runtime,num=2")
    assert sheaf.jobs(path, "--clusterer", "runtime,num=2,default_runtime=1m") == [
        ["2"], ["1", "3"]]


def test_tenths_add_up_exactly(sheaf):
    assert sheaf.jobs(timed(sheaf, 0.1, 0.2), "--clusterer", "runtime,max_runtime=0.3") == [
        ["1", "2"]]


def test_every_site_is_packed(sheaf):
    path = table(sheaf, "site,runtime,command", *(f"{site},5,true" for site in "xyxyxy"))
    assert sheaf.jobs(path, "--clusterer", "runtime,max_runtime=10") == [
        ["1", "3"], ["5"], ["2", "4"], ["6"]]


def test_the_configured_packer_is_used(sheaf):
    choice = timed(sheaf, 70, 50, 45, 4), "--clusterer", "runtime,max_runtime=100"
    assert sheaf.jobs(*choice) == [["1", "4"], ["2", "3"]]
    assert sheaf.jobs(*choice, "--packer", "bfd") == [["1"], ["2", "3", "4"]]
    assert '"lpt" cannot fill bins of a fixed' in sheaf.error("plan", *choice, "--packer", "lpt")


@pytest.mark.parametrize("assignment, result", [
    ("0", "bin 0 holds 18000000, over its capacity of 10000000"),
    ("i + 1", "item 2 is in bin 3, but the last is 2"),
    ("i == 1 ? bin[i] : i", "item 1 is in no bin"),
    ("i ? 2 : 0", [["1"], ["2", "3"]]),
])
def test_a_packer_s_answer_is_checked(sheaf, assignment, result):
    compile_plugin(f"""#include <sheaf/packer.h>
        static int fill(struct sheaf_ctx *ctx, int64_t capacity, size_t count,
                        const int64_t *weight, uint32_t *bin)
        {{ for (uint32_t i = 0; i < count; i++) bin[i] = {assignment}; return 0; }}
        static const struct sheaf_packer operations = {{.fill = fill}};
        SHEAF_PACKER(operations, .name = "odd", .summary = "A test");""", sheaf.dir / "p/odd.so")
    args = timed(sheaf, 9, 5, 4), "--clusterer", "runtime,max_runtime=10", "--packer", "odd"
    env = {"SHEAF_PLUGIN_PATH": str(sheaf.dir / "p")}
    if isinstance(result, list):
        assert sheaf.jobs(*args, env=env) == result
    else:
        error = sheaf.error("plan", *args, env=env)
        assert f'packer "odd" gave an invalid result: {result}' in error


def test_labels_that_make_a_cycle_are_refused_with_its_path(sheaf):
    path = table(sheaf, "id,after,label,command", "A,,g,true", "B,A,,true", "C,B,g,true")
    assert "A -> B -> C" in sheaf.error("plan", path, "--clusterer", "label")


def test_any_column_can_be_the_label_and_its_tasks_run_parents_first(sheaf):
    path = table(sheaf, "id,after,stage,command", "c,b,s,true", "b,a,s,true", "a,,,true")
    assert named_jobs(sheaf, path, "--clusterer", "label,key=stage") == {
        "j1": "a", "merge_s": "b c"}


def test_a_label_is_at_one_site(sheaf):
    path = table(sheaf, "label,site,command", "g,x,true", "g,,true", "g,y,true")
    assert 'task "3" is at site "y"' in sheaf.error("plan", path, "--clusterer", "label")


CAPACITY = 40
CHOICES = {
    "horizontal": ["horizontal,size=3", "horizontal,num=2", "label+horizontal,size=4"],
    "runtime": [f"runtime,max_runtime={CAPACITY}", "runtime,num=3", "label+runtime,num=2"],
}


def random_graph(sheaf, seed):
    """Writes a table in shuffled order, and returns each task's parents and runtime. Labels cover
    runs of a topological order, so they make no cycle."""
    draw = random.Random(seed)
    parents, runtime, rows = {}, {}, []
    density = draw.choice([0, 1, 3])
    for i in range(draw.choice([1, 12, 150])):
        task = f"t{i}"
        parents[task] = draw.sample(list(parents), min(i, draw.randint(0, density)))
        runtime[task] = draw.choice([0, draw.randint(1, 20), draw.randint(1, 400) / 8])
        label, site = f"g{i // 4}" if i // 4 % 3 else "", i // 40
        rows.append(f"{task},{' '.join(parents[task])},{runtime[task]},k{draw.randrange(2)},"
                    f"s{site},{label},true")
    draw.shuffle(rows)
    return table(sheaf, "id,after,runtime,kind,site,label,command", *rows), parents, runtime


def check_plan(plan, parents):
    """Each task once, no cycle, and every dependency kept."""
    assert sorted(task for job in plan["jobs"] for task in job["tasks"]) == sorted(parents)
    graphlib.TopologicalSorter({job["id"]: job["parents"] for job in plan["jobs"]}).prepare()
    place = {task: (job["id"], i) for job in plan["jobs"] for i, task in enumerate(job["tasks"])}
    pairs = [(place[parent], place[task]) for task in parents for parent in parents[task]]
    assert all(first < second for first, second in pairs if first[0] == second[0])
    assert job_edges(plan) == {(a, b) for (a, _), (b, _) in pairs if a != b}


@pytest.mark.parametrize("clusterer", installed("clusterer"))
def test_random_graphs_through_every_clusterer(sheaf, clusterer):
    for seed in range(12):
        path, parents, _ = random_graph(sheaf, seed)
        goal = "--slots", 1 + seed % 5, "--overhead", seed % 3 * 20
        for choice in CHOICES.get(clusterer, [clusterer]):
            check_plan(sheaf.json("plan", path, "--clusterer", choice, *goal), parents)


@pytest.mark.parametrize("packer", installed("packer"))
def test_random_graphs_through_every_packer(sheaf, packer):
    solved = 0
    for seed in range(12):
        path, parents, runtime = random_graph(sheaf, seed)
        for goal in f"max_runtime={CAPACITY}", "num=3":
            done = sheaf("plan", path, "--clusterer", f"runtime,{goal}", "--packer", packer,
                         "--json", status=None)
            if done.returncode == 2 and f'packer "{packer}" cannot' in done.stderr:
                continue
            assert done.returncode == 0, done.stderr
            plan = json.loads(done.stdout)
            check_plan(plan, parents)
            merged = [job["tasks"] for job in plan["jobs"] if len(job["tasks"]) > 1]
            solved += len(merged)
            if goal != "num=3":
                assert all(sum(map(runtime.get, tasks)) <= CAPACITY for tasks in merged)
    assert solved > 20
