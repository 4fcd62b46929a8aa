"""Running sheaf while its allocations fail."""

import errno
import itertools

from support import ROOT, compile_plugin


def runs_with_a_failed_allocation(sheaf, *args):
    """Yield the number and the result of a run for each allocation that the command makes."""
    faults = compile_plugin(ROOT / "tests/support/faults.c", sheaf.dir / "faults.so",
                            "-DFAIL_ALLOCATIONS")
    mark = sheaf.dir / "mark"
    for number in itertools.count(1):
        env = {"LD_PRELOAD": str(faults), "FAULT": f"alloc {number} {errno.ENOMEM} {mark}"}
        done = sheaf(*args, env=env, status=None)
        if not mark.exists():
            break
        mark.unlink()
        assert done.returncode in (0, 2, 3, 127), number  # 127 is the dynamic loader's own exit
        yield number, done
    assert number > 100
