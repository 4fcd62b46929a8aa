"""sheaf never removes or overwrites a file that it did not make, whatever -d names."""

import pytest
from support import wait_for

NAMES = """dispatch/notes dispatch.old/notes dispatch/sheaf-0123456789/notes owner.1 owner.40
    cancel.1 cancel.41 cancel.42 plan.1 plan.2 plan.3 plan.4 snapshot.2 snapshot.3 snapshot.9
    plan.1.0123abcd.tmp owner.2.notes.tmp journals/0123456789abcdef
    outputs/0123456789abcdef""".split()


@pytest.mark.parametrize("content", ["mine\n", ""], ids=["full", "empty"])
@pytest.mark.parametrize("run_first", [False, True], ids=["before", "after"])
def test_files_with_sheafs_names_stay(sheaf, run_first, content):
    sheaf.write("list", "echo 0\n")
    if run_first:
        sheaf("run", "list", "-d", ".")
    mine = [sheaf.write(name, content) for name in NAMES if not (sheaf.dir / name).exists()]
    assert len(mine) >= len(NAMES) - 3
    for number in 1, 2:
        sheaf.write("list", f"echo {number}\n")
        assert sheaf("run", "list", "-d", ".").stdout == f"{number}\n"
    assert sheaf("run", "list", "-d", ".", "--fresh").stdout == "2\n"
    sheaf("cancel", "-d", ".")
    assert [path.read_text() for path in mine] == [content] * len(mine)


def test_a_directory_that_only_looks_like_a_run_is_refused(sheaf):
    sheaf.write("list", "true\n")
    mine = [sheaf.write(f"b/{name}", "mine\n") for name in ("owner.1", "plan.7", "snapshot.2")]
    assert "b/plan.7 is not part of a run" in sheaf.error("run", "list", "-d", "b")
    assert sorted((sheaf.dir / "b").iterdir()) == mine


def test_a_file_called_dispatch_stays(sheaf):
    sheaf.write("list", "true\n")
    sheaf.write("dispatch", "mine\n")
    sheaf("run", "list", "-d", ".")
    assert sheaf.read("dispatch") == "mine\n"


def test_a_file_of_the_users_does_not_hide_a_live_owner(sheaf):
    sheaf.write("list", "touch began; sleep 60\n")
    sheaf.start("run", "list", "-d", ".")
    wait_for((sheaf.dir / "began").exists)
    sheaf.write("owner.9", "mine\n")
    assert "is in use" in sheaf.error("run", "list", "-d", ".", status=3)
