"""Running workflows from programs that are not sheaf, against an installed copy."""

import shlex

import pytest
from support import ROOT

EXAMPLES = ROOT / "doc/examples"
SQUARES = ["4 of 4 done", "square1 is done: 1", "square2 is done: 4", "square3 is done: 9",
           "sum is done: 14"]
# An executor with real workers, which needs no scheduler.
WORKERS = "sheaf plugins new executor mine >&2; make -C mine >&2"


def copy_example(shell, name):
    shell(f"printf %s {shlex.quote((EXAMPLES / name).read_text())} > {name}")


@pytest.mark.parametrize("executor", ["local", "mine"])
def test_the_c_example_runs_and_resumes(installed, executor):
    copy_example(installed, "run.c")
    installed("cc -Wall -Wextra -Werror run.c $(pkg-config --cflags --libs sheaf) -o run; "
              + WORKERS)
    command = f"SHEAF_PLUGIN_PATH=$PWD/mine ./run {executor}"
    assert sorted(installed(command).splitlines()) == SQUARES
    assert installed(command) == "4 of 4 done\n"
    assert installed("sheaf logs") == "14\n1\n4\n9\n"


@pytest.mark.parametrize("executor", ["local", "mine"])
def test_the_python_example_runs_and_resumes(installed, executor):
    copy_example(installed, "run.py")
    installed(f"{WORKERS}; mkdir sheaf; "
              f"printf '[plugins]\\nexecutor = {executor}\\npath = ../mine\\n' > sheaf/sheaf.ini")
    command = ("XDG_CONFIG_HOME=$PWD LD_LIBRARY_PATH=~/prefix/lib "
               "python3 run.py 'echo one' 'echo two'")
    assert sorted(installed(command).split()) == ["one", "two"]
    assert installed(command + " 'echo three'") == "three\n"
    assert ("overhead" in installed("sheaf status --json")) == (executor == "mine")


def test_the_example_that_adds_tasks(installed):
    copy_example(installed, "add.c")
    installed("cc -Wall -Wextra -Werror add.c $(pkg-config --cflags --libs sheaf) -o add")
    assert installed("./add") == "task 1: 30\ntask 2: 60\ntask 3: 120\n"
    assert installed("SHEAF_RUN=doubling sheaf-sh -c 'echo $SHEAF_TASK_ID'") == "4\n"


def test_the_python_example_is_short():
    assert len((EXAMPLES / "run.py").read_text().splitlines()) <= 40
