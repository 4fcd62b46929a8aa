"""The format table, on files as people save them."""

import csv
import io

import pytest
from support.reading import read_commands, read_tasks, read_with_warnings

ROWS = [["id", "command", "after", "runtime"],
        ["a", 'echo "x, y"; true', "", "1.5"],
        ["c", "cat a | wc", "a b", "82.226"],
        ["b", "echo\n'two lines'", "a", "1:30"]]
TASKS = [{"id": "a", "command": 'echo "x, y"; true', "runtime": 1.5},
         {"id": "c", "command": "cat a | wc", "runtime": 82.226, "after": ["a", "b"]},
         {"id": "b", "command": "echo\n'two lines'", "runtime": 90, "after": ["a"]}]


def saved(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


DECIMAL_COMMAS = [row[:3] + [row[3].replace(".", ",")] for row in ROWS]
VARIANTS = {
    "clean": saved(),
    "semicolons": saved(delimiter=";"),
    "tabs": saved(delimiter="\t"),
    "bars": saved(delimiter="|"),
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "windows": "\ufeff" + saved().replace("\n", "\r\n"),
    "no last line end": saved()[:-1],
    "letter case": saved([["ID", "Command", " AFTER ", "RunTime"]] + ROWS[1:]),
    "blank rows": saved([[], ROWS[0], ["", "", "", ""], ROWS[1], [" "], *ROWS[2:], [], []]),
    "title": "Nightly tasks\n\n" + saved(),
    "padded title": "Tasks, March;;;\nBy:;Ann;;\n" + saved(delimiter=";"),
    "title with quotes": '"Big" run\n' + saved(),
    "separator hint": "sep=;\n" + saved(delimiter=";"),
    "comments": '# id, command and "so on\n' + saved(ROWS[:2]) + "# it's\n" + saved(ROWS[2:]),
    "commented header": "# " + saved(),
    "decimal commas": saved(DECIMAL_COMMAS, delimiter=";"),
    "quoted decimal commas": saved(DECIMAL_COMMAS),
    "empty columns": saved([[""] + row + ["", ""] for row in ROWS]),
    "row numbers": saved([[n or ""] + row for n, row in enumerate(ROWS)]),
    "joined with cat": saved(ROWS[:2]) + saved(ROWS[:1] + ROWS[2:]),
    "other order": saved([row[::-1] for row in ROWS]),
    "parents with commas": saved().replace("a b", '"a, b"'),
}


def table(sheaf, text, *args):
    sheaf.write("t.csv", text)
    return read_tasks(sheaf, "t.csv", *args)


@pytest.mark.parametrize("name", VARIANTS)
def test_variants_give_the_clean_result(sheaf, name):
    sheaf.write("t.csv", VARIANTS[name])
    assert read_with_warnings(sheaf, "t.csv") == (TASKS, "")


@pytest.mark.parametrize("name", ["clean", "tabs", "windows", "title", "all quoted"])
def test_a_table_is_recognised_without_a_name(sheaf, name):
    assert read_tasks(sheaf, "-", input=VARIANTS[name]) == TASKS


def test_every_known_column(sheaf):
    text = ("command,kind,label,site,cores,memory,gpus,inputs,Batch\n"
            "one,k,L,s,2.0,1.5 GiB,0,a 'b c',7\n"
            "two,,,,NA,,-,,\n")
    assert table(sheaf, text) == [
        {"id": "1", "command": "one", "kind": "k", "site": "s", "cores": 2, "memory": 3 * 2**29,
         "gpus": 0, "inputs": ["a", "b c"],
         "properties": ["kind=k", "label=L", "site=s", "Batch=7"]},
        {"id": "2", "command": "two"}]


def test_any_column_can_be_the_label(sheaf):
    sheaf.write("t.csv", "command,batch\na,1\nb,2\nc,1\n")
    assert sorted(sheaf.jobs("t.csv", "--clusterer", "label,key=batch")) == [["1", "3"], ["2"]]


@pytest.mark.parametrize("text, commands", [
    ('id,command,after\na,echo "x"\nb,awk "{}" f,a\n', ['echo "x"', 'awk "{}" f']),
    ('command\necho a,b;c\n"echo ""d"""\n', ["echo a,b;c", 'echo "d"']),
    ("id\tcommand\na\tcut -d, -f1,2;ls\n", ["cut -d, -f1,2;ls"]),
    ('id,command\n"#1",true\n', ["true"]),
])
def test_commands_typed_by_hand(sheaf, text, commands):
    assert [task["command"] for task in table(sheaf, text)] == commands


@pytest.mark.parametrize("text", [
    "sample,depth\nx y,1\nz,2\n", "SAMPLE;Depth\nx y;1\nz;2\n", "sample\tdepth\nx y\t1\nz\t2\n",
    "Samples\nsample,depth\nx y,1\nz,2\n", "Samples,,\nsample,depth,\nx y,1,\nz,2,\n",
    "By:,Ann\n\nsample,depth,note\nx y,1,a\nz,2,b\n", "sample;depth;w\nx y;1;1,5\nz;2;2,5\n",
    "sample,depth,what\nx y,1,command\nz,2,label\n",
])
def test_unknown_columns_are_template_values(sheaf, text):
    sheaf.write("t.csv", text)
    assert read_commands(sheaf, "t.csv", "--command", "f {sample} {depth}") == [
        "f 'x y' 1", "f z 2"]


def test_a_row_of_totals_is_pointed_out(sheaf):
    sheaf.write("t.csv", "sample,reads\na,1\nb,2\nTotal,3\n")
    assert 'starts with "total"' in sheaf("plan", "t.csv", "--command", "f {sample}").stderr


def test_a_single_column_is_the_plain_placeholder(sheaf):
    sheaf.write("t.csv", "name\nAnn\nLee, Bo\nCy\nDi\n")
    assert read_commands(sheaf, "t.csv", "--command", "f {}") == [
        "f Ann", "f 'Lee, Bo'", "f Cy", "f Di"]


def test_the_header_and_separator_can_be_named(sheaf):
    sheaf.write("t.csv", "x;y\na,b;c\n1,2;3\n")
    choice = "table,header=2,separator=comma"
    assert read_commands(sheaf, "t.csv", "--from", choice, "--command", "f {a}") == ["f 1"]


def runtimes(*cells, separator="\t"):
    return saved([["command", "runtime"]] + [["true", cell] for cell in cells], delimiter=separator)


@pytest.mark.parametrize("cells, option, values", [
    (["1,234", "0,5"], "auto", [1.234, 0.5]),
    (["1.234", "7"], "auto", [1.234, 7]),
    (["0,234", "1234,567"], "auto", [0.234, 1234.567]),
    (["1,234.5", "1,234,567"], "auto", [1234.5, 1234567]),
    (["1.234,5", "1 234,5", "1\u00a0234", "1,5 h"], "auto", [1234.5, 1234.5, 1234, 5400]),
    (["1,234"], "point", [1234]),
    (["1,234", "1.234"], "comma", [1.234, 1234]),
])
def test_numbers(sheaf, cells, option, values):
    tasks = table(sheaf, runtimes(*cells), "--from", f"table,decimal={option}")
    assert [task["runtime"] for task in tasks] == values


@pytest.mark.parametrize("text, warning", [
    (runtimes("1,234", separator=";"), 't.csv:2: reading the comma in "1,234" as a decimal mark'),
    (runtimes("1,234", "1,5", "1.5", separator=";"), "as a decimal mark"),
    ("command,runtme\ntrue,1\n", 'did you mean "runtime"'),
    ("command,Memory (GB)\ntrue,1\n", 'did you mean "memory"'),
    ("a,true\nid,command\nb,true\n", "t.csv:2: taking this line as the header"),
])
def test_doubts_are_voiced(sheaf, text, warning):
    sheaf.write("t.csv", text)
    assert warning in sheaf("plan", "t.csv").stderr


@pytest.mark.parametrize("text, message", [
    ("id,command,after\na,x,c\nb,x,a\nc,x,b\n", "cycle: "),
    ("id,command,after\na,x,z\n", ':2: task "a" has an unknown parent "z"'),
    ("id,command\na,x\n\na,y\n", ':4: the id "a" is repeated'),
    (runtimes("soon"), ':2: runtime "soon" is not a duration'),
    (runtimes("-1"), ':2: runtime "-1" is not a duration'),
    (runtimes("1,2,3"), ':2: runtime "1,2,3" is not a duration'),
    (runtimes("7", "1,234"), ':3: "1,234" may be a fraction or thousands'),
    (runtimes("1.5", "1,234", separator=";"), ':3: "1,234" may be a fraction or thousands'),
    (runtimes("1,5", "1.234"), ':3: "1.234" may be a fraction or thousands'),
    ("command,cores\nx,1.5\n", ':2: cores "1.5" is not a whole number'),
    ("command,memory\nx,lots\n", ':2: memory "lots" is not a size'),
    ("id,command\na,echo x,y\n", ":2: the row has 3 cells but the header has 2"),
    ('id,command\na,"echo x\nb,y\n', ":2: a quote is never closed"),
    ('id,command\na,"$HOME/x" y\nb,"z"\n', ":2: cell 2 has text after its closing quote"),
    ("id,command,after\na,x,\nb,rm -r /tm", ":3: the last row has 2 of the 3 cells"),
    ("id,command\na,x\nTotal,\n", ":3: the row has no command"),
    ("id,command\n,x\n", ":2: the row has no id"),
    ("id,command\n#a,x\n", ':2: "#a" may be a comment'),
    ("id,comand\na,x\n", ':1: unknown column "comand"; did you mean "command"?'),
    ("id,command,depends_on\na,x,\n", 'did you mean "after"?'),
    ("id,command,ID\na,x,b\n", ':1: the header has two columns named "id"'),
    ("sample,depth\nx,1\n", ':1: the header has no "command" column'),
    ("1,2\n3,4\n", ":1: this row holds no names"),
    ("id,command\n".encode("utf-16"), "UTF-16"),
])
def test_a_bad_table_is_refused(sheaf, text, message):
    sheaf.write("t.csv", text)
    error = sheaf.error("plan", "t.csv")
    assert error.startswith("sheaf: t.csv:") and message in error


@pytest.mark.parametrize("text, message", [
    ("a,b\n1,2,5\n3,4,5\n", "t.csv:2: the row has 3 cells but the header has 2"),
    ("a,b,c\n1,2,3\n4,5\n6,7,8\n", 't.csv:3: the row has 2 of the 3 cells, and none for "c"'),
])
def test_ragged_values_are_refused(sheaf, text, message):
    sheaf.write("t.csv", text)
    assert message in sheaf.error("plan", "t.csv", "--command", "f {a}")
