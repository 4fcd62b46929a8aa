"""Workers keep the settings that they were submitted with, and looking at a run needs no others."""

import pytest
from support.runs import counts, start_until

USERS_FILE = "xdg/sheaf/sheaf.ini"


@pytest.mark.parametrize("later", ["[run]\ntimeout = 1ms\n", "[run]\ntimout = 1\n", "nonsense"])
def test_a_queued_worker_ignores_later_configuration(sheaf, scheduler, later):
    sheaf.write("t", "sleep 0.05\n")
    sheaf("run", "t", "--detach")
    file = sheaf.write(USERS_FILE, later)
    scheduler.drain()
    file.unlink()
    assert counts(sheaf) == {"total": 1, "done": 1}


def test_whoever_attaches_submits_with_the_first_settings(sheaf, scheduler):
    sheaf.write("t", "echo $GREETING\n")
    sheaf("run", "t", "--detach", "--dispatch", "pull")
    waiting = start_until(sheaf, "attached", "run", "t", "-s",
                          "executor.slurm.setup=export GREETING=late")
    scheduler.end(scheduler.jobs[0], "CANCELLED")
    scheduler.open()
    assert waiting.communicate(timeout=60)[0] == "\n" and waiting.returncode == 0


def test_a_section_for_a_missing_plugin_disables_only_planning(sheaf, scheduler):
    sheaf.write("t", "true\n")
    sheaf("run", "t", "--detach")
    sheaf.write(USERS_FILE, "[executor.elsewhere]\nqueue = long\n")
    assert "1 queued" in sheaf("status").stdout
    sheaf("logs")
    sheaf("report", "-o", "run.html")
    assert "is stopped" in sheaf("cancel").stderr and not scheduler.queue()
    assert 'executor "elsewhere" was not found' in sheaf.error("plan", "t")


def test_detaching_from_a_full_queue_is_no_success(sheaf, scheduler):
    sheaf.write("t", "true\n")
    scheduler.room = 1
    scheduler.sbatch({"job-name": "another"}, "", {})
    waiting = start_until(sheaf, "the queue is full", "run", "t", "--detach")
    waiting.terminate()
    assert waiting.wait(60) == 143 and len(scheduler.jobs) == 1


def test_a_queue_that_is_full_with_no_job_in_it_is_a_refusal(sheaf, scheduler):
    sheaf.write("t", "true\n")
    scheduler.room = 0
    assert "QOSMaxSubmitJobPerUserLimit" in sheaf("run", "t", "--detach", status=2).stderr


def test_run_and_status_name_the_jobs(sheaf, scheduler):
    sheaf.write("t.csv", "cores,command\n2,true\n1,true\n1,true\n1,true\n")
    said = sheaf("run", "t.csv", "--detach", "--clusterer", "none", "--dispatch", "fixed").stderr
    assert "sheaf: jobs 100, 101_0 to 101_2\n" in said
    scheduler.run()
    assert "\njobs 101_0 to 101_2\n" in sheaf("status").stdout
