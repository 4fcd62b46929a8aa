"""Seeded histories of editing, undoing, sweeping, killing and rerunning, against a model.

A task's file goes by its name and rate, so each edited form overwrites the one before.
"""

import random
from collections import namedtuple

import pytest
from support import SANITIZED
from support.runs import write_table

STEPS = 60 if SANITIZED else 400
NAMES, TWINS, RATES = "abcdefg", "abc", (1, 5, 10)

# The task that `trouble` names spoils its file, and then fails or kills the runner.
WORK = """
name=${1%.*} version=$2 rate=$3
shift 3
echo $name-$rate >> ran
read victim fate < trouble
if [ $victim = $name-$rate ]; then
    echo spoilt > out/$name-$rate
    [ $fate = fail ] && exit 1
    read pid program state runner rest < /proc/$PPID/stat
    kill -9 $runner
    exec sleep 600
fi
content=$name$version
for parent; do read part < out/$parent-$rate; content="$content($part)"; done
echo "$content" > out/$name-$rate
"""

Row = namedtuple("Row", "version parents")
Input = namedtuple("Input", "rows rates")


class Task(namedtuple("Task", "name version rate parents")):
    @property
    def file(self):
        return f"{self.name}-{self.rate}"

    @property
    def content(self):
        return f"{self.name}{self.version}" + "".join(f"({p.content})" for p in self.parents)


def parents_in(rows, name):
    return [parent for parent in rows[name].parents if parent in rows]


def tasks_of(given):
    """Parents come first."""
    tasks = {}
    for rate in given.rates:
        for name in sorted(given.rows):
            parents = tuple(tasks[parent, rate] for parent in parents_in(given.rows, name))
            tasks[name, rate] = Task(name, given.rows[name].version, rate, parents)
    return list(tasks.values())


class Model:
    def __init__(self):
        self.present = set()
        self.starts = []  # every task that has started, in order
        self.left = {}    # how many starts there had been when each task left
        self.done = {}    # the number of the start that completed each

    def adopt(self, tasks, rerun):
        """Returns the tasks that are not current."""
        for task in self.present - set(tasks):
            self.left[task] = len(self.starts)
        for task in set(tasks) - self.present:
            if task in self.done and not set(self.starts[self.left[task]:]) <= set(tasks):
                del self.done[task]
        self.present = set(tasks)
        self.done.pop(rerun, None)
        for task in tasks:
            if any(self.done.get(parent, len(self.starts)) > self.done.get(task, -1)
                   for parent in task.parents):
                self.done.pop(task, None)
        return [task for task in tasks if task not in self.done]

    def note_start(self, task, completed):
        if completed:
            self.done[task] = len(self.starts)
        self.starts.append(task)


def random_row(rng, name):
    earlier = NAMES[:NAMES.index(name)] if name not in TWINS else ""
    return Row(rng.randrange(3), sorted(rng.sample(earlier, min(len(earlier), rng.randrange(3)))))


def change(rng, history):
    rows, rates = dict(history[-1].rows), history[-1].rates
    name = rng.choice(NAMES)
    action = rng.choice(["edit", "toggle", "toggle", "sweep", "undo", "undo", "shuffle", "none"])
    if action == "undo":
        return rng.choice(history[-5:])
    if action == "sweep":
        rates = rng.sample(RATES, rng.randint(1, len(RATES)))
    elif action == "toggle" and name in rows and len(rows) > 1:
        del rows[name]
    elif action == "toggle":
        earlier = [given.rows[name] for given in history if name in given.rows]
        rows[name] = earlier[-1] if earlier else random_row(rng, name)
    elif action == "edit":
        rows[name] = random_row(rng, name)
    elif action == "shuffle":
        rows = dict(rng.sample(list(rows.items()), len(rows)))
    return Input(rows, rates)


def write_input(sheaf, given):
    """Twins of one version have the same command. Returns the arguments that run it."""
    def row(name):
        parents = " ".join(parents_in(given.rows, name))
        word = "$SHEAF_TASK_ID" if name in TWINS else name
        version = given.rows[name].version
        return name, parents, f"set -- {word} {version} {{rate}} {parents}; . ./work"
    write_table(sheaf, *map(row, given.rows))
    return ["run", "t.csv", "--from", "table", "--with", "rate=" + ",".join(map(str, given.rates))]


def take_step(sheaf, rng, model, given):
    command, tasks = write_input(sheaf, given), tasks_of(given)
    sheaf.write("ran", "")
    kind = rng.choice(["run"] * 6 + ["kill", "kill", "fail", "rerun", "dry", "refused"])
    if kind in ("dry", "refused"):
        # --fresh sees to it that there is work to refuse.
        flags = ["--dry-run"] if kind == "dry" else ["--fresh", "--detach"]
        sheaf(*command, *flags, status=0 if kind == "dry" else 2)
        assert not sheaf.read("ran")
        return
    rerun = rng.choice(tasks) if kind == "rerun" else None
    if rerun:
        command += ["--rerun", f"{rerun.name}.{given.rates.index(rerun.rate) + 1}"]
    due = {task.file: task for task in model.adopt(tasks, rerun)}
    victim = rng.choice(list(due)) if due and kind in ("kill", "fail") else None
    sheaf.write("trouble", f"{victim} {kind}\n")
    status = 0 if not victim else 1 if kind == "fail" else -9
    sheaf(*command, "-j", 1 if kind == "kill" else 3, status=status)

    started = sheaf.read("ran").split()
    assert len(started) == len(set(started)) and set(started) <= due.keys(), "it was current"
    for file in started:
        model.note_start(due[file], completed=file != victim)
    if not victim:
        assert set(started) == due.keys()
        for task in tasks:
            assert sheaf.read(f"out/{task.file}") == task.content + "\n"


@pytest.mark.parametrize("seed", range(6))
def test_files_are_right_and_nothing_current_runs(sheaf, seed):
    rng = random.Random(seed)
    sheaf.write("work", WORK)
    (sheaf.dir / "out").mkdir()
    model = Model()
    history = [Input({name: random_row(rng, name) for name in NAMES}, [1])]
    for _ in range(STEPS):
        take_step(sheaf, rng, model, history[-1])
        history.append(change(rng, history))
    assert len(model.starts) > STEPS / 2
