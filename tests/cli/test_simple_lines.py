"""Generated lines give the same output, files and status as under bash."""

import csv
import io
import os
import random
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

# Each has forms that sheaf starts itself, and then ones that it must leave to bash. Parts may be
# joined without a blank, so none may let that change a whole path or a process id.
CDS = (["", "", "", "cd . && ", "cd sub && ", "cd ./sub/&&", "cd 'sub'//deep && ", "cd link && "],
       ["cd none && ", "cd in && ", "cd link/.. && ", "cd '' && ", "cd sub; ",
        "cd sub in && ", "cd -P link && ", "cd sub 2>&1 && "])
ASSIGNMENTS = (["A=1", "A=", "B='x y'", 'A="a"b=c', "LC_ALL=C", "KEPT=new", "_b=%", "A=\\$B"],
               ["A=$KEPT", "A+=1", "1A=2", "'A'=1", "A=~", "UID=3", "PATH=.", "LC_ALL=none",
                "PWD=/", "OPTIND=x", "A[0]=1", "RANDOM=1", "SHELLOPTS=x"])
PROGRAMS = (["cat", "printenv A B _b KEPT PWD OLDPWD LC_ALL", "ls -d in missing", "realpath .",
             "env printf '<%s>'", "sh -c 'echo out; echo err >&2; exit 3'", "wc -c",
             "sh -c 'kill -USR1 $$ #'", "sh -c 'kill -PIPE $$ #'"],
            ["", "echo", "pwd", "missing", "./in", "./script", "./sub", "''", "! cat", "exec cat"])
WORDS = (["in", "'a b'", "2", "x=1", "''", "\\>", "'>'a", "a2", '"2"'], ["*", "$A", "#", "{a,b}"])
OPERATORS = ([">", ">", ">>", "<", "2>", "2>>", "1>", "&>", "&>>"],
             ["0<", "3>", "12>", ">|", "<>", "<<<", ">&", "2<", "02>", "2&>", "> >", "&&"])
TARGETS = (["a", "a", "b", "in", "in", "'c d'", "/dev/null ", "2"],
           ["sub", "none/a", "''", "dangling", "-", "a\\", "$KEPT", "i*"])
COPIES = (["2>&1", ">&2", "1>&2"], ["2>&-", "2>&12", ">&2a", "2>& 1", "<&0"])


def generate(rng):
    def pick(forms):
        return rng.choice(forms[rng.random() < 0.08])

    parts = [pick(ASSIGNMENTS) for _ in range(rng.choice([0, 0, 1, 3]))] + [pick(PROGRAMS)]
    parts += [pick(WORDS) for _ in range(rng.choice([0, 0, 1, 2]))]
    for _ in range(rng.choice([0, 1, 1, 2, 3])):
        redirection = (pick(COPIES) if rng.random() < 0.25 else
                       pick(OPERATORS) + rng.choice(["", " "]) + pick(TARGETS))
        parts.insert(rng.choice([len(parts), rng.randint(0, len(parts))]), redirection)
    blanks = [" "] * 20 + ["\t ", ""]
    return pick(CDS), "".join(part + rng.choice(blanks) for part in parts) + "  "


def furnish(folder):
    (folder / "sub/deep").mkdir(parents=True)
    for path in ("in", "sub/in", "b"):
        (folder / path).write_text(f"{path}\n")
    (folder / "script").write_text("echo ${BASH_VERSION:+bash}\n")
    (folder / "script").chmod(0o755)
    (folder / "link").symlink_to("sub/deep")
    (folder / "dangling").symlink_to("made")


def steady(text):
    """Without bash's words round the name of a signal, which hold a process id."""
    return re.sub(r"\S*bash: line 1: +\d+ (User defined signal 1) .*", r"\1", text)


def files(folder):
    return {str(path.relative_to(folder)): (path.stat().st_mode, steady(path.read_text()))
            for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("seed", range(4))
def test_generated_lines_do_what_bash_does(sheaf, seed):
    rng = random.Random(seed)
    # A line's own cd takes it to a folder of its own.
    lines = []
    for number in range(500):
        cd, rest = generate(rng)
        inside = re.sub(r"^cd (-P )?(?!'' )", rf"cd \1work/{number}/", cd)
        lines.append((inside if inside != cd else f"cd work/{number} && {cd}") + rest)
    env = {"KEPT": "old", "PWD": str(sheaf.dir)}
    work = sheaf.dir / "work"

    def through_bash(line):
        done = subprocess.run([shutil.which("bash"), "-c", line], cwd=sheaf.dir, text=True,
                              env=sheaf.env | env, stdin=subprocess.DEVNULL, capture_output=True,
                              timeout=60)
        status = done.returncode if done.returncode >= 0 else 128 - done.returncode
        return line, steady(done.stdout.removesuffix("\n")), status

    for number in range(len(lines)):
        furnish(work / str(number))
    with ThreadPoolExecutor(4) as pool:
        expected = list(pool.map(through_bash, lines))
    theirs = work.rename(sheaf.dir / "theirs")
    for number in range(len(lines)):
        furnish(work / str(number))
    sheaf.write("lines", "\0".join(lines))
    sheaf("run", "lines", "-0", "-q", "-j4", env=env, status=1)
    rows = csv.DictReader(io.StringIO(sheaf("results").stdout))
    for number, (line, row) in enumerate(zip(lines, rows, strict=True)):
        assert (line, steady(row["output"]), int(row["exit"])) == expected[number]
        assert (line, files(work / str(number))) == (line, files(theirs / str(number)))


@pytest.mark.parametrize("line, env, has_shell", [
    ("printenv SHLVL 2>&1 < /dev/null", {}, False), ("cd / && A=1 printenv SHLVL", {}, False),
    ("set -e -o pipefail; printenv SHLVL 2> e", {}, False),
    ("printenv SHLVL 2> /dev/stdout", {}, True), ("cd .. && printenv SHLVL 2> /dev/null", {}, True),
    ("cd / && printenv SHLVL 2>&1", {"CDPATH": "/"}, True),
    ("printenv SHLVL 2> e", {"SHELLOPTS": "noclobber"}, True)])
def test_which_lines_start_without_a_shell(sheaf, line, env, has_shell):
    # bash mends a level that is not a number.
    sheaf.write("t.txt", line + "\n")
    assert (sheaf("run", "t.txt", env={"SHLVL": "x"} | env).stdout != "x\n") == has_shell


def test_no_variable_of_bashs_own_differs(sheaf):
    names = subprocess.run(["env", "-i", "bash", "-c", "compgen -v"], capture_output=True,
                           text=True, check=True).stdout.split()
    lines = [f"{name}=7 /usr/bin/printenv {name}" for name in names]
    sheaf("run", sheaf.write("t.txt", "\n".join(lines)).name, "-q", status=None)
    rows = csv.DictReader(io.StringIO(sheaf("results").stdout))
    for line, row in zip(lines, rows, strict=True):
        bash = subprocess.run(["bash", "-c", line], env=sheaf.env, capture_output=True, text=True)
        assert (line, row["output"] == "7") == (line, bash.stdout == "7\n")


def test_a_pipe_is_opened_once_and_can_time_out(sheaf):
    os.mkfifo(sheaf.dir / "pipe")
    sheaf.write("t.txt", "cat < pipe\nseq 2 > pipe\n")
    assert sheaf("run", "t.txt", "-j2").stdout == "1\n2\n"
    sheaf.write("t.txt", "wc < pipe\n")
    assert "timed out" in sheaf("run", "t.txt", "--timeout", "0.2", status=1).stderr
