"""Pegasus's formats really run, as they are read and as they are written."""

import shlex
import subprocess

import pytest
from support.pegasus import SYNTAXES, as_dax, as_yaml, job

FORMATS = ["dax", "pegasus", "pmc", "seqexec"]

DIAMOND = [
    job("join", "/bin/cat", "sorted", "upper", reads=["sorted", "upper"], stdout="result"),
    job("sort", "/usr/bin/sort", "-o", "sorted", "words", reads=["words"], writes=["sorted"]),
    job("upper", "/usr/bin/tr", "a-z A-Z", stdin="words", stdout="upper", reads=["words"],
        writes=["upper"]),
    job("split", "/bin/sh", "-c", "'printf \"%s\\n\" $TEXT; echo note >&2'", stdout="words",
        stderr="log", writes=["words"], profiles={"env": {"TEXT": "b a"}}),
]
STEPS = {
    "split": "/bin/sh -c 'echo b >words; echo a >>words; echo note >log'",
    "sort": "sort -o sorted words",
    "upper": "/bin/sh -c 'tr a-z A-Z <words >upper'",
    "join": "/bin/sh -c 'cat sorted upper >result'",
}
DIAMONDS = {
    "dax": as_dax(*DIAMOND),
    "pegasus": as_yaml(*DIAMOND),
    "pmc": "".join(f"TASK {id} {command}\n" for id, command in reversed(STEPS.items()))
    + "EDGE split sort\nEDGE split upper\nEDGE sort join\nEDGE upper join\n",
    "seqexec,ordered=yes": "\n".join(STEPS.values()),
}


def check_diamond(sheaf):
    assert (sheaf.read("result"), sheaf.read("log")) == ("a\nb\nB\nA\n", "note\n")


@pytest.mark.parametrize("format", DIAMONDS)
def test_a_diamond_makes_its_files(sheaf, format):
    sheaf("run", sheaf.write("diamond", DIAMONDS[format]), "--from", format)
    check_diamond(sheaf)


@pytest.mark.parametrize("format, chain", [
    *((format, "whole") for format in FORMATS),
    *((format, "horizontal,size=2") for format in FORMATS[:3])])
def test_a_written_diamond_makes_its_files(sheaf, format, chain):
    path = sheaf.write("diamond.yml", DIAMONDS["pegasus"])
    sheaf("plan", path, "--clusterer", chain, "--to", format, "-o", "written")
    sheaf("run", "written")
    check_diamond(sheaf)


ODD = ["a b", "'", '"', "\\", "$(touch no)", "${HOME}", r"\${HOME}", "<&>#", " é ", "", "-", "*"]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("chain", ["none", "whole"])
def test_each_member_keeps_its_words_environment_and_streams(sheaf, format, chain):
    def literal(text):
        return text.replace("${", r"\${")

    script = shlex.quote('printf "[%s]" "$0" "$V" "$W"; echo e >&2')
    jobs = [job(f"t{i}", "/bin/sh", "-c", script, literal(shlex.quote(text)),
                stdout=literal(f"out {i}{text}"), stderr=literal(f"out {i}{text}"),
                profiles={"env": {"V": literal(text)} | ({} if i else {"W": "first"})})
            for i, text in enumerate(ODD)]
    path = sheaf.write("w.yml", as_yaml(*jobs))
    sheaf("plan", path, "--clusterer", chain, "--to", format, "-o", "written")
    sheaf("run", "written", env={"W": "outer"})
    for i, text in enumerate(ODD):
        assert sheaf.read(f"out {i}{text}") == f"[{text}][{text}][{'outer' if i else 'first'}]e\n"
    assert not (sheaf.dir / "no").exists()


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("chain", ["none", "whole"])
def test_shell_lines_mean_the_same_when_written(sheaf, format, chain):
    lines = ["cd /", "X=1; exit 0", 'echo "${X:-unset}$#" {a,b} | tee one # note', "touch two"]
    path = sheaf.write("list.txt", "\n".join(lines))
    sheaf("plan", path, "--clusterer", chain, "--to", format, "-o", "written")
    sheaf("run", "written")
    assert (sheaf.read("one"), sheaf.read("two")) == ("unset0 a b\n", "")


def test_a_merged_node_needs_no_sheaf_and_stops_at_its_first_failure(sheaf):
    path = sheaf.write("list.txt", "touch a\nexit 7\ntouch b\n")
    line = sheaf("plan", path, "--clusterer", "whole", "--to", "seqexec").stdout.splitlines()[-1]
    assert subprocess.run(shlex.split(line), cwd=sheaf.dir).returncode == 7
    assert (sheaf.dir / "a").exists() and not (sheaf.dir / "b").exists()


def catalog(**entry):
    return {"transformations": [{"name": "work", "sites": [{"name": "local", **entry}]}]}


FINE = job("fine", "/usr/bin/touch", "ran", name="touch")


@pytest.mark.parametrize("text, cause", [
    *((write(FINE, stuck), cause) for write in SYNTAXES.values() for stuck, cause in [
        (job("stuck"), 'no program is known for "work"'),
        (job("stuck", "/bin/echo", "${NO_SUCH_NAME}"), "${NO_SUCH_NAME}, which is not set"),
        (job("stuck", "/x", profiles={"pegasus": {"cores": "${NO_SUCH_NAME}"}}), "is not set"),
        (job("stuck", "gsiftp://far/x"), "its program is at gsiftp://far/x"),
        (job("stuck", "/bin/echo", "it's"), "leave a quote open")]),
    (as_yaml(FINE, job("stuck"), transformationCatalog=catalog(pfn="${NO_SUCH_NAME}")), "not set"),
    (as_yaml(FINE, job("stuck"), transformationCatalog=catalog(pfn="/x", container="c")),
     'the container "c"'),
    (as_yaml(FINE, {"type": "pegasusWorkflow", "id": "stuck", "file": "inner.yml"}),
     'the sub-workflow "inner.yml"'),
    (as_dax(FINE, before='<dax id="stuck" file="inner.dax"/>'), 'the sub-workflow "inner.dax"'),
], ids=range(14))
def test_what_can_be_planned_but_not_run_is_refused_by_name(sheaf, text, cause):
    path = sheaf.write("w", text)
    assert len(sheaf.jobs(path, "--clusterer", "none")) == 2
    error = sheaf.error("run", path)
    assert 'task "stuck" cannot run: ' in error and cause in error
    assert not (sheaf.dir / "ran").exists()


def test_the_node_of_a_task_that_cannot_run_says_why(sheaf):
    path = sheaf.write("w.yml", as_yaml(job("stuck")))
    done = sheaf("plan", path, "--to", "pmc", "-o", "written")
    assert 'task "stuck" cannot run' in done.stderr
    assert 'task "stuck" cannot run: no program' in sheaf("run", "written", status=1).stderr


def test_an_old_dax_has_no_variables(sheaf):
    path = sheaf.write("w.dax", as_dax(job("a", "/bin/echo", "${HOME}"), version="2.1"))
    assert sheaf("run", path).stdout == "${HOME}\n"


def test_pmc_tries_variables_and_forwarding(sheaf):
    sheaf.write("all", "old\n")
    sheaf("run", sheaf.write("w.dag", """\
TASK again -t 2 -m 3 -f OUT=piped /bin/sh -c 'echo $PMC_TASK $PMC_MEMORY >&$OUT; ! mkdir tried'
TASK moved -F part=all -F absent=all /bin/sh -c 'echo new >part'
"""))
    assert (sheaf.read("piped"), sheaf.read("all")) == ("again 3\n" * 2, "old\nnew\n")
    assert not (sheaf.dir / "part").exists()
