"""Workers read a plan a segment at a time, of at most 1,024 tasks or about 128 KiB."""

import random

import pytest
from support import SANITIZED
from support.runs import HOLD, counts, pids_in, ran, states, write_table

# So that a segment holds four tasks.
PADDING = "#" + "x" * 40000


@pytest.mark.parametrize("clusterer, stored_as", [
    ("whole", ("binary", "zlib")), ("horizontal,size=7", ("xml", "raw")),
    ("none", ("writable", "zlib"))])
def test_edges_and_failures_reach_across_segments(sheaf, scheduler, clusterer, stored_as):
    chance = random.Random(5)
    parents = [chance.sample(range(n), 2) if n > 8 else [] for n in range(40)]
    write_table(sheaf, *((n, " ".join(map(str, parents[n])),
                          f"echo {n} >> ran; test {n} != 12 -o -e go {PADDING}")
                         for n in range(40)))
    below = {12}
    for n in range(40):
        below |= {n} if below & set(parents[n]) else set()
    command = ["run", "t.csv", "--clusterer", clusterer, "--job-cores", 3, "-j", 2,
               "--serializer", stored_as[0], "--codec", stored_as[1]]
    scheduler.open()
    sheaf(*command, status=1)
    assert states(sheaf) == {str(n): "failed" if n == 12 else "blocked" if n in below else "done"
                             for n in range(40)}
    sheaf.write("go", "")
    sheaf(*command)
    assert ran(sheaf) == {str(n): 1 + (n == 12) for n in range(40)}
    last = {int(n): index for index, n in enumerate(sheaf.read("ran").split())}
    assert all(last[parent] < last[n] for n in range(40) for parent in parents[n])
    # Each result counts only if it was recorded against the right completions of its parents.
    assert "nothing to do" in sheaf(*command).stderr


def test_a_successor_goes_on_in_the_middle_of_a_long_job(sheaf, scheduler):
    lines = [f"echo {n} >> ran" + f"; echo $$ >> pids; {HOLD}" * (n == 1100) for n in range(1200)]
    sheaf.write("t", "\n".join(lines) + "\n")
    sheaf("run", "t", "--detach", "--clusterer", "whole", "--shell", "/bin/sh")
    job = scheduler.start()
    pids_in(sheaf, "pids", 1)
    scheduler.end(job, "TIMEOUT")
    sheaf.write("go", "")
    scheduler.drain()
    assert ran(sheaf) == {str(n): 1 + (n == 1100) for n in range(1200)}
    assert counts(sheaf) == {"total": 1200, "done": 1200}


@pytest.mark.skipif(SANITIZED, reason="the sanitizer's own memory would be counted")
def test_a_workers_memory_does_not_follow_the_plans_size(sheaf, scheduler):
    peak = "awk '/VmHWM/ { print $2 }' /proc/$(cut -d' ' -f4 /proc/$PPID/stat)/status"
    sheaf("run", "1:100000", "--from", "range", "--detach", "--clusterer", "whole",
          "--command", f"{peak} > peak; {HOLD} # {'x' * 400} {{i}}")
    job = scheduler.start()
    [kib] = pids_in(sheaf, "peak", 1)
    scheduler.kill(job)
    assert kib < 20 << 10  # the commands alone are over 50 MiB


def test_damaged_segments_stop_the_run_and_the_next_one_finishes(sheaf, scheduler):
    sheaf.write("t", "echo x >> ran\n")
    sheaf("run", "t", "--detach")
    [segments] = sheaf.dir.glob(".sheaf/*/dispatch/*/segments")
    segments.write_bytes(segments.read_bytes()[:-1])
    scheduler.drain()
    assert "segments is damaged" in sheaf("status", status=None).stdout and not ran(sheaf)
    scheduler.open()
    sheaf("run", "t")
    assert ran(sheaf) == {"x": 1}
