"""Adders on every node, among kills. test_nfs.py runs this on the login node."""

import os
import random
import subprocess
import time

from caches import SOON, on
from cluster import PATIENCE
from soak import kill_a_worker
from support import SHEAF, wait_for

NODES, EACH, KILLS = ["node1", "node2", "node3"], 25, 4


def test_adders_on_many_hosts_lose_nothing_and_overlap_nothing(nfs, notes):
    chance = random.Random(os.environ["NFS_SANDBOX_MOUNT"])
    nfs("open", "-d", "q", "-j", 3, "--linger", 2, "--shell", "/bin/sh",
        "-s", f"dispatch.attempts={KILLS + 1}")
    # The lock is outside NFS. The last of each adder keeps the run going until the last kill.
    nfs.script("task", f"exec 9> {notes}/lock.$1.$2; flock -n 9 || echo $1 $2 >> {notes}/overlaps\n"
                       f"echo $SLURM_TASK_PID >> {notes}/began; sleep 0.2\n"
                       f"until test $2 != {EACH} -o -e {notes}/go; do sleep 0.5; done; echo $1 $2")
    nfs.script("adder",
               f"for n in $(seq {EACH}); do {SHEAF} add -d q -- ./task $1 $n || exit; done")
    adders = [subprocess.Popen(["nfs-sandbox", "on", node, "./adder", node], cwd=nfs.dir,
                               env=nfs.env, stdout=subprocess.PIPE, text=True) for node in NODES]
    nfs.started += adders
    killed = set()
    for kill in range(KILLS):
        nfs.await_lines(notes / "began", 1 + kill * EACH // 2)
        wait_for(lambda: kill_a_worker(nfs, notes, chance, killed), PATIENCE)
    ids = [int(word) for adder in adders for word in adder.communicate(timeout=PATIENCE)[0].split()]
    assert sorted(ids) == list(range(1, len(NODES) * EACH + 1))
    (notes / "go").touch()

    nfs("wait", "-d", "q", timeout=3 * PATIENCE)
    assert nfs.lines(notes / "overlaps") == []
    assert sorted(nfs("logs", "-d", "q").stdout.splitlines()) == sorted(
        f"{node} {n}" for node in NODES for n in range(1, EACH + 1))
    nfs.await_empty_queue()


def test_a_task_and_its_adder_see_each_others_files_at_once(nfs):
    nfs("open", "-d", "q", "-j", 1, "--linger", 60)
    nfs("add", "-d", "q", "--wait", "--command", "test ! -e question")
    assert not (nfs.dir / "answer").exists()
    time.sleep(1.1)  # a new tick of the server's clock
    nfs.write("question", "6 * 7\n")
    began = time.monotonic()
    asked = on(nfs, "node3", "sh", "-c",
               f"{SHEAF} add -d q --wait --command 'cat question > answer' && cat answer")
    assert (asked.stdout, asked.returncode) == ("6 * 7\n", 0), asked.stderr
    assert time.monotonic() - began < SOON
