"""The promise that a plugin built against an earlier release keeps working."""

import re
import subprocess

import pytest
from support import ROOT
from support.headers import includes
from support.plugins import CHECK_FLAGS, KINDS, build_starter

RELEASES = sorted(path for path in (ROOT / "tests/frozen").iterdir() if path.is_dir())
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def declarations(release):
    """The headers' text, less comments and the preprocessor's lines."""
    text = "".join(path.read_text() for path in sorted(release.glob("sheaf/*.h")))
    text = re.sub(r"/\*.*?\*/|\\\n", "", text, flags=re.S)
    return re.sub(r"^(#.*|SHEAF_(BEGIN|END)_DECLS)$", "", text, flags=re.M)


def compile_text(text, include, *flags):
    command = ["cc", "-Werror", f"-I{include}", "-xc", "-", *flags]
    subprocess.run(command, input=text, text=True, check=True)


@pytest.mark.parametrize("kind", KINDS)
def test_an_old_plugin_loads_and_works(sheaf, release, kind):
    plugin = build_starter(sheaf, kind, include=release)
    sheaf("plugins", "check", plugin, *CHECK_FLAGS.get(kind, []))


def test_functions_keep_their_names_and_types(release):
    statements = re.sub(r"\{[^{}]*\}", "", declarations(release)).split(";")
    prototypes = [text for text in statements if "(" in text and "typedef" not in text]
    names = {re.search(r"(\w+)\(", text)[1] for text in prototypes}
    assert {"sheaf_fail", "sheaf_write_bool"} <= names
    # A second declaration with another type does not compile.
    compile_text(includes(release) + ";".join(prototypes) + ";", ROOT / "include", "-fsyntax-only")


def test_structs_and_enumerators_stay_as_they_were(tmp_path, release):
    facts = []
    for keyword, name, body in re.findall(r"(struct|enum) (\w+) \{(.*?)\};", declarations(release),
                                          flags=re.S):
        if keyword == "enum":
            facts += re.findall(r"(?:^|,)\s*(\w+)", body)
            continue
        body = re.sub(r"\(\*(\w+)\)\(.*?\);", r"\1;", body, flags=re.S)
        for member in re.findall(r"(\w+)(?:\[\w+\])?\s*[,;]", body):
            facts += [f"offsetof(struct {name}, {member})",
                      f"sizeof ((struct {name} *)0)->{member}"]
    assert "offsetof(struct sheaf_packer, balance)" in facts and "SHEAF_KIND_CODEC" in facts
    prints = "".join(f'printf("{fact} = %ld\\n", (long)({fact}));\n' for fact in facts)
    program = f"#include <stdio.h>\n{includes(release)}int main(void) {{\n{prints}}}"

    def values(include):
        compile_text(program, include, "-o", tmp_path / "layout")
        return subprocess.check_output(tmp_path / "layout", text=True).splitlines()

    assert values(ROOT / "include") == values(release)
