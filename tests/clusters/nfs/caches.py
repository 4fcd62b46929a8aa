"""What one node must see of another's doing. test_nfs.py runs these on the login node."""

import collections
import signal
import subprocess

import pytest
from cluster import PATIENCE
from support import SHEAF

# Longer than sheaf needs on a slow guest, and shorter than the 30 s that a name is cached.
SOON = 20
# No client can tell that a directory has changed twice in one tick of the server's clock.
NEXT_TICK = "sleep 1.1"


def on(nfs, node, *command):
    return subprocess.run(["nfs-sandbox", "on", node, *command], cwd=nfs.dir, env=nfs.env,
                          text=True, capture_output=True, timeout=PATIENCE)


def test_a_waiting_run_prints_all_that_a_live_worker_writes(nfs):
    done = nfs("run", nfs.tasks(*(f"sleep 0.7; echo {n}" for n in range(8))), "--clusterer",
               "whole")
    assert done.stdout.split() == list("01234567")
    assert "damaged" not in done.stderr


def test_a_record_may_reach_the_server_before_its_output(nfs):
    nfs.sandbox("tc", "qdisc", "add", "dev", "lo", "root", "netem", "delay", "10ms")
    try:
        done = nfs("run", "1:200", "--from", "range", "--command", "echo {i}", "--clusterer",
                   "whole", "--shell", "/bin/sh", timeout=3 * PATIENCE)
    finally:
        nfs.sandbox("tc", "qdisc", "del", "dev", "lo", "root")
    assert done.stdout.split() == [str(n) for n in range(1, 201)]
    assert "damaged" not in done.stderr


def test_journals_made_together_are_all_found_and_a_run_may_be_moved_aside(nfs):
    for n in range(2):
        nfs("run", "1:12", "--from", "range", "--command", "echo {i}", "-d", "run", "-j", 3,
            "--job-cores", 2, "--cores", 2, "--clusterer", "none", "--dispatch", "pull")
        assert nfs("logs", "-d", "run").stdout.split() == [str(n) for n in range(1, 13)]
        (nfs.dir / "run").rename(nfs.dir / f"old{n}")


@pytest.mark.parametrize("dispatch", ["fixed", "pull"])
def test_children_see_what_their_parent_wrote_on_every_node(nfs, notes, dispatch):
    def meeting(name):
        return (f"hostname >> {notes}/{name}; "
                f"until test $(wc -l < {notes}/{name}) = 3; do sleep 0.5; done")

    for name in "declared", "named":
        nfs.write(f"{name}/deep/x", "old\n")
    nfs.script("hidden", "cat declared/deep/x")
    read = "./hidden; cat named/deep/x fresh"
    replace = "for d in {declared,named}/deep; do mv $d/x $d/y; echo new > $d/x; done"
    rows = [*(f"before{n},,,{read}; {meeting('before')}" for n in range(3)),
            f'parent,before0 before1 before2,,"{NEXT_TICK}; {replace}; echo new > fresh"',
            *(f"child{n},parent,declared/deep/x,{read}; {meeting('after')}" for n in range(3))]
    tasks = nfs.tasks("id,after,inputs,command", *rows, name="tasks.csv")
    done = nfs("run", tasks, "-j", 3, "--job-cores", 2, "--cores", 2, "--clusterer", "none",
               "--dispatch", dispatch, "--overhead", "30s")
    assert done.stdout.split() == ["old"] * 6 + ["new"] * 9
    assert sorted((notes / "after").read_text().split()) == ["node1", "node2", "node3"]


def test_a_retry_sees_a_file_that_another_node_has_made(nfs):
    (nfs.dir / "data").mkdir()
    nfs.script("make", f"{NEXT_TICK}; nfs-sandbox on node1 sh -c 'echo made > data/x'")
    done = nfs("run", nfs.tasks("cat data/x || { ./make; false; }"), "--executor", "local",
               "--retries", 1)
    assert done.stdout == "made\n"


def test_a_local_run_notices_cancel_from_another_node(nfs):
    owner = nfs.start("run", nfs.tasks("echo x >> ran; sleep 200"), "--executor", "local")
    nfs.await_lines("ran")
    on(nfs, "node1", SHEAF, "cancel")
    assert owner.wait(SOON) == 128 + signal.SIGTERM


def test_a_local_run_notices_that_another_node_has_taken_over(nfs, notes):
    tasks = nfs.tasks(*(f"echo {n} >> {notes}/began; sleep 1" for n in range(12)))
    command = ["run", tasks, "--executor", "local", "-j", "1"]
    owner = nfs.start(*command)
    nfs.await_lines(notes / "began", 2)
    assert on(nfs, "node1", SHEAF, *command, "--take-over").returncode == 0
    assert owner.wait(SOON) != 0
    runs = collections.Counter(nfs.lines(notes / "began"))
    assert len(runs) == 12 and runs.total() <= 15
    assert nfs.counts() == {"done": 12}


def test_a_worker_dies_on_another_host_while_it_submits(nfs, notes):
    nfs.stand_in("sbatch", f'test $(hostname) != login && mkdir {notes}/once 2>/dev/null && '
                           '{ kill -KILL $PPID; exit 1; }\nexec "$real" "$@"')
    # Without runtimes, it falls to the first worker to ask for more when the graph widens.
    tasks = nfs.graph(("a", "", "", "sleep 4"), *((name, "a", "", "sleep 3") for name in "xyz"))
    nfs("run", tasks, "-j", 3, "--dispatch", "pull", "--clusterer", "none", "--overhead", 0.5,
        "--detach")
    nfs.await_empty_queue()
    assert (notes / "once").exists()
    assert nfs.counts() == {"done": 4}


def test_a_pipeline_sees_at_once_what_another_node_did_to_its_files(nfs):
    nfs.write("in", "1\n")
    nfs.write("p.steps", "[a]\ninputs = in\noutputs = d/mid\ncommand = cp in d/mid; test -e ok\n"
                         "[b]\ninputs = d/mid\noutputs = out\ncommand = cp d/mid out\n")
    run = ["run", "p.steps", "--clusterer", "none", "--dispatch", "fixed"]
    nfs(*run, status=1)
    nfs.write("ok", "")
    nfs(*run)
    assert "nothing to do" in nfs(*run).stderr
    for change in ("echo 2 > in", "rm out"):
        assert on(nfs, "node2", "sh", "-c", f"{NEXT_TICK}; {change}").returncode == 0
        assert "nothing to do" not in nfs(*run).stderr
    assert on(nfs, "node3", "cat", "out", "d/mid.failed").stdout == "2\n1\n"
