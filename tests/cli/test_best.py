"""--dispatch best and --budget: what is chosen, and what is said of it."""

import heapq
import re

import pytest
from support.scheduling import bundles, makespan, plan_of, random_graph, timed, write_tasks

GOAL = ["-j", 8, "--overhead", 20]
# One long task, many short ones, and a narrow end: a large pool idles for most of it.
HOURGLASS = ([{"runtime": 200}] + timed(*[30] * 24, after=[0])
             + [{"runtime": 100, "after": range(1, 25)}] + timed(50, 50, after=[25]))


def pool(tasks, jobs, workers, overhead):
    """Makespan and core time of a pool whose idle workers stay until the last job is taken."""
    job_of = {task: number for number, job in enumerate(jobs) for task in job}
    waiting = {number: {job_of[parent] for task in job for parent in tasks[task].get("after", [])}
               - {number} for number, job in enumerate(jobs)}
    running, now, held = [], overhead, 0
    while waiting or running:
        for job in [job for job in waiting if not waiting[job]][:workers - len(running)]:
            del waiting[job]
            heapq.heappush(running, (now + sum(tasks[t]["runtime"] for t in jobs[job]), job))
            held = sum(end for end, _ in running) + now * (workers - len(running))
        now = running[0][0]
        while running and running[0][0] == now:
            ended = heapq.heappop(running)[1]
            for parents in waiting.values():
                parents.discard(ended)
    return now, held


def core_time(tasks, plan, overhead=20):
    if plan["dispatch"] == "pull":
        end, held = pool(tasks, bundles(plan), plan["workers"], overhead)
        assert end == makespan(plan)
        return held
    return sum(task["runtime"] for task in tasks) + overhead * len(plan["jobs"])


def plan(sheaf, tasks, dispatch, *flags):
    return plan_of(sheaf, tasks, *GOAL, "--dispatch", dispatch, "-s", "clusterer.auto.effort=0.02",
                   *flags)


@pytest.mark.parametrize("seed", range(8))
def test_it_is_never_later_or_dearer_than_fixed_nor_later_than_an_affordable_pool(sheaf, seed):
    tasks = random_graph(seed, 40)
    fixed, best = plan(sheaf, tasks, "fixed"), plan(sheaf, tasks, "best")
    assert makespan(best) <= makespan(fixed)
    assert core_time(tasks, best) <= core_time(tasks, fixed)
    pulled = plan(sheaf, tasks, "pull")
    for workers in range(1, 9):
        end, held = pool(tasks, bundles(pulled), workers, 20)
        assert held > core_time(tasks, fixed) or makespan(best) <= end
    assert makespan(plan(sheaf, tasks, "best", "--budget", "none")) <= makespan(pulled)


def test_a_larger_budget_buys_time_and_compare_shows_how_much(sheaf):
    fixed = core_time(HOURGLASS, plan(sheaf, HOURGLASS, "fixed"))
    plans = [plan(sheaf, HOURGLASS, "best", "--budget", budget) for budget in (1, 1.5, "none")]
    assert core_time(HOURGLASS, plans[0]) <= fixed
    assert fixed < core_time(HOURGLASS, plans[2])
    assert core_time(HOURGLASS, plans[1]) <= 1.5 * fixed
    assert (plans[2]["workers"], makespan(plans[2])) == (8, 20 + 200 + 90 + 100 + 50)

    table = sheaf.json("compare", "tasks.csv", *GOAL, "-s", "clusterer.auto.effort=0.02")
    row, dearest = table["strategies"][-1], table["larger_budgets"][-1]
    assert (row["dispatch"], row["chosen"]) == ("best", plans[0]["dispatch"])
    assert (row["makespan"], dearest["makespan"]) == (makespan(plans[0]), makespan(plans[2]))
    assert dearest["core_hours"] == pytest.approx(core_time(HOURGLASS, plans[2]) / 3600, abs=1e-5)
    assert re.search(r"^best .*\n(  --budget .*\n)*  --budget \S+ +pull +8 .* 7m 40s",
                     sheaf("compare", "tasks.csv", *GOAL).stdout, re.M)


def test_it_takes_no_more_workers_than_help(sheaf):
    tasks = [{"runtime": 10}] + timed(10, 10, 10, after=[0])
    assert plan(sheaf, tasks, "best", "--budget", "none")["workers"] == 3
    assert ("dispatch   pull with 3 workers, the soonest at any cost: 40 s and 0.0333 core-hours, "
            "against 1m 00s" in
            sheaf("plan", "tasks.csv", *GOAL, "--dispatch", "best", "--budget", "none").stdout)


def test_a_budget_that_nothing_meets_gives_the_cheapest(sheaf):
    chosen = plan(sheaf, HOURGLASS, "best", "--budget", 0.1)
    assert chosen["workers"] == 1
    assert "nothing is within --budget 0.1" in sheaf(
        "plan", "tasks.csv", *GOAL, "--dispatch", "best", "--budget", 0.1).stdout


@pytest.mark.parametrize("budget", ["0", "-1", "lots", "1,5"])
def test_a_bad_budget_is_refused(sheaf, budget):
    write_tasks(sheaf, timed(1))
    assert f'--budget: the budget "{budget}" is not a factor' in sheaf.error(
        "plan", "tasks.csv", f"--budget={budget}")


def test_plan_changes_only_when_asked(sheaf, scheduler):
    default = plan_of(sheaf, HOURGLASS, *GOAL)
    assert default == plan_of(sheaf, HOURGLASS, *GOAL, "--dispatch", "fixed")
    assert default["dispatch"] == "fixed" and "workers" not in default
    assert "--budget has no effect" in sheaf("plan", "tasks.csv", "--budget", 2).stderr


@pytest.mark.parametrize("flags, searches", [
    ([], True), (["--clusterer", "auto,effort=0"], True), (["--clusterer", "none"], False),
    (["--clusterer", "none", "--dispatch", "best"], True), (["--dispatch", "fixed"], False)])
def test_it_is_the_default_of_a_run_on_a_scheduler(sheaf, scheduler, flags, searches):
    write_tasks(sheaf, [{"runtime": 10}] + timed(10, 10, 10, after=[0]))
    shown = sheaf("run", "tasks.csv", *GOAL, "--dry-run", "--budget", 3, *flags).stdout
    assert ("# dispatch: pull with 3 workers, the soonest within --budget 3" in shown) == searches
    assert not searches or shown.count("\nsbatch") == 1


def test_without_runtimes_it_says_so_and_pulls(sheaf, scheduler):
    sheaf.write("t", "true\n" * 4)
    said = sheaf("run", "t", "--dispatch", "best", "--detach").stderr
    assert "--dispatch best has no effect: some task has no runtime" in said
    assert "with pull dispatch" in said


def test_a_deep_graph_takes_few_submissions(sheaf, scheduler):
    """Even where a job costs so little that the fixed plan would be chosen for its core time."""
    write_tasks(sheaf, [{"runtime": 1 + 9 * (task % 3), "after": [task // 3 * 3 - 1] * (task > 2)}
                        for task in range(3 * 1100)])
    run = ["run", "tasks.csv", "--dry-run", "-j", 3, "--overhead", "1ms", "--job-time", "100h"]
    shown = sheaf(*run).stdout
    assert shown.count("\nsbatch") == 1 and "takes over 1000 submissions" in shown


def test_under_fixed_a_level_is_one_submission_when_there_are_many(sheaf, scheduler):
    write_tasks(sheaf, [{"runtime": 1 + 300 * (task % 3), "after": [task // 3 * 3 - 1] * (task > 2)}
                        for task in range(3 * 150)])
    shown = sheaf("run", "tasks.csv", "--dry-run", "--clusterer", "none", "-j", 3).stdout
    assert shown.count("\nsbatch") == 150
