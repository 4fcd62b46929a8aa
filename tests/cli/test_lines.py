"""The formats lines and range."""

import gzip

import pytest
from support.reading import read_commands, read_tasks, read_with_warnings

CLEAN = b"touch a\ntouch b\n"


@pytest.mark.parametrize("content", [
    CLEAN, CLEAN[:-1], CLEAN.replace(b"\n", b"\r\n"), CLEAN.replace(b"\n", b"\r"),
    b"\xef\xbb\xbf" + CLEAN, gzip.compress(CLEAN, mtime=0), b" touch a \t\n\ttouch b \n",
])
def test_a_list_reads_the_same_however_it_was_saved(sheaf, content):
    expected = [{"id": "1", "command": "touch a"}, {"id": "2", "command": "touch b"}]
    assert read_tasks(sheaf, sheaf.write("list", content)) == expected


def test_ids_are_line_numbers_past_blanks_and_comments(sheaf):
    text = "echo a\n\n \t \necho b\n# note\n  # indented\necho a#b\n"
    tasks = read_tasks(sheaf, "-", input=text)
    assert {task["id"]: task["command"] for task in tasks} == {
        "1": "echo a", "4": "echo b", "7": "echo a#b"}


def test_values_taken_for_comments_are_counted(sheaf):
    text = "#ff0000\nred\n # note\n"
    assert read_with_warnings(sheaf, "-", "--command", "f {}", input=text) == (
        [{"id": "2", "command": "f red"}],
        "sheaf: warning: stdin: skipped 2 lines that start with #\n")
    assert read_with_warnings(sheaf, "-", input=text)[1] == ""


@pytest.mark.parametrize("line", [
    "echo id,command,after > tasks.csv", "id; command -v ls", '{ echo "workflow"; }',
    "cut -d, -f1 id,label", "echo a\\", "echo a\\ ",
])
def test_commands_are_not_mistaken_for_another_format(sheaf, line):
    assert read_commands(sheaf, "-", input=f"{line}\n") == [line]


@pytest.mark.parametrize("content, message", [
    ("echo a\n".encode("utf-16"), "list:1: the file is UTF-16"),
    (b"\x7fELF\x02\x01\x00\x00", "list:1: the file is binary"),
    (b"true\nrm -r \\\n", "list:2: the file ends before this command does"),
    (gzip.compress(CLEAN, mtime=0)[:-9], "truncated"),
])
def test_a_bad_list_is_refused(sheaf, content, message):
    sheaf.write("list", content)
    assert message in sheaf.error("plan", "list")


def test_structured_files_are_never_run_as_lines(sheaf):
    sheaf.write("notes.xml", "touch a\n")
    assert "notes.xml" in sheaf.error("plan", "notes.xml")
    assert read_commands(sheaf, "notes.xml", "--from", "lines") == ["touch a"]


@pytest.mark.parametrize("text, values", [
    ("1:3", [1, 2, 3]), ("10:21:5", [10, 15, 20]), ("1:-1:-1", [1, 0, -1]), ("7:7", [7]),
    (f"{2**63 - 1}:{-2**63}:{-2**63}", [2**63 - 1, -1]),
])
def test_a_range_gives_each_number_as_id_and_value(sheaf, text, values):
    tasks = read_tasks(sheaf, text, "--from", "range", "--command", "f {i} {}")
    assert tasks == [{"id": str(value), "command": f"f {value} {value}"} for value in values]


@pytest.mark.parametrize("text, message", [
    ("1:10:0", "is not a range"), ("10", "is not a range"),
    ("10:1", "is empty"), ("1:50000001", "the limit is 50,000,000 tasks"),
])
def test_a_bad_range_is_refused(sheaf, text, message):
    assert message in sheaf.error("plan", text, "--from", "range")
