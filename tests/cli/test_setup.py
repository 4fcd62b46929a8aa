"""What tasks inherit: from an executor's `setup` line, and not from an enclosing job."""

import pytest


def local_setup(line):
    return "-s", f"executor.local.setup={line}"


def test_a_local_setup_runs_once_and_its_variables_and_functions_reach_tasks(sheaf):
    sheaf.write("t", 'greet you\necho "$LOADED ${GONE-unset} $OMP_NUM_THREADS $PWD"\n')
    line = ('echo >> setups; echo noise; export LOADED=yes OMP_NUM_THREADS=7; unset GONE; '
            'greet() { echo "hello $1"; }; cd /')
    done = sheaf("run", "t", "-k", *local_setup(line), env={"GONE": "here"})
    assert done.stdout == f"hello you\nyes unset 7 {sheaf.dir}\n"
    assert sheaf.read("setups") == "\n"


@pytest.mark.parametrize("line, words", [
    ("echo no such module >&2; false", "the setup line failed: no such module"),
    ("exit 0", "the setup line ended its shell"),
])
def test_no_task_runs_after_a_local_setup_that_fails(sheaf, line, words):
    sheaf.write("t", "touch ran\n")
    assert words in sheaf("run", "t", *local_setup(line), status=3).stderr
    assert not (sheaf.dir / "ran").exists()


def test_planning_runs_no_setup(sheaf):
    sheaf.write("t", "true\n")
    sheaf("plan", "t", *local_setup("touch ran"))
    sheaf("run", "t", "--dry-run", *local_setup("touch ran"))
    assert not (sheaf.dir / "ran").exists()


def test_an_enclosing_jobs_variables_reach_no_new_job(sheaf, scheduler):
    outer = {"SLURM_JOB_ID": "77", "SLURM_ARRAY_TASK_ID": "7", "SLURM_MEM_PER_CPU": "300",
             "CUDA_VISIBLE_DEVICES": "3", "TMPDIR": "/scratch/77", "SLURM_CONF": "/site.conf"}
    sheaf.write("t", "env\n")
    scheduler.open()
    done = sheaf("run", "t", "-s", "executor.slurm.allocation=ignore", env=outer)
    inherited = {name for name, value in outer.items() if f"\n{name}={value}\n" in done.stdout}
    assert inherited == {"SLURM_CONF"}
