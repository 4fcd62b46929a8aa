"""Seeing what sheaf made of an input, through a small writer plugin."""

import functools
import json
import tempfile
from pathlib import Path

from support import FIXTURES, compile_plugin


@functools.cache
def _plugin_directory():
    directory = tempfile.TemporaryDirectory()
    compile_plugin(FIXTURES / "readers/dump.c", Path(directory.name) / "dump.so")
    return directory


def read_with_warnings(sheaf, *args, **options):
    """Each task as a dictionary of the fields that it has, and standard error."""
    done = sheaf("plan", *args, "--clusterer", "none", "--to", "dump",
                 env={"SHEAF_PLUGIN_PATH": _plugin_directory().name}, **options)
    return [json.loads(line) for line in done.stdout.split("\n") if line], done.stderr


def read_tasks(sheaf, *args, **options):
    return read_with_warnings(sheaf, *args, **options)[0]


def read_commands(sheaf, *args, **options):
    return [task["command"] for task in read_tasks(sheaf, *args, **options)]
