"""The pbs executor, on a stand-in that follows the record of a real OpenPBS."""

import os
import re
import subprocess

import pytest
import sandbox
from cluster import PATIENCE, UNTIL_GO
from support import FIXTURES, ROOT

RECORD = (FIXTURES / "pbs/transcript.txt").read_text()
HELD = ["-s", "executor.pbs.extra=-h"]


def recorded(command, section):
    """What the real one wrote to standard error, and its status."""
    after = RECORD[RECORD.index(f"\n## {section}"):]
    found = list(re.finditer(rf"^\$ {re.escape(command)}\n(.*?)^\[(\d+)\]", after, re.M | re.S))
    reply = next(match for match in found if match[2] != "0")
    return "".join(re.findall(r"^2> (.*\n)", reply[1], re.M)), int(reply[2])


def test_the_stand_in_refuses_as_the_real_one_did(tmp_path):
    (tmp_path / "t.sh").write_text("true\n")
    with sandbox.pbs("pbs") as stand_in:
        def reply(command):
            done = subprocess.run(command.split(), cwd=tmp_path, env=os.environ | stand_in.env,
                                  capture_output=True, text=True)
            return done.stderr, done.returncode

        def compare(section, *commands):
            for command in commands:
                assert reply(command) == recorded(command, section), command

        compare("Site", "qsub -l select=1:ncpus=1:ngpus=1 t.sh", "qstat -Q -f -F json nosuch")
        compare("Submit: refused", "qsub -q nosuch t.sh", "qsub -q short -l select=1:ncpus=5 t.sh",
                "qsub -q short -l walltime=02:00:00 t.sh", "qsub -l walltime=soon t.sh",
                "qsub -l select=1:ncpus=1:mem=1.5gb t.sh",
                "qsub -l select=1:ncpus=1 -l mem=1gb t.sh")
        assert [reply("qsub -h -q short t.sh") for _ in range(3)] == [("", 0)] * 3
        compare("Submit: full queue", "qsub -h -q short t.sh")
        compare("Cancel", "qdel 9999.pbs")
        assert reply("qstat -f -w 33.pbs") == recorded("qstat -f -F json -t 33.pbs", "List")
        assert reply("qdel 1.pbs 9999.pbs") == ("", 0)
        compare("Server down", "qsub t.sh", "qselect -N down", "qdel 107.pbs",
                "qstat -B -f -F json")


def test_a_real_record_of_a_job_is_read(pbs):
    pbs("run", pbs.tasks("true"), "--detach", *HELD)
    text = re.search(r"^Job Id: .*?(?=^\[0\])", RECORD, re.M | re.S)[0]
    pbs.write("record", text.replace("PBS_O_QUEUE", "SHEAF_WORKER=0,PBS_O_QUEUE"))
    pbs.stand_in("qstat", "cat record")
    assert "\njob 42[1]\n" in pbs("status").stdout


def test_the_real_record_of_the_queues_gives_the_time_limit(pbs):
    for flag in "BQ":
        command = re.escape(f"$ qstat -{flag} -f -F json\n")
        pbs.write(f"-{flag}", re.search(rf"{command}(.*?)^\[0\]", RECORD, re.M | re.S)[1])
    pbs.stand_in("qstat", 'echo "$@" >> asked; cat "./$1"')
    assert "walltime=3600" in pbs("run", pbs.tasks("true"), "--dry-run").stdout
    assert pbs.lines("asked")[:2] == ["-B -f -F json", "-Q -f -F json workq"]


@pytest.mark.parametrize("queue, seconds", [("workq", 7200), ("short", 3600)])
def test_the_servers_time_limit_holds_where_the_queue_has_none(pbs, queue, seconds):
    limit = '"resources_max": {"walltime": "02:00:00"},'
    pbs.stand_in("qstat", f"""exec "$real" "$@" | sed '/server_state/a {limit}'""")
    done = pbs("run", pbs.tasks("true"), "--executor", f"pbs,queue={queue}", "--dry-run")
    assert f"walltime={seconds}" in done.stdout


def test_a_task_gets_its_own_cores_and_the_submitters_path_and_umask(pbs):
    tasks = pbs.tasks('echo $NCPUS $OMP_NUM_THREADS $(umask) "$PATH"', "echo $TMPDIR")
    done = pbs("run", tasks, "-c", ROOT / "conf/pbs.ini", "-k", "-j", 1, "--job-cores", 2,
               "--memory", "1.5G", env={"TMPDIR": "/tmp"}, umask=0o027)
    assert done.stdout == f"1 1 0027 {pbs.env['PATH']}\n{pbs.sandbox.dir}/jobs/1/tmp\n"
    assert "select=1:ncpus=2:mem=3072mb" in (pbs.sandbox.dir / "jobs/1/job").read_text()


def test_an_added_task_gets_that_umask_too(pbs):
    assert pbs("add", "-d", "q", "--wait", "--command", "umask", umask=0o002).stdout == "0002\n"


@pytest.mark.parametrize("flags, words", [
    (["--gpus", 1], "Unknown resource: ngpus"),
    (["--executor", "pbs,queue=nosuch"], "Unknown queue"),
    (["--executor", "pbs,queue=short", "--cores", 5], "violates queue and/or server resource"),
])
def test_a_refusal_is_passed_on(pbs, flags, words):
    assert words in pbs("run", pbs.tasks("true"), *flags, status=2).stderr


@pytest.mark.parametrize("flags, words", [(["--cores", 64], "Can Never Run"), (HELD, "is held")])
def test_a_job_that_will_not_start_is_reported(pbs, flags, words):
    pbs.watch(pbs.tasks("true"), *flags)
    pbs.await_said(words)
    pbs.afresh("cancel")
    assert pbs.queue() == []


def test_a_full_queue_takes_the_rest_later(pbs):
    tasks = pbs.tasks(*[f"echo x >> ran; {UNTIL_GO}"] * 5)
    waiting = pbs.watch(tasks, "--executor", "pbs,queue=short", "--clusterer", "none")
    pbs.await_said("no room for 2 more")
    assert "--job-time 1h" in pbs.read("said") and "per-user limit" in pbs.read("said")
    pbs.write("go", "")
    assert waiting.wait(PATIENCE) == 0 and len(pbs.lines("ran")) == 5


@pytest.mark.parametrize("end", ["sleep 100", "kill -KILL $$",
                                 "echo 'qsub: Premature end of message' >&2; exit 183"])
def test_a_job_whose_submission_gave_no_answer_is_found_by_name(pbs, end):
    pbs.stand_in("qsub", f'"$real" "$@" >/dev/null; {end}')
    pbs("run", pbs.tasks("true"), "--executor", "pbs,timeout=5s", "--detach", *HELD)
    assert pbs.queue() == ["1"]


def test_a_server_that_is_down_is_waited_for_and_never_taken_for_empty(pbs):
    down, tasks = pbs.sandbox.dir / "down", pbs.tasks(f"echo x >> ran; {UNTIL_GO}")
    down.touch()
    waiting = pbs.watch(tasks)
    pbs.await_said("pbs does not answer")
    down.unlink()
    pbs.await_lines("ran")
    down.touch()
    pbs.await_said("cannot connect to server")
    down.unlink()
    pbs.write("go", "")
    assert waiting.wait(PATIENCE) == 0 and pbs.lines("ran") == ["x"]


@pytest.mark.parametrize("history", [False, True])
def test_jobs_that_end_while_they_are_listed_or_removed_do_no_harm(pbs, history):
    if history:
        (pbs.sandbox.dir / "history").touch()
    pbs("run", pbs.tasks(*["true"] * 4), "--clusterer", "none", "--detach", *HELD)
    ended = "until test -e {}/jobs/$job/ended; do sleep 0.1; done".format(pbs.sandbox.dir)
    pbs.stand_in("qdel", f'job=1; "$real" $job 2>/dev/null; {ended}; exec "$real" "$@"')
    pbs.stand_in("qstat", f'job=3; {pbs.sandbox.dir}/bin/qdel $job 2>/dev/null; {ended}\n'
                          'exec "$real" "$@"')
    assert "3 held" in pbs("status").stdout
    pbs("cancel")
    assert pbs.queue() == [] and not (pbs.sandbox.dir / "down").exists()


def test_a_run_ends_while_its_jobs_are_still_exiting(pbs):
    (slow := pbs.sandbox.dir / "slow").touch()
    done = pbs("run", pbs.tasks("echo ran"))
    assert done.stdout == "ran\n" and "warning" not in done.stderr and pbs.queue() == ["1"]
    slow.unlink()


def test_a_running_job_that_is_given_as_queued_keeps_its_tasks(pbs):
    (pbs.sandbox.dir / "restarted").touch()
    assert pbs("run", pbs.tasks("echo x >> ran; sleep 3; echo $PBS_JOBID")).stdout.startswith("1.")
    assert pbs.lines("ran") == ["x"]


def test_past_its_walltime_a_successor_follows(pbs):
    pbs.stand_in("qsub", 'mkdir first 2>/dev/null && set -- -l walltime=1 "$@"; exec "$real" "$@"')
    pbs("run", pbs.tasks("echo ${PBS_JOBID%%.*} >> ran; mkdir tried || exit 0; sleep 100"),
        "--detach")
    assert pbs.await_lines("ran", 2) == ["1", "2"]
    pbs.await_empty_queue()
    assert pbs.counts() == {"done": 1}


def test_part_of_a_list_is_no_list(pbs):
    tasks = pbs.tasks("true", "true")
    pbs("run", tasks, "--clusterer", "none", "--detach", *HELD)
    pbs.stand_in("qstat", 'exec "$real" "${@:1:3}"')
    assert "does not account for every job" in pbs.error("run", tasks, "--fresh", status=3)


def test_after_qdel_no_successor_follows(pbs):
    pbs("run", pbs.tasks(f"echo x >> ran; {UNTIL_GO}"), "--detach")
    pbs.await_lines("ran")
    pbs.sandbox("qdel", 1)
    pbs.await_empty_queue()
    assert pbs.counts() == {"pending": 1} and os.listdir(pbs.sandbox.dir / "jobs") == ["1"]
