"""What release 1 stored is finished by today's program, which runs nothing twice."""

import shutil
from collections import Counter

import pytest
from support.runs import counts, ran, start_until, states
from support.stored import restore_campaign, restore_run

SPLITS = ["data", "--from", "splits,size=16,header=1,combine=yes", "--command"]
PIECES = ["head a0 a1 a2 a3\n", "head a4 a5 a6 a7\n", "head b0 c0\n"]

# The arguments of `sheaf run`, and each task's output. The task `d` needs the stored --retries, and
# the word "stored" comes from the stored environment.
CAMPAIGNS = {
    "fixed": (["tasks.csv"], ["a\n", "b1\n", "b2\n", "stored\n", "d\n"]),
    "pull": (["tasks.csv"], ["a\n", "b1\n", "b2\n", "stored\n", "d\n"]),
    "splits": ([*SPLITS, "x=$(cat); echo $x | tee -a ran"], PIECES),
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


@pytest.mark.parametrize("name", CAMPAIGNS)
def test_queued_workers_finish_their_campaign(sheaf, scheduler, name):
    restore_campaign(sheaf, scheduler, f"1/campaign-{name}")
    assert sheaf.json("status")["workers"]["queued"] == len(scheduler.queue()) > 0
    sheaf.write("go", "")
    scheduler.drain()
    check_finished(sheaf, CAMPAIGNS[name][1])


@pytest.mark.parametrize("name", CAMPAIGNS)
def test_a_run_attaches_to_a_campaign_and_sees_it_end(sheaf, scheduler, name):
    restore_campaign(sheaf, scheduler, f"1/campaign-{name}")
    arguments, outputs = CAMPAIGNS[name]
    waiting = start_until(sheaf, "attached", "run", *arguments)
    sheaf.write("go", "")
    scheduler.open()
    assert waiting.wait(60) == 0, sheaf.read("said")
    check_finished(sheaf, outputs)
    assert "nothing to do" in sheaf("run", *arguments).stderr


@pytest.mark.parametrize("name", CAMPAIGNS)
def test_a_campaign_is_cancelled_and_finished_locally(sheaf, scheduler, name):
    restore_campaign(sheaf, scheduler, f"1/campaign-{name}")
    arguments, outputs = CAMPAIGNS[name]
    sheaf("cancel")
    assert not scheduler.queue()
    sheaf.write("go", "")
    sheaf("run", *arguments, "--executor", "local", "--retries", 1, env={"WORD": "stored"})
    check_finished(sheaf, outputs)
