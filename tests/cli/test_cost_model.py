"""Predictions and the lower bound."""

import itertools
import json
import subprocess
import sys

import pytest
from support import SHARED
from support.scheduling import (bundles, makespan, plan_of, random_graph, simulate, timed,
                                write_tasks)

PULL = ("-s", "run.dispatch=pull")


@pytest.mark.parametrize("seed", range(12))
def test_prediction_follows_the_model(sheaf, seed):
    tasks, slots, overhead = random_graph(seed, 60), 1 + seed % 5, [0, 1, 20][seed % 3]
    for clusterer in ("none", "horizontal,size=3", "factoring", "auto,effort=0.02"):
        flags = ("-j", slots, "--overhead", overhead, "--clusterer", clusterer)
        fixed, pull = plan_of(sheaf, tasks, *flags), plan_of(sheaf, tasks, *flags, *PULL)
        assert makespan(fixed) == simulate(tasks, bundles(fixed), slots, overhead)
        assert makespan(pull) == overhead + simulate(tasks, bundles(pull), slots, 0)
        for plan in (fixed, pull):
            assert 0 < plan["predicted"]["lower_bound"] <= makespan(plan)


def partitions(count):
    if count == 0:
        yield []
        return
    for jobs in partitions(count - 1):
        yield [*jobs, [count - 1]]
        for place, job in enumerate(jobs):
            yield [*jobs[:place], [*job, count - 1], *jobs[place + 1:]]


@pytest.mark.parametrize("seed", range(12))
def test_best_of_all_plans_is_above_the_bound_and_found_by_auto(sheaf, seed):
    tasks, slots, overhead = random_graph(seed, 6), 2 + seed % 2, [2, 15][seed // 6]
    times = (simulate(tasks, order, slots, overhead)
             for jobs in partitions(len(tasks)) for order in itertools.permutations(jobs))
    best = min(time for time in times if time is not None)
    plan = plan_of(sheaf, tasks, "-j", slots, "--overhead", overhead)
    assert plan["predicted"]["lower_bound"] <= best == makespan(plan)


@pytest.mark.parametrize("width", [40, 6000])
def test_bound_counts_the_overheads_of_a_fork_and_join(sheaf, width):
    tasks = [*timed(5), *timed(*[100] * width, after=[0]), *timed(7, after=range(1, width + 1))]
    plan = plan_of(sheaf, tasks, "-j", 10, "--overhead", 60, "--clusterer", "none")
    assert 60 + 5 + width * 10 + 7 <= plan["predicted"]["lower_bound"] <= 192 + width * 10
    if width == 40:
        plan = plan_of(sheaf, tasks, "-j", 40, "--overhead", 60, "--clusterer", "none")
        assert plan["predicted"] == {"makespan": 292, "lower_bound": 232}


@pytest.mark.parametrize("tasks, runtime", [
    (timed(4, 4, 4, 4, 4), 8),
    (timed(4, 4, 4, cores=2), 8),
    (timed(4, 4, cores=9), 8),
    ([*timed(1), *timed(2, 3, 4, after=[0]), *timed(1, after=[1, 2, 3])], 6),
    ([*timed(5), *timed(1, cores=4), *timed(2)], 8),
])
def test_tasks_share_a_jobs_cores(sheaf, tasks, runtime):
    plan = plan_of(sheaf, tasks, "--clusterer", "whole", "--job-cores", 4, "-j", 1,
                   "--overhead", 10)
    assert [job["runtime"] for job in plan["jobs"]] == [runtime]
    assert plan["predicted"]["lower_bound"] <= makespan(plan) == 10 + runtime


def test_a_worker_out_of_time_is_replaced(sheaf):
    flags = ("--clusterer", "none", "-j", 1, "--overhead", 10, *PULL)
    assert makespan(plan_of(sheaf, timed(*[30] * 6), *flags)) == 190
    assert makespan(plan_of(sheaf, timed(*[30] * 6), *flags, "--job-time", 75)) == 210


def test_no_prediction_unless_every_task_has_a_runtime(sheaf):
    plan = plan_of(sheaf, timed(3, ""), "--clusterer", "none")
    assert plan["predicted"] is None
    assert [job["runtime"] for job in plan["jobs"]] == [3, None]


def test_runtimes_that_would_overflow_are_refused(sheaf):
    path = write_tasks(sheaf, timed(*[9e8] * 1200))
    assert 'task "1111" takes the total runtime past' in sheaf.error("plan", path)


@pytest.mark.parametrize("name", ["montage-chameleon-2mass-025d-001", "rnaseq-dirt02-001",
                                  "blast-chameleon-medium-001"])
def test_independent_judge_agrees_to_the_microsecond(sheaf, public, name):
    source, goal = public / "workflows" / f"{name}.json.gz", ("--slots", "16", "--overhead", "7.5")
    sheaf("plan", source, *goal, "--clusterer", "auto,effort=0.02", "--json", "-o", "plan.json")
    judge = [sys.executable, SHARED / "bin/judge", source, sheaf.dir / "plan.json", *goal]
    verdict = json.loads(subprocess.run(judge, check=True, capture_output=True).stdout)
    del verdict["jobs"]
    assert json.loads(sheaf.read("plan.json"))["predicted"] == verdict
