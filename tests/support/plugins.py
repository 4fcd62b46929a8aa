"""Plugins for tests, made from the starters that `sheaf plugins new` writes."""

import subprocess

from support import BUILD, ROOT

KINDS = "format serializer clusterer packer split locality codec trace executor".split()

# What lets every check of a starter run, in its own directory.
CHECK_FLAGS = {"locality": ["--sample", "mine/mine.c"], "executor": ["--submit"]}


def build_starter(sheaf, kind, *edits):
    """Build mine/mine.so, after replacing each (old, new) in its source."""
    sheaf("plugins", "new", kind, "mine")
    source = sheaf.read("mine/mine.c")
    for old, new in edits:
        assert old in source, old
        source = source.replace(old, new)
    return build_plugin(sheaf, source)


def build_own_executor(sheaf, old, new):
    """The same from the first release's executor, which does without <sheaf/scheduler.h>."""
    source = (ROOT / "tests/frozen/1/starters/executor.c").read_text()
    assert old in source, old
    return build_plugin(sheaf, source.replace(old, new))


def build_plugin(sheaf, source, include=ROOT / "include"):
    """Build mine/mine.so from this text."""
    sheaf.write("mine/mine.c", source)
    command = ["cc", "-shared", "-fPIC", f"-I{include}", "mine/mine.c", "-o", "mine/mine.so"]
    if "<sheaf/scheduler.h>" in source:
        command += ["-fvisibility=hidden", BUILD / "plugins/common/.libs/libscheduler.a"]
    subprocess.run(command, cwd=sheaf.dir, check=True)
    return "mine/mine.so"
