"""Staging a run, and reading its report without a browser."""

import json
import re
import subprocess
from html import unescape

import pytest

from support import BUILD


def stage(sheaf, table, history, **settings):
    """Make the directory `run` from a table of tasks; staged_run.c describes the history."""
    if not (BUILD / "built-plugins/format/table.so").exists():
        pytest.skip("the table format was not built")
    sheaf.write("tasks.csv", table)
    command = [BUILD / "tests/support/staged_run", "run", "tasks.csv",
               *(f"{key}={value}" for key, value in settings.items())]
    subprocess.run(command, input=history, text=True, cwd=sheaf.dir, env=sheaf.env, check=True)


def words(markup):
    return " ".join(unescape(re.sub(r"<[^>]*>", "", markup)).split())


class Page:
    def __init__(self, markup):
        self.markup = markup

    def _within(self, name):
        return re.search(rf'<(\w+)[^<>]* id="{name}"[^>]*>(.*?)</\1>', self.markup, re.S)[2]

    def text(self, name):
        return words(self._within(name))

    def rows(self, name):
        return [[words(cell) for cell in re.split(r"<t[hd]\b[^>]*>", row)[1:]]
                for row in re.findall(r"<tr.*?(?=<tr|</table>)", self._within(name), re.S)]

    @property
    def data(self):
        return json.loads(self._within("data"))
