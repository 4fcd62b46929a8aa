"""What holds on every executor. A test that takes the fixture `anywhere` runs on each."""

import functools
import itertools
import json
import signal

import pytest
from cluster import PATIENCE, UNTIL_GO, await_scheduler
from conftest import WITH_WORKERS
from support import BUILD, SHEAF, wait_for

# A task's parent is a shepherd, whose parent is the worker.
KILL_OWN_WORKER = "set -- $(cat /proc/$PPID/stat); kill -KILL $4"


def user_of_jobs(cluster):
    """Root's HTCondor runs jobs under another account."""
    return (cluster.sandbox.dir / ("work" if cluster.executor == "htcondor" else "")).stat().st_uid


def test_text_stays_text_in_an_odd_directory(anywhere):
    name = "my run (1) 100% $(x) 'q\" %j"
    anywhere.tasks("""printf '%s\\n' "a b" 'c"d' '$HOME'""", 'echo "$ODD"', 'basename "$PWD"',
                   name=f"{name}/tasks.txt")
    done = anywhere("run", "tasks.txt", "-k", "-j", 1, cwd=anywhere.dir / name,
                    env={"ODD": "x;y, 'z'"})
    assert done.stdout.splitlines() == ["a b", 'c"d', "$HOME", "x;y, 'z'", name]


def test_a_failure_costs_only_its_descendants(anywhere):
    tasks = anywhere.graph(("a", "", 1, "echo a >> ran"), ("b", "", 1, "echo b >> ran; test -e ok"),
                           ("c", "a", 1, "echo c >> ran"), ("d", "b", 1, "echo d >> ran"))
    command = ["run", tasks, "--clusterer", "horizontal,num=1"]
    anywhere(*command, status=1)
    assert anywhere.lines("ran") == ["a", "b", "c"]
    assert anywhere.counts() == {"done": 2, "failed": 1, "blocked": 1}
    anywhere.write("ok", "")
    anywhere(*command)
    assert anywhere.lines("ran")[3:] == ["b", "d"]
    anywhere.await_empty_queue()


def test_a_killed_worker_costs_only_its_running_task(anywhere):
    # The lock would be refused to a second copy while any process of the first lived.
    tasks = anywhere.tasks("echo a >> ran", "exec 9>lock; flock -n 9 && echo b >> ran && "
                           f"if mkdir tried; then {KILL_OWN_WORKER}; sleep 100; fi")
    command = ["run", tasks, "--clusterer", "whole"]
    if anywhere.executor == "local":
        anywhere(*command, status=-signal.SIGKILL)
    anywhere(*command)
    assert anywhere.lines("ran") == ["a", "b", "b"]


def test_work_past_the_time_limit_gets_new_workers_unattended(remote):
    tasks = remote.tasks(*(f"sleep 1; echo {n} >> ran" for n in range(5)))
    remote("run", tasks, "--clusterer", "whole", "--job-time", "2.5s", "--detach")
    wait_for(lambda: "4" in remote.lines("ran"), PATIENCE)
    await_scheduler(lambda: remote.counts() == {"done": 5})
    remote.await_empty_queue()
    # Time may run out between a task's last line and its end, and then it runs again.
    assert [line for line, _ in itertools.groupby(remote.lines("ran"))] == list("01234")
    assert len(list(remote.dir.glob(".sheaf/*/dispatch/*/workers/*.gone"))) >= 3


def test_jobs_outlive_the_submitter_and_a_second_run_attaches(supplier):
    tasks = supplier.tasks(f"echo started; echo once >> ran; {UNTIL_GO}; echo finished")
    first = supplier.start("run", tasks)
    supplier.await_lines("ran")
    first.kill()
    first.wait()
    wait_for(lambda: "started" in supplier("logs").stdout)
    assert supplier.counts() == {"running": 1}

    assert "attached" in supplier("run", tasks, "--detach").stderr
    second = supplier.start("run", tasks, "--executor", "local")
    assert "attached" in second.stderr.readline()
    supplier.write("go", "")
    assert second.communicate(timeout=PATIENCE)[0] == "started\nfinished\n"
    assert second.returncode == 0
    assert supplier.lines("ran") == ["once"]


def test_cancel_removes_every_job_and_the_run_resumes(anywhere):
    rows = [(n, "", 1, f"echo {n} >> ran; {UNTIL_GO}") for n in range(8)]
    tasks = anywhere.graph(*rows, ("last", "0", 1, "true"))
    waiting = anywhere.start("run", tasks, "--clusterer", "none", "-j", 8)
    anywhere.await_lines("ran")
    wait_for(lambda: json.loads(anywhere.afresh("status", "--json").stdout)["tasks"]["running"])
    anywhere.afresh("cancel")
    assert waiting.wait(PATIENCE) == 128 + signal.SIGTERM
    anywhere.await_empty_queue()
    assert anywhere.counts() == {"pending": 9}
    anywhere.write("go", "")
    anywhere("run", tasks, "--executor", "local")
    assert anywhere.counts() == {"done": 9}


def test_each_task_runs_at_its_site(anywhere):
    tasks = anywhere.tasks("id,after,site,command", "x,,a,echo $AT", "y,x,b,echo $AT",
                           name="tasks.csv")
    done = anywhere("run", tasks, "-k", "-s", "site.a.setup=export AT=a",
                    "-s", "site.b.setup=export AT=b")
    assert done.stdout == "a\nb\n"


@pytest.mark.parametrize("executor", ["local", *WITH_WORKERS])
def test_added_tasks_run_as_their_adder_would_and_their_workers_leave(request, executor):
    cluster = request.getfixturevalue(executor)
    as_user = functools.partial(cluster, user=user_of_jobs(cluster), env={"SHEAF_RUN": "q"})
    cluster.write("sub/word", "here\n")
    as_user("open", "-d", "q", "-j", 1, "--linger", 3)
    as_user("add", "--id", "held", "--command", f"echo first >> ran; {UNTIL_GO}")
    as_user("add", "--id", "next", "--after", "held", "--command",
            f"{SHEAF} add --wait -- echo inner >> ran")
    cluster.await_lines("ran")
    assert as_user("status", "--task", "held").stdout == "running\n"
    cluster.write("go", "")
    answer = as_user("add", "--wait", "--after", "next",
                     "--command", 'cat word; echo "$ODD"; exit 7',
                     cwd=cluster.dir / "sub", env={"SHEAF_RUN": "../q", "ODD": "x;'y"}, status=7)
    assert answer.stdout == "here\nx;'y\n"
    as_user("wait")
    assert cluster.lines("ran") == ["first", "inner"]
    cluster.await_empty_queue()


def test_the_setup_line_prepares_tasks_and_its_failure_is_shown(supplier):
    key = f"executor.{supplier.executor}.setup"
    tasks = supplier.tasks("test -e tasks.txt && echo $LOADED")
    failed = supplier("run", tasks, "-s", f"{key}=echo no such module; false", status=3)
    assert "setup line failed: no such module" in failed.stderr
    assert supplier("run", tasks, "-s", f"{key}=export LOADED=yes; cd /").stdout == "yes\n"


def test_setup_sees_the_submitters_environment_and_its_functions_reach_tasks(anywhere):
    environment = {"BASH_FUNC_module%%": '() { export LOADED="$2 $ODD"; }', "ODD": "a;'b\n$(c)",
                   "OMP_NUM_THREADS": "7"}
    tasks = anywhere.tasks("greet you", 'module load y; echo "$LOADED $OMP_NUM_THREADS"')
    setup = 'module load x; greet() { echo "hello $1 $LOADED"; }'
    done = anywhere("run", tasks, "-k", "-j", 1,
                    "-s", f"executor.{anywhere.executor}.setup={setup}", env=environment)
    assert done.stdout == "hello you x a;'b\n$(c)\ny a;'b\n$(c) 7\n"


def test_the_executor_passes_the_conformance_checks(supplier):
    plugin = BUILD / f"built-plugins/executor/{supplier.executor}.so"
    # Its scratch directory is private, so it must run as whoever runs the jobs.
    done = supplier("plugins", "check", plugin, "--submit", env={"TMPDIR": str(supplier.dir)},
                    status=None, user=user_of_jobs(supplier), timeout=5 * PATIENCE)
    assert done.returncode == 0 and "9 passed, 0 failed, 0 skipped" in done.stdout, done.stdout
