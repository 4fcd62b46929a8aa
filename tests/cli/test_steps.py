"""The steps format and --each: which tasks there are, and what they are given."""

import itertools
import random

import pytest
from support.runs import write_table

SHEET = "sample,patient,lane,mate\ns1,p1,1,m\ns1,p1,2,\ns2,p1,1,n\ns3,p2,1,m\n"


def write_steps(sheaf, text, each="s.csv"):
    sheaf.write("s.csv", SHEET)
    sheaf.write("p.steps", (f"each = {each}\n" if each else "") + text)
    return "p.steps"


def printed(sheaf, text, *flags, **options):
    return sheaf("run", write_steps(sheaf, text, **options), "-k", *flags).stdout.splitlines()


def parents(sheaf, *args):
    jobs = sheaf.json("plan", *args, "--clusterer", "none")["jobs"]
    task = {job["id"]: job["tasks"][0] for job in jobs}
    return {job["tasks"][0]: sorted(map(task.get, job["parents"])) for job in jobs}


@pytest.mark.parametrize("words, lines", [
    ("once", ["once"]),
    ("{patient}", ["p1", "p2"]),
    ("{Patient} {lane}", ["p1 1", "p1 2", "p2 1"]),
    ("{sample*}", ["s1 s2 s3"]),
    ("{patient}: x{sample*}y", ["p1: xs1y xs2y", "p2: xs3y"]),
    ("{patient} {sample*}.{lane*}", ["p1 s1.1 s1.2 s2.1", "p2 s3.1"]),
    ("{sample} -m{mate*}", ["s1 -mm", "s2 -mn", "s3 -mm"]),
])
def test_a_task_for_each_combination_that_is_named(sheaf, words, lines):
    assert printed(sheaf, f"[a]\ncommand = echo {words}\n") == lines


@pytest.mark.parametrize("seed", range(12))
def test_random_sheets_against_the_rule_written_out(sheaf, seed):
    rng = random.Random(seed)
    left = [dict(a=rng.choice("123"), b=key) for key in rng.choices("xyz", k=6)]
    right = [dict(b=key, c=rng.choice("pq")) for key in [*"xyz", *rng.choices("xyz", k=2)]]
    for name, table in (("l.csv", left), ("r.csv", right)):
        write_table(sheaf, *(row.values() for row in table), columns=",".join(table[0]), name=name)
    whole = [one | other | {"d": d} for one, other, d in itertools.product(left, right, "78")
             if one["b"] == other["b"]]
    starred, *named = rng.sample("abcd", rng.randint(1, 4))
    expected = {}
    for row in whole:
        expected.setdefault(tuple(row[name] for name in named), {})[row[starred]] = None
    words = " ".join(f"{{{name}}}" for name in [*named, f"{starred}*"])
    lines = printed(sheaf, f"[s]\ncommand = echo {words}\n", each="l.csv\n r.csv\n d=7:8")
    assert sorted(lines) == sorted(" ".join([*key, *values]) for key, values in expected.items())


def test_edges_come_from_files_and_from_after(sheaf):
    steps = write_steps(sheaf, """[lane]
outputs = ./l/{sample}.{lane}
command = true {mate}
[merge]
inputs = l/{sample}.{lane*}
command = true
[tell]
after = merge
command = true {patient}
""")
    assert parents(sheaf, steps) == {
        "lane.s1.1": [], "lane.s1.2": [], "lane.s2.1": [], "lane.s3.1": [],
        "merge.s1": ["lane.s1.1", "lane.s1.2"], "merge.s2": ["lane.s2.1"],
        "merge.s3": ["lane.s3.1"], "tell.p1": ["merge.s1", "merge.s2"], "tell.p2": ["merge.s3"]}


def test_paths_are_a_word_each_and_values_stay_text(sheaf):
    odd = "a b;$(touch oops)'\"*"
    write_table(sheaf, [odd], ["c"], columns="name", name="odd.csv")
    sheaf.write("script", "")
    assert printed(sheaf, """[make]
outputs = {name}.x
command = touch {outputs}
[use]
inputs = {name*}.x
uses = script
command = printf '%s\\n' {inputs:-I}; cat "$SHEAF_INPUTS"
""", each="odd.csv") == ["-I", f"{odd}.x", "-I", "c.x", f"{odd}.x", "c.x"]
    assert not (sheaf.dir / "oops").exists()


def test_a_step_gathers_more_files_than_a_command_could_hold(sheaf):
    (sheaf.dir / "d").mkdir()
    write_table(sheaf, *([f"d/{'../d/' * 3}{i % 10}{'/.' * (i // 10 % 10)}/{i}"]
                         for i in range(100_000)), columns="path", name="many.csv")
    assert printed(sheaf, '[a]\ninputs = {path*}\ncommand = wc -l < "$SHEAF_INPUTS"\n',
                   "--files", "ignore", each="many.csv") == ["100000"]
    write_steps(sheaf, "[a]\ninputs = {path*}\ncommand = cat {inputs}\n", each="many.csv")
    assert "$SHEAF_INPUTS" in sheaf.error("plan", "p.steps")


def test_continued_lines_defaults_and_strictness(sheaf):
    assert printed(sheaf, """env = WHO=all
cores = 2
[a]
command = echo "$WHO $SHEAF_CORES ; # kept
  two"
  cat <<END
    three
  END
[b]
env =
cores = 1
command = echo "[$WHO] $SHEAF_CORES"
""", "-j", 2, each="") == ["all 2 ; # kept", "  two", "  three", "[] 1"]
    sheaf.write("x", "false\ntrue\n")
    for command in ("false | true", "false\n  true", "false; true", "source ./x"):
        sheaf("run", write_steps(sheaf, f"[a]\ncommand = {command}\n", each=""), status=1)


def test_a_flag_replaces_the_source_with_its_names(sheaf):
    text = "[a]\ncommand = echo {n}{m}\n"
    assert printed(sheaf, text, "--each", "n=09:10", each="n=1,2\n m=a") == ["09a", "10a"]
    assert printed(sheaf, text, "--each", "m=0:1:0.5", each="n=x") == ["x0.0", "x0.5", "x1.0"]


def test_each_makes_steps_of_a_table_while_with_copies_it_whole(sheaf):
    write_table(sheaf, ("one", "", "echo {x}"), ("all", "one", "echo {x*}"))
    assert parents(sheaf, "t.csv", "--each", "x=a,b") == {"one.a": [], "one.b": [],
                                                          "all": ["one.a", "one.b"]}
    assert len(parents(sheaf, "t.csv", "--with", "x=a,b")) == 4


@pytest.mark.parametrize("text, words", [
    ("[a]\ninputs = {smaple}\ncommand = true", ["p.steps:3", "did you mean {sample}"]),
    ("[a]\noutputs = o\ncommand = true\n[b]\noutputs = ./o\ncommand = true",
     ["p.steps:5", "but so"]),
    ("[a]\noutputs = {sample}\ncommand = true {lane}", ["p.steps:", "a.s1"]),
    ("[a]\ninputs = x\noutputs = y\ncommand = true\n[b]\ninputs = y\noutputs = x\ncommand = true",
     ["p.steps:", "cycle"]),
    ("[a]\ninputs = absent\ncommand = true", ["p.steps:", "absent", "no task makes"]),
    ("[a]\noutputs = ~/x\ncommand = true", ["p.steps:3", "not read by the shell"]),
    ("[a]\noutputs = *.x\ncommand = true", ["p.steps:3", "not read by the shell"]),
    ("[a]\ncomand = true", ["p.steps:3", 'did you mean "command"']),
    ("[a]\ncommand = true\nafter = b", ["p.steps:4", '"b"']),
    ("[a]\ncommand = true\ncores = 0", ["p.steps:4", "above 0"]),
    ("[a]\ninputs = x", ["p.steps:2", "has no command"]),
])
def test_refusals_come_with_their_place_before_anything_runs(sheaf, text, words):
    message = sheaf.error("run", write_steps(sheaf, text + "\n[first]\ncommand = touch ran\n"))
    assert all(word in message for word in words), message
    assert not (sheaf.dir / "ran").exists()


@pytest.mark.parametrize("source", ["empty.csv", "n=", "n=2:1", "absent.csv"])
def test_an_empty_source_is_refused(sheaf, source):
    sheaf.write("empty.csv", "n,m\n")
    steps = write_steps(sheaf, "[a]\ncommand = echo {n}\n", each=source)
    assert "p.steps:1" in sheaf.error("run", steps)


def test_an_unknown_name_in_a_command_is_only_warned_of(sheaf):
    done = sheaf("run", write_steps(sheaf, "[a]\ncommand = echo {patient} {pateint}\n"), "-k")
    assert done.stdout == "p1 {pateint}\np2 {pateint}\n" and "p.steps:3" in done.stderr


def test_an_empty_cell_in_a_path_is_warned_of(sheaf):
    steps = write_steps(sheaf, "[a]\noutputs = {sample}{mate}\ncommand = true\n")
    assert 'task "a.s1." has an empty {mate}' in sheaf("plan", steps).stderr


def test_too_many_tasks_are_refused_before_any_is_made(sheaf):
    steps = write_steps(sheaf, "[a]\ncommand = true {a}{b}{c}\n", "a=1:9999\n b=1:9999\n c=1:9999")
    assert "limit of 50,000,000" in sheaf.error("plan", steps, timeout=10)
