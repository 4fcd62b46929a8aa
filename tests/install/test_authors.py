"""Building plugins and programs against an installed copy."""

import json
import re
import shlex

import pytest
from support import ROOT
from support.plugins import CHECK_FLAGS, KINDS

STRICT = "-Wall -Wextra -Wconversion -Wshadow -Werror"
EXAMPLES = ROOT / "doc/examples"


def put(shell, name, text):
    shell(f"printf %s {shlex.quote(text)} > {name}")


def test_pkg_config(installed):
    prefix = installed.account.prefix
    assert installed("pkg-config --variable=plugindir sheaf") == f"{prefix}/lib/sheaf\n"
    assert installed("pkg-config --cflags sheaf").split() == [f"-I{prefix}/include"]
    assert installed("sheaf --version") == "sheaf " + installed("pkg-config --modversion sheaf")


@pytest.mark.parametrize("compiler", ["cc -xc -std=c11", "c++ -xc++ -std=c++11"])
def test_each_header_compiles_alone(installed, compiler):
    for header in (ROOT / "include/sheaf").glob("*.h"):
        installed(f"echo '#include <sheaf/{header.name}>' | "
                  f"{compiler} -pedantic {STRICT} $(pkg-config --cflags sheaf) -fsyntax-only -")


def test_only_versioned_public_symbols_are_exported(installed):
    def exported(files):
        lines = installed(f"nm -D --defined-only ~/prefix/{files}").splitlines()
        return [line.split()[2] for line in lines if len(line.split()) == 3]

    library = set(exported("lib/libsheaf.so.1")) - {"SHEAF_1", "SHEAF_2"}
    assert "sheaf_fail@@SHEAF_1" in library
    assert [name for name in library if not re.fullmatch(r"sheaf_\w+@@SHEAF_\d+", name)] == []
    assert set(exported("lib/sheaf/*/*.so")) == {"sheaf_plugin_entry"}


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_plugin_builds_passes_and_works(installed, kind):
    installed(f"sheaf plugins new {kind} mine; make -C mine check CFLAGS='-O2 {STRICT}'")
    installed("sheaf plugins check mine/mine.so " + " ".join(CHECK_FLAGS.get(kind, [])))
    advice = re.search(r"Try it: (.*?) \*/", installed("cat mine/mine.c"), flags=re.S)
    if kind != "split":
        assert installed("cd mine; " + advice[1].replace("\n *", "\n")) != ""


def test_a_plugin_may_be_written_in_cpp(installed):
    put(installed, "nextfit.cpp", (EXAMPLES / "nextfit/nextfit.c").read_text())
    installed("c++ -std=c++20 -Wall -Werror -shared -fPIC $(pkg-config --cflags sheaf) "
              "nextfit.cpp -o nextfit.so; sheaf plugins check nextfit.so")


def test_a_command_may_be_run_from_cpp(installed):
    put(installed, "ask.cpp", """#include <sheaf/command.h>
        int ask(sheaf_ctx *ctx, int job)
        {
            SHEAF_AUTOCOMMAND sheaf_command qstat = {};
            SHEAF_COMMAND_ADD(&qstat, "qstat", sheaf_show_integer(job).text);
            return sheaf_command_run(ctx, &qstat);
        }""")
    installed("c++ -std=c++11 -Wall -Werror $(pkg-config --cflags sheaf) -fsyntax-only ask.cpp")


def test_the_guide_builds_the_example(installed):
    guide = (ROOT / "doc/plugins.md").read_text().split("\n## ")[1]
    output = ""
    for language, text in re.findall(r"```(\w+)\n(.*?)```", guide, flags=re.S):
        if language == "c":
            put(installed, "nextfit/nextfit.c", text)
        elif language == "sh":
            output = installed(text)
        else:
            assert text in output
    for name in "nextfit.c", "Makefile":
        assert installed(f"cat nextfit/{name}") == (EXAMPLES / "nextfit" / name).read_text()
    path = json.loads(installed("sheaf plugins packer/nextfit --json"))["plugins"][0]["path"]
    installed(f"rm {path}")
    assert path == f"{installed.account.prefix}/lib/sheaf/packer/nextfit.so"


def test_a_program_can_plan_with_the_library(installed):
    put(installed, "embed.c", (EXAMPLES / "embed.c").read_text())
    installed(f"cc {STRICT} embed.c $(pkg-config --cflags --libs sheaf) -o embed")
    put(installed, "tasks.txt", "true\n" * 3)
    output = installed("./embed tasks.txt horizontal,size=2")
    assert [line.split(":")[1] for line in output.splitlines()] == [" 1 2", " 3"]
