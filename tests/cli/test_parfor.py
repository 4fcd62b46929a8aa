"""SystemML's task lines, and the vote of a task's partitions."""

import json

import pytest
from support.data import LOCALITY, block_map, job_hosts, rows

VECTORS = LOCALITY / "parfor"


def iterations(kind, numbers):
    return list(range(numbers[0], numbers[1] + 1, numbers[2])) if kind == "RANGE" else numbers


def iterations_in(line):
    return iterations(line.split(".")[0], [int(n) for n in line.split("{")[1][:-1].split(",")])


def echo(sheaf, lines, words, options=""):
    sheaf.write("tasks", "".join(line + "\n" for line in lines))
    done = sheaf("run", "tasks", "--from", "parfor" + options, "-k", "--command", words)
    return done.stdout.splitlines()


def test_task_strings_read_as_in_systemml(sheaf):
    lines, wanted = [], []
    for row in rows((VECTORS / "task-strings.tsv").read_text()):
        line = row["input_in_brackets"][1:-1]
        # SystemML lets a RANGE without a step through, and fails later.
        if row["upstream_result"] == "error" or line == "RANGE.i.{1,10}":
            assert "stdin:2: " in sheaf.error("plan", "-", "--from", "parfor", input=f"\n{line}\n")
            continue
        numbers = [int(n) for n in row["numbers"].split(",") if n]
        lines.append(line)
        wanted.append(" ".join(map(str, iterations(row["type"], numbers))))
    assert echo(sheaf, lines, "echo {iterations}") == wanted


def test_bounds(sheaf):
    lines = ["RANGE.i.{016,021,003} ", "SET.i.{2,4,6}", "SET.i.{7}", "RANGE.i.{1,2000000000,1}"]
    assert echo(sheaf, lines, "echo {from} {to} {step}") == [
        "16 21 3", "2 6 2", "7 7 1", "1 2000000000 1"]


@pytest.mark.parametrize("line, command, cause", [
    ("SET.i.{1,23", "true", "numbers in braces"),
    ("RANGE.i.{1,9,0}", "true", "must ascend"),
    ("SET.i.{1,2,4}", "seq {from} {step} {to}", "not evenly spaced"),
    ("RANGE.i.{1,2000000000,1}", "echo {iterations}", "too many {iterations}"),
])
def test_refusals(sheaf, line, command, cause):
    assert cause in sheaf.error("plan", "-", "--from", "parfor", "--command", command, input=line)


def test_systemmls_own_files_are_recognised_and_written_back(sheaf):
    lines = [line for row in rows((VECTORS / "partitions.tsv").read_text())
             for line in row["tasks"].split()]
    sheaf.write("tasks", "\ufeff" + " \r\n".join(lines))
    assert sheaf("plan", "tasks", "--clusterer", "none", "--to", "parfor").stdout.split() == lines


def test_plans_over_a_range_have_systemmls_iterations(sheaf):
    clusterers = {"naive": "none", "fixed": "horizontal,size={task_size}", "factoring": "factoring",
                  "static": "horizontal,num={workers}"}
    for row in rows((VECTORS / "partitions.tsv").read_text()):
        if row["scheme"] in clusterers and int(row["incr"]) > 0:
            out = sheaf("plan", "{from}:{to}:{incr}".format_map(row), "--from", "range", "-j",
                        row["workers"], "--clusterer", clusterers[row["scheme"]].format_map(row),
                        "--to", "parfor").stdout
            assert list(map(iterations_in, out.split())) == list(
                map(iterations_in, row["tasks"].split())), row


def test_written_form(sheaf):
    def write(loop, options=""):
        return sheaf("plan", loop, "--from", "range", "--clusterer", "horizontal,size=4",
                     "--to", "parfor" + options).stdout.split()
    assert write("1:7") == ["RANGE.i.{1,4,1}", "SET.i.{5,6,7}"]
    assert write("20:5:-5", ",variable=row,digits=3") == ["RANGE.row.{005,020,005}"]


def test_other_plans_are_not_written(sheaf):
    sheaf.write("t.csv", "id,command\na,true\n")
    assert "needs a plan over a range" in sheaf.error("plan", "t.csv", "--to", "parfor")
    assert "cannot share a line" in sheaf.error("plan", "-", "--clusterer", "whole",
                                                "--to", "parfor", input="SET.i.{5}\nSET.i.{6}\n")


def test_votes_are_systemmls(sheaf):
    vote = json.loads((VECTORS / "vote.json").read_text())
    entries = [(f"/p/{name}", 0, 0, "") for name in vote["partition_blocks"]]
    entries += [(f"/p/{name}", 10 * i, 10, ",".join(hosts))
                for name, blocks in vote["partition_blocks"].items()
                for i, hosts in enumerate(blocks)]
    sheaf.write("map", block_map(entries))
    for case in vote["cases"]:
        sheaf.write("tasks", case["task"])
        assert job_hosts(sheaf, "tasks", "--from", f"parfor,dir=/p/,blen={case['blen']}",
                         "--locality", "map,file=map") == {"1": case["hosts"]}, case
    assert "/p/5: " in sheaf.error("plan", "-", "--from", "parfor,dir=/p", "--locality",
                                   "map,file=map", input="SET.i.{5}")


def test_a_colocated_task_is_fed_its_line(sheaf):
    assert echo(sheaf, ["SET.i.{1,2} "], "cat", ",dir=p,blen=2") == ["SET.i.{1,2}"]
    assert echo(sheaf, ["SET.i.{2,1}"], "cat", ",dir=p,blen=2") == ["SET.i.{2,1}"]
