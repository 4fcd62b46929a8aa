"""--command and --with."""

import pytest
from support.reading import read_commands, read_tasks, read_with_warnings


def filled(sheaf, template, value):
    return read_commands(sheaf, "-", "--command", template, input=f"{value}\n")[0]


# As GNU parallel 20221122 gives them.
@pytest.mark.parametrize("path, parts", [
    ("d/e/f.tar.gz", "d/e/f.tar|f.tar.gz|d/e|f.tar"), ("f", "f|f|.|f"), ("/f.c", "/f|f.c|/|f"),
    ("d.x/f", "d.x/f|f|d.x|f"), ("d/e/", "d/e/||d|"), ("d//.rc", "d//|.rc|d|"),
])
def test_parts_of_a_path(sheaf, path, parts):
    assert filled(sheaf, "f '{.}|{/}|{//}|{/.}'", path) == f"f '{parts}'"


def test_parts_of_a_named_value(sheaf):
    sheaf.write("t.csv", "file,n\nd/a.c,1\n")
    assert read_commands(sheaf, "t.csv", "--command", "cc {file} -o {file/.}") == ["cc d/a.c -o a"]


@pytest.mark.parametrize("text", [
    "${HOME} ${i}", "awk '{print $1}' '{x}'", "{a,b} {1..3} { x; }", r"find -exec ls \{} +",
    "# {i}",
])
def test_what_is_not_a_placeholder_passes_through(sheaf, text):
    commands = read_commands(sheaf, "5:5", "--from", "range", "--command", f"f {{i}} {text}")
    assert commands == [f"f 5 {text}"]


def test_each_combination_gets_a_copy_of_the_graph(sheaf):
    sheaf.write("t.csv", "id,command,after,runtime\na,gen {n} {m},,2\nb,use {n},a,3\n")
    tasks = read_tasks(sheaf, "t.csv", "--with", "n=1:3:2", "--with", r"m=x y,p\,q")
    combinations = [("1", "'x y'"), ("1", "p,q"), ("3", "'x y'"), ("3", "p,q")]
    assert tasks == [task for k, (n, m) in enumerate(combinations, 1) for task in (
        {"id": f"a.{k}", "command": f"gen {n} {m}", "runtime": 2},
        {"id": f"b.{k}", "command": f"use {n}", "runtime": 3, "after": [f"a.{k}"]})]


def test_with_multiplies_a_template_too(sheaf):
    commands = read_commands(sheaf, "-", "--command", "f {} {n}", "--with", "n=1,2", input="a\nb\n")
    assert commands == ["f a 1", "f b 1", "f a 2", "f b 2"]


def test_values_are_not_searched_for_placeholders(sheaf):
    commands = read_commands(sheaf, "-", "--command", "f {} {n}", "--with", "n={}", input="{n}\n")
    assert commands == ["f '{n}' '{}'"]


def test_a_list_keeps_its_own_braces(sheaf):
    commands = read_commands(sheaf, "-", "--with", "d=x", input="find {d} -exec ls {} +\n")
    assert commands == ["find x -exec ls {} +"]


@pytest.mark.parametrize("args, warning", [
    (["--command", "f {sample}", "--with", "seed=1:3"], "no command holds {seed}"),
    (["--command", "f {sample} {dept}"], "{dept} is left as it is; did you mean {depth}?"),
    (["--command", "awk '{print}' {sample} {genome}"], "{genome} is left as it is, since nothing"),
    (["--command", "f {}"], "holds no placeholder such as {sample}"),
])
def test_names_that_go_unused_are_pointed_out(sheaf, args, warning):
    sheaf.write("t.csv", "sample,depth\na,1\nb,2\n")
    assert warning in read_with_warnings(sheaf, "t.csv", *args)[1]


@pytest.mark.parametrize("values, message", [
    (["n"], "write NAME=a,b,c"), (["n="], "write NAME=a,b,c"), (["=1"], "write NAME=a,b,c"),
    (["n=5:1"], "the range is empty"), (["n=0:1:0"], "other than 0"),
    (["n=1", "n=2"], 'names "n" twice'), (["i=1"], 'names "i", but so does'),
    (["n=1:5000", "m=1:5001"], "limit of 50,000,000 tasks"),
    ([f"{name}=1:4294967296" for name in "abc"], "limit of 50,000,000 tasks"),
])
def test_a_bad_with_is_refused(sheaf, values, message):
    flags = [word for value in values for word in ("--with", value)]
    assert message in sheaf.error("plan", "1:2", "--from", "range", "--command", "f {i}", *flags)


@pytest.mark.parametrize("template", [
    "echo $(( {} + 1 ))", 'echo "$(( "{}" ))"', "(( x = {} ))", "echo $[{}]", "echo ${x:{}}",
    "echo ${x:0:{}}", "echo ${a[{}]}", "a[{}]=1", "a=(x [{}]=1)", "[[ {} -eq 1 ]]",
    "[[ -f x && 1 -lt '{}' ]]", "for ((i = 0; i < {}; i++)); do :; done", "cat <<E\n$(({}))\nE",
])
def test_arithmetic_takes_only_numbers(sheaf, template):
    assert filled(sheaf, template, "12") == template.replace("{}", "12")
    error = sheaf.error("plan", "-", "--command", template, input="1\na[$(touch x)]\n")
    assert 'stdin:2: {} cannot be "a[$(touch x)]"' in error and "whole number" in error


@pytest.mark.parametrize("template, value", [
    ("echo >&{}", "$(touch x)"), ("echo \"${x:-'{}'}\"", "a b"), ("cat <<'E'\n{}\nE", "E"),
    ("cat <<'END'\nE{}D\nEND", "N"), ("cat <<-'E'\n{}\nE", "\tx"),
    ("x=$(cat <<'E'\n{}\nE\n)", "E)"),
])
def test_other_places_without_sure_quoting_take_plain_values(sheaf, template, value):
    assert filled(sheaf, template, "a.txt") == template.replace("{}", "a.txt")
    assert "{} cannot be" in sheaf.error("plan", "-", "--command", template, input=f"{value}\n")
