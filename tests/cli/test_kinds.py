"""[kind.NAME], the columns sheaf.KEY, and [site.NAME] on this machine."""

import re
import subprocess

import pytest
from support.runs import counts, ran, rows, write_table


def configure(sheaf, text):
    sheaf.write("xdg/sheaf/sheaf.ini", text)


def test_a_task_beats_its_kind_which_beats_the_run(sheaf):
    configure(sheaf, "[kind.fit]\ncores = 3\nmemory = 30M\nenv = A=kind B='x y'\n")
    show = 'echo "$SHEAF_CORES $SHEAF_MEMORY $A $B"'
    write_table(sheaf, ("fit", "4", "40M", "A=own", show), ("FIT", "", "", "", show),
                ("other", "", "", "", show),
                columns="kind,sheaf.cores,Sheaf.Memory,sheaf.env,command")
    done = sheaf("run", "t.csv", "-k", "-j", 4, "--cores", 2, "--memory", "20M")
    assert done.stdout.splitlines() == [f"4 {40 << 20} own x y", f"3 {30 << 20} kind x y",
                                        f"2 {20 << 20}  "]


@pytest.mark.parametrize("line", [
    "printenv A", "cd . && printenv A", "X=1 /usr/bin/printenv A", "(cd '.'; printenv A)",
    "set -e; export X='a && b'; printenv A | cat", "cd . &>/dev/null && printenv A",
    "cd . || { echo no; exit 1; }; printenv A", "2>/dev/null printenv A", "time printenv A"])
def test_without_a_kind_a_task_is_of_its_programs(sheaf, line):
    configure(sheaf, "[kind.printenv]\nenv = A=found\n")
    sheaf.write("t", f"{line}\n")
    assert sheaf("run", "t").stdout == "found\n"


@pytest.mark.parametrize("by_column", [False, True])
def test_timeout_and_retries(sheaf, by_column):
    tasks = [("slow", "100ms", "", "sleep 30"), ("patient", "0", "", "sleep 0.8"),
             ("flaky", "", "2", "echo x >> ran; false")]
    if by_column:
        write_table(sheaf, *tasks, columns="id,sheaf.timeout,sheaf.retries,command")
    else:
        configure(sheaf, "".join(f"[kind.{name}]\ntimeout = {timeout}\nretries = {retries}\n"
                                 for name, timeout, retries, _ in tasks))
        write_table(sheaf, *((task[0], task[0], task[3]) for task in tasks),
                    columns="id,kind,command")
    sheaf("run", "t.csv", "-j", 3, "--timeout", "0.5s", status=1)
    assert {name: row["state"] for name, row in rows(sheaf).items()} == {
        "slow": "failed", "patient": "done", "flaky": "failed"}
    assert ran(sheaf)["x"] == 3


def test_a_wrapper_runs_the_shell_on_the_whole_line_in_the_workdir(sheaf):
    sheaf.write("my dir/w", '#!/bin/sh\necho "$1 $2"; shift; WRAPPED=yes exec "$@"\n').chmod(0o755)
    configure(sheaf, "[kind.echo]\nworkdir = my dir\nwrapper = ./w $SHEAF_CORES\n")
    sheaf.write("t", """echo "it's" | cat; echo $WRAPPED "${PWD##*/}"\n""")
    expected = "1 bash\nit's\nyes my dir\n"
    assert sheaf("run", "t").stdout == expected

    # So does an export.
    line = sheaf("plan", "t", "--to", "seqexec").stdout.splitlines()[-1]
    exported = subprocess.check_output(line, shell=True, cwd=sheaf.dir, text=True,
                                       env=sheaf.env | {"SHEAF_CORES": "1"})
    assert exported.splitlines()[1:] == expected.splitlines()[1:]


def test_a_comment_in_a_wrapper_cannot_make_a_task_seem_done(sheaf):
    write_table(sheaf, ("env A=1 # why", "true"), columns="sheaf.wrapper,command")
    sheaf("run", "t.csv", status=1)


def test_a_site_of_nearly_a_sections_name_is_suspect(sheaf):
    write_table(sheaf, ("gpuu", "true"), ("elsewhere", "true"), columns="site,command")
    said = sheaf("plan", "t.csv", "-s", "site.gpu.setup=true").stderr
    assert 'did you mean the site "gpu"?' in said and "elsewhere" not in said


def test_a_missing_workdir_fails_the_task_by_name(sheaf):
    write_table(sheaf, ("gone", "touch ran"), columns="sheaf.workdir,command")
    assert "cannot enter gone: No such file" in sheaf("run", "t.csv", status=1).stderr
    assert not (sheaf.dir / "ran").exists()


@pytest.mark.parametrize("setting, reruns", [
    ("env=A=1", True), ("workdir=.", True), ("wrapper=nice", True), ("memory=1M", False),
    ("cores=2", False), ("timeout=1h", False), ("retries=1", False), ("site=far", False)])
def test_what_enters_the_key(sheaf, setting, reruns):
    sheaf.write("t", "echo x >> ran\nprintf 'y\\n' >> ran\n")
    sheaf("run", "t")
    for _ in range(2):
        sheaf("run", "t", "-s", f"kind.echo.{setting}")
    assert ran(sheaf) == {"x": 1 + reruns, "y": 1}


@pytest.mark.parametrize("text, message", [
    ("[kind.a]\nmemroy = 1G", 'sheaf.ini:2: [kind.a] has no key "memroy"; did you mean "memory"?'),
    ("[kind.a]\ncores = many", 'sheaf.ini:2: [kind.a] cores: "many" is not'),
    ("[kind.a]\nenv = PATH=$HOME/bin", "sheaf.ini:2: [kind.a] env: must be words such as"),
    ("[kind.a]\nenv = A", "sheaf.ini:2: [kind.a] env: must be words such as"),
    ("[kind.a]\nwrapper = nice # why", "sheaf.ini:2: [kind.a] wrapper: the task follows it"),
    ("[site.a]\npartion = x", 'sheaf.ini:2: [site.a] has "partion", which is no executor'),
    ("[kind.]\ncores = 1", "sheaf.ini:1: there is no section [kind.]")])
def test_a_slip_in_a_section_is_refused_with_its_place(sheaf, text, message):
    configure(sheaf, text)
    sheaf.write("t", "true\n")
    assert message in sheaf.error("run", "t")


def test_a_kind_without_tasks_is_suspect_only_beside_a_like_name(sheaf):
    configure(sheaf, "[kind.printemv]\ncores = 2\n[kind.unrelated]\ncores = 2\n")
    sheaf.write("t", "printenv PATH\n")
    said = sheaf("run", "t").stderr
    assert "did you mean [kind.printenv]?" in said and "unrelated" not in said


def test_config_shows_the_sections_as_a_file_that_means_the_same(sheaf):
    configure(sheaf, "[kind.a]\ncores = 2\nwrapper = nice\n[site.far]\npartition = big\n")
    shown = sheaf("config").stdout
    configure(sheaf, shown)
    sections = sheaf.json("config")
    assert sections["kind.a"]["wrapper"]["value"] == "nice"
    assert sections["site.far"]["partition"]["value"] == "big"


@pytest.mark.parametrize("name", ["timeout", "Retries"])
def test_a_bare_column_is_warned_of_unless_a_template_uses_it(sheaf, name):
    write_table(sheaf, ("1", "true"), columns=f"{name},command")
    assert f'name it "sheaf.{name}"' in sheaf("plan", "t.csv").stderr
    assert "no effect" not in sheaf("plan", "t.csv", "--command", f"echo {{{name}}}").stderr
    write_table(sheaf, ("1", f"echo {{{name}}} {{x}}"), columns=f"{name},command")
    assert "no effect" not in sheaf("plan", "t.csv", "--with", "x=1,2").stderr


def test_beside_a_prefixed_column_the_bare_one_is_the_users(sheaf):
    write_table(sheaf, ("ddr5", "8M"), columns="memory,sheaf.memory")
    assert sheaf("run", "t.csv", "--command", "echo {memory} $SHEAF_MEMORY").stdout == \
        f"ddr5 {8 << 20}\n"


def test_bad_cells_and_keys_are_named(sheaf):
    write_table(sheaf, ("soon", "true"), columns="sheaf.timeout,command")
    assert 't.csv:2: sheaf.timeout "soon" is not a duration' in sheaf.error("plan", "t.csv")
    write_table(sheaf, ("A", "true"), columns="sheaf.env,command")
    assert 't.csv:2: sheaf.env "A" is not words' in sheaf.error("plan", "t.csv")
    write_table(sheaf, ("1", "true"), columns="sheaf.timeuot,command")
    assert 'did you mean "sheaf.timeout"?' in sheaf("plan", "t.csv").stderr


def test_locally_a_site_has_its_setup_and_other_executors_options_pass(sheaf):
    configure(sheaf, "[executor.local]\nsetup = export A=base ONLY=base\n"
                     "[site.gpu]\npartition = gpu\nsetup = export A=1,+2; f() { echo f; }\n")
    write_table(sheaf, ("", "echo $A ${ONLY-unset}"), ("gpu", "echo $A ${ONLY-unset}; f"),
                columns="site,command")
    assert sheaf("run", "t.csv", "-k").stdout == "base base\n1,+2 unset\nf\n"
    assert counts(sheaf) == {"total": 2, "done": 2}


def test_without_runtimes_the_largest_requests_start_first(sheaf):
    write_table(sheaf, *((size, f"echo {size}") for size in ("1M", "3G", "20M", "1G")),
                columns="memory,command")
    assert re.findall(r"\w+", sheaf("run", "t.csv", "-j", 1).stdout) == ["3G", "1G", "20M", "1M"]
