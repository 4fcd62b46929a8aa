"""Task output: whole, in constant memory, kept through a kill; and sheaf's own on a terminal."""

import os
import pty
import random
import resource
import subprocess
import time
from itertools import groupby

import pytest
from support import SANITIZED, SHEAF, wait_for
from support.runs import HOLD, counts, ran, write_table


def test_output_is_never_interleaved(sheaf):
    sheaf.write("t.txt", "".join(
        f"for i in 1 2 3; do yes {n} | head -n 50000; sleep 0.02; done\n" for n in range(4)))
    lines = sheaf("run", "t.txt", "-j", 4).stdout.split()
    assert sorted((n, len(list(same))) for n, same in groupby(lines)) == [
        (str(n), 150000) for n in range(4)]


def test_order_streams_and_quiet(sheaf):
    sheaf.write("t.txt", f"{HOLD}; echo 1; echo e1 > /dev/stderr\necho 2 > /dev/stdout\ntouch go\n")
    done = sheaf("run", "t.txt", "-j", 2, "-k")
    assert done.stdout == "1\n2\n" and done.stderr.startswith("e1\nsheaf: 3 tasks")
    (sheaf.dir / "go").unlink()
    assert sheaf("run", "t.txt", "-j", 2, "--fresh").stdout == "2\n1\n"
    assert sheaf("run", "t.txt", "-q", "--fresh").stdout == ""
    logs = sheaf("logs")
    assert (logs.stdout, logs.stderr) == ("1\n2\n", "e1\n")


def test_a_blocked_task_holds_back_no_output(sheaf):
    write_table(sheaf, ("a", "", "false"), ("b", "a", "true"), ("c", "", "echo c"), ("d", "", HOLD))
    assert sheaf.start("run", "t.csv", "-k", "-j", 2).stdout.readline() == "c\n"


def test_logs_choose_tasks(sheaf):
    sheaf.write("t.txt", "echo a\necho b; false\necho c\n")
    sheaf("run", "t.txt", status=1)
    assert sheaf("logs", "--failed").stdout == "b\n"
    assert sheaf("logs", "--task", 3, "--task", 1).stdout == "a\nc\n"
    assert 'no task "9"' in sheaf.error("logs", "--task", 9)


@pytest.mark.parametrize("codec", ["raw", "zlib", "zstd"])
def test_any_bytes_come_back_whatever_the_codec_is_now(sheaf, codec):
    data = random.Random(1).randbytes(200_000) + bytes(300_000)
    sheaf.write("data", data)
    sheaf.write("t.txt", "cat data\n")
    assert sheaf("run", "t.txt", "--codec", codec, "-d", "r", text=False).stdout == data
    assert sheaf("logs", "-d", "r", "--codec", "lz4", text=False).stdout == data
    (stored,) = (sheaf.dir / "r/outputs").iterdir()
    assert (stored.stat().st_size > len(data)) == (codec == "raw")


@pytest.mark.skipif(SANITIZED, reason="the sanitizers hold memory of their own")
def test_huge_output_takes_constant_memory_and_no_temporary_file(sheaf):
    sheaf.write("t.txt", "head -c 2000000000 /dev/zero\n")
    run = sheaf.start("run", "t.txt", "--from", "lines", env={"TMPDIR": "/nonexistent"}, text=False,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (48 << 20,) * 2))
    assert subprocess.check_output(["wc", "-c"], stdin=run.stdout) == b"2000000000\n"
    assert run.wait() == 0


def test_output_is_readable_during_a_run_and_after_a_kill(sheaf):
    sheaf.write("t.txt", "echo started; seq 100000; sleep 600\n")
    run = sheaf.start("run", "t.txt")
    wait_for(lambda: sheaf("logs", status=None).stdout.endswith("\n100000\n"))
    run.kill()
    run.wait()
    assert sheaf("logs").stdout.startswith("started\n1\n")
    assert counts(sheaf) == {"total": 1, "pending": 1}


def test_files_do_not_grow_with_tasks(sheaf):
    sheaf("run", "1:1000", "--from", "range", "--command", "/bin/echo {i}", "-q", "-d", "r")
    assert len([path for path in (sheaf.dir / "r").rglob("*") if path.is_file()]) == 6
    assert sheaf("logs", "-d", "r", "--task", 777).stdout == "777\n"


def test_damaged_output_is_reported_and_the_rest_is_kept(sheaf):
    sheaf.write("t.txt", "echo first\necho second\n")
    sheaf("run", "t.txt", "-d", "r")
    (stored,) = (sheaf.dir / "r/outputs").iterdir()
    stored.write_bytes(stored.read_bytes().replace(b"first", b"firzt"))
    logs = sheaf("logs", "-d", "r")
    assert logs.stdout == "second\n" and "is damaged at byte" in logs.stderr


def test_a_closed_pipe_stops_the_run_and_loses_nothing(sheaf):
    sheaf.write("t.txt", "seq 100000\nsleep 600\n")
    run = sheaf.start("run", "t.txt", "-j", 1)
    run.stdout.close()
    assert run.wait() == 141
    assert counts(sheaf) == {"total": 2, "done": 1, "pending": 1}


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_reader_that_stalls_holds_up_no_task(sheaf, interrupted):
    sheaf.write("t.txt", "seq 100000\n" * 4)
    run = sheaf.start("run", "t.txt", "-j", 2)
    wait_for(lambda: "4 done" in sheaf("status", status=None).stdout)
    if interrupted:
        run.terminate()
        assert run.wait() == 143
    else:
        assert run.communicate()[0].split() == [str(n + 1) for n in range(100000)] * 4


def test_a_reader_that_trickles_holds_up_no_task(sheaf):
    sheaf.write("t.txt", "".join(f"printf %04096d 0; echo {n} >> ran\n" for n in range(600)))
    run = sheaf.start("run", "t.txt", "-j", 2, text=False)
    pieces = 0
    while len(ran(sheaf)) < 600:
        pieces += len(os.read(run.stdout.fileno(), 4096)) / 4096
        time.sleep(0.2)
    assert pieces < 200


def on_terminal(sheaf, *args, **env):
    ours, theirs = pty.openpty()
    plain = {k: v for k, v in sheaf.env.items() if k != "NO_COLOR"}
    process = subprocess.Popen([SHEAF, *args], cwd=sheaf.dir, env=plain | {"TERM": "xterm"} | env,
                               stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs)
    os.close(theirs)
    screen = b""
    try:
        while True:
            screen += os.read(ours, 4096)
            if b" left" in screen:
                sheaf.write("go", "")
    except OSError:
        os.close(ours)
    process.wait()
    return screen.decode()


@pytest.mark.parametrize("env, coloured", [({}, True), ({"NO_COLOR": "1"}, False)])
def test_progress_bar(sheaf, env, coloured):
    sheaf.write("t.txt", f"true\n{HOLD}\n")
    screen = on_terminal(sheaf, "run", "t.txt", "--timeout", "30", **env)
    assert "] 1/2, " in screen and " left" in screen
    assert ("\033[32m" in screen) == coloured
    assert "\r\033[Ksheaf: 2 tasks: 2 done" in screen


def test_users_text_cannot_drive_the_terminal(sheaf):
    write_table(sheaf, ("a\033[2J", "", "printf '\033]0;x\a\\233'; false"), name="\033[1m.csv")
    said = sheaf("run", "\033[1m.csv", "-q", status=1).stderr
    for text in (said, sheaf("status").stdout, sheaf("status", "--tasks").stdout):
        assert "a\\x1b[2J" in text and text.replace("\n", "").replace("\t", "").isprintable()
    assert sheaf.error("plan", "no\033such").isprintable()
