"""The report of a run on several hosts of a real Slurm."""

import re

from support.browser import Browser
from support.report import Page


def test_each_task_is_shown_on_the_host_that_ran_it(slurm, tmp_path_factory):
    """No task ends until six have begun, and a node holds two."""
    meet = ("echo $SHEAF_TASK_ID $SLURMD_NODENAME >> ran; "
            "until test $(wc -l < ran) = 6; do sleep 0.1; done; test $SHEAF_TASK_ID != t4")
    tasks = slurm.graph(*((f"t{n}", "", 1, meet) for n in range(6)), ("last", "t4", 1, "true"))
    slurm("run", tasks, "-d", "run", "-j", 6, "--clusterer", "none", "--dispatch", "pull", status=1)
    hosts = dict(line.split() for line in slurm.lines("ran"))
    slurm("report", "-d", "run", "-o", "run.html")
    page = Page(slurm.read("run.html"))
    assert {item[4]: host for host, _, *items in page.data["lanes"] for item in items} == hosts
    assert [lane[0] for lane in page.data["lanes"]] == sorted(hosts.values())
    assert set(hosts.values()) == {"node1", "node2", "node3"}
    assert page.rows("failed")[1][2].startswith(hosts["t4"])
    assert page.rows("blocked")[1:] == [["last", "true", "t4"]]

    browser = Browser(tmp_path_factory.mktemp("profile"))
    try:
        browser.open(slurm.dir / "run.html", width=390)
        assert browser.value("document.documentElement.scrollWidth") <= 390
        browser.value("finder.value = 't5', find(true)")
        assert hosts["t5"] in browser.text("#tip") and not browser.problems
    finally:
        browser.close()


def test_a_pool_that_the_budget_kept_small_is_told_of_it(slurm):
    tasks = slurm.graph(("split", "", 3, "true"), *((n, "split", 2, "true") for n in range(6)))
    assert "pull with 3 workers" in slurm("run", tasks, "-d", "run", "-j", 6).stderr
    advice = Page(slurm("report", "-d", "run").stdout).text("advice")
    assert "about 7 s instead of 9 s" in advice and "raise -j" not in advice
    flags = re.search("“(--dispatch best.*?)”", advice)[1].split()
    assert "predicted  7 s" in slurm("plan", tasks, "-j", 6, *flags).stdout


def test_a_run_is_going_while_it_queues_and_stopped_once_cancelled(slurm):
    slurm("run", slurm.tasks("true"), "--detach", "-s", "executor.slurm.extra=--begin=now+1hour")
    assert "Still running" in slurm("report").stdout
    slurm("cancel")
    assert "■ Stopped" in slurm("report").stdout
