"""The format wfformat, in each of its versions."""

import gzip
import json
import subprocess

import pytest
from support import SHARED
from support.reading import read_commands, read_tasks

COMMAND = {"program": "add", "arguments": ["-o", "a b", 3]}


def old_style(version):
    runtime = "runtimeInSeconds" if version == "1.4" else "runtime"
    memory = {"memoryInBytes": 5000} if version == "1.4" else {"memory": 5}
    files = [{"name": "in", "link": "input"}, {"link": "output", "name": "out", "size": 2**40}]
    tasks = [{"name": "add_ID02", runtime: 2.5, "parents": ["cut_ID01"], "files": files,
              "cores": 2, **memory},
             {"name": "cut_ID01", runtime: 0}]
    if version >= "1.2":
        tasks[0] |= {"id": "ID02", "category": "add", "command": COMMAND}
    key = "jobs" if version <= "1.2" else "tasks"
    return {"name": "w", "schemaVersion": version, "workflow": {key: tasks}}


def new_style():
    return {"name": "w", "schemaVersion": "1.5", "workflow": {
        "specification": {"tasks": [
            {"name": "x", "id": "add_ID02", "parents": [], "children": [], "inputFiles": ["in"],
             "outputFiles": ["out"]},
            {"name": "cut", "id": "cut_ID01", "parents": None, "children": ["add_ID02"]}]},
        "execution": {"machines": [{"tasks": [1]}], "tasks": [
            {"id": "cut_ID01", "runtimeInSeconds": 0},
            {"id": "add_ID02", "runtimeInSeconds": 25e-1, "command": COMMAND, "coreCount": 2,
             "memoryInBytes": 5000}]}}}


def of_tasks(*tasks, **members):
    return json.dumps({"schemaVersion": "1.4", **members, "workflow": {"tasks": tasks}}, indent=0)


@pytest.mark.parametrize("sort_keys", [False, True])
@pytest.mark.parametrize("version", ["1.0", "1.1", "1.2", "1.3", "1.4", "1.5"])
def test_every_version_in_any_member_order(sheaf, version, sort_keys):
    document = new_style() if version == "1.5" else old_style(version)
    command = {"command": "add -o 'a b' 3"} if version >= "1.2" else {}
    # The memory is what was seen, so it must not become a request.
    assert read_tasks(sheaf, "-", input=json.dumps(document, sort_keys=sort_keys)) == [
        {"id": "add_ID02", "kind": "add", "runtime": 2.5, "cores": 2, "peak": 5000,
         "inputs": ["in"], "outputs": ["out"], "after": ["cut_ID01"], **command},
        {"id": "cut_ID01", "kind": "cut", "runtime": 0}]


def test_escapes_a_byte_order_mark_and_gzip(sheaf):
    name = 'é "\\\t\U0001F33E'
    sheaf.write("w.json.gz", gzip.compress(("\ufeff" + of_tasks({"name": name})).encode()))
    assert sheaf.jobs("w.json.gz") == [[name]]


def test_a_script_is_the_command_and_not_the_kind(sheaf):
    script = "cd x\n\techo \"$y\""
    task = {"name": "STEP", "command": {"program": script, "arguments": []}}
    assert read_tasks(sheaf, "-", input=of_tasks(task)) == [
        {"id": "STEP", "kind": "STEP", "command": script}]


@pytest.mark.parametrize("system, command", [
    ("Makeflow", "./cat f > g"), ("Pegasus", "cat ./cat f '>' g")])
def test_only_makeflow_gives_a_shell_line_as_arguments(sheaf, system, command):
    task = {"name": "t", "command": {"program": "cat", "arguments": ["./cat", "f", ">", "g"]}}
    assert read_commands(sheaf, "-", input=of_tasks(task, wms={"name": system})) == [command]


def test_a_trace_can_be_replayed(sheaf):
    text = of_tasks({"name": "a", "runtime": 1.5})
    assert read_commands(sheaf, "-", "--command", "f {id} {runtime}", input=text) == ["f a 1.5"]


@pytest.mark.parametrize("text, message", [
    (of_tasks({"name": "a"}, {"name": "a"}), ':8: the id "a" is repeated'),
    (of_tasks({"name": "a", "parents": ["z"]}), ':5: task "a" has an unknown parent "z"'),
    (of_tasks({"name": "a", "parents": ["a"]}), "cycle: a -> a"),
    (of_tasks({"name": "a", "parents": "b"}), ':7: "parents" should be a list'),
    (of_tasks({"name": "a", "parents": [["b"]]}), ':8: each item of "parents" should be a string'),
    (of_tasks({"name": "a", "runtime": -1}), ':5: task "a" has the runtime "-1"'),
    (of_tasks({"name": "a", "runtime": "1,5"}), ':5: task "a" has the runtime "1,5"'),
    (of_tasks({"name": "a\0b"}), ":6: a string holds \\u0000"),
    (of_tasks({"id": "a"}), ':5: a task has no "name"'),
    (of_tasks({"name": "a"})[:-8], "is the file cut short?"),
    (of_tasks({"name": "a"}) + "x", ":10: this is not valid JSON"),
    (of_tasks().replace("1.4", "2.0"), ':2: schemaVersion is "2.0"'),
    (json.dumps(new_style()).replace('"id": "cut_ID01", "r', '"id": "z", "r'), "but not"),
    ('{"jobs": []}', "not a WfFormat workflow"),
    ("[]", "not a WfFormat workflow"),
])
def test_a_bad_workflow_is_refused(sheaf, text, message):
    sheaf.write("w.json", text)
    error = sheaf.error("plan", "w.json")
    assert error.startswith("sheaf: w.json") and message in error


def test_lines_are_counted_far_into_a_file(sheaf):
    sheaf.write("w.json", of_tasks(*[{"name": f"t{i}"} for i in range(20000)], {"name": "t0"}))
    assert "w.json:60005: " in sheaf.error("plan", "w.json")


def test_the_judge_accepts_every_real_workflow(sheaf, public):
    workflows = sorted(public.glob("workflows/*.json.gz"))
    assert len(workflows) == 24
    goal = ["--slots", "16", "--overhead", "60"]
    for workflow in workflows:
        plan = sheaf.json("plan", workflow, "--clusterer", "horizontal,num=16", *goal)
        path = sheaf.write("plan.json", json.dumps(plan))
        verdict = subprocess.run([SHARED / "bin/judge", *goal, workflow, path], check=True,
                                 capture_output=True)
        makespan = json.loads(verdict.stdout)["makespan"]
        assert plan["predicted"]["makespan"] == pytest.approx(makespan, abs=1e-5), workflow.name
