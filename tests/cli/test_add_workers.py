"""Added tasks on a scheduler."""

import pytest
from support import SHEAF, wait_for
from support.added import add, prepare, state
from support.runs import HOLD, counts, is_alive, pids_in, ran, start_until, write_table


@pytest.fixture(autouse=True)
def on_scheduler(scheduler, adding):
    pass


def test_adders_ask_for_few_workers_which_then_leave(sheaf, scheduler):
    sheaf("open", "-d", "q", "-j", 50)
    assert not scheduler.jobs
    for number in range(8):
        add(sheaf, f"echo {number} >> ran; echo $ODD $SLURM_JOB_ID", env={"ODD": f"x{number}"})
    assert len(scheduler.jobs) == 4
    assert sheaf.json("status", "-d", "q")["workers"]["queued"] == 4
    job = scheduler.run()
    assert len(ran(sheaf)) == 8 and not scheduler.queue()
    assert sheaf("logs", "-d", "q", "--task", 8).stdout == f"x7 {job.number}\n"


def test_a_pool_grows_while_its_tasks_prove_long(sheaf, scheduler):
    scheduler.open()
    add(sheaf, "true", "--wait", "-j", 3)
    wait_for(lambda: not scheduler.queue())
    sheaf("add", "-d", "q", "1:5", "--command", f"echo {{}} >> ran; {HOLD}")
    wait_for(lambda: len(ran(sheaf)) == 3)
    assert len(scheduler.queue()) == 3
    sheaf.write("go", "")
    sheaf("wait", "-d", "q")


def test_a_larger_task_gets_a_larger_worker_even_in_a_full_pool(sheaf, scheduler):
    scheduler.open()
    sheaf("open", "-d", "q", "-j", 1, "--linger", 60)
    add(sheaf, "true", "--wait")
    assert add(sheaf, "echo $SHEAF_CORES", "--wait", "--cores", 2) == "2"
    assert [job.options["cpus-per-task"] for job in scheduler.jobs] == ["1", "2"]


def test_a_killed_workers_task_runs_again_but_not_for_ever(sheaf, scheduler):
    sheaf("open", "-d", "q", "-j", 1, "-s", "dispatch.attempts=2", "-s", "dispatch.poll=0.2")
    waiting = sheaf.start("add", "-d", "q", "--wait", "--command", f"echo $$ >> pids; {HOLD}")
    for attempt in (1, 2):
        job = scheduler.start()
        pids_in(sheaf, "pids", attempt)
        scheduler.kill(job)
    assert "lost with its runner" in waiting.communicate()[1] and waiting.returncode == 1


def test_a_worker_that_is_given_up_stops_before_its_task_runs_again(sheaf, scheduler):
    sheaf("open", "-d", "q", "-j", 1, "-s", "dispatch.poll=0.2")
    add(sheaf, f"echo $$ >> pids; {HOLD}")
    job = scheduler.start()
    (first,) = pids_in(sheaf, "pids", 1)
    scheduler.lose(job)
    scheduler.open()
    waiting = sheaf.start("wait", "-d", "q")
    pids_in(sheaf, "pids", 2)
    assert not is_alive(first)
    sheaf.write("go", "")
    assert waiting.wait() == 0


def test_a_preempted_worker_sees_to_its_successor(sheaf, scheduler):
    add(sheaf, f"echo $$ >> pids; {HOLD}")
    job = scheduler.start()
    pids_in(sheaf, "pids", 1)
    scheduler.end(job, "PREEMPTED")
    sheaf.write("go", "")
    scheduler.drain()
    assert state(sheaf, 1) == "done"


def test_workers_that_never_start_are_not_submitted_for_ever(sheaf, scheduler):
    scheduler.open()
    sheaf("open", "-d", "q", "--executor", "slurm,setup=false", "-s", "dispatch.attempts=1",
          "-s", "dispatch.poll=0.2")
    said = sheaf.error("add", "-d", "q", "--wait", "--", "true", status=3)
    assert "without taking any work" in said


def test_cancelling_removes_the_workers(sheaf, scheduler):
    add(sheaf, f"echo $$ >> pids; {HOLD}", "-j", 2)
    add(sheaf, "true")
    scheduler.start()
    (pid,) = pids_in(sheaf, "pids", 1)
    sheaf("cancel", "-d", "q")
    wait_for(lambda: not scheduler.queue())
    assert not is_alive(pid) and counts(sheaf, "-d", "q") == {"total": 2, "pending": 2}


@pytest.mark.parametrize("dispatch", ["fixed", "pull"])
def test_the_plans_only_worker_runs_what_its_task_waits_for(sheaf, scheduler, dispatch):
    scheduler.open()
    tasks = sheaf.write("t.txt", f"{SHEAF} add --wait -- echo inner; {SHEAF} add --command "
                                 "'sleep 1; echo once >> ran; echo later' > /dev/null\n")
    done = sheaf("run", tasks, "-d", "q", "-j", 1, "--dispatch", dispatch)
    assert done.stdout == "inner\nlater\n" and ran(sheaf) == {"once": 1}
    assert len(scheduler.jobs) == 1


def test_an_input_that_has_grown_joins_its_campaign(sheaf, scheduler):
    first = ("a", "", f"echo a >> ran; {HOLD}")
    write_table(sheaf, first)
    sheaf("run", "t.csv", "-d", "q", "-j", 2, "--detach")
    write_table(sheaf, first, ("b", "", "echo b >> ran"), ("c", "a", "echo c >> ran"))
    assert "2 new tasks" in sheaf("run", "t.csv", "-d", "q", "--detach").stderr
    assert len(scheduler.queue()) == 2
    scheduler.open()
    wait_for(lambda: len(ran(sheaf)) == 2)
    sheaf.write("go", "")
    scheduler.drain()
    assert "nothing to do" in sheaf("run", "t.csv", "-d", "q").stderr
    assert ran(sheaf) == {"a": 1, "b": 1, "c": 1}


def test_a_finished_run_takes_tasks_under_its_own_settings(sheaf, scheduler):
    scheduler.open()
    sheaf("run", sheaf.write("t.txt", "true\n"), "-d", "q", "--job-cores", 2)
    sheaf.write("xdg/sheaf/sheaf.ini", "")
    prepare(sheaf)
    assert add(sheaf, "echo $SLURM_JOB_ID", "--wait") == str(scheduler.jobs[-1].number)
    assert scheduler.jobs[-1].options["cpus-per-task"] == "2"


def test_a_task_does_not_wait_for_a_larger_worker_that_is_queued(sheaf, scheduler):
    sheaf("open", "-d", "q", "-j", 3)
    add(sheaf, "true", "--cores", 8)
    add(sheaf, "true")
    assert [job.options["cpus-per-task"] for job in scheduler.jobs] == ["8", "1"]


def test_a_task_that_no_node_holds_is_refused(sheaf, scheduler):
    assert "which no node offers" in sheaf.error("add", "-d", "q", "--cores", 65, "--", "true")
    assert not scheduler.jobs and counts(sheaf, "-d", "q") == {}


def test_whoever_waits_is_told_why_a_worker_does_not_start(sheaf, scheduler):
    add(sheaf, "true")
    scheduler.jobs[0].reason = "JobHeldAdmin"
    waiting = start_until(sheaf, "is held: JobHeldAdmin", "wait", "-d", "q")
    scheduler.jobs[0].reason = "None"
    scheduler.open()
    assert waiting.wait(60) == 0
