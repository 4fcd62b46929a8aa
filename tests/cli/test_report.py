"""A run directory as timelines and figures. test_report_page.py tries the page in a browser."""

import json
import os
import random
import re
import shlex

import pytest
from support import wait_for
from support.report import Page, stage
from support.traces import packets


def records(sheaf, directory="run"):
    """Each rank's (seconds from the start, context)."""
    rows = [list(map(int, line.split("\t")))
            for line in sheaf("trace", directory).stdout.splitlines()[1:]]
    ranks = {}
    for rank, time, context in rows:
        ranks.setdefault(rank, []).append(((time - rows[0][1]) / 1e9, context))
    return ranks


def spans(sheaf, source="run"):
    events = json.loads(sheaf("trace", source, "--to", "chrome").stdout)["traceEvents"]
    return [event for event in events if event["ph"] == "X"]


def report(sheaf):
    return Page(sheaf("report", "-d", "run").stdout)


# Four slots for 50 s. b fails once, and d needs a and b.
TASKS = """id,command,kind,after,runtime
a,cut 1,cut,,10
b,cut 2,cut,,10
c,cut 3,cut,,10
d,join,join,a b,10
"""
HISTORY = """
runner n10 2 0 10 50
runner n9 2 0 5 20
attempt 0 1 0 5 10 0
attempt 1 1 1 5 4 3
attempt 2 0 1 10 20 0
attempt 1 0 0 12 18 0
attempt 3 0 0 35 15 0
"""


def test_a_rank_is_a_slot_and_a_context_is_an_attempt(sheaf):
    stage(sheaf, TASKS, HISTORY, slots=4)
    assert records(sheaf) == {0: [(0, 0), (5, 1), (15, 0)], 1: [(0, 0), (5, 5), (9, 0)],
                              2: [(0, 0), (12, 2), (30, 0), (35, 4), (50, 0)],
                              3: [(0, 0), (10, 3), (30, 0)]}
    lanes = report(sheaf).data["lanes"]
    assert [lane[:2] for lane in lanes] == [[host, f"slot {slot}"]
                                            for host in ("n9", "n10") for slot in (0, 1)]


def test_figures(sheaf):
    stage(sheaf, TASKS, HISTORY, slots=4, overhead=0)
    page = report(sheaf)
    # Queueing is 2 x 10 + 2 x 5. Three slots are last busy at 15 s and two at 30 s, and none is
    # idle before 9 s, so the tail is 1 x 6 + 2 x 15 + 3 x 20.
    assert [row[2] for row in page.rows("losses")] == ["1m 03s", "4 s", "30 s", "7 s", "1m 36s"]
    assert [row[2] for row in page.rows("prediction")] == ["50 s", "20 s", "20 s"]
    assert [row[0] for row in page.rows("critical")[1:]] == ["b", "d"]
    assert "took 33 s" in page.text("critical")
    assert [(row[0], row[4]) for row in page.rows("slowest")[1:4]] == [
        ("c", "20 s"), ("b", "18 s"), ("d", "15 s")]
    assert page.rows("kinds")[1] == ["cut", "4", "1", "52 s", "78%", "10 s", "18 s", "20 s", "",
                                     "16 s", "10 s"]
    assert "tried again: 1" in page.text("failed") and not page.rows("failed")


def test_workers_that_follow_one_another_share_slots_and_do_not_queue_twice(sheaf):
    """All three were submitted at once, but the plan has one slot."""
    stage(sheaf, "command\nx 1\nx 2\nx 3\n", "".join(
        f"runner n 1 0 {10 * i + 2} {10 * i + 10}\nattempt {i} {i} 0 {10 * i + 2} 8 0\n"
        for i in range(3)), slots=1)
    assert list(records(sheaf)) == [0]
    assert [row[2] for row in report(sheaf).rows("losses")] == ["24 s", "0 s", "6 s", "0 s", "0 s"]


def test_waiting_for_parents_is_not_queueing(sheaf):
    stage(sheaf, "id,command,after\na,x,\nb,y,a\n", "runner n 1 0 0 20\nrunner m 1 0 23 30\n"
          "attempt 0 0 0 0 20 0\nattempt 1 1 0 23 7 0", slots=2)
    assert report(sheaf).rows("losses")[2][2] == "3 s"


def test_a_task_of_several_cores_fills_as_many_slots(sheaf):
    stage(sheaf, "command,cores\nx,4\n", "runner n 4 0 0 10\nattempt 0 0 0 0 10 0", slots=4)
    page = report(sheaf)
    assert page.rows("losses")[0][2:] == ["40 s", "100%"]
    assert page.rows("kinds")[1][:4] == ["x", "1", "", "40 s"]
    assert "<span>4</span><span>0</span>" in page.markup
    assert 'd="M0 1000H0V0H800V1000Z"' in page.markup
    assert records(sheaf) == {0: [(0, 1), (10, 0)], 1: [(0, 0)], 2: [(0, 0)], 3: [(0, 0)]}


def test_a_pause_is_left_out(sheaf):
    stage(sheaf, "command\nx\ny\n", "runner n 1 0 0 10\nrunner n 1 7210 7210 7215\n"
          "attempt 0 0 0 0 10 0\nattempt 1 1 0 7210 5 0", slots=1)
    page = report(sheaf)
    assert (page.data["length"], page.data["pauses"]) == (15, [[10, 7200]])
    assert [item[:2] for item in page.data["lanes"][0][2:]] == [[0, 10], [10, 5]]
    assert page.rows("losses")[0][3] == "100%"


def attempts(*each):
    """(slot, start, wall[, status]) for each task in turn, all on the first runner."""
    return "".join(f"attempt {task} 0 {slot} {start} {wall} {status[0] if status else 0}\n"
                   for task, (slot, start, wall, *status) in enumerate(each))


@pytest.mark.parametrize("runner, history, advice", [
    ("2 0 0 20", attempts((0, 0, 10), (1, 0, 10), (0, 10, 10), (1, 10, 10, 1)), "1 task failed"),
    ("2 0 0 20", attempts((0, 0, 10), (1, 0, 10)), "stopped with 2 tasks left to run"),
    ("2 0 0 20", attempts((0, 0, 10), (1, 0, 10), (0, 10, 10), (1, 10, 10)), "busy for 100%"),
    ("2 0 0 20", attempts((0, 0, 1), (1, 0, 19), (0, 1, 1), (0, 2, 1)), "“2” alone took 95%"),
    ("2 0 20 40", attempts((0, 20, 10), (1, 20, 10), (0, 30, 10), (1, 30, 10)),
     "Queueing cost 50%"),
    ("2 0 0 20", attempts((0, 0, 5), (1, 0, 6), (0, 5, 5), (1, 6, 14)), "tail cost 25%"),
    ("2 0 0 20", attempts((0, 0, 5), (1, 0, 5), (0, 15, 5), (1, 15, 5)), "between tasks for 50%"),
    ("2 0 0 20", "attempt 0 0 0 0 9 1\n" + attempts((0, 9, 11), (1, 0, 8), (1, 8, 6), (1, 14, 6)),
     "cut short cost 22%"),
], ids=range(8))
def test_advice_names_the_greatest_loss(sheaf, runner, history, advice):
    stage(sheaf, "command\nw\nx\ny\nz\n", f"runner n {runner}\n{history}", slots=2)
    assert advice in report(sheaf).text("advice")


def typed(sheaf, text):
    """Run the first command that a text quotes."""
    return sheaf(*shlex.split(re.search("“sheaf (.*?)”", text)[1]))


def states(page):
    return re.findall(r'<span class="state[^>]*>. (.*?)<', page.markup)


def test_the_command_in_the_advice_can_be_typed(sheaf):
    sheaf.write("tasks.txt", "echo it broke; exit 1\n")
    sheaf("run", "tasks.txt", "-d", "my 'run'", status=1)
    sheaf("run", "true", ":::", "the latest run")
    advice = Page(sheaf("report", "-d", "my 'run'").stdout).text("advice")
    assert typed(sheaf, advice).stdout == "it broke\n"


def test_tasks_that_compete_for_cores_are_not_told_to_raise_j(sheaf):
    """Other programs may take much of the one core, and then the report cannot be sure."""
    core = {max(os.sched_getaffinity(0))}
    pinned = {"preexec_fn": lambda: os.sched_setaffinity(0, core)}
    sheaf.write("tasks.txt", "for ((i = 0; i < 6000; i++)); do :; done\n" * 24)
    sheaf("run", "tasks.txt", "-d", "run", "-j", 8, **pinned)
    advice = Page(sheaf("report", "-d", "run", **pinned).stdout).text("advice")
    assert "raise -j" not in advice
    if "competed" in advice:
        assert "machine’s 1 core, so more slots will not help" in advice


def test_tasks_that_use_few_of_their_cores_are_told_so(sheaf):
    stage(sheaf, "command,cores\nx,4\ny,4\n",
          "runner n 4 0 0 20\n" + attempts((0, 0, 10), (0, 10, 10)), slots=4)
    assert "held 4.0 cores on average and used 1.0" in report(sheaf).text("advice")


FAN = "id,after,runtime,command\nsplit,,10,x\n" + "".join(f"{n},split,10,x\n" for n in "abc")
CHAIN = "id,after,runtime,command\na,,10,x\nb,a,10,x\nc,b,10,x\nd,c,10,x\n"


@pytest.mark.parametrize("tasks, slots, promise", [
    (FAN, 8, "about 40 s instead of 1m 00s"), (CHAIN, 8, None), (FAN, 1, None)],
    ids=["fan", "chain", "one slot"])
def test_a_budget_is_advised_where_it_buys_time(sheaf, tasks, slots, promise):
    history = attempts(*((0, 20 + 10 * i, 10) for i in range(4)))
    stage(sheaf, tasks, f"runner n 1 0 20 60\n{history}", slots=slots, overhead=20)
    advice = report(sheaf).text("advice")
    if not promise:
        assert "--budget" not in advice
        return
    assert promise in advice
    flags = re.search("“(--dispatch.*?)”", advice)[1].split()
    assert "predicted  40 s" in sheaf("plan", "tasks.csv", "-j", 8, "--overhead", 20, *flags).stdout


def test_a_killed_run_is_stopped_though_a_task_failed(sheaf):
    sheaf.write("tasks.txt", "exit 4\n" + "sleep 600\n" * 3)
    run = sheaf.start("run", "tasks.txt", "-d", "run", "-j", 2)
    wait_for(lambda: '"running": 2, ' in (shown := sheaf("status", "-d", "run", "--json",
                                                         status=None).stdout)
             and '"failed": 1' in shown)
    run.kill()
    run.wait()
    page = report(sheaf)
    assert states(page) == ["Stopped", "1 failed"] and "Elapsed, at least" in page.markup
    assert page.text("advice").startswith(
        "The run stopped with 3 tasks left to run, 2 of them cut short. 1 task failed.")
    assert [row[4][0] for row in page.rows("slowest") if "lost" in row[5]] == ["≥", "≥"]


def test_a_killed_run_counts_the_time_in_which_its_tasks_were_quiet(sheaf):
    sheaf.write("tasks.txt", "touch began; sleep 600\n")
    run = sheaf.start("run", "tasks.txt", "-d", "run")
    wait_for((sheaf.dir / "began").exists)
    (journal,) = (sheaf.dir / "run/journals").iterdir()
    size = journal.stat().st_size
    wait_for(lambda: journal.stat().st_size > size)
    run.kill()
    run.wait()
    assert report(sheaf).data["length"] >= 1


def test_tasks_that_were_left_out_do_not_make_a_run_stopped(sheaf):
    sheaf.write("tasks.txt", "true 1\ntrue 2\ntrue 3\n")
    sheaf("run", "tasks.txt", "-d", "run", "--only", 2)
    page = report(sheaf)
    assert states(page) == ["Unfinished"] and "left out 2 tasks" in page.text("advice")


def test_blocked_tasks_are_named_with_the_failure_above_them(sheaf):
    below = "".join(f"leaf{n},z,middle\n" for n in range(21))
    stage(sheaf, "id,command,after\ngood,w,\nbad,x,\nmiddle,y,good bad\n" + below,
          "runner n 1 0 0 2\n" + attempts((0, 0, 1), (0, 1, 1, 1)), slots=1)
    page = report(sheaf)
    assert states(page) == ["1 failed"] and "And 2 more" in page.text("blocked")
    assert page.rows("blocked")[1:] == [["middle", "y", "bad"],
                                        *([f"leaf{n}", "z", "bad"] for n in range(19))]


def test_requests_beside_use(sheaf):
    """A staged attempt's peak is 2 MiB."""
    stage(sheaf, "command,memory,runtime,sheaf.timeout\nfit 1,1G,60,1h\nfit 2,4G,60,1h\nplot,,,\n"
          "crash,,,\n", "runner n 1 0 0 1300\n" +
          attempts((0, 0, 100), (0, 100, 1101), (0, 1201, 2.04), (0, 1210, 1, 1)), slots=1)
    page = report(sheaf)
    assert page.rows("requests")[1:3] == [
        ["fit", "1 GiB to 4 GiB", "2 MiB", "1m 00s", "10m 01s", "1h 00m", "18m 21s"],
        ["plot", "–", "2 MiB", "–", "2 s", "–", "2 s"]]
    assert page.text("next") == ("[kind.fit] memory = 32M runtime = 11m timeout = 37m "
                                 "[kind.plot] memory = 32M runtime = 2100ms")


def test_what_to_request_next_time_can_be_given_to_sheaf(sheaf):
    sheaf.write("tasks.csv", "kind,command\nbig one,dd if=/dev/zero of=/dev/null bs=40M count=1\n"
                "slow,test -e hurry || sleep 600\n")
    sheaf.write("first.ini", "[kind.slow]\ntimeout = 100ms\n")
    sheaf("run", "tasks.csv", "-d", "run", "-c", "first.ini", status=1)
    page = report(sheaf)
    assert "raise the timeout that their kind" in page.text("advice")
    assert [row[6].endswith("timed out") for row in sorted(page.rows("requests")[1:])] == [0, 1]
    sheaf.write("next.ini", re.search('id="next">([^<]*)', page.markup)[1])
    sheaf.write("hurry", "")
    sheaf("run", "tasks.csv", "-d", "next", "-c", "next.ini")
    big, slow = sorted(Page(sheaf("report", "-d", "next").stdout).rows("requests")[1:])
    assert 50 <= float(big[1].removesuffix(" MiB")) <= 80 and slow[5] not in ("–", "100 ms")


def test_a_kind_that_was_killed_for_memory_is_to_ask_for_twice_as_much(sheaf):
    sheaf.write("tasks.txt", "dd if=/dev/zero of=/dev/null bs=40M count=1; kill -9 $$\n")
    sheaf("run", "tasks.txt", "-d", "run", "--memory", "40M", status=1)
    page = report(sheaf)
    _, requested, peak, *_ = page.rows("requests")[1]
    assert requested == "40 MiB" and peak.endswith("MiB, killed")
    assert "Lack of memory" in page.text("advice")
    suggested = re.fullmatch(r"\[kind.dd\] memory = (\d+)M", page.text("next"))[1]
    assert int(suggested) == pytest.approx(2 * float(peak.split()[0]), rel=0.1)


def test_native_keeps_the_names_of_a_run(sheaf):
    stage(sheaf, TASKS, HISTORY, slots=4)
    sheaf("trace", "run", "--to", "native", "-o", "kept")
    assert records(sheaf, "kept") == records(sheaf)
    assert ([(e["name"], e["cat"], e["dur"], e["args"]) for e in spans(sheaf, "kept")] ==
            [(e["name"], e["cat"], e["dur"], e["args"]) for e in spans(sheaf)])


def test_a_real_run_while_it_goes_and_after(sheaf):
    waiting = "until test -e go; do sleep 0.02; done"
    sheaf.write("tasks.txt", f"/bin/echo one\necho it broke >&2; exit 3\n{waiting}\n")
    run = sheaf.start("run", "tasks.txt", "-d", "run", "-j", "3", "--retries", "1")
    try:
        def outcomes():
            if sheaf("trace", "run", status=None).returncode == 0:
                return sorted((e["name"], e["args"].get("result") or e["args"]["failure"])
                              for e in spans(sheaf))
        ended = [("1", "done"), ("2", "exit status 3"), ("2", "exit status 3")]
        wait_for(lambda: outcomes() == ended + [("3", "running")])
        assert "Still running" in sheaf("report", "-d", "run").stdout
    finally:
        sheaf.write("go", "")
    assert run.wait(60) == 1
    assert outcomes() == ended + [("3", "done")]
    sheaf("report", "-d", "run", "-o", "run.html")
    page = Page(sheaf.read("run.html"))
    _, failed, output = page.rows("failed")
    assert (failed[0], failed[5], output[1]) == ("2", "exit status 3", "it broke")
    assert {row[0] for row in page.rows("kinds")[1:]} == {"echo", "until"}


def test_an_edited_input(sheaf):
    def after_running(commands, slots):
        sheaf.write("tasks.txt", commands)
        sheaf("run", "tasks.txt", "-d", "run", "-j", slots)
        return [event["name"] for event in spans(sheaf)]
    assert after_running("true 1\ntrue 2\n", 1) == ["1", "2"]
    assert after_running("true 2\n", 5) == ["(no longer in the input)", "1"]
    assert after_running("true 3\n", 2) == ["(no longer in the input)"] * 2 + ["1"]
    assert len(records(sheaf)) == 2


def test_a_runner_with_nothing_on_record_is_left_out(sheaf):
    stage(sheaf, "command\nx\n", "runner m 8 0 0 100\nrunner n 1 200 200 210\n"
          "runner m 8 900 900 901\nattempt 0 1 0 200 10 0", slots=1)
    assert records(sheaf) == {0: [(0, 1), (10, 0)]}
    assert report(sheaf).rows("prediction")[0][2] == "10 s"


def test_a_run_in_which_nothing_ran(sheaf):
    stage(sheaf, TASKS, "")
    assert records(sheaf) == {}
    assert "Nothing has run" in sheaf("report", "-d", "run").stdout


def test_no_run_leaves_no_file(sheaf):
    sheaf.error("report", "-o", "run.html")
    sheaf.error("trace", ".", "-o", "run.html")
    assert not (sheaf.dir / "run.html").exists()


def test_merging_bounds_the_page_and_loses_no_task(sheaf):
    """Commands that grow sixfold when escaped reach the budget with few tasks."""
    count, rng, now = 30000, random.Random(2), 0
    history = ["runner n 1 0 0 0"]
    for task in range(count):
        wall = 500 if task == 777 else round(rng.uniform(0.01, 0.1), 3)
        history.append(f"attempt {task} 0 0 {now} {wall} {int(task % 1000 == 1)}")
        now += wall
    tasks = "".join(f"x{task} {'<' * 60}\n" for task in range(count))
    stage(sheaf, "command\n" + tasks, "\n".join(history), slots=1)
    text = sheaf("report", "-d", "run").stdout
    assert len(text.encode()) < 8e6
    page = Page(text)
    items = page.data["lanes"][0][2:]
    merged = [item for item in items if item[3] & 8]
    single = {item[4]: item for item in items if not item[3] & 8}
    assert merged and sum(item[4] for item in merged) + len(single) == count
    busy = sum(item[6] for item in merged) + sum(item[1] for item in single.values())
    assert busy == pytest.approx(now)
    assert [row[0] for row in page.rows("failed") if row[0] != "Name"] == [
        str(task + 1) for task in range(1, count, 1000)]
    assert {"778", *(str(task + 1) for task in range(1, count, 1000))} <= single.keys()


def test_the_catalog_stops_at_256_mib(sheaf):
    """Each attempt is a row, with the whole command."""
    history = "".join(f"attempt 0 0 0 {n} 1 1\n" for n in range(270))
    stage(sheaf, f"command\nx {'y' * 10**6}\n", f"runner n 1 0 0 270\n{history}", slots=1)
    assert 'data-rows="268" data-full="yes"' in report(sheaf).markup


def test_rows_past_the_limit_are_owned_up_to(sheaf):
    sheaf.write("t", packets([(rank, [(0, 1), (5, 0)]) for rank in range(20001)], bytes))
    text = sheaf("trace", "t", "--from", "packets,compression=0", "--to", "html", "-j1").stdout
    assert len(Page(text).data["lanes"]) == 20000 and "first 20,000 of 20,001" in text
