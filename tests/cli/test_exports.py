"""The command and the library export what the headers declare, each in its release's node."""

import re
import subprocess

import pytest
from support import BUILD, ROOT, SHEAF
from support.headers import functions

pytestmark = pytest.mark.parametrize("binary", [SHEAF, BUILD / ".libs/libsheaf.so"],
                                     ids=["command", "library"])


def exported(binary, node):
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", binary], text=True)
    return set(re.findall(rf" (\w+)@@?{node}$", symbols, flags=re.M))


def test_the_first_node_holds_exactly_the_first_release(binary):
    released = set(functions(ROOT / "tests/frozen/1"))
    assert len(released) == 234
    assert exported(binary, "SHEAF_1") == released


def test_exactly_the_declared_functions_are_exported(binary):
    # Those of <sheaf/scheduler.h> are linked into a plugin.
    declared = {name for name in functions(ROOT / "include") if "_scheduler_" not in name}
    assert exported(binary, r"SHEAF_\d+") == declared
