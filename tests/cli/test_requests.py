"""What would be asked of a scheduler, as --dry-run shows it. No scheduler is reached."""

import random
import re
import shlex

import pytest
from support import ROOT, SANITIZED
from support.allocations import runs_with_a_failed_allocation


@pytest.fixture(autouse=True)
def no_scheduler(sheaf):
    sheaf.env["PATH"] = str(sheaf.dir / "nothing")


def dry_run(sheaf, table, *args, executor="slurm"):
    sheaf.write("tasks.csv", table)
    return sheaf("run", "tasks.csv", "--dry-run", "--executor", executor, *args).stdout


def sbatch_calls(shown):
    lines = [shlex.split(line)[1:] for line in shown.splitlines()
             if line.startswith("sbatch ") and "-standby" not in line]
    return [dict(word[2:].partition("=")[::2] for word in words) for words in lines]


@pytest.mark.parametrize("job_cores, cores, memory, gpus", [(1, 24, 48, 2), (26, 26, 68, 3)])
def test_a_job_asks_for_what_runs_at_once(sheaf, job_cores, cores, memory, gpus):
    table = "runtime,cores,memory,gpus,command\n1,24,48G,2,a\n1,2,20G,1,b\n"
    [call] = sbatch_calls(dry_run(sheaf, table, "--clusterer", "whole", "--job-cores", job_cores))
    assert (call["cpus-per-task"], call["mem"], call["gres"]) == (
        str(cores), f"{memory * 1024}M", f"gpu:{gpus}")


def test_a_job_asks_for_its_time_and_a_margin(sheaf):
    shown = dry_run(sheaf, "runtime,command\n30m,a\n20m,b\n", "--clusterer", "whole")
    assert sbatch_calls(shown)[0]["time"] == "64"
    assert "1.06 core-hours requested; 0.84 core-hours predicted" in shown
    assert not (sheaf.dir / ".sheaf").exists()


def test_what_the_queue_has_no_room_for_is_shown_as_later(sheaf):
    shown = dry_run(sheaf, "runtime,command\n" + "1m,a\n" * 6, "--clusterer", "none", "-j", 6,
                    executor="slurm,max_queued=2")
    first, later = shown.split("# Later, for 4 bundles")
    assert [call["array"] for call in sbatch_calls(first)] == ["0-1"]
    assert len(sbatch_calls(later)) == 1 and "# 2 workers at first" in later


def test_under_pull_the_requests_of_later_stages_are_shown(sheaf):
    table = "id,after,gpus,command\na,,0,x\nb,a,2,y\nc,b,0,z\n"
    shown = dry_run(sheaf, table, "--clusterer", "none", "--dispatch", "pull")
    assert [call.get("gres") for call in sbatch_calls(shown)] == [None, "gpu:2"]
    assert shown.count("# Later") == 1


def test_the_default_job_time_grows_for_a_long_task(sheaf):
    assert sbatch_calls(dry_run(sheaf, "runtime,command\n10h,a\n"))[0]["time"] == "751"


def test_pull_workers_come_in_one_shape_for_each_sort_of_job(sheaf):
    table = "gpus,command\n" + "0,a\n" * 5 + "1,b\n" * 2
    calls = sbatch_calls(dry_run(sheaf, table, "--clusterer", "none"))
    assert [(call.get("gres"), call["array"]) for call in calls] == [
        ("gpu:1", "0-1"), (None, "0-4")]


def test_many_unlike_dependencies_still_make_few_calls(sheaf):
    rows = "".join(f"a{n},,1,x\nb{n},a{n},1,y\n" for n in range(500))
    calls = sbatch_calls(dry_run(sheaf, "id,after,runtime,command\n" + rows, "--clusterer", "none"))
    assert [call.get("dependency") for call in calls] == [None, "afterany:JOB1"]


def peak_jobs(calls, chance):
    """Play the calls with random runtimes, and give the most jobs that ran at once."""
    waiting, running, ended, peak = [], set(), set(), 0
    for number, call in enumerate(calls, 1):
        last, _, throttle = call.get("array", "0-0")[2:].partition("%")
        after = call.get("dependency", "").split(":")[1:]
        waiting += [(f"JOB{number}", index, int(throttle or 10**6), after)
                    for index in range(int(last) + 1)]
    while waiting or running:
        for job in list(waiting):
            array, index, throttle, after = job
            unended = {other[0] for other in [*waiting, *running]}
            if (all(name in ended if "_" in name else name not in unended for name in after)
                    and sum(other[0] == array for other in running) < throttle):
                waiting.remove(job)
                running.add((array, index))
        peak = max(peak, len(running))
        done = chance.choice(sorted(running))
        running.remove(done)
        ended.add("%s_%d" % done)
    return peak


@pytest.mark.parametrize("seed", range(8))
def test_arrays_together_keep_to_the_slots_whatever_the_runtimes(sheaf, seed):
    chance = random.Random(seed)
    rows = []
    for n in range(40):
        parents = chance.sample(range(n), chance.randint(1, 2)) if n >= 15 else []
        after = " ".join(f"t{parent}" for parent in parents)
        rows.append(f"t{n},{after},{chance.choice([1, 600, 3000])},x\n")
    slots = chance.randint(2, 7)
    calls = sbatch_calls(dry_run(sheaf, "id,after,runtime,command\n" + "".join(rows),
                                 "--clusterer", "none", "-j", slots))
    assert peak_jobs(calls, chance) == slots


def test_a_dag_has_the_plans_edges_and_no_command(sheaf):
    table = "id,after,runtime,command\na,,1,secret\nb,,1,secret\nc,a b,1,secret\n"
    shown = dry_run(sheaf, table, "--clusterer", "none", "-j", 2, executor="htcondor")
    assert "PARENT w0 w1 CHILD w2" in shown and re.search("condor_submit_dag .*-maxjobs 2", shown)
    assert "secret" not in shown


def test_a_local_dry_run_lists_what_is_left(sheaf):
    sheaf.write("tasks.txt", ": one\nexit 1\n")
    sheaf("run", "tasks.txt", "--shell", "/bin/sh", status=1)
    assert sheaf("run", "tasks.txt", "--dry-run").stdout == "exit 1\n"


@pytest.mark.parametrize("extra, cause", [("--array=1-3", "cannot hold --array"),
                                          ("-Mother", "cannot hold -M"),
                                          ("--comment=$(id)", "plain words")])
def test_extra_options_that_would_mislead_are_refused(sheaf, extra, cause):
    sheaf.write("tasks.txt", "true\n")
    assert cause in sheaf.error("plan", "tasks.txt", "--executor", "slurm",
                                "-s", f"executor.slurm.extra={extra}")


@pytest.mark.parametrize("executor, tool", [("slurm", "scontrol"), ("htcondor", "condor_submit")])
def test_a_missing_scheduler_is_named_and_blocks_nothing(sheaf, executor, tool):
    sheaf.write("tasks.txt", ":\n")
    said = sheaf("run", "tasks.txt", "--executor", executor, status=3).stderr
    assert f"cannot run {tool}" in said
    sheaf("run", "tasks.txt", "--shell", "/bin/sh")


def test_planning_needs_no_working_slurm(sheaf):
    sheaf.write("nothing/sinfo", "#!/bin/sh\necho no configuration >&2; exit 1\n").chmod(0o755)
    sheaf.write("tasks.txt", "true\n")
    done = sheaf("plan", "tasks.txt", "--executor", "slurm")
    assert "slots      64," in done.stdout and "no configuration" in done.stderr


def test_detach_needs_a_scheduler(sheaf):
    sheaf.write("tasks.txt", "true\n")
    assert "needs a scheduler" in sheaf.error("run", "tasks.txt", "--detach")


@pytest.mark.parametrize("preset, shown", [
    ("slurm", "sbatch"), ("slurm-whole-nodes", "--exclusive"), ("htcondor", "condor_submit")])
def test_presets_work_as_they_are_and_uncommented(sheaf, preset, shown):
    sheaf.write("tasks.txt", "true\n")
    text = (ROOT / f"conf/{preset}.ini").read_text()
    for content in (text, re.sub(r"^#(?=\w)", "", text, flags=re.M)):
        sheaf.write("site.ini", content)
        assert shown in sheaf("run", "tasks.txt", "-c", "site.ini", "--dry-run").stdout


@pytest.mark.skipif(SANITIZED, reason="the sanitizers have an allocator of their own")
@pytest.mark.parametrize("executor", ["slurm", "htcondor"])
def test_a_submission_is_whole_or_refused_whichever_allocation_fails(sheaf, executor):
    sheaf.write("t.csv", "id,after,runtime,memory,command\na,,1,1G,x\nb,a,1,,x\nc,a,900,,x\n")
    args = ["run", "t.csv", "--dry-run", "--clusterer", "none", "-j", 2, "--job-cores", 2,
            "--from", "table", "--executor", f"{executor},extra=--nice"]

    def shown(done):
        return re.sub(r"(preview-\d+)-\w+", r"\1", done.stdout)

    expected = shown(sheaf(*args))
    for number, done in runs_with_a_failed_allocation(sheaf, *args):
        assert done.returncode != 0 or shown(done) == expected, number


def test_standbys_could_do_any_job(sheaf):
    shown = dry_run(sheaf, "runtime,cores,memory,gpus,command\n1m,8,1G,0,a\n2m,1,4G,2,b\n",
                    "--clusterer", "none")
    [line] = [line for line in shown.splitlines() if "-standby" in line]
    assert {"--cpus-per-task=8", "--mem=4096M", "--gres=gpu:2", "--time=12"} <= {*shlex.split(line)}
