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


def declared(headers):
    # Those of <sheaf/scheduler.h> are linked into a plugin.
    return {name for name in functions(headers) if "_scheduler_" not in name}


def test_each_node_holds_exactly_what_its_release_added(binary):
    first, second = (declared(ROOT / "tests/frozen" / release) for release in "12")
    assert len(first) == 234
    assert exported(binary, "SHEAF_1") == first
    assert exported(binary, "SHEAF_2") == second - first


def test_exactly_the_declared_functions_are_exported(binary):
    assert exported(binary, r"SHEAF_\d+") == declared(ROOT / "include")
