"""Kills, full disks, failed calls and damaged files: no finished task lost, none invented."""

import errno
import itertools
import random
import shutil
import time

import pytest
from support import ROOT, SANITIZED, compile_plugin, wait_for
from support.runs import counts, ran, states, write_table

# Naming the format spares these many runs the loading of every other.
RUN = ("run", "t.csv", "--from", "table", "-d", "r")


@pytest.fixture(scope="module")
def preload(tmp_path_factory):
    flags = [] if SANITIZED else ["-DFAIL_ALLOCATIONS"]
    target = tmp_path_factory.mktemp("faults") / "faults.so"
    return compile_plugin(ROOT / "tests/support/faults.c", target, *flags)


def with_fault(sheaf, preload, call, number, error, *args):
    """Returns the outcome, or None if sheaf never made that many such calls."""
    mark = sheaf.dir / "mark"
    mark.unlink(missing_ok=True)
    done = sheaf(*args, status=None, env={
        "LD_PRELOAD": str(preload), "FAULT": f"{call} {number} {error} {mark}",
        "ASAN_OPTIONS": "verify_asan_link_order=0"})
    assert mark.exists() or done.returncode == 0, done.stderr
    return done if mark.exists() else None


def done_tasks(sheaf):
    if sheaf("status", "-d", "r", status=None).returncode:
        return set()
    return {name for name, state in states(sheaf, "-d", "r").items() if state == "done"}


def task(name, *parents):
    return name, " ".join(parents), f"echo {name}; echo {name} >> ran"


def start_over(sheaf, saved=None):
    shutil.rmtree(sheaf.dir / "r", ignore_errors=True)
    if saved:
        shutil.copytree(saved, sheaf.dir / "r")
    sheaf.write("ran", "")


@pytest.mark.parametrize("seed", [1, 2])
def test_kills_at_random_moments(sheaf, seed):
    rng = random.Random(seed)
    tasks = [task(f"t{n}", *{f"t{rng.randrange(n)}" for _ in range(min(n, rng.randrange(3)))})
             for n in range(300)]
    write_table(sheaf, *tasks)
    finished, kills = {}, 0
    while len(finished) < len(tasks):
        flags = ("-j", 3, "-q", "--clusterer", rng.choice(["auto", "whole", "horizontal,size=7"]))
        wanted = sum(ran(sheaf).values()) + rng.choice([0, 0, 5, 40, 80])
        run = sheaf.start(*RUN, *flags)
        wait_for(lambda: sum(ran(sheaf).values()) >= wanted or run.poll() is not None)
        time.sleep(rng.uniform(0, 0.02))
        run.kill()
        kills += run.wait() < 0
        assert run.returncode <= 0, run.stderr.read()
        done, times = done_tasks(sheaf), ran(sheaf)
        assert finished.keys() <= done <= times.keys()
        finished = {name: times[name] for name in done} | finished
    assert ran(sheaf) == finished
    assert kills > 2 and sum(finished.values()) <= len(tasks) + 3 * kills


@pytest.mark.parametrize("call, error", [
    ("write", errno.ENOSPC), ("write", errno.EIO), ("sync", errno.EIO), ("rename", errno.EIO),
    ("write", 0), ("sync", 0), ("rename", 0), ("unlink", 0)])
def test_every_call_fails_in_turn(sheaf, preload, call, error):
    write_table(sheaf, task("old"))
    sheaf(*RUN)
    saved = shutil.move(sheaf.dir / "r", sheaf.dir / "saved")
    write_table(sheaf, task("a"), task("old"), task("b", "a"), task("c", "b"))
    for number in itertools.count(1):
        start_over(sheaf, saved)
        outcome = with_fault(sheaf, preload, call, number, error, *RUN, "-j", 1)
        if not outcome:
            break
        cause = {errno.ENOSPC: "No space left", errno.EIO: "Input/output error", 0: ""}[error]
        assert outcome.returncode == (3 if error else -9) and cause in outcome.stderr
        done, before = done_tasks(sheaf), ran(sheaf)
        assert {"old"} <= done <= before.keys() | {"old"}
        assert len(before.keys() - done) <= 1, "only the task in flight may be forgotten"
        sheaf(*RUN)
        assert ran(sheaf).keys() == set("abc")
        assert all(ran(sheaf)[name] == before[name] for name in done)
    assert number > 3


def test_no_locks_are_needed(sheaf, preload):
    write_table(sheaf, task("a"))
    for command in (RUN, RUN, ("status", "-d", "r"), ("cancel", "-d", "r")):
        assert with_fault(sheaf, preload, "lock", 1, errno.ENOLCK, *command) is None


def test_the_journal_is_synced_while_tasks_run(sheaf, preload):
    write_table(sheaf, task("a"))
    syncs = next(n for n in itertools.count(1)
                 if not with_fault(sheaf, preload, "sync", n, errno.EIO, *RUN, "--fresh"))
    write_table(sheaf, *[(n, "", "sleep 0.3") for n in range(100)])
    outcome = with_fault(sheaf, preload, "sync", syncs - 2, errno.EIO, *RUN, "-j", 1, "--fresh")
    assert outcome.returncode == 3 and "cannot sync r/journals/" in outcome.stderr
    assert counts(sheaf, "-d", "r")["pending"] > 80


@pytest.mark.parametrize("pattern", ["snapshot.*", "plan.*", "journals/*"])
def test_damage_is_reported_and_costs_only_reruns(sheaf, pattern):
    write_table(sheaf, task("a"), task("b"))
    sheaf(*RUN)
    write_table(sheaf, task("a"), task("b"), task("c"), task("d", "c"),
                ("last", "d", "echo last >> ran; test -e go || sleep 600"))
    run = sheaf.start(*RUN)
    wait_for(lambda: "last" in ran(sheaf))
    run.kill()
    run.wait()
    sheaf.write("go", "")
    saved = shutil.move(sheaf.dir / "r", sheaf.dir / "saved")
    rng = random.Random(pattern)
    for _ in range(8):
        start_over(sheaf, saved)
        path = max((sheaf.dir / "r").glob(pattern))
        data = bytearray(path.read_bytes())
        # Not the journal's last frame, which would be a torn tail.
        data[rng.randrange(len(data) - 64)] ^= 1 << rng.randrange(8)
        path.write_bytes(data)
        assert "damaged" in sheaf("status", "-d", "r", status=None).stderr
        sheaf(*RUN)
        assert "last" in ran(sheaf) and counts(sheaf, "-d", "r") == {"total": 5, "done": 5}
        assert ran(sheaf).keys() <= ({*"cd", "last"} if pattern == "journals/*" else {"last"})


def test_a_damaged_plan_is_mended_even_with_nothing_to_do(sheaf):
    write_table(sheaf, task("a"))
    sheaf(*RUN)
    next((sheaf.dir / "r").glob("plan.*")).write_bytes(b"")
    assert "writes it anew" in sheaf.error("status", "-d", "r", status=3)
    sheaf(*RUN)
    assert states(sheaf, "-d", "r") == {"a": "done"} and ran(sheaf) == {"a": 1}


@pytest.mark.skipif(SANITIZED, reason="the sanitizers have an allocator of their own")
@pytest.mark.parametrize("command", [("plan", *RUN[1:4], "--json", "--overhead", 5), RUN,
                                     ("logs", "-d", "r")], ids=lambda command: command[0])
def test_every_allocation_fails_in_turn(sheaf, preload, command):
    sheaf.write("site.ini", "[run]\nruntime = 1\n[clusterer.horizontal]\nsize = 2\n")
    write_table(sheaf, task("a"))
    sheaf(*RUN)
    saved = shutil.move(sheaf.dir / "r", sheaf.dir / "saved")
    write_table(sheaf, task("c", "a", "b"), task("a"), task("b"))
    start_over(sheaf, saved)
    expected = sheaf(*command, "-c", "site.ini").stdout
    for number in itertools.count(1):
        start_over(sheaf, saved)
        outcome = with_fault(sheaf, preload, "alloc", number, errno.ENOMEM, *command, "-csite.ini")
        if not outcome:
            break
        if outcome.returncode == 0:
            assert outcome.stdout == expected, number
        else:
            assert outcome.returncode in (2, 3) and outcome.stderr.startswith("sheaf: "), number
        assert "a" not in ran(sheaf)
    assert number > 100
