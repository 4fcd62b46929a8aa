"""doc/examples/swap: five plugins, each swapped by an INI file alone."""

import os
import re
import subprocess

from support import ROOT, SHEAF


def test_each_swap_changes_its_own_concern(sheaf):
    env = sheaf.env | {"PATH": f"{SHEAF.parent}:{os.environ['PATH']}"}
    shown = subprocess.check_output([ROOT / "doc/examples/swap/run", sheaf.dir], env=env, text=True)
    base, *swaps = shown.split("\n\n")
    before = dict(line.split(None, 1) for line in base.splitlines()[1:])
    after = {swap.split()[2]: dict(re.findall(r"^\+ (\w+) +(.*)", swap, flags=re.M))
             for swap in swaps}

    def size(text):
        return int(text.split()[0])

    assert (before["jobs"], before["stored"]) == ("4, by runtime", "by binary and raw")
    assert before["printed"] == "80000 lines" and "locality" not in before
    assert after["clusterer"]["jobs"] == "2, by horizontal"
    assert shown.count("no effect") == 1 and 'base.ini:3: packer "ffd" has no' in swaps[0]
    assert after["packer"]["jobs"] == "3, by runtime"
    assert after["serializer"]["stored"] == "by xml and raw"
    assert after["codec"]["stored"] == "by binary and zlib"
    assert size(after["codec"]["output"]) < size(before["output"])
    assert after["locality"]["locality"] == "100.0% of bytes are read locally"
    assert {kind: set(changes) - {"plan"} for kind, changes in after.items()} == {
        "clusterer": {"jobs", "sizes", "predicted"}, "packer": {"jobs", "sizes", "predicted"},
        "serializer": {"stored"}, "codec": {"stored", "output"}, "locality": {"locality"}}
