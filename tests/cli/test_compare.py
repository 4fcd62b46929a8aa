"""sheaf compare."""

import pytest
from support import compile_plugin
from support.scheduling import timed, write_tasks

GOAL = ("-j", 4, "--overhead", 60)

PAIRS = """
#include <sheaf/clusterer.h>
static int cluster(struct sheaf_ctx *ctx, const struct sheaf_workflow *flow,
                   const struct sheaf_goal *goal, struct sheaf_plan *plan)
{
    if (sheaf_task_count(flow) % 2)
        return sheaf_fail(ctx, "one is left over");
    for (uint32_t task = 0; task < sheaf_task_count(flow); task += 2)
        sheaf_job_add(plan, NULL, (uint32_t[]){task, task + 1}, 2);
    return 0;
}
static const struct sheaf_clusterer ops = {.cluster = cluster};
SHEAF_CLUSTERER(ops, .name = "pairs", .summary = "Two by two");
"""


def rows(sheaf, tasks, *flags):
    table = sheaf.json("compare", write_tasks(sheaf, tasks), *GOAL, *flags)
    return {(row.pop("clusterer"), row.pop("dispatch")): row for row in table["strategies"]}


def test_figures_under_both_kinds_of_dispatch(sheaf):
    found = rows(sheaf, timed(*[30] * 16))
    assert {name for name, _ in found} >= {"auto", "none", "whole", "label", "factoring",
                                           "horizontal,num=4", "runtime,num=4"}
    assert found["none", "fixed"] == {
        "jobs": 16, "makespan": 360, "core_hours": 0.4, "lower_bound": 180, "over_bound": 2,
        "outlasts_job_time": False, "error": None}
    assert (found["none", "pull"]["makespan"], found["none", "pull"]["core_hours"]) == (180, 0.2)
    assert found["whole", "pull"]["core_hours"] == 0.15


def test_core_hours_count_every_core_of_a_job(sheaf):
    assert rows(sheaf, timed(30, 30), "--job-cores", 4)["whole", "fixed"]["core_hours"] == 0.1
    assert rows(sheaf, timed(30, cores=8))["whole", "fixed"]["core_hours"] == 0.2


def test_table_lists_the_soonest_first(sheaf):
    path = write_tasks(sheaf, timed(*[30] * 16))
    lines = [" ".join(line.split())
             for line in sheaf("compare", path, *GOAL, "--job-time", 300).stdout.splitlines()]
    assert lines[2].startswith("auto 4 3m 00s 0.20 1.00x")
    lines = lines[:lines.index("")]
    assert lines[-2] == "whole 1 9m 00s 0.15 3.00x 1 9m 00s 0.15 3.00x a job outlasts --job-time"
    assert lines[-1] == "lower bound 3m 00s 3m 00s"


def test_settings_and_extra_rows(sheaf):
    found = rows(sheaf, timed(*[30] * 16), "-s", "clusterer.horizontal.size=8",
                 "--also", "horizontal,size=2", "--clusterer", "label+whole")
    jobs = [found[name, "fixed"]["jobs"] for name in ("horizontal", "horizontal,size=2",
                                                      "label+whole")]
    assert jobs == [2, 8, 1]


def test_third_party_clusterers_get_a_row_even_if_they_fail(sheaf):
    compile_plugin(PAIRS, sheaf.dir / "site/pairs.so")
    sheaf.write("site/clusterer/broken.so", "not a library")
    sheaf.env["SHEAF_PLUGIN_PATH"] = str(sheaf.dir / "site")
    assert rows(sheaf, timed(*[30] * 8))["pairs", "fixed"]["makespan"] == 120
    found = rows(sheaf, timed(*[30] * 7))
    assert "one is left over" in found["pairs", "fixed"]["error"]
    assert "broken.so" in found["broken", "pull"]["error"]
    assert found["auto", "fixed"]["makespan"] == 120
    table = sheaf("compare", "tasks.csv").stdout.split("\n\n")[0]
    assert "one is left over" in table.splitlines()[-2]


def test_without_runtimes_only_jobs_are_counted(sheaf):
    row = rows(sheaf, [{}] * 16)["auto", "fixed"]
    assert (row["jobs"], row["makespan"], row["over_bound"]) == (4, None, None)
    assert "try --runtime" in sheaf("compare", "tasks.csv").stderr


@pytest.mark.parametrize("flag", ["--also", "--clusterer"])
@pytest.mark.parametrize("choice", ["horizontl", "label+horizontal,sise=2"])
def test_a_misspelt_choice_is_refused(sheaf, flag, choice):
    assert "did you mean" in sheaf.error("compare", write_tasks(sheaf, timed(1)), flag, choice)
