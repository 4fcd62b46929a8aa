"""What Pegasus would make of dax and pegasus files, by a stand-in, against what sheaf run does."""

import csv
import io
import random
import re
import shlex
import shutil

import pytest
from support import pegasus_stand_in as stand_in
from support.pegasus import SYNTAXES, as_dax, as_yaml, job
from support.reading import read_commands, read_tasks

each_format = pytest.mark.parametrize("format", SYNTAXES)
each_clusterer = pytest.mark.parametrize("clusterer", ["none", "horizontal,size=4", "whole"])

PIECES = ["a", "b7", " ", "  ", "\t", "\n", "'", '"', "`", "$", "$HOME", "${x}", "${HOME}", "$(x)",
          "$0", "\\", "\\\\", "\\$", "\\${x}", "\\n", "%", "%41", ",", "@", "=", "-", "--", "#",
          "*", ";", "|", "&", "<", ">", "!", "~", "{a,b}", "é", "1.50", "007", "\x01"]


def awkward(chance, pieces=PIECES):
    return "".join(chance.choices(pieces, k=chance.randint(0, 5)))


def as_table(rows, header="id,command"):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return f"{header}\n{text.getvalue()}"


def awkward_table(seed):
    """Each command writes a file in the directory where it starts."""
    chance = random.Random(seed)
    rows = []
    for n in range(24):
        words = shlex.join(awkward(chance) for _ in range(chance.randint(1, 4)))
        rows.append((f"t{n}", chance.choice([
            f"printf '[%s]' {words} > {n}.out",
            f"x=({words})\necho \"${{#x[@]}}  ${{x[0]}}\" \\\n | cat >{n}.out # '",
            f"cat >{n}.out <<'END'\n{words}\nEND",
            shlex.join(["/bin/sh", "-c", f'printf "<%s>" "$@" >{n}.out', "sh"]) + " " + words,
            f"touch   {n}.out",
            f"dd if=/dev/null of={n}.out status=none"])))
    return as_table(rows)


def literal(text):
    return text.replace("${", r"\${")


def awkward_workflow(seed):
    """A Pegasus workflow with every kind of word, variable and stream."""
    chance = random.Random(seed)
    jobs = []
    for n in range(24):
        pieces = chance.choice([PIECES, ["a", " ", "*", ";", "|", "#", "=", "%", "&", "<", "~"]])
        text = awkward(chance, pieces)
        out = chance.choice([f"{n}.out", f"{n}.out", f"{n}{awkward(chance)}.out"])
        fields = {"stdout": literal(out)}
        command = chance.choice([
            ["/usr/bin/printf", "'[%s]'", literal(shlex.quote(text))],
            ["/usr/bin/printenv", "V"],
            ["/bin/sh", "-c", "'cat; echo error >&2; echo more'"]])
        if "V" in command:
            fields["profiles"] = {"env": {"V": literal(text)}}
        if "-c" in command:
            fields |= {"stdin": "raw", "stderr": literal(chance.choice([out, f"{n}.err.out"]))}
        jobs.append(job(f"t{n}", *command, **fields))
    return as_yaml(*jobs)


def take_results(*directories):
    """The contents of the files that tasks wrote, which are then removed."""
    paths = [path for directory in directories for path in directory.glob("*.out")]
    results = {path.name: path.read_bytes() for path in paths}
    for path in paths:
        path.unlink()
    return results


def export(sheaf, format, *args):
    return sheaf("plan", *args, "--to", format).stdout


def run_in_pegasus(sheaf, text, configuration="condorio"):
    shutil.rmtree(sheaf.dir / "pegasus", ignore_errors=True)
    return stand_in.run(text, configuration, sheaf.dir / "pegasus")


def check_same_results(sheaf, format, path, clusterer):
    sheaf("run", path)
    expected = take_results(sheaf.dir)
    assert expected
    text = export(sheaf, format, path, "--clusterer", clusterer)
    for configuration in stand_in.CONFIGURATIONS:
        run_in_pegasus(sheaf, text, configuration)
        assert take_results(sheaf.dir, sheaf.dir / "pegasus/output") == expected, configuration
    sheaf("run", sheaf.write("written", text))
    assert take_results(sheaf.dir) == expected
    return text


@each_format
@each_clusterer
def test_awkward_commands_do_the_same(sheaf, format, clusterer):
    path = sheaf.write("t.csv", awkward_table(format + clusterer))
    text = check_same_results(sheaf, format, path, clusterer)
    for written in stand_in.parse(text)["jobs"]:
        assert re.fullmatch(r"[\w./,:+@=% -]+", " ".join(written["arguments"]), re.A)


@each_format
@each_clusterer
def test_awkward_variables_and_streams_do_the_same(sheaf, format, clusterer):
    sheaf.write("raw", "input\n")
    path = sheaf.write("w.yml", awkward_workflow(format + clusterer))
    check_same_results(sheaf, format, path, clusterer)


@each_format
def test_lone_tasks_read_back_letter_for_letter(sheaf, format):
    def commands_and_variables(path):
        return [(task["command"], task.get("env")) for task in read_tasks(sheaf, path)]

    for path in sheaf.write("t.csv", awkward_table(1)), sheaf.write("w.yml", awkward_workflow(1)):
        written = sheaf.write("written", export(sheaf, format, path, "--clusterer", "none"))
        assert commands_and_variables(written) == commands_and_variables(path)
        again = export(sheaf, format, written, "--clusterer", "none")
        assert read_commands(sheaf, sheaf.write("again", again)) == read_commands(sheaf, path)


@each_format
def test_any_bytes_and_long_commands_arrive(sheaf, format):
    every_byte = bytes(byte for byte in range(1, 256) if byte not in b"'\r\n")
    path = sheaf.write("list.txt", b"printf %%s '%s' > 1.out\n" % every_byte
                       + b"echo '%s' > 2.out\n" % (b"a $" * 20_000))
    check_same_results(sheaf, format, path, "whole")


@each_format
@pytest.mark.parametrize("length", [2900, 4100])
def test_quoted_arguments_arrive_however_long(sheaf, format, length):
    path = sheaf.write("w.yml", as_yaml(
        job("a", "/usr/bin/printf", "[%s]", "'a b'", "x" * length, stdout="a.out")))
    check_same_results(sheaf, format, path, "none")


@each_format
@each_clusterer
def test_listed_files_are_staged_from_an_awkward_directory(sheaf, format, clusterer):
    sheaf.dir /= "it's ${x} é"
    sheaf.write("raw", "b\na\n")
    path = sheaf.write("w.yml", as_yaml(
        job("sort", "/usr/bin/sort", "-o", "1.out", "raw", reads=["raw"], writes=["1.out"]),
        job("upper", "/usr/bin/tr", "a-z", "A-Z", reads=["1.out"], stdin="1.out", stdout="2.out")))
    run_in_pegasus(sheaf, export(sheaf, format, path, "--clusterer", clusterer))
    assert take_results(sheaf.dir / "pegasus/output") == {"1.out": b"a\nb\n", "2.out": b"A\nB\n"}
    assert not take_results(sheaf.dir)


@each_format
def test_jobs_that_share_a_file_which_cannot_be_listed_run_in_place(sheaf, format):
    path = sheaf.write("w.yml", as_yaml(
        job("a", "/bin/echo", "text", stdout="1.out", writes=["1.out"]),
        job("b", "/bin/cp", "1.out", "'2 .out'", reads=["1.out"], writes=["2 .out"]),
        job("apart", "/bin/echo", "staged", stdout="3[0].out")))
    done = sheaf("plan", path, "--clusterer", "none", "--to", format)
    assert 'cannot list "2 .out"' in done.stderr
    run_in_pegasus(sheaf, done.stdout)
    assert take_results(sheaf.dir) == {"1.out": b"text\n", "2 .out": b"text\n"}
    assert take_results(sheaf.dir / "pegasus/output") == {"3[0].out": b"staged\n"}


@each_format
def test_the_directory_and_the_site_can_be_chosen(sheaf, format):
    def start(options):
        text = export(sheaf, format + options, path)
        [written] = stand_in.parse(text)["jobs"]
        [printed] = run_in_pegasus(sheaf, text, "sharedfs").values()
        return written["profiles"]["selector"]["execution.site"], printed.decode().strip()

    path = sheaf.write("list.txt", "pwd\n")
    assert start("") == ("local", str(sheaf.dir))
    assert start(",directory=/usr,site=condorpool") == ("condorpool", "/usr")
    assert start(",directory=.") == ("local", str(sheaf.dir / "pegasus/scratch"))
    with pytest.raises(stand_in.Failure, match="No such file"):
        start(",directory=/no/such")
    assert "a whole path" in sheaf.error("plan", path, "--to", f"{format},directory=sub")


@each_format
def test_a_relative_program_runs_in_place(sheaf, format):
    sheaf.write("tool", "#!/bin/sh\necho ran\n").chmod(0o755)
    path = sheaf.write("w.yml", as_yaml(job("a", "./tool", stdout="a.out")))
    check_same_results(sheaf, format, path, "none")


@each_format
def test_another_shell_is_used_and_reads_back(sheaf, format):
    text = export(sheaf, f"{format},shell=/bin/sh", sheaf.write("list.txt", "echo $0\n"))
    assert list(run_in_pegasus(sheaf, text).values()) == [b"/bin/sh\n"]
    assert sheaf("run", sheaf.write("written", text)).stdout == "/bin/sh\n"
    with pytest.raises(stand_in.Failure, match="exited with 2"):
        run_in_pegasus(sheaf, export(sheaf, f"{format},shell=/no/such", "list.txt"))


@each_format
@each_clusterer
def test_each_task_sees_its_own_id(sheaf, format, clusterer):
    path = sheaf.write("t.csv", as_table((id, "printenv SHEAF_TASK_ID") for id in ("a'", "$b")))
    printed = run_in_pegasus(sheaf, export(sheaf, format, path, "--clusterer", clusterer))
    assert sorted(b"".join(printed.values()).split()) == [b"$b", b"a'"]


@each_format
def test_a_merged_job_stops_with_its_first_failure(sheaf, format):
    path = sheaf.write("list.txt", "touch a.out\nexit 7\ntouch b.out\n")
    with pytest.raises(stand_in.Failure, match="exited with 7"):
        run_in_pegasus(sheaf, export(sheaf, format, path, "--clusterer", "whole"))
    assert list(take_results(sheaf.dir)) == ["a.out"]


@each_format
def test_odd_names_and_columns_do_not_reach_the_planner(sheaf, format):
    rows = [("${a} b", "n s::a/b ${k}:1.x", "${label}", "bold", "x", "true")]
    path = sheaf.write("t.csv", as_table(rows, "id,kind,label,style,my notes,command"))
    [written], _ = stand_in.plan(export(sheaf, format, path))
    assert stand_in.kind_of(written) == ("n_s", "a_b___k__1.x", None)
    assert written["profiles"]["pegasus"] == {"label": "${label}"}
    named = sheaf.write("w.yml", as_yaml(job("a", "/bin/true"), name=r"my \${flow}"))
    assert stand_in.parse(export(sheaf, format, named))["name"] == "my___flow_"


@each_format
def test_a_job_from_pegasus_keeps_its_form(sheaf, format):
    original = job("a", "/opt/fit", "--rate=5%", "'two words'", "in", reads=["in"], writes=["out"],
                   namespace="demo", version="1.0", stdin="in", stdout="out",
                   profiles={"env": {"MODE": "very fast"}, "pegasus": {"queue": "short"},
                             "selector": {"execution.site": "pool"}})
    replicas = {"replicas": [{"pfns": [{"site": "far", "pfn": "gsiftp://far/in"}], "lfn": "in"}]}
    path = sheaf.write("w.yml", as_yaml(original, replicaCatalog=replicas))
    path = sheaf.write("again", export(sheaf, format, path))
    [written], found = stand_in.plan(export(sheaf, format, path))
    assert found == {"in": "gsiftp://far/in"}
    assert " ".join(written["arguments"]) == "--rate=5% 'two words' in"
    assert [(use["lfn"], use["type"]) for use in written["uses"]] == [
        ("in", "input"), ("out", "output")]
    for key in "namespace", "name", "version", "stdin", "stdout", "profiles":
        assert written[key] == original[key]


@each_format
def test_what_only_pegasus_can_run_keeps_its_form(sheaf, format):
    path = sheaf.write("w.dax", as_dax(
        job("a", None, "-v", reads=["absent"]), job("b", "gsiftp://far/x", name="fetched"),
        before='<dax id="c" file="inner.dax"><argument>-q</argument></dax>'
               '<dag id="d" file="inner.dag"/>'))
    done = sheaf("plan", path, "--clusterer", "none", "--to", format, "-o", "written")
    assert 'need a transformation catalog: no program is known for "work"' in done.stderr
    assert 'need a replica catalog: no job writes "absent"' in done.stderr
    written = stand_in.parse(export(sheaf, "pegasus", "written", "--clusterer", "none"))
    assert [(item["type"], item.get("name", item.get("file")), item["arguments"],
             item.get("profiles", {}).get("selector", {}).get("pfn"))
            for item in written["jobs"]] == [
        ("pegasusWorkflow", "inner.dax", ["-q"], None), ("condorWorkflow", "inner.dag", [], None),
        ("job", "work", ["-v"], None), ("job", "fetched", [], "gsiftp://far/x")]
    assert "profiles" not in written["jobs"][2]
    assert [(entry["name"], entry["sites"][0]["type"])
            for entry in written["transformationCatalog"]["transformations"]] == [
        ("fetched", "stageable")]


@each_format
@pytest.mark.parametrize("old, new", [("echo,one", "echo,%G1"), ("echo,one", "echo,%00"),
                                      ("echo,one", "echo,%4"), ("shift,2", "shift,3")])
def test_a_packed_job_that_was_edited_is_read_as_it_stands(sheaf, format, old, new):
    text = export(sheaf, format, sheaf.write("list.txt", "echo one\n"))
    [command] = read_commands(sheaf, sheaf.write("written", text.replace(old, new)))
    assert command.startswith("/usr/bin/env perl ") and new in command


def by_hand(*arguments, catalog=True):
    entries = [{"name": "work", "sites": [{"name": "local"}]}] if catalog else []
    return as_yaml(job("a", "/usr/bin/printf", "[%s]", *arguments,
                       profiles={"selector": {"execution.site": "local"}}),
                   transformationCatalog={"transformations": entries})


@pytest.mark.parametrize("text, seen", [
    (by_hand("x", catalog=False), "Unable to instantiate Transformation Catalog"),
    (by_hand("${x}"), "Unable to expand variable"),
    (by_hand(r"\${x}"), "unknown escape character"),
    (by_hand(shlex.quote("it's").replace("""'"'"'""", r"'\''")), "[it''s]"),
    (by_hand(r"'echo '\''a  b'\'''"), "[echo ''a  b'']"),
    (by_hand("'$0'"), "Variable $0 does not exist"),
    (by_hand(r"'a\b'"), "[ab]"),
    (by_hand(r"'\$0 \\'"), "[$0 \\]"),
], ids=range(8))
def test_the_stand_in_does_what_was_seen_of_pegasus(sheaf, text, seen):
    try:
        result = run_in_pegasus(sheaf, text, "sharedfs")["a"].decode()
    except stand_in.Failure as failure:
        result = str(failure)
    assert seen in result


@each_format
@each_clusterer
@pytest.mark.parametrize("settings", ["pipefail = yes", "shell = /bin/sh -u",
                                      "shell = /bin/bash -f\npipefail = yes"])
def test_settings_of_the_run_are_carried(sheaf, format, clusterer, settings):
    sheaf.write("xdg/sheaf/sheaf.ini", f"[run]\ncores = 2\n{settings}\n")
    sheaf.write("t.txt", "false | true; echo $? > a.out\necho $0 $- > b.out\n"
                         "echo $SHEAF_CORES $OMP_NUM_THREADS > c.out\n")
    sheaf("run", "t.txt", "-j", 2)
    expected = take_results(sheaf.dir)
    assert expected["c.out"] == b"2 2\n"
    run_in_pegasus(sheaf, export(sheaf, format, "t.txt", "--clusterer", clusterer))
    results = take_results(sheaf.dir)
    if "shell" not in settings:  # which bash is found depends on PATH
        del results["b.out"], expected["b.out"]
    assert results == expected


def test_settings_that_are_not_carried_are_named(sheaf):
    sheaf.write("t.txt", "true\n")
    said = sheaf("plan", "t.txt", "--to", "pegasus", "--retries", 2, "--timeout", "1s").stderr
    assert '"retries" is for sheaf run' in said and '"timeout" is for sheaf run' in said
