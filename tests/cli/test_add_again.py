"""What becomes of added tasks when their run, or the task that added them, is started again."""

import pytest
from support.added import add, state
from support.runs import counts, ran, states

pytestmark = pytest.mark.usefixtures("adding")


@pytest.mark.parametrize("then", ["sheaf wait", "true"])
def test_a_failure_that_its_adder_no_longer_adds_is_neither_run_nor_counted(sheaf, then):
    tasks = sheaf.write("t.txt", f'sheaf add --command "$(cat line)"; {then}\n')
    sheaf.write("line", "echo old >> ran; false")
    sheaf("run", tasks, "-d", "q", status=1)
    sheaf("wait", "-d", "q", status=1)
    sheaf.write("line", "echo new >> ran")
    sheaf("run", tasks, "-d", "q", *(["--rerun", 1] if then == "true" else []))
    sheaf("run", tasks, "-d", "q")
    sheaf("wait", "-d", "q")
    assert ran(sheaf) == {"old": 1, "new": 1}


def test_the_failure_of_a_finished_adder_is_tried_again(sheaf):
    tasks = sheaf.write("t.txt", "sheaf add --command 'echo child >> ran; test -e go'\n")
    for _ in range(2):
        sheaf("run", tasks, "-d", "q", status=1)
    sheaf.write("go", "")
    sheaf("run", tasks, "-d", "q")
    assert ran(sheaf) == {"child": 3}


def test_a_longer_time_limit_repeats_no_success_and_reaches_the_failure(sheaf):
    tasks = sheaf.write("t.txt", "sheaf add --wait --command 'echo once >> ran'; test -e go\n")
    sheaf("run", tasks, "-d", "q", "--timeout", "2s", status=1)
    add(sheaf, "sleep 2.3", "--id", "slow")
    sheaf("wait", "-d", "q", "slow", status=1)
    sheaf.write("go", "")
    sheaf("run", tasks, "-d", "q", "--timeout", "1h")
    assert ran(sheaf) == {"once": 1} and state(sheaf, "slow") == "done"


def test_a_run_with_only_added_tasks_left_gives_them_its_settings(sheaf):
    tasks = sheaf.write("t.txt", "true\n")
    sheaf("run", tasks, "-d", "q")
    add(sheaf, "echo try >> ran; false")
    sheaf("wait", "-d", "q", status=1)
    sheaf("run", tasks, "-d", "q", "--retries", 2, status=1)
    assert ran(sheaf) == {"try": 4}


def test_a_retry_may_give_an_id_to_another_command(sheaf):
    line = "echo x >> ran; n=$(wc -l < ran); sheaf add --wait --id kid -- echo $n; test $n = 2"
    assert sheaf("run", sheaf.write("t.txt", line), "-d", "q", "--retries", 1).stdout == "2\n"
    assert list(states(sheaf, "-d", "q")) == ["1", "added.1", "kid"]
    assert sheaf("logs", "-d", "q", "--task", "kid").stdout == "2\n"


def test_a_withdrawn_task_stays_so(sheaf):
    tasks = sheaf.write("t.txt", "true\n")
    sheaf("run", tasks, "-d", "q", "-j", 1)
    add(sheaf, "echo typo >> ran; false", "--id", "typo")
    add(sheaf, "test -e go || sleep 600", "--id", "held")
    add(sheaf, "test -e go", "--id", "flaky")
    sheaf("wait", "-d", "q", "typo", status=1)
    sheaf("cancel", "-d", "q", "--task", "typo", "--task", "held")
    sheaf("wait", "-d", "q", status=1)
    sheaf.write("go", "")
    sheaf("run", tasks, "-d", "q")
    assert ran(sheaf) == {"typo": 1}
    assert counts(sheaf, "-d", "q") == {"total": 4, "done": 2, "failed": 2}


def test_an_open_run_tries_failures_again_when_asked_and_keeps_its_settings(sheaf):
    sheaf("open", "-d", "q", "--retries", 1)
    add(sheaf, "echo try >> ran; false")
    add(sheaf, "echo answered >> ran; false", "--wait", status=1)
    for flags, tries in ([], 2), (["--retry-failed"], 4), (["--retry-failed", "-j", 1], 5):
        sheaf("wait", "-d", "q", status=1)
        sheaf("open", "-d", "q", *flags)
        sheaf("wait", "-d", "q", status=1)
        assert ran(sheaf) == {"try": tries, "answered": 2}
