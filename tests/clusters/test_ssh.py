"""The ssh executor, on three real servers."""

import os
import subprocess
import time

import pytest
import sandbox
from cluster import PATIENCE, UNTIL_GO, Ssh, tidied
from support import ROOT, wait_for

LEASE = 8  # seconds; a busy machine may stall a healthy host for a few
# Each task holds a lock for as long as any of its processes lives.
ALONE = ("exec 9>lock.{0}; flock -n 9 || touch overlapped; "
         "cut -d ' ' -f 4 /proc/$PPID/stat > worker.$(hostname); echo {0} $(hostname) >> ran; "
         "until test -e go || test -e go.$(hostname); do sleep 0.1; done")


@pytest.fixture
def own_ssh(tmp_path):
    """For a test that spoils a host."""
    with sandbox.ssh() as running, tidied(Ssh(tmp_path, running)) as cluster:
        yield cluster


def hosts_in(lines):
    return sorted(line.split()[1] for line in lines)


def start_one_on_each(ssh):
    """Gives the waiting run, and the task that is on node2."""
    waiting = ssh.watch(ssh.tasks(*map(ALONE.format, range(3))), "--clusterer", "none",
                        "-s", f"executor.ssh.lease={LEASE}")
    lines = ssh.await_lines("ran", 3)
    assert hosts_in(lines) == sandbox.NODES
    return waiting, next(line.split()[0] for line in lines if line.endswith("node2"))


def crash(ssh, host):
    subprocess.run([sandbox.SCRIPTS / "ssh-sandbox", "crash", ssh.sandbox.dir, host], check=True)


def is_locked(ssh, task):
    return subprocess.run(["flock", "-n", ssh.dir / f"lock.{task}", "true"]).returncode != 0


def test_a_file_of_hosts_gives_cores_and_the_others_are_found(ssh):
    found = int(ssh.sandbox("ssh", "node2", "nproc"))
    ssh.write("xdg/sheaf/sheaf.ini", "")
    ssh.write("hosts", f"# the lab\nnode1 {found + 1}\n\nroot@node2  # by the window\n")
    ssh.sandbox.dir.joinpath("home/node2/.bashrc").write_text("printf 'Welcome!'\n")
    tasks = ssh.tasks(*[f"echo x $(hostname) >> ran; {UNTIL_GO}"] * (4 * found))
    said = ssh("run", tasks, "-c", ROOT / "conf/ssh.ini", "-s", "executor.ssh.hosts=@hosts",
               "--clusterer", "none", "--detach").stderr
    assert "submitted 2 workers" in said
    lines = ssh.await_lines("ran", 2 * found + 1)
    assert hosts_in(lines) == ["node1"] * (found + 1) + ["node2"] * found


def test_the_file_of_hosts_is_found_from_any_directory(ssh):
    ssh.write("hosts.txt", "node2\n")
    ssh.write("below/hosts.txt", "node3\n")
    ssh("open", "-d", "q", "-c", ROOT / "conf/ssh.ini", "--linger", "0s")
    done = ssh("add", "-d", "../q", "--wait", "--", "hostname", cwd=ssh.dir / "below")
    assert done.stdout == "node2\n"


def test_a_wide_task_goes_to_the_host_that_holds_it(ssh):
    ssh.write("hosts", "node1 1\nnode2 3\nnode3 1\n")
    tasks = ssh.tasks("cores,command", "1,true", "3,hostname", "4,true", name="tasks.csv")
    done = ssh("run", tasks, "-s", "executor.ssh.hosts=@hosts", status=1)
    assert done.stdout == "node2\n" and "needs 4 cores, which no node offers" in done.stderr


@pytest.mark.parametrize("sizes, need, expected", [
    (("2 0 64000000", "3 0 32000000"), ["--memory", "1G"], ["node1"] * 2 + ["node2"] * 3),
    (("3 0 5000000", "3 0 32000000"), ["--memory", "4G"], ["node1"] + ["node2"] * 3),
    (("3 1 8000000", "3 3 8000000"), ["--gpus", 1], ["node1:0", "node2:0", "node2:1", "node2:2"]),
], ids=["more cores with less memory", "little memory", "GPUs"])
def test_unlike_hosts_are_each_filled(ssh, sizes, need, expected):
    """A host's reply gives its cores, GPUs and KiB."""
    ssh.stand_in("ssh", '[[ $* == *" node1 "* ]] && size="{}" || size="{}"\n'.format(*sizes) +
                        '"$real" "$@" | sed "s/^sheaf-host .*/sheaf-host $size/"')
    note = "echo x $(hostname)${CUDA_VISIBLE_DEVICES:+:$CUDA_VISIBLE_DEVICES} >> ran"
    ssh("run", ssh.tasks(*[f"{note}; {UNTIL_GO}"] * 24), *need, "--detach",
        "--executor", "ssh,hosts=node1:node2,cores=3")
    assert hosts_in(ssh.await_lines("ran", len(expected))) == expected


def test_sites_have_hosts_of_their_own(ssh):
    tasks = ssh.tasks("id,after,site,command", "x,,a,hostname", "y,x,b,hostname", name="tasks.csv")
    done = ssh("run", tasks, "-k", "-s", "site.a.hosts=node3", "-s", "site.b.hosts=node2")
    assert done.stdout == "node3\nnode2\n"


def test_a_host_that_does_not_answer_is_left_out(ssh):
    ssh.stand_in("ssh", '[[ $* == *" node1 "* ]] && exec sleep 100\n'
                        '[[ $* == *" node2 "* ]] && echo "Permission denied" >&2 && exit 255\n'
                        'exec "$real" "$@"')
    tasks = ssh.tasks("hostname")
    error = ssh.error("run", tasks, "--executor", "ssh,hosts=node1:node2,timeout=5s", status=3)
    assert "node1: ssh gave no answer in 5 s; node2: Permission denied" in error
    done = ssh("run", tasks, "--executor", "ssh,hosts=node2:node3")
    assert done.stdout == "node3\n" and "leaving out node2: Permission denied" in done.stderr


def test_a_file_that_is_given_as_a_host_is_recognized(ssh):
    ssh.write("hosts.txt", "node1\n")
    error = ssh.error("run", ssh.tasks("true"), "--executor", "ssh,hosts=hosts.txt", status=3)
    assert "write @hosts.txt" in error


def test_a_login_that_is_dropped_is_tried_again(ssh):
    ssh.stand_in("ssh", 'mkdir dropped 2>/dev/null || exec "$real" "$@"\n'
                        'echo "kex_exchange_identification: Connection closed" >&2; exit 255')
    assert ssh("run", ssh.tasks("hostname"), "--executor", "ssh,hosts=node1").stdout == "node1\n"


def test_a_start_that_seems_to_fail_still_gives_one_worker(ssh):
    ssh.stand_in("ssh", 'script=$(cat); "$real" "$@" <<<"$script" || exit\n'
                        '[[ $script != *setsid* ]] || ! mkdir cut 2>/dev/null && exit\n'
                        'until test -s ran; do sleep 0.1; done; exit 255')
    tasks = ssh.tasks(ALONE.format(0))
    ssh("run", tasks, "--detach")
    assert ssh.queue() == ["0"]
    ssh.write("go", "")
    ssh("run", tasks)
    assert ssh.lines("ran") == ["0 node1"]


def test_workers_need_no_ssh_once_they_have_started(ssh):
    ssh.stand_in("ssh", 'test -e no-ssh && exit 255; exec "$real" "$@"')
    tasks = ssh.tasks("until test -e no-ssh; do sleep 0.1; done; "
                      "mkdir tried || echo again >> ran; sleep 100")
    ssh("run", tasks, "--job-time", "4s", "--detach", "-s", "dispatch.attempts=30")
    ssh.write("no-ssh", "")
    ssh.await_lines("ran")
    wait_for(lambda: "1 running" in ssh.afresh("status").stdout)
    ssh.afresh("cancel")
    assert ssh.queue() == [] and ssh.counts() == {"pending": 1}


def test_tasks_do_not_outlive_a_worker_that_is_killed_with_its_shepherd(ssh):
    tasks = ssh.tasks("exec 9>lock.0; setsid sleep 100 & set -- $(cat /proc/$PPID/stat); "
                      "kill -STOP $PPID; kill -KILL $4 $PPID")
    ssh("run", tasks, "--detach")
    ssh.await_empty_queue()
    assert (ssh.dir / "lock.0").exists()
    wait_for(lambda: not is_locked(ssh, 0))


def test_a_crash_costs_only_the_tasks_on_that_host(own_ssh):
    waiting, lost = start_one_on_each(own_ssh)
    crash(own_ssh, "node2")
    crashed = time.monotonic()
    own_ssh.write("go", "")
    assert waiting.wait(PATIENCE) == 0
    assert time.monotonic() - crashed > 2.5 * LEASE
    [again] = own_ssh.lines("ran")[3:]
    assert again in (f"{lost} node1", f"{lost} node3")


def test_idle_hosts_finish_a_crashed_ones_work_with_nobody_waiting(own_ssh):
    waiting, lost = start_one_on_each(own_ssh)
    waiting.kill()
    own_ssh.write("go.node1", "")
    own_ssh.write("go.node3", "")
    wait_for(lambda: own_ssh.counts() == {"done": 2, "running": 1}, PATIENCE)
    crash(own_ssh, "node2")
    assert own_ssh.await_lines("ran", 4)[3] in (f"{lost} node1", f"{lost} node3")
    own_ssh.await_empty_queue()
    assert own_ssh.counts() == {"done": 3}


def test_a_host_whose_file_system_hangs_ends_its_tasks_before_they_run_again(own_ssh):
    waiting, lost = start_one_on_each(own_ssh)
    [grant] = [path for path in own_ssh.dir.glob(".sheaf/*/dispatch/*/scheduler/*.host")
               if "node2" in path.read_text()]
    # Each host has mounts of its own. Opening a pipe that nobody writes to never returns.
    os.mkfifo(own_ssh.dir / "pipe")
    # The worker would hang too, and so not heed the others' notice.
    own_ssh.sandbox("ssh", "node2", f"kill -STOP {int(own_ssh.read('worker.node2'))} && mount",
                    "--bind", own_ssh.dir / "pipe", grant.with_suffix(".beat"))
    own_ssh.write("go.node1", "")
    own_ssh.write("go.node3", "")
    assert waiting.wait(PATIENCE) == 0
    assert own_ssh.lines("ran")[-1] in (f"{lost} node1", f"{lost} node3")
    assert not (own_ssh.dir / "overlapped").exists()


def test_a_host_that_does_not_share_the_directory_is_named(own_ssh):
    own_ssh.sandbox("ssh", "node1", "mount", "-t", "tmpfs", "none", own_ssh.dir)
    tasks = own_ssh.tasks("hostname")
    said = own_ssh("run", tasks, "--executor", "ssh,hosts=node1", status=3).stderr
    assert "node1: it cannot see or write to the run directory" in said
    assert own_ssh("run", tasks).stdout == "node2\n"
