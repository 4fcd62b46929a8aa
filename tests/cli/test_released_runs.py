"""What each release stored is finished by today's program, which runs nothing twice."""

import shutil
from collections import Counter

import pytest
from support.runs import counts, ran, start_until, states
from support.stored import restore_campaign, restore_run

SPLITS = ["data", "--from", "splits,size=16,header=1,combine=yes", "--command"]
PIECES = ["head a0 a1 a2 a3\n", "head a4 a5 a6 a7\n", "head b0 c0\n"]

# The arguments of `sheaf run`, and each task's output. The task `d` needs the stored --retries, and
# the word "stored" comes from the stored environment.
GRAPH = (["tasks.csv"], ["a\n", "b1\n", "b2\n", "stored\n", "d\n"])
CAMPAIGNS = {
    "1/campaign-fixed": GRAPH,
    "1/campaign-pull": GRAPH,
    "1/campaign-splits": ([*SPLITS, "x=$(cat); echo $x | tee -a ran"], PIECES),
    "2/campaign-fixed": GRAPH,
    "2/campaign-pull": GRAPH,
}


def check_finished(sheaf, outputs):
    """Each task adds its output to the file `ran` too, which was stored with the run."""
    assert counts(sheaf) == {"total": len(outputs), "done": len(outputs)}
    assert sheaf("logs").stdout == "".join(outputs)
    assert ran(sheaf) == Counter("".join(outputs).split())


def test_a_run_with_splits(sheaf):
    restore_run(sheaf, "1/splits")
    assert states(sheaf) == {"data/a:0+16": "done", "data/a:16+13": "failed",
                             "data/b:0+8...": "done"}
    sheaf.write("go", "")
    command = "x=$(cat); case $x in *a5*) test -e go;; esac && echo $x | tee -a ran"
    assert sheaf("run", *SPLITS, command).stdout == PIECES[1]
    check_finished(sheaf, PIECES)


def test_a_run_made_with_with(sheaf):
    restore_run(sheaf, "1/with")
    sheaf.write("go", "")
    done = sheaf("run", "words", "--with", "n=1:2", "--with", "tone=lo,hi", "-k", "--command",
                 "test {n}{tone} != 2lo -o -e go && echo {}-{n}-{tone} | tee -a ran")
    assert done.stdout == "x-2-lo\nit's-2-lo\n"
    check_finished(sheaf, [f"{word}-{n}-{tone}\n"
                           for n in (1, 2) for tone in ("lo", "hi") for word in ("x", "it's")])


def test_tasks_with_streams_and_variables(sheaf):
    restore_run(sheaf, "1/streams")
    sheaf.write("go", "")
    assert sheaf("run", "flow.dax").stdout == "late\n"
    assert sheaf("logs").stdout == "variables\nlate\n"
    assert ran(sheaf) == {"streams": 1, "variables": 1, "late": 1}


@pytest.mark.parametrize("inputs", [["all.csv"], ["fewer.csv", "all.csv"]], ids="-then-".join)
def test_identical_tasks_and_those_taken_out_keep_their_results(sheaf, inputs):
    """All but `spare` have one command, which prints the task's id. It and `fourth` are out."""
    restore_run(sheaf, "1/identical")
    assert counts(sheaf) == {"total": 6, "done": 5, "failed": 1}
    sheaf.write("go", "")
    printed = ""
    for name in inputs:
        shutil.copy(sheaf.dir / name, sheaf.dir / "tasks.csv")
        printed += sheaf("run", "tasks.csv").stdout
    assert printed == "second\n"
    ids = "first second third child sibling join fourth spare".split()
    check_finished(sheaf, [f"{name}\n" for name in ids])


def test_a_pipeline_knows_which_of_its_files_are_as_they_were(sheaf):
    restore_run(sheaf, "2/steps")
    assert counts(sheaf) == {"total": 4, "done": 3, "failed": 1}
    sheaf.write("go", "")
    sheaf.write("data/b", "new\n")
    sheaf("run", "flow.steps")
    assert sheaf.read("joined") == "a\nnew\nc\n"
    assert ran(sheaf) == Counter("a b c new join".split())


def test_compacted_output_and_a_task_that_has_left(sheaf):
    restore_run(sheaf, "2/pruned")
    sheaf.write("tasks.csv", sheaf.read("tasks.csv") + "left,echo left | tee -a ran\n")
    assert "nothing to do" in sheaf("run", "tasks.csv").stderr
    assert sheaf("logs").stdout.split() == ["kept", *map(str, range(6, 301)), "left"]
    assert ran(sheaf) == {"kept": 1, "left": 1}


def test_added_tasks_keep_their_results_directory_and_environment(sheaf):
    restore_run(sheaf, "2/added")
    assert counts(sheaf) == {"total": 17, "done": 13, "failed": 2, "pending": 2}
    sheaf.write("go", "")
    assert sheaf("run", "tasks.csv", "--linger", 0).stdout == "failed\nheld\nstored/\n"
    assert counts(sheaf) == {"total": 17, "done": 16, "failed": 1}
    assert states(sheaf)["answered"] == "failed"
    words = ["own", *(f"n{n}" for n in range(1, 13)), "failed", "held", "stored/"]
    assert sheaf("logs").stdout.split() == words and ran(sheaf) == Counter(words)


@pytest.mark.parametrize("name", CAMPAIGNS)
def test_queued_workers_finish_their_campaign(sheaf, scheduler, name):
    restore_campaign(sheaf, scheduler, name)
    standbys = 3 if name.startswith("2/") else 0
    assert sheaf.json("status")["workers"]["queued"] == len(scheduler.queue()) - standbys > 0
    sheaf.write("go", "")
    scheduler.drain()
    check_finished(sheaf, CAMPAIGNS[name][1])


@pytest.mark.parametrize("name", CAMPAIGNS)
def test_a_run_attaches_to_a_campaign_and_sees_it_end(sheaf, scheduler, name):
    restore_campaign(sheaf, scheduler, name)
    arguments, outputs = CAMPAIGNS[name]
    waiting = start_until(sheaf, "attached", "run", *arguments)
    sheaf.write("go", "")
    scheduler.open()
    assert waiting.wait(60) == 0, sheaf.read("said")
    check_finished(sheaf, outputs)
    assert "nothing to do" in sheaf("run", *arguments).stderr


@pytest.mark.parametrize("name", CAMPAIGNS)
def test_a_campaign_is_cancelled_and_finished_locally(sheaf, scheduler, name):
    restore_campaign(sheaf, scheduler, name)
    arguments, outputs = CAMPAIGNS[name]
    sheaf("cancel")
    assert not scheduler.queue()
    sheaf.write("go", "")
    sheaf("run", *arguments, "--executor", "local", "--retries", 1, env={"WORD": "stored"})
    check_finished(sheaf, outputs)
