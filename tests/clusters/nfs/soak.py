"""Seeded kills and an outage. test_nfs.py runs this on the login node, for each version of NFS."""

import os
import random
import signal
import time

import pytest
from cluster import PATIENCE
from support import wait_for

TASKS, KILLS, WIDTH = 150, 25, 50


def soak_tasks(nfs, notes, chance):
    """Each holds a lock outside NFS while it runs, and reads a file that its parent made."""
    def row(n):
        parent = chance.randrange(n // WIDTH * WIDTH - WIDTH, n // WIDTH * WIDTH)
        steps = [f"exec 9> {notes}/lock.{n}", f"flock -n 9 || echo {n} >> {notes}/overlaps",
                 f"echo $SLURM_TASK_PID >> {notes}/began", f"echo {n} begins",
                 f"test -e made/{parent} || exit" if parent >= 0 else ":",
                 f"sleep {chance.uniform(0.1, 0.6):.2f}",
                 # So the run cannot end before the last kill.
                 f"until test -e {notes}/go; do sleep 0.5; done" if n == TASKS - 1 else ":",
                 f": > made/{n}", f"echo {n} ends"]
        return n, parent if parent >= 0 else "", 1, "; ".join(steps)

    (nfs.dir / "made").mkdir()
    return nfs.graph(*map(row, range(TASKS)))


def kill_a_worker(nfs, notes, chance, killed):
    """Returns whether one of those that have lately begun a task was still there."""
    workers = sorted(set(map(int, nfs.lines(notes / "began")[-6:])) - killed)
    if not workers:
        return time.sleep(0.3)
    killed.add(victim := chance.choice(workers))
    try:
        os.kill(victim, signal.SIGKILL)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.parametrize("dispatch", ["fixed", "pull"])
def test_kills_and_an_outage_lose_nothing_and_overlap_nothing(nfs, notes, dispatch):
    chance = random.Random(f"{dispatch} {os.environ['NFS_SANDBOX_MOUNT']}")
    with (notes / "printed").open("w") as printed, (notes / "said").open("w") as said:
        waiting = nfs.start("run", soak_tasks(nfs, notes, chance), "--dispatch", dispatch, "-j", 3,
                            "--job-cores", 2, "--clusterer", "horizontal,size=10", "-k",
                            "--shell", "/bin/sh", "-s", f"dispatch.attempts={KILLS + 1}",
                            stdout=printed, stderr=said)
    killed = set()
    for kill in range(KILLS):
        nfs.await_lines(notes / "began", 1 + kill * (TASKS - 20) // KILLS)
        time.sleep(chance.uniform(0, 0.5))
        wait_for(lambda: kill_a_worker(nfs, notes, chance, killed), PATIENCE)
        if kill == KILLS // 2 and dispatch == "pull":
            nfs.sandbox("nfs-sandbox", "outage", 5)
    (notes / "go").touch()

    assert waiting.wait(3 * PATIENCE) == 0, nfs.read(notes / "said")
    assert nfs.counts() == {"done": TASKS}
    assert nfs.lines(notes / "overlaps") == []
    expected = [f"{n} {word}" for n in range(TASKS) for word in ("begins", "ends")]
    assert nfs.lines(notes / "printed") == expected
    assert nfs("logs").stdout.splitlines() == expected
    assert "damaged" not in nfs.read(notes / "said")
    print(f"{KILLS} kills, {len(nfs.lines(notes / 'began')) - TASKS} reruns")
