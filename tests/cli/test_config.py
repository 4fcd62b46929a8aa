"""Settings, flags and help."""

import re
import subprocess

import pytest
from support import ROOT, SHEAF


def setting(sheaf, name, *args, **options):
    section, key = name.rsplit(".", 1)
    found = sheaf.json("config", *args, **options)[section][key]
    return found["value"], found["origin"]


def test_each_layer_beats_the_one_before(sheaf):
    assert setting(sheaf, "run.retries") == ("0", "built in")
    user = sheaf.write("xdg/sheaf/sheaf.ini", "[run]\nretries = 1\n")
    assert setting(sheaf, "run.retries") == ("1", f"{user}:2")
    sheaf.write("site.ini", "\n[run]\nretries = 2\n")
    assert setting(sheaf, "run.retries", "-c", "site.ini") == ("2", "site.ini:3")
    assert setting(sheaf, "run.retries", "--retries=3", "-c", "site.ini") == ("3", "--retries")
    assert setting(sheaf, "run.retries", "-s", "run.retries=4", "-csite.ini") == ("4", "-s")


def test_nothing_is_read_from_the_current_directory(sheaf):
    for name in ("sheaf.ini", "sheaf/sheaf.ini", "clusterer/none.so", "none.so"):
        sheaf.write(name, "nonsense")
    sheaf.write("t.txt", "true\n")
    env = {"XDG_CONFIG_HOME": ".", "HOME": "", "SHEAF_PLUGIN_PATH": "::"}
    assert sheaf.jobs("t.txt", "--clusterer", "none", env=env) == [["1"]]


def test_a_plugin_is_chosen_and_set_up_by_file_or_by_flag(sheaf):
    sheaf.write("t.txt", "true\n" * 6)
    sheaf.write("site.ini", "[plugins]\nclusterer = horizontal\n[clusterer.horizontal]\nsize = 2\n")
    assert len(sheaf.jobs("t.txt", "-c", "site.ini")) == 3
    assert len(sheaf.jobs("t.txt", "-c", "site.ini", "--clusterer", "horizontal,size=3")) == 2
    assert len(sheaf.jobs("t.txt", "--clusterer", "horizontal,size=2+whole")) == 1


def test_a_backslash_keeps_a_comma_or_a_plus(sheaf):
    sheaf.write("t.csv", 'command,"a,b+c"\ntrue,x\ntrue,x\ntrue,y\n')
    assert sheaf.jobs("t.csv", "--clusterer", r"label,key=a\,b\+c") == [["1", "2"], ["3"]]


def test_a_file_as_people_save_it(sheaf):
    long = "x ; y # z = " * 300 + "end"
    sheaf.write("site.ini", f"\ufeff; {long}\r\n\r\n  [ Run ] # here\r\n\tJob-Cores: 4 ; four\r\n"
                            f"  shell = {long}\r\n  dispatch = PULL\r\n")
    run = sheaf.json("config", "-c", "site.ini")["run"]
    assert [run[key]["value"] for key in ("job_cores", "shell", "dispatch")] == ["4", long, "pull"]


@pytest.mark.parametrize("padding", [0, 1, 190, 191, 192, 193, 194, 500])
def test_a_value_is_whole_wherever_inih_would_cut_it(sheaf, padding):
    value = "a" * padding + " ; b  ;c\t; slots = 3 : [run]"
    sheaf.write("site.ini", f"#{'#' * padding} slots = 5\n[run]\nshell{' ' * padding}:{value}\n")
    run = sheaf.json("config", "-c", "site.ini")["run"]
    assert run["shell"]["value"] == value.strip() and run["slots"]["origin"] == "built in"


def test_no_variable_of_inih_is_used():
    """Only Debian's build has them, and they belong to the whole process."""
    symbols = subprocess.check_output(["nm", "-D", SHEAF], text=True)
    assert re.findall(r" (ini_\w+)", symbols) == ["ini_parse_stream"]


def test_config_prints_a_file_that_means_the_same(sheaf):
    flags = ("-j3", "--shell", "sh # x", "--clusterer", "runtime", "-s", "clusterer.runtime.num=2")
    sheaf.write("saved.ini", sheaf("config", *flags).stdout)

    def values(*args):
        sections = sheaf.json("config", *args).items()
        return {(name, key): row["value"] for name, rows in sections for key, row in rows.items()}

    assert values("-c", "saved.ini") == values(*flags) != values()


@pytest.mark.parametrize("text, error", [
    ("[clusterer.runtime]\n\nmaxtime = 1h\n",
     'site.ini:3: [clusterer.runtime] has no key "maxtime"; did you mean "max_runtime"?'),
    ("[run]\nslot = 1\n", 'site.ini:2: [run] has no key "slot"; did you mean "slots"?'),
    ("[plugin]\n", "site.ini:1: there is no section [plugin]; did you mean [plugins]?"),
    ("[cluster.runtime]\n", "did you mean [clusterer.runtime]?"),
    ("[clusterer.runtmie]\n",
     'site.ini:1: clusterer "runtmie" was not found; did you mean "runtime"'),
    ("[run]\nslots = 0\n", 'site.ini:2: [run] slots: "0" is not a whole number from 1'),
    ("[run]\noverhead = soon\n", 'site.ini:2: [run] overhead: "soon" is not a duration'),
    ("[run]\ndispatch = pul\n", '"pul" is not one of auto|fixed|pull'),
    ("[run]\nslots = 1\nslots = 2\n", "site.ini:3: [run] slots is already set at site.ini:2"),
    ("[run]\nslots\n[nonsense]\n", "site.ini:2: expected KEY = VALUE"),
    ("slots = 1\n", "site.ini:1: \"slots = 1\" comes before any [section]"),
    ("[run\n", "site.ini:1: a section's header"),
    (f"[run]\nshell = {'x' * 70000}\n", "site.ini:2: the line is longer than the limit"),
    ("[run]\n".encode("utf-16"), "site.ini:1: the file is UTF-16"),
], ids=lambda value: str(value)[:20])
def test_bad_files(sheaf, text, error):
    sheaf.write("site.ini", text)
    assert error in sheaf.error("config", "-c", "site.ini")


@pytest.mark.parametrize("args, error", [
    ((), "a command is needed"),
    (("rnu",), 'did you mean "run"?'),
    (("plan",), "plan needs INPUT"),
    (("plan", "t.txt", "extra"), 'did not expect "extra"'),
    (("plan", "t.txt", "--overhed", 1), "did you mean --overhead?"),
    (("plan", "t.txt", "-j"), "--slots needs a value"),
    (("plan", "t.txt", "--json=1"), "--json takes no value"),
    (("plan", "t.txt", "-s", "slots=1"), "is not SECTION.KEY=VALUE"),
    (("plan", "t.txt", "--clusterer", "horizontal,sise=1"), 'did you mean "size"?'),
    (("plan", "t.txt", "--clusterer", "../x"), 'clusterer "../x" was not found'),
    (("plan", "t.txt", "--from", "dot"), "can be written but not read"),
    (("plan", "t.txt", "-o", "no/such/dir"), "cannot write no/such/dir"),
    (("plan", "t.txt", "--json", "-o", "./t.txt"), "is the input, and would be overwritten"),
    (("run", "t.txt", "-d", ""), "--directory needs a value"),
    (("plan", "t.txt", "--clusterer", "label,whole"), "+ to chain clusterers"),
    (("plan", "missing.txt"), "missing.txt: cannot open"),
    (("plan", "."), "is a directory"),
    (("config", "-c", "."), "is a directory"),
])
def test_bad_usage(sheaf, args, error):
    sheaf.write("t.txt", "true\n")
    assert error in sheaf.error(*args)


def test_a_failed_write_leaves_the_old_file(sheaf):
    sheaf.write("t.csv", "id,after,command\na,,true\nb,a,true\n")
    sheaf.write("out", "old")
    sheaf.error("plan", "t.csv", "--to", "seqexec", "--clusterer", "none", "-o", "out")
    assert [path.read_text() for path in sheaf.dir.glob("out*")] == ["old"]
    assert "No space left" in sheaf.error("plan", "t.csv", "--json", "-o", "/dev/full", status=3)


def test_the_summary_sets_the_plan_against_no_clustering(sheaf):
    sheaf.write("t.txt", "true\n" * 8)
    summary = sheaf("plan", "t.txt", "--runtime", 1, "--overhead", 10, "-j", 2,
                    "--clusterer", "horizontal,size=4").stdout
    assert "jobs       2," in summary and "4 tasks each" in summary
    assert "predicted  14 s, against 44 s with no clustering" in summary


def test_every_command_has_help_with_examples(sheaf):
    commands = re.findall(r"^  ([a-z]+)  ", sheaf("--help").stdout, re.M)
    assert len(commands) == 17
    for command in commands:
        assert f"sheaf {command}" in sheaf(command, "--help").stdout.partition("Examples:")[2]
    assert re.fullmatch(r"sheaf \d+\.\d+\.\d+\n", sheaf("--version").stdout)


@pytest.mark.parametrize("preset", sorted((ROOT / "conf").glob("*.ini")),
                         ids=lambda path: path.name)
def test_presets_are_valid(sheaf, preset):
    assert "[run]" in sheaf("config", "-c", preset).stdout
