"""A line means what it means to the shell, whether or not a shell is started for it."""

import subprocess

import pytest
from support import SHEAF
from support.runs import states

LINES = [
    "printf '%s\\n' \"a b\" 'c\"d' '$HOME'",
    "/usr/bin/printf '<%s>' a\\ b '' \"c d\"e x=1 50% é",
    "/usr/bin/printf '<%s>' ~ {a,b} *.none $X \"$X\" a#b # comment",
    "echo -e 'a\\tb' --version",
    "echo --version",
    "true --help",
    "X=2 printenv X",
    "cd /",
    "exit 4",
    "type ls",
    "umask",
    "greet you",
    "basename /shadowed/by/a/function",
    "./no-hashbang one",
    "./not-executable",
    "no-such-program",
    "-dash",
    "'ls' -d /",
    "printenv PWD",
    "[[ a == a ]] && cat <(echo bash)",
    "yes | head -n 1",
]


def test_lines_do_what_bash_does(sheaf):
    env = {"X": "x  y", "BASH_FUNC_greet%%": "() { echo hello $1; }", "PWD": "/stale",
           "BASH_FUNC_basename%%": "() { echo function; }"}
    sheaf.write("no-hashbang", "echo ${BASH_VERSION:+bash} $1\n").chmod(0o755)
    sheaf.write("not-executable", "echo no\n")
    sheaf.write("t.txt", "".join(f"{line}\n" for line in LINES))
    sheaf("run", "t.txt", "-q", env=env, status=1)
    table = sheaf("status", "--tasks").stdout.splitlines()[1:]
    for number, (line, row) in enumerate(zip(LINES, table, strict=True), 1):
        bash = subprocess.run(["bash", "-c", "--", line], cwd=sheaf.dir, env=sheaf.env | env,
                              capture_output=True, text=True)
        ours = sheaf("logs", "--task", number)
        assert (line, ours.stdout, int(row.split("\t")[3])) == (line, bash.stdout, bash.returncode)
        assert bool(ours.stderr) == bool(bash.stderr)


@pytest.mark.parametrize("line, env, shells", [("printenv SHLVL", {}, "7"),
                                               ("printenv SHLVL; :", {}, "8"),
                                               ("printenv SHLVL", {"BASH_ENV": "setup"}, "set up")])
def test_plain_lines_start_without_a_shell(sheaf, line, env, shells):
    sheaf.write("setup", "printenv() { echo set up; }\n")
    sheaf.write("t.txt", line + "\n")
    assert sheaf("run", "t.txt", env={"SHLVL": "7"} | env).stdout == shells + "\n"


def test_another_shell_gets_every_line(sheaf):
    sheaf.write("other", '#!/bin/sh\necho "$@"\n').chmod(0o755)
    sheaf.write("t.txt", "ls\n")
    assert sheaf("run", "t.txt", "--shell", "./other -x").stdout == "-x -c ls\n"


def test_a_line_longer_than_an_argument_may_be(sheaf):
    sheaf.write("t.txt", f"echo {'x' * 900_000} | wc -c\n")
    assert sheaf("run", "t.txt").stdout == "900001\n"


@pytest.mark.parametrize("flags, state", [([], "done"), (["--pipefail"], "failed")])
def test_pipefail_fails_a_pipeline_for_any_part(sheaf, flags, state):
    sheaf.write("t.txt", "false | cat\ntrue | cat\nprintenv SHLVL\n")
    done = sheaf("run", "t.txt", *flags, env={"SHLVL": "7"}, status=len(flags))
    assert states(sheaf) == {"1": state, "2": "done", "3": "done"}
    assert done.stdout == "7\n"


def test_tasks_inherit_the_descriptors_that_sheaf_did_and_no_others(sheaf):
    numbers = [3, 4, 5, 9, 200]
    sheaf.write("t.txt", "".join(f"echo {n} >&{n}\n" for n in numbers) + "ls /proc/self/fd\n")
    opened = " ".join(f"{n}>{n}.out" for n in numbers)
    done = subprocess.run(["bash", "-c", f'"$0" run t.txt -j 2 {opened}', SHEAF], check=True,
                          cwd=sheaf.dir, env=sheaf.env, capture_output=True, text=True)
    assert [sheaf.read(f"{n}.out") for n in numbers] == [f"{n}\n" for n in numbers]
    # The 6 is that of `ls` itself.
    assert sorted(map(int, done.stdout.split())) == sorted([0, 1, 2, 6, *numbers])


def test_pipefail_is_refused_with_a_shell_that_lacks_it(sheaf):
    sheaf.write("old", '#!/bin/sh\n[ "$1" = -c ] && exec /bin/sh "$@"\n').chmod(0o755)
    sheaf.write("t.txt", "true | true\n")
    assert "no such option" in sheaf.error("run", "t.txt", "--pipefail", "--shell", "./old")
