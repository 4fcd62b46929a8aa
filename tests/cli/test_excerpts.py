"""What the summary, `status` and the report show of a failed task's output."""

import html

import pytest


def excerpt(sheaf, command):
    sheaf.write("t.txt", f"{command}; exit 1\n")
    summary = sheaf("run", "t.txt", "-q", "-d", "r", status=1).stderr

    def shown(text):
        return [line[4:] for line in text.splitlines() if line.startswith("  | ")]
    assert shown(sheaf("status", "-d", "r").stdout) == shown(summary)
    return shown(summary)


@pytest.mark.parametrize("after", [20, 300000])
def test_an_error_is_not_pushed_out(sheaf, after):
    lines = excerpt(sheaf, f"echo no such genome | tr a-z A-Z >&2; sleep .1; seq {after}")
    assert lines == ["(stderr)", "NO SUCH GENOME", "(stdout; earlier lines left out)",
                     *map(str, range(after - 4, after + 1))]
    sheaf("report", "-d", "r", "-o", "run.html")
    assert "(stderr)\nNO SUCH GENOME\n(stdout; earlier" in html.unescape(sheaf.read("run.html"))


@pytest.mark.parametrize("written, lines", [
    (b"1\n2\n3\n4\n5\n", list("12345")),
    (b"0\n1\n2\n\n \n3\n4\n5", ["(stderr; earlier lines left out)", *"12345"]),
    (b"\033[1;31merror:\033[0m\033[K bad\033(B\n", ["error: bad"]),
    (b"\033]8;;file:///x\033\\link\033]8;;\033\\ \033]0;title\a!\n", ["link !"]),
    (b"dos\r\nlines\r\n", ["dos", "lines"]),
    (b"early\n" + b"".join(b"\r%d%%" % n for n in range(20000)) + b"\r\n", ["early", "19999%"]),
    (b"a 1\nb 1\n\033[2Aa 2\nb 2\n", ["a 2", "b 2"]),
    (b"one\nERROR: bad\n\033[2A", ["one", "ERROR: bad"]),
    (b"one\033[2K\033[1Gtwo\n", ["two"]),
    ("spin |\b/\bé\b-\n".encode(), ["spin -"]),
    (b"cut short \033[3", ["cut short "]),
    (("é" * 5000 + "x: the cause").encode(), ["é" * 70 + " ... " + "é" * 64 + "x: the cause"]),
], ids=lambda value: repr(value)[:24])
def test_it_shows_what_a_terminal_would(sheaf, written, lines):
    sheaf.write("written", written)
    assert excerpt(sheaf, "cat written >&2") == lines
    assert sheaf("logs", "-d", "r", text=False).stderr == written
