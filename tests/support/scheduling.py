"""Task graphs for the planning tests, and the cost model written out plainly."""

import random


def write_tasks(sheaf, tasks, name="tasks.csv"):
    """Write dicts of columns as a table. A task's id is its place, from 0."""
    columns = sorted({column for task in tasks for column in task} - {"after"})
    lines = [",".join(["id", "command", "after", *columns])]
    for number, task in enumerate(tasks):
        after = " ".join(map(str, task.get("after", [])))
        lines.append(",".join([str(number), "true", after,
                               *(str(task.get(column, "")) for column in columns)]))
    return sheaf.write(name, "\n".join(lines) + "\n")


def plan_of(sheaf, tasks, *flags):
    """The plan as JSON, with the tasks of its jobs as numbers."""
    plan = sheaf.json("plan", write_tasks(sheaf, tasks), *flags)
    for job in plan["jobs"]:
        job["tasks"] = [int(task) for task in job["tasks"]]
    return plan


def bundles(plan):
    return [job["tasks"] for job in plan["jobs"]]


def makespan(plan):
    return plan["predicted"]["makespan"]


def timed(*runtimes, **columns):
    return [{"runtime": runtime, **columns} for runtime in runtimes]


def random_graph(seed, count):
    """Runtimes are whole seconds, some of them 0, so that ties are common."""
    rng = random.Random(seed)
    reach, most_parents = rng.choice([3, 10, count]), rng.randint(1, 3)
    return [{"runtime": rng.choice([0, 1, 2, 5, 10, 30, rng.randint(1, 100)]),
             "after": sorted({rng.randrange(max(0, task - reach), task)
                              for _ in range(rng.randint(0, most_parents) if task else 0)})}
            for task in range(count)]


def simulate(tasks, jobs, slots, overhead):
    """The makespan under fixed dispatch, or None if the jobs wait for each other."""
    job_of = {task: number for number, job in enumerate(jobs) for task in job}
    parents = [{job_of[parent] for task in job for parent in tasks[task].get("after", [])}
               - {number} for number, job in enumerate(jobs)]
    waiting, running, ended, now = list(range(len(jobs))), {}, set(), 0
    while waiting or running:
        for job in [job for job in waiting if parents[job] <= ended][:slots - len(running)]:
            waiting.remove(job)
            running[job] = now + overhead + sum(tasks[task]["runtime"] for task in jobs[job])
        if not running:
            return None
        now = min(running.values())
        ended |= {job for job, end in running.items() if end == now}
        running = {job: end for job, end in running.items() if end > now}
    return now
