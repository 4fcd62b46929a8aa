"""A run opens whichever serializer and codec wrote it."""

import itertools

import pytest
from support import BUILD
from support.plugins import build_starter

CODECS = sorted(path.stem for path in BUILD.glob("built-plugins/codec/*.so"))
CHOICES = list(zip(itertools.cycle(["xml", "writable", "binary"]), CODECS + CODECS[:1]))
TASKS = b"echo '<&>' \x01\xff\xfe | tee -a ran\nseq 20000\n"
OUTPUT = b"<&> \x01\xff\xfe\n" + b"".join(b"%d\n" % number for number in range(1, 20001))


@pytest.mark.parametrize("serializer, codec", CHOICES)
def test_it_resumes_under_the_defaults(sheaf, serializer, codec):
    sheaf.write("tasks.txt", TASKS)
    sheaf("run", "tasks.txt", "-d", "run", "-q", "--serializer", serializer, "--codec", codec)
    [plan] = sheaf.dir.glob("run/plan*")
    assert plan.read_bytes().split()[4:6] == [serializer.encode(), codec.encode()]
    sheaf.write("tasks.txt", TASKS + b"echo more\n")
    assert sheaf("run", "tasks.txt", "-d", "run").stdout == "more\n"
    assert sheaf("logs", "-d", "run", text=False).stdout == OUTPUT + b"more\n"
    assert (sheaf.dir / "ran").read_bytes().count(b"\n") == 1


@pytest.mark.parametrize("kind", ["serializer", "codec"])
def test_a_missing_plugin_is_named_and_costs_nothing(sheaf, kind):
    build_starter(sheaf, kind)
    path = {"SHEAF_PLUGIN_PATH": str(sheaf.dir / "mine")}
    sheaf.write("tasks.txt", "echo once >> ran\n")
    sheaf("run", "tasks.txt", f"--{kind}", "mine", env=path)
    for command in ["status"], ["run", "tasks.txt"]:
        assert f'{kind} "mine" was not found' in sheaf.error(*command)
    sheaf("run", "tasks.txt", env=path)
    assert sheaf.read("ran") == "once\n"
