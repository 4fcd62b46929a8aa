"""File systems that have no links, or have them only within a directory."""

import pytest
from support import ROOT, compile_plugin
from support.runs import counts

ASAN = {"ASAN_OPTIONS": "verify_asan_link_order=0"}


@pytest.fixture(scope="module")
def shim(tmp_path_factory):
    target = tmp_path_factory.mktemp("links") / "few_links.so"
    return str(compile_plugin(ROOT / "tests/support/few_links.c", target, "-ldl"))


def test_a_local_run_needs_no_links(sheaf, shim):
    sheaf.env |= ASAN | {"LD_PRELOAD": shim}
    sheaf.write("t", "! ln t u 2>/dev/null && echo refused\ntest -e go && echo second\n")
    assert sheaf("run", "t", status=1).stdout == "refused\n"
    sheaf.write("go", "")
    assert sheaf("run", "t").stdout == "second\n"
    assert sheaf("logs").stdout == "refused\nsecond\n"


def test_claims_link_within_one_directory(sheaf, scheduler, shim):
    sheaf.write("t", "mkdir d && ln t u && ! ln t d/t\ntrue\n")
    sheaf("run", "t", "--detach", "--clusterer", "none", "-s",
          f"executor.slurm.setup=export LD_PRELOAD={shim} LINKS=near", env=ASAN)
    scheduler.drain()
    assert counts(sheaf) == {"total": 2, "done": 2}
