"""A value stays literal wherever its placeholder stands: random templates, run by real shells."""

import csv
import os
import random
import shlex
import shutil
import subprocess

import pytest
from support.reading import read_commands

CASES = int(os.environ.get("SHEAF_QUOTING_CASES", 400))
FRAGMENTS = [*"'\"\\`$ \t\n;&|<>(){}[]*?~#!=,%-/aE1é", "\\\n", "\nE\n", "$(touch hacked)",
             "`touch hacked`", "${set}", "$'", "{v}", "{a,b}", "esac", "done", ";;", "\\\\",
             "$((1))"]


class Writer:
    """Each method gives shell text, and what the shell should make of it."""

    def __init__(self, rng, value, bash):
        self.rng, self.value, self.bash = rng, value, bash

    def series(self, make, depth):
        pairs = [make(depth) for _ in range(self.rng.randint(1, 3))]
        return "".join(text for text, _ in pairs), "".join(result for _, result in pairs)

    def pick(self, *pairs):
        return self.rng.choice([("{v}", self.value), ("{v}", self.value), (".", "."), *pairs])

    def command(self, depth):
        """Prints its result and a dot, which keeps $(...) from dropping line ends."""
        if depth > 0 and self.rng.random() < 0.15:
            text, result = self.series(self.in_document, depth - 1)
            end = f"E{depth}" if self.rng.random() < 0.5 else "E" * depth
            return f"cat <<{end}\n{text}\n{end}\nprintf .\n", f"{result}\n."
        text, result = self.series(self.bare, depth)
        form = self.rng.choice([
            "printf %s. @", "printf %s. @ # it's \"\n", "(printf %s. @)", "{ printf %s. @; }",
            "case a in a) printf %s. @;; esac", "case a in (b) ;; (a) printf %s. @;; esac",
            'x=@; printf %s. "$x"', 'for w in @; do printf %s. "$w"; done',
            ": <<'Q'\n'\"\nQ\nprintf %s. @", "true && printf \\\n %s. @ 2>&1"])
        return form.replace("@", text), f"{result}."

    def substitution(self, depth):
        text, result = self.command(depth)
        # bash's search for {a,b} trips over "`$(...)`", whatever the values are.
        if self.rng.random() < 0.4 or "$(" in text:
            return f"$( {text})", result
        for special in self.rng.choice(['\\`"', '\\`$"']):
            text = text.replace(special, "\\" + special)
        return f"`{text}`", result

    def bare(self, depth, in_braces=False):
        choice = self.rng.randrange(6) if depth > 0 else 0
        if choice == 1:
            text, result = self.series(
                lambda _: self.pick(("\\", "\\"), ('"', '"'), ("$x`", "$x`")), 0)
            return f"'{text}'", result
        if choice in (2, 3):
            text, result = self.series(self.in_double_quotes, depth - 1)
            return f'"{text}"', result
        if choice == 4:
            text, result = self.series(lambda d: self.bare(d, in_braces=True), depth - 1)
            return f"${{unset:-{text}}}", result
        if choice == 5 and self.bash and not in_braces:  # where bash itself misreads it
            text, result = self.series(lambda _: self.pick(("\\'", "'"), ("\\\\", "\\")), 0)
            return f"$'{text}'", result
        return self.pick(("\\'", "'"), ("\\\\", "\\"), ("$set{v}", "S" + self.value), (".#", ".#"))

    def in_double_quotes(self, depth):
        choice = self.rng.randrange(4) if depth > 0 else 0
        if choice == 1:
            return self.substitution(depth - 1)
        if choice == 2:
            return self.rng.choice([("${unset:-{v}}", self.value), ("${set#{v}{v}}", "S"),
                                    ('${unset-"{v} {v}"}', f"{self.value} {self.value}")])
        return self.pick(("'", "'"), ('\\"', '"'), ("\\\\", "\\"), ("$set{v}", "S" + self.value),
                         ("$((1 + (2)))", "3"), (" #", " #"))

    def in_document(self, depth):
        if self.rng.random() < 0.2:
            return self.rng.choice([("$(printf %s. {v})", f"{self.value}."),
                                    ("`printf %s. '{v}'`", f"{self.value}."),
                                    ("${unset:-{v}}", self.value)])
        return self.pick(("'", "'"), ('"', '"'), ("\n", "\n"), ("$set{v}", "S" + self.value))


def fill(sheaf, cases):
    """The command for each pair of template and value."""
    with open(sheaf.dir / "cases.csv", "w", newline="") as file:
        rows = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
        rows.writerows([("command", "v"), *cases])
    return read_commands(sheaf, "cases.csv", "--with", "once=1")


def outputs(shell, directory, commands):
    script = "".join(f"(eval {shlex.quote(command)}) 2>&1; printf '\\0'\n" for command in commands)
    (directory / "script").write_text(script)
    done = subprocess.run([shell, "script"], cwd=directory, stdin=subprocess.DEVNULL, text=True,
                          capture_output=True, env={"PATH": os.environ["PATH"], "set": "S"})
    assert not (directory / "hacked").exists()
    return done.stdout.split("\0")[:-1]


def random_value(rng):
    return "".join(rng.choices(FRAGMENTS, k=rng.randint(0, 5)))


@pytest.fixture(params=["bash", "dash"])
def shell(request):
    return shutil.which(request.param) or "/bin/sh"


def test_random_templates_print_their_values(sheaf, shell):
    rng = random.Random(2)
    cases, expected = [], []
    for _ in range(CASES):
        value = random_value(rng)
        template, result = Writer(rng, value, shell.endswith("bash")).command(rng.randint(1, 5))
        cases.append((template, value))
        expected.append(result)
    commands = fill(sheaf, cases)
    got = outputs(shell, sheaf.dir, commands)
    assert len(got) == CASES
    for case, command, output, result in zip(cases, commands, got, expected):
        assert output == result, (case, command)


def test_a_document_that_does_not_expand(sheaf, shell):
    rng = random.Random(3)
    values = [random_value(rng).replace("\n", "") for _ in range(50)]
    commands = fill(sheaf, [("cat <<'END'\n$x {v}\n{v}\nEND", value) for value in values])
    assert outputs(shell, sheaf.dir, commands) == [f"$x {value}\n{value}\n" for value in values]


def test_plain_values_do_not_become_syntax(sheaf):
    cases = [
        ("echo {v}>f; cat f", "2", "2\n"),
        ("echo {a,{v}}", "b,c", "a b,c\n"),
        ("echo {1..{v}}", "3", "1 2 3\n"),
        ("echo ~{v}", "root", "~root\n"),
        ("{v}=1 2>&- || echo failed", "x", "failed\n"),
        ("{v} true 2>&- || echo failed", "if", "failed\n"),
        ("[[ abc == {v} ]] || echo differs", "a*", "differs\n"),
        ("[[ {v} == 'a b' && 2 -gt 1 ]] && echo same", "a b", "same\n"),
        ("echo $(( $(printf %s {v} | wc -c) + 1 ))", "a b", "4\n"),
        ("""echo "`echo "'"`"{v}""", "{a,b} ", "'{a,b} \n"),
        ("x=$'a\\nb'; echo \"${x//$'\\n'/+}\" {v}", "c  d", "a+b c  d\n"),
        ("x=a/b; echo ${x/{v}/-}", "a/", "-b\n"),
        ("cat <<<{v}; cat <(echo {v})", "$x", "$x\n$x\n"),
    ]
    commands = fill(sheaf, [case[:2] for case in cases])
    assert outputs("bash", sheaf.dir, commands) == [case[2] for case in cases]
