"""Adding tasks to a local run, waiting for them and withdrawing them."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import wait_for
from support.added import add, most_at_once, runners, state
from support.runs import HOLD, counts, is_alive, pids_in, ran, rows, states, write_table

pytestmark = pytest.mark.usefixtures("adding")


def test_an_open_run_takes_tasks_and_then_costs_nothing(sheaf):
    sheaf("open", "-d", "q", "-j", 4)
    assert not runners(sheaf) and counts(sheaf, "-d", "q") == {}
    assert sheaf("add", "-d", "q", "--", "printf", "%s|", "a b", "$x", "*").stdout == "1\n"
    assert add(sheaf, "echo $SHEAF_TASK_ID $SHEAF_CORES {}", "--id", "b", "--after", 1,
               "--cores", 3) == "b"
    write_table(sheaf, ("x", "", "echo x"), ("y", "x", "echo y"))
    assert sheaf("add", "-d", "q", "t.csv", "--after", "1 b").stdout == "x\ny\n"
    assert sheaf("add", "-d", "q", "echo {}", ":::", "p", "p").stdout == "2\n3\n"
    sheaf("wait", "-d", "q")
    assert sheaf("logs", "-d", "q").stdout == "a b|$x|*|b 3 {}\nx\ny\np\np\n"
    assert "\nb,done,0," in sheaf("results", "-d", "q").stdout.replace(",,", ",")
    sheaf("report", "-d", "q", "-o", "report.html")
    wait_for(lambda: not runners(sheaf))
    sheaf("clean", "q")
    assert not (sheaf.dir / "q").exists()


def test_waiting_gives_output_and_status(sheaf):
    done = sheaf("add", "-d", "q", "--wait", "--command", "echo out; echo err >&2; exit 7",
                 status=7)
    assert (done.stdout, done.stderr) == ("out\n", "err\n")
    add(sheaf, "kill -SEGV $$", "--wait", status=128 + signal.SIGSEGV)
    done = sheaf("add", "-d", "q", "--wait", "--after", 1, "--", "true", status=1)
    assert "blocked" in done.stderr
    late = sheaf("add", "-d", "q", "--wait", "--timeout", 0.1, "--", "sleep", 60, status=1)
    assert "timed out" in late.stderr
    assert add(sheaf, "echo >> tries; [ $(wc -l < tries) = 2 ] && echo ok", "--wait",
               "--retries", 1) == "ok"
    # Their callers have had the failures.
    sheaf("wait", "-d", "q")


def test_a_task_has_its_adders_directory_and_environment(sheaf):
    sheaf("open", "-d", "q", "--linger", 60, env={"ONLY_FIRST": "1", "BOTH": "first"})
    other = sheaf.write("other dir/in", "here\n").parent
    done = sheaf("add", "-d", "../q", "--wait", "--command",
                 'cat in; echo "${ONLY_FIRST-unset} $BOTH $SHEAF_RUN"',
                 cwd=other, env={"BOTH": "a\nb"})
    assert done.stdout == f"here\nunset a\nb {sheaf.dir}/q\n"
    for path in (sheaf.dir / "q").rglob("*"):
        if path.is_file() and b"ONLY_FIRST" in path.read_bytes():
            assert path.stat().st_mode & 0o077 == 0


def test_many_adders_at_once_make_one_run_within_its_slots(sheaf):
    def one(number):
        return add(sheaf, f"echo + >> events; echo {number} >> ran; echo - >> events", "-j", 2)

    with ThreadPoolExecutor(12) as pool:
        ids = list(pool.map(one, range(60)))
    sheaf("wait", "-d", "q")
    assert sorted(map(int, ids)) == list(range(1, 61))
    assert ran(sheaf) == {str(number): 1 for number in range(60)}
    assert most_at_once(sheaf) <= 2


def test_adding_never_races_with_leaving(sheaf):
    sheaf("open", "-d", "q", "--linger", 0)
    for number in range(25):
        add(sheaf, f"echo {number} >> ran")
        time.sleep(number % 5 / 500)
    wait_for(lambda: len(ran(sheaf)) == 25)


def test_killing_runners_loses_nothing_and_overlaps_nothing(sheaf):
    rng = random.Random(1)
    sheaf("open", "-d", "q", "-j", 3)
    for number in range(30):
        add(sheaf, f"flock -n lock.{number} sleep 0.05 || echo {number} >> twice")
        for runner in runners(sheaf) if rng.random() < 0.4 else []:
            os.kill(runner, signal.SIGKILL)
    sheaf("wait", "-d", "q")
    assert counts(sheaf, "-d", "q") == {"total": 30, "done": 30} and not ran(sheaf, "twice")


def test_what_a_killed_runner_had_finished_of_a_bundle_stays_done(sheaf):
    sheaf("open", "-d", "q", "-j", 1)
    lines = [f"echo {number} >> ran" for number in range(200)]
    lines[100] = f"echo $$ >> pids; {HOLD}"
    sheaf("add", "-d", "q", sheaf.write("t.txt", "\n".join(lines)))
    pids_in(sheaf, "pids", 1)
    os.kill(*runners(sheaf), signal.SIGKILL)
    wait_for(lambda: state(sheaf, 101) == "pending")
    assert "stopped" in sheaf("status", "-d", "q").stdout
    sheaf.write("go", "")
    sheaf("wait", "-d", "q")
    assert set(ran(sheaf).values()) == {1} and len(ran(sheaf)) == 199


def test_files_stay_few_and_old_ids_are_still_found(sheaf):
    sheaf("open", "-d", "q", "-j", 1, "--linger", 60)
    add(sheaf, HOLD, "--id", "first")
    subprocess.run(["bash", "-ec", "for i in {1..300}; do sheaf add -d q -- true; done"],
                   cwd=sheaf.dir, env=sheaf.env, check=True, capture_output=True)
    assert "already has" in sheaf.error("add", "-d", "q", "--id", "first", "--", "true")
    assert "already has" in sheaf.error("add", "-d", "q", "--id", "7", "--", "true")
    add(sheaf, "true", "--after", "first 280")
    sheaf.write("go", "")
    sheaf("wait", "-d", "q")
    names = os.listdir(sheaf.dir / "q/added/docket")
    assert "0-256" in names and len(names) < 45
    # They were claimed many at a time.
    assert max(int(name.split("-")[-1]) for name in names) < 450
    assert counts(sheaf, "-d", "q") == {"total": 302, "done": 302}


def test_a_writer_that_has_fallen_behind_a_fold_starts_again(sheaf):
    sheaf("open", "-d", "q", "--linger", 60)
    stream = sheaf.start("run", "-", "--stream", "-d", "q", stdin=subprocess.PIPE)
    print("echo one", file=stream.stdin, flush=True)
    assert stream.stdout.readline() == "one\n"
    for _ in range(15):
        add(sheaf, "true", "--wait")
    assert stream.communicate("echo two\n")[0] == "two\n"
    assert counts(sheaf, "-d", "q") == {"total": 17, "done": 17}


def test_chosen_tasks_are_withdrawn_or_ended(sheaf):
    sheaf("open", "-d", "q", "-j", 1)
    for command, *args in ([f"echo $$ >> pids; {HOLD}", "--retries", 3], ["echo 2 >> ran"],
                           ["echo 3 >> ran", "--after", 2], ["echo 4 >> ran"]):
        add(sheaf, command, *args)
    (pid,) = pids_in(sheaf, "pids", 1)
    assert [state(sheaf, task) for task in (1, 2)] == ["running", "pending"]
    sheaf("cancel", "-d", "q", "--task", 2)
    sheaf("cancel", "-d", "q", "--task", 1)
    assert not is_alive(pid)
    sheaf("wait", "-d", "q", 4)
    sheaf("wait", "-d", "q", 3, status=1)
    assert states(sheaf, "-d", "q") == {"1": "failed", "2": "failed", "3": "blocked", "4": "done"}
    assert rows(sheaf, "-d", "q")["1"]["ending"] == "cancelled" and ran(sheaf) == {"4": 1}


def test_interrupting_a_wait_ends_its_task(sheaf):
    waiting = sheaf.start("add", "-d", "q", "--wait", "--command", f"echo $$ >> pids; {HOLD}")
    (pid,) = pids_in(sheaf, "pids", 1)
    waiting.send_signal(signal.SIGTERM)
    assert waiting.wait() == 128 + signal.SIGTERM
    wait_for(lambda: not is_alive(pid) and state(sheaf, 1) == "failed")


def test_a_cancelled_run_takes_nothing_until_it_is_opened(sheaf):
    add(sheaf, f"echo $$ >> pids; {HOLD}", "-j", 1)
    waiting = sheaf.start("add", "-d", "q", "--wait", "--command", "echo >> ran")
    (pid,) = pids_in(sheaf, "pids", 1)
    wait_for(lambda: counts(sheaf, "-d", "q")["total"] == 2)
    assert "at work" in sheaf.error("open", "-d", "q", "-j", 2, status=3)
    sheaf("cancel", "-d", "q")
    assert not is_alive(pid) and waiting.wait() == 143
    assert "was cancelled" in sheaf.error("add", "-d", "q", "--", "true", status=3)
    sheaf("wait", "-d", "q", status=143)
    sheaf.write("go", "")
    sheaf("open", "-d", "q", "-j", 2)
    sheaf("wait", "-d", "q")
    assert states(sheaf, "-d", "q") == {"1": "done", "2": "failed"} and not ran(sheaf)
    sheaf("open", "-d", "q", "--fresh")
    assert add(sheaf, "true") == "1"


def test_a_copy_has_runners_of_its_own(sheaf):
    add(sheaf, f"echo $$ >> pids; {HOLD}", "-j", 2)
    (pid,) = pids_in(sheaf, "pids", 1)
    shutil.copytree(sheaf.dir / "q", sheaf.dir / "copy")
    assert sheaf("add", "-d", "copy", "--wait", "--", "echo", "hi").stdout == "hi\n"
    sheaf("cancel", "-d", "copy")
    assert is_alive(pid)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
@pytest.mark.parametrize("path", ["added/docket", "added/docket/1"])
def test_what_another_user_wrote_is_never_run(sheaf, path):
    add(sheaf, "true", "--wait")
    wait_for(lambda: not runners(sheaf))
    os.chown(sheaf.dir / "q" / path, 65534, -1)
    assert "another user" in sheaf.error("add", "-d", "q", "--", "touch", "ran", status=3)
    assert not runners(sheaf)


def test_damage_is_named(sheaf):
    add(sheaf, "true", "--wait")
    wait_for(lambda: not runners(sheaf))
    record = sheaf.dir / "q/added/docket/1"
    record.write_bytes(record.read_bytes().replace(b"true", b"rm x"))
    assert "damaged at record 1" in sheaf.error("wait", "-d", "q", status=3)
    sheaf("open", "-d", "q", "--fresh")
    assert add(sheaf, "echo anew", "--wait") == "anew"


def test_a_users_folder_of_that_name_stays(sheaf):
    mine = sheaf.write("q/added/notes", "mine")
    assert "in the way" in sheaf.error("add", "-d", "q", "--", "true", status=3)
    sheaf("run", sheaf.write("t.txt", "true\n"), "-d", "q", "--fresh")
    assert mine.read_text() == "mine"


@pytest.mark.parametrize("args, words", [
    (["--after", "9", "--", "true"], 'has no task "9"'), (["echo", "hi"], "put -- before it"),
    (["--id", "added.4", "--", "true"], "choose another"), ([], "needs -- PROGRAM"),
    (["--id", "a", "1:3", "--command", "echo {}"], "names one task"),
    (["--command", " "], "is empty"), (["--fail-fast", "--", "true"], "does not apply")])
def test_a_slip_is_refused(sheaf, args, words):
    assert words in sheaf.error("add", "-d", "q", *args)


def test_a_runner_that_cannot_start_is_heard_of_and_leaves_no_task(sheaf):
    sheaf("open", "-d", "q", "--shell", "no-such-shell")
    assert "no-such-shell" in sheaf.error("add", "-d", "q", "--", "true", status=3)
    assert state(sheaf, 1) == "failed"


def test_a_runner_that_gives_up_is_heard_of(sheaf):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

    said = sheaf.error("add", "-d", "q", "--wait", "--", "true", status=3, preexec_fn=limit)
    assert "the runner has given up" in said and "ulimit -n" in said


def test_a_wait_fails_if_its_run_is_removed(sheaf):
    waiting = sheaf.start("add", "-d", "q", "--wait", "--command", f"echo x >> ran; {HOLD}")
    wait_for(lambda: ran(sheaf))
    shutil.rmtree(sheaf.dir / "q")
    assert "has been removed" in waiting.communicate(timeout=30)[1] and waiting.returncode == 3


def test_a_task_has_its_adders_umask(sheaf):
    sheaf("open", "-d", "q", "-j", 1, "--linger", 60)
    for mask in 0, 0o77, 0o22:
        assert add(sheaf, "umask", "--wait", umask=mask) == f"{mask:04o}"


def test_words_after_the_dashes_are_a_programs_own(sheaf):
    assert sheaf("add", "-d", "q", "--wait", "--", "echo", "a", ":::", "b").stdout == "a ::: b\n"
    assert sheaf("add", "-d", "q", "--wait", "--", "time", "-f", "x", "true").stderr == "x\n"


def test_help_leaves_out_the_flags_that_are_refused(sheaf):
    assert "--fail-fast" in sheaf("run", "--help").stdout
    assert "--fail-fast" not in sheaf("add", "--help").stdout
