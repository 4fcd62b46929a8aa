"""Tasks that add tasks, and added tasks beside an input's own."""

import signal
import subprocess

import pytest
from support import wait_for
from support.added import add, most_at_once, state
from support.runs import HOLD, counts, ran, rows, states, write_table

pytestmark = pytest.mark.usefixtures("adding")


def test_a_waiting_task_gives_up_its_slot_and_gets_it_back(sheaf):
    sheaf.write("tree", """
        work() { echo + >> events; sleep 0.01; echo - >> events; }
        work
        [ $1 = 0 ] && exit
        sheaf add -- bash tree $(($1 - 1))
        sheaf add --wait -- bash tree $(($1 - 1))
        work
        sheaf wait
        work""")
    sheaf("run", sheaf.write("t.txt", "bash tree 2\nbash tree 1\n"), "-d", "q", "-j", 1)
    assert counts(sheaf, "-d", "q") == {"total": 10, "done": 10} and most_at_once(sheaf) == 1


def test_a_tasks_wait_covers_only_its_own(sheaf):
    add(sheaf, HOLD, "-j", 2)
    add(sheaf, "sheaf add -- false; sheaf wait; echo $? > status", "--wait")
    assert sheaf.read("status") == "1\n" and state(sheaf, 1) == "running"


def test_a_retry_reuses_what_succeeded_and_a_rerun_nothing(sheaf):
    sheaf.write("parent", """
        set -e
        sheaf add --wait --command 'echo same >> ran; echo said' >> heard
        sheaf add --wait --command 'echo same >> ran; echo said' >> heard
        sheaf add --wait --id flaky --command 'echo flaky >> ran; [ $(grep -c flaky ran) != 1 ]'""")
    run = "run", sheaf.write("t.txt", "bash parent\n"), "-d", "q", "--retries", 1
    sheaf.write("xdg/sheaf/sheaf.ini", "[run]\nlinger = 0\n[kind.echo]\nretries = 0\n")
    sheaf(*run)
    assert ran(sheaf) == {"same": 2, "flaky": 2} and ran(sheaf, "heard") == {"said": 4}
    assert rows(sheaf, "-d", "q")["1"]["attempts"] == "2"
    sheaf(*run, "--rerun", 1)
    assert ran(sheaf) == {"same": 4, "flaky": 3}


def test_a_run_prints_and_waits_for_what_is_added_to_it(sheaf):
    tasks = sheaf.write("t.txt", f"echo + >> events; {HOLD}; echo - >> events\n")
    run = sheaf.start("run", tasks, "-d", "q", "-j", 2)
    wait_for(lambda: ran(sheaf, "events"))
    for _ in range(3):
        add(sheaf, "echo + >> events; sleep 0.05; echo - >> events")
    assert add(sheaf, "echo theirs", "--wait") == "theirs"
    assert add(sheaf, "sleep 0.2; echo after; false", "--after", 1) == "added.5"
    sheaf.write("go", "")
    out, err = run.communicate()
    assert (run.returncode, out) == (1, "after\n") and "6 tasks: 5 done, 1 failed" in err
    assert most_at_once(sheaf) == 2


def test_a_resume_tries_added_failures_again_unless_they_were_answered(sheaf):
    run = "run", sheaf.write("t.txt", "echo own >> ran\n"), "-d", "q"
    sheaf(*run)
    add(sheaf, "echo plain >> ran; test -e go && echo fixed")
    add(sheaf, "echo good >> ran; echo old news")
    add(sheaf, "echo answered >> ran; false", "--wait", status=1)
    sheaf("wait", "-d", "q", status=1)
    sheaf.write("go", "")
    assert sheaf(*run).stdout == "fixed\n"
    sheaf.write("t.txt", "echo own >> ran\necho more >> ran\n")
    sheaf(*run)
    assert ran(sheaf) == {"own": 1, "plain": 2, "good": 1, "answered": 1, "more": 1}
    sheaf(*run, "--fresh")
    assert counts(sheaf, "-d", "q") == {"total": 2, "done": 2}


def test_a_stopped_run_starts_only_what_an_added_task_needs(sheaf):
    write_table(sheaf, ("a", "", f"echo a >> ran; {HOLD}"),
                ("b", "a", "echo b >> ran; echo from b"),
                ("c", "", "echo c >> ran"))
    run = sheaf.start("run", "t.csv", "-d", "q", "-j", 1, "--clusterer", "none")
    wait_for(lambda: ran(sheaf))
    run.kill()
    run.wait()
    sheaf.write("elsewhere/go", "")
    sheaf.write("go", "")
    sheaf("add", "-d", "../q", "--wait", "--after", "b", "--", "true", cwd=sheaf.dir / "elsewhere")
    assert states(sheaf, "-d", "q") == {"a": "done", "b": "done", "c": "pending", "added.1": "done"}
    for _ in range(3):
        sheaf("run", "t.csv", "-d", "q")
        assert ran(sheaf) == {"a": 2, "b": 1, "c": 1}
        assert sheaf("logs", "-d", "q").stdout == "from b\n"


def test_an_input_that_has_grown_joins_its_live_run(sheaf):
    first = ("a", "", f"echo a >> ran; {HOLD}")
    write_table(sheaf, first)
    run = sheaf.start("run", "t.csv", "-d", "q", "-j", 2)
    wait_for(lambda: ran(sheaf))
    assert "in use" in sheaf.error("run", "t.csv", "-d", "q", status=3)
    write_table(sheaf, ("z", "", "true"))
    assert "in use" in sheaf.error("run", "t.csv", "-d", "q", status=3)
    write_table(sheaf, first, ("b", "", "echo b >> ran; echo b"),
                ("c", "a b", "echo c >> ran; echo c"))
    second = sheaf.start("run", "t.csv", "-d", "q")
    wait_for(lambda: "b" in ran(sheaf))
    assert state(sheaf, "c") == "pending"
    sheaf.write("go", "")
    assert second.communicate()[0] == "b\nc\n" and second.returncode == run.wait() == 0
    for _ in range(2):
        assert "nothing to do" in sheaf("run", "t.csv", "-d", "q").stderr
        assert sheaf("logs", "-d", "q").stdout == "b\nc\n"
    assert ran(sheaf) == {"a": 1, "b": 1, "c": 1}
    assert counts(sheaf, "-d", "q") == {"total": 3, "done": 3}


def test_an_inputs_own_tasks_can_be_cancelled(sheaf):
    write_table(sheaf, ("a", "", f"echo a >> ran; {HOLD}"), ("b", "a", "echo b >> ran"),
                ("c", "", "echo c >> ran"), ("d", "", "echo d >> ran"))
    run = sheaf.start("run", "t.csv", "-d", "q", "-j", 1, "--clusterer", "none")
    wait_for(lambda: ran(sheaf))
    sheaf("cancel", "-d", "q", "--task", "c")
    assert state(sheaf, "c") == "failed"
    sheaf("cancel", "-d", "q", "--task", "a")
    assert run.wait() == 1 and ran(sheaf) == {"a": 1, "d": 1}
    assert states(sheaf, "-d", "q") == {"a": "failed", "b": "blocked", "c": "failed", "d": "done"}
    sheaf.write("go", "")
    sheaf("run", "t.csv", "-d", "q")


def test_a_run_that_was_cancelled_takes_no_tasks(sheaf):
    run = sheaf.start("run", sheaf.write("t.txt", f"echo a >> ran; {HOLD}\n"), "-d", "q")
    wait_for(lambda: ran(sheaf))
    sheaf("cancel", "-d", "q")
    run.wait()
    assert "was cancelled" in sheaf.error("add", "-d", "q", "--", "true", status=3)


def test_make_runs_each_line_as_a_task_even_within_itself(sheaf):
    sheaf.write("Makefile", "all: inner a b\n\tcat a b c\ninner:\n\t$(MAKE) -s c\n"
                            "a b c:\n\techo $@ $(shell echo made) > $@\n"
                            "bad:\n\tfalse; echo went on\n")
    sheaf("open", "-d", "q", "-j", 1)

    def make(*args):
        return subprocess.run(["make", "-s", "-j4", "SHELL=sheaf-sh", *args], cwd=sheaf.dir,
                              env=sheaf.env | {"SHEAF_RUN": "q", "MAKEFLAGS": "", "MAKELEVEL": ""},
                              capture_output=True, text=True, timeout=60)

    done = make()
    assert (done.returncode, done.stdout, done.stderr) == (0, "a made\nb made\nc made\n", "")
    assert counts(sheaf, "-d", "q") == {"total": 8, "done": 8}
    assert make("bad").stdout == "went on\n"
    assert make("bad", ".SHELLFLAGS=-u -ec").returncode == 2


# Streams.

def test_a_stream_runs_each_line_as_it_comes(sheaf):
    stream = sheaf.start("run", "-", "--stream", "-d", "q", "--command", "echo {b}{a}",
                         stdin=subprocess.PIPE)
    for sent, said in ("a,b\n1,2\n3,", "21\n"), ("4\n", "43\n"), ("1,2\n", "21\n"):
        print(sent, end="", file=stream.stdin, flush=True)
        assert stream.stdout.readline() == said
    assert stream.communicate("5,6")[0] == "65\n" and stream.returncode == 0


def test_a_long_stream_keeps_its_order_and_its_long_commands(sheaf):
    lines = "".join(f"echo {number:0120} \\\n  x\n" for number in range(600))
    done = sheaf("run", "-", "--stream", "-k", "-d", "q", input=lines + "false\n", status=1)
    assert done.stdout == "".join(f"{number:0120} x\n" for number in range(600))


def test_a_stream_runs_all_before_a_bad_line(sheaf):
    done = sheaf("run", "-", "--stream", "-k", "-d", "q", "--command", "echo {a}", status=2,
                 input="a,b\n1,2\n3,4\n5,6,7\n8,9\n")
    assert done.stdout == "1\n3\n" and "from its line 4" in done.stderr


def test_interrupting_a_stream_ends_its_tasks(sheaf):
    stream = sheaf.start("run", "-", "--stream", "-d", "q", stdin=subprocess.PIPE)
    print(f"echo a >> ran; {HOLD}", file=stream.stdin, flush=True)
    wait_for(lambda: ran(sheaf))
    stream.send_signal(signal.SIGTERM)
    assert stream.wait() == 143
    wait_for(lambda: state(sheaf, 1) == "failed")


def test_a_stream_waits_for_what_its_tasks_add(sheaf):
    done = sheaf("run", "-", "--stream", input="sheaf add --command 'sleep 0.3; false'\n", status=1)
    assert "2 tasks: 1 done, 1 failed" in done.stderr


def test_a_stream_into_a_run_is_told_that_the_run_has_its_slots(sheaf):
    sheaf("open", "-d", "q", "-j", 1)
    done = sheaf("run", "-", "--stream", "-d", "q", "-j", 7, input="true\n")
    assert "--slots has no effect" in done.stderr


def test_make_finds_a_relative_run_from_the_directory_that_it_enters(sheaf):
    sheaf.write("sub/Makefile", "made:\n\ttouch $@\n")
    sheaf("open", "-d", "q")
    subprocess.run("SHEAF_RUN=q make -C sub SHELL=sheaf-sh", shell=True, check=True,
                   cwd=sheaf.dir, env=sheaf.env)
    assert counts(sheaf, "-d", "q") == {"total": 1, "done": 1}
    assert not (sheaf.dir / "sub/q").exists()


@pytest.mark.parametrize("command", ["sheaf wait me", "sheaf add --after me --wait -- true"])
def test_a_task_cannot_wait_for_itself(sheaf, command):
    done = sheaf("add", "-d", "q", "--id", "me", "--wait", "--command", command, status=2)
    assert 'task "me" would wait for itself' in done.stderr


def test_a_task_can_wait_for_another_run_by_its_input(sheaf):
    sheaf.write("inner.txt", "false\n")
    add(sheaf, "sheaf run inner.txt; sheaf wait inner.txt", "--wait", status=1)
    sheaf("run", sheaf.write("named.csv", "id,command\nb,true\n"))
    sheaf("wait", "b")
