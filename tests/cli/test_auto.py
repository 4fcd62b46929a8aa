"""The auto clusterer. The host checks that each plan is whole, in order and free of cycles."""

import math
import random

import pytest
from support.scheduling import (bundles, makespan, plan_of, random_graph, simulate, timed,
                                write_tasks)

QUICK = ("--clusterer", "auto,effort=0.03")
PULL = ("-s", "run.dispatch=pull")


def goal(slots, overhead=60):
    return ("-j", slots, "--overhead", overhead)


def test_without_overhead_each_task_is_a_job_and_the_critical_path_is_first(sheaf):
    tasks = [*timed(5, 1, 5), *timed(9, after=[1])]
    assert bundles(plan_of(sheaf, tasks)) == [[1], [3], [0], [2]]
    done = sheaf("plan", write_tasks(sheaf, [{}] * 3), "--json")
    assert done.stderr == ""
    assert bundles(plan_of(sheaf, [{}] * 3)) == [[0], [1], [2]]


def test_a_chain_is_one_job(sheaf):
    tasks = [{"runtime": 1, "after": [task - 1] if task else []} for task in range(3000)]
    assert bundles(plan_of(sheaf, tasks, *goal(8))) == [list(range(3000))]


def test_pipelines_stay_whole(sheaf):
    tasks = [{"runtime": 10, "after": [task - 1] if task % 4 else []} for task in range(160)]
    plan = plan_of(sheaf, tasks, *goal(8))
    assert (len(plan["jobs"]), makespan(plan)) == (8, 60 + 200)


@pytest.mark.parametrize("overhead, jobs, time", [(10, 10, 30 + 102), (1000, 1, 1000 + 802)])
def test_a_fork_is_spread_only_where_that_pays(sheaf, overhead, jobs, time):
    tasks = [*timed(1), *timed(*[10] * 80, after=[0]), *timed(1, after=range(1, 81))]
    plan = plan_of(sheaf, tasks, *goal(8, overhead), *QUICK)
    assert (len(plan["jobs"]), makespan(plan)) == (jobs, time)


def test_a_list_is_balanced_better_than_longest_first(sheaf):
    assert makespan(plan_of(sheaf, timed(5, 5, 4, 4, 3, 3, 3), *goal(3))) == 60 + 9


@pytest.mark.parametrize("seed", range(8))
def test_no_other_strategy_is_better(sheaf, seed):
    path = write_tasks(sheaf, random_graph(seed, 150))
    rows = sheaf.json("compare", path, *goal([3, 16][seed % 2], [1, 10, 60, 600][seed // 2]),
                      "-s", "clusterer.auto.effort=0.03", "--also", "horizontal,size=4")
    times = {row["clusterer"]: row["makespan"] for row in rows["strategies"]
             if row["dispatch"] == "fixed"}
    assert times["auto"] == min(times.values())


def test_an_irregular_graph_too_large_to_anneal_still_nears_the_bound(sheaf):
    rng = random.Random(1)
    tasks = [{"runtime": round(rng.lognormvariate(3, 1)),
              "after": {rng.randrange(task) for _ in range(rng.randrange(4) if task else 0)}}
             for task in range(8000)]
    plan = plan_of(sheaf, tasks, *goal(100, 30), "--clusterer", "auto,effort=0.02")
    assert makespan(plan) < 1.25 * plan["predicted"]["lower_bound"]


def test_one_input_gives_one_plan_and_effort_improves_it(sheaf):
    tasks, flags = random_graph(3, 200), (*goal(8, 30), "--clusterer")
    first, again, hasty = (plan_of(sheaf, tasks, *flags, f"auto,effort={effort}")
                           for effort in (0.05, 0.05, 0))
    assert first == again
    assert makespan(first) < makespan(hasty)


@pytest.mark.parametrize("flags", [(), PULL, ("--job-cores", 4)])
@pytest.mark.parametrize("seed", range(5))
def test_constraints_hold_together(sheaf, seed, flags):
    rng, tasks = random.Random(seed), random_graph(seed, 120)
    for task in tasks:
        task.update(site=rng.choice("aaaab"), gpus=rng.choice([0] * 9 + [1]),
                    cores=rng.choice([1, 1, 1, 2, 32]), memory=rng.choice(["1G"] * 9 + ["64G"]))
    for job in plan_of(sheaf, tasks, *goal(3, 20), "--job-time", 120, *QUICK, *flags)["jobs"]:
        members = [tasks[task] for task in job["tasks"]]
        assert len(members) == 1 or 20 + job["runtime"] <= 0.9 * 120
        assert len({(t["site"], t["gpus"], t["memory"], t["cores"] > 2) for t in members}) == 1


def test_like_requests_share_a_job_and_unlike_ones_share_the_slots(sheaf):
    alike = [*timed(1, cores=1, memory="3G"), *timed(1, cores=2, memory="5G")]
    assert bundles(plan_of(sheaf, alike, *goal(1))) == [[0, 1]]
    sites = [*timed(*[10] * 60, site="a"), *timed(*[10] * 20, site="b")]
    assert makespan(plan_of(sheaf, sites, *goal(8), *QUICK)) == 60 + 100


def test_a_time_limit_is_used_but_for_its_margin(sheaf):
    plan = plan_of(sheaf, timed(*[60] * 800), *goal(4), "--job-time", "1h", *QUICK)
    assert len(plan["jobs"]) == 16
    assert max(job["runtime"] for job in plan["jobs"]) + 60 <= 0.9 * 3600


def test_a_task_in_the_margin_runs_alone_and_leaves_the_rest_bundled(sheaf):
    plan = plan_of(sheaf, timed(95, *[10] * 56), *goal(1, 10), "--job-time", 100,
                   "--job-cores", 4, *QUICK)
    assert [0] in bundles(plan) and len(plan["jobs"]) == 3


def test_a_task_over_the_time_limit_is_refused(sheaf):
    line = sheaf.error("plan", write_tasks(sheaf, timed(5, 200)), *goal(2), "--job-time", 100)
    assert 'tasks.csv:3: task "1" takes 3m 20s' in line and "--job-time" in line


def test_a_jobs_tasks_run_side_by_side(sheaf):
    tasks = [*timed(10), *timed(*[10] * 16, after=[0]), *timed(10, after=range(1, 17))]
    assert makespan(plan_of(sheaf, tasks, *goal(2), "--job-cores", 8)) == 60 + 40
    assert makespan(plan_of(sheaf, timed(*[10] * 160), *goal(2), "--job-cores", 8)) == 60 + 100


def test_an_unknown_runtime_is_the_mean_of_its_kind(sheaf):
    tasks = [*timed(100, "", kind="slow"), *timed(*[10] * 5, *[""] * 5, kind="quick")]
    assert sorted(bundles(plan_of(sheaf, tasks, *goal(3)))) == [[0], [1], list(range(2, 12))]
    assert "no runtime for 6 of 12 tasks" in sheaf("plan", "tasks.csv", *goal(3)).stderr


def test_without_runtimes_tasks_are_dealt_in_turn(sheaf):
    assert bundles(plan_of(sheaf, [{}] * 9, *goal(3))) == [[0, 3, 6], [1, 4, 7], [2, 5, 8]]
    assert "equal weights" in sheaf("plan", "tasks.csv", *goal(3)).stderr


def test_without_runtimes_a_fork_is_still_spread(sheaf):
    plan = plan_of(sheaf, [{}, *[{"after": [0]}] * 16], *goal(8, 600))
    assert [len(job) for job in bundles(plan)] == [1] + [2] * 8


def test_pulled_jobs_shrink_and_stay_few(sheaf):
    sizes = [len(job) for job in bundles(plan_of(sheaf, [{}] * 20000, *goal(10), *PULL))]
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[0] == 500 and sizes[-1] <= 10 and len(sizes) < 250


@pytest.mark.parametrize("runtime", [
    lambda task: 30 if 200 <= task < 260 else 1,
    lambda task: 30 if task % 6 == 0 else 1,
    lambda task: min(random.Random(task).paretovariate(1.3), 40),
], ids=["together", "periodic", "heavy-tailed"])
def test_pulling_workers_end_together_without_estimates(sheaf, runtime):
    jobs = bundles(plan_of(sheaf, [{}] * 600, *goal(6), *PULL))
    real = timed(*map(runtime, range(600)))
    assert simulate(real, jobs, 6, 0) <= 1.12 * sum(task["runtime"] for task in real) / 6


def test_pulled_jobs_use_runtimes_and_edges(sheaf):
    rng = random.Random(1)
    tasks = [{"runtime": round(rng.lognormvariate(1, 1), 3),
              "after": [task - 1] if task % 3 else []} for task in range(6000)]
    plan = plan_of(sheaf, tasks, *goal(8), *PULL)
    assert len(plan["jobs"]) < 200
    assert makespan(plan) < 1.01 * plan["predicted"]["lower_bound"]


def replicated(sheaf, count, hosts):
    """Tasks that each read one block with three replicas, and those replicas."""
    rng = random.Random(1)
    replicas = [{f"h{host}" for host in rng.sample(range(hosts), 3)} for _ in range(count)]
    sheaf.write("map.tsv", "path\toffset\tlength\thosts\n" + "".join(
        f"/d/{task}\t0\t100\t{','.join(sorted(own))}\n" for task, own in enumerate(replicas)))
    return [{"runtime": 10, "inputs": f"/d/{task}"} for task in range(count)], replicas


def local_share(plan, replicas):
    return sum(job["hosts"][0] in replicas[task]
               for job in plan["jobs"] for task in job["tasks"]) / len(replicas)


@pytest.mark.parametrize("slots, flags", [(4, ()), (16, ()), (30, ()), (64, ()), (8, PULL)])
def test_tasks_are_bundled_by_host(sheaf, slots, flags):
    tasks, replicas = replicated(sheaf, 3000, 30)
    flags = (*goal(slots, 20), *QUICK, *flags)
    plan = plan_of(sheaf, tasks, *flags, "--locality", "map,file=map.tsv")
    assert local_share(plan, replicas) >= 0.95
    assert makespan(plan) <= 1.04 * makespan(plan_of(sheaf, tasks, *flags))


def test_hosts_are_ignored_on_request(sheaf):
    tasks, replicas = replicated(sheaf, 1000, 30)
    plan = plan_of(sheaf, tasks, *goal(30), "--locality", "map,file=map.tsv",
                   "--clusterer", "auto,locality_delay=0")
    assert local_share(plan, replicas) < 0.5
    assert makespan(plan) == 60 + 10 * math.ceil(1000 / 30)


@pytest.mark.parametrize("flags", [(), PULL, ("--job-cores", 3)])
@pytest.mark.parametrize("tasks", [timed(0), timed(0, 0, 0), [*timed(0), *timed(0, 0, after=[0])]])
def test_tasks_of_no_length_make_one_job(sheaf, tasks, flags):
    assert makespan(plan_of(sheaf, tasks, *goal(4000000000), *flags)) == 60
