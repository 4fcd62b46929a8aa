"""The program behind plugins new and plugins check, and its verdicts on refusals."""

import re
import subprocess

import pytest
from support import BUILD, SHEAF
from support.plugins import CHECK_FLAGS, build_own_executor, build_starter

KIT = BUILD / "libexec/kit"
REFUSED_ALL = "FAILED  does some work: it refused all that it was asked"


def test_the_command_holds_none_of_the_kit():
    for text in b"can be open twice at once", b"@NAME@":
        assert text in KIT.read_bytes() and text not in SHEAF.read_bytes()


def test_a_missing_kit_is_named(sheaf):
    helpers = bytes(KIT.parent)
    elsewhere = helpers[:-1] + b"_"
    copy = sheaf.write("sheaf", SHEAF.read_bytes().replace(helpers + b"\0", elsewhere + b"\0"))
    copy.chmod(0o755)
    done = subprocess.run([copy, "plugins", "new", "packer", "mine"], cwd=sheaf.dir, env=sheaf.env,
                          capture_output=True)
    assert (done.returncode, done.stderr) == (
        3, b"sheaf: %s/kit, a part of sheaf, is missing; install sheaf again\n" % elsewhere)


def test_settings_from_a_pipe_reach_the_kit(sheaf):
    plugin = build_starter(sheaf, "packer")
    error = sheaf.error("plugins", "check", plugin, "-c", "-", input="[run]\nslots = none\n")
    assert 'stdin:2: [run] slots: "none"' in error


def check_refusing(sheaf, kind, operations, refusal, *flags):
    """Check a starter whose `operations` begin with the statement `refusal`."""
    sheaf("plugins", "new", kind, "original")
    source = sheaf.read("original/original.c")
    heads = [re.search(rf"\b{name}\(struct sheaf_ctx [^{{]*{{", source)[0] for name in operations]
    plugin = build_starter(sheaf, kind, *[(head, head + refusal) for head in heads])
    return sheaf("plugins", "check", plugin, *flags, status=None)


NO = 'return sheaf_fail(ctx, "no");'
ABSENT = 'return sheaf_fail_system(ctx, 0, "no");'


@pytest.mark.parametrize("kind, operations, refusal", [
    ("clusterer", ["cluster"], NO),
    ("format", ["read_tasks", "write_plan"], NO),
    ("split", ["create"], 'return sheaf_fail(ctx, "no"), NULL;'),
    ("executor", ["describe"], NO),
    ("executor", ["describe"], ABSENT),
])
def test_refusing_all_work_is_a_failure(sheaf, kind, operations, refusal):
    done = check_refusing(sheaf, kind, operations, refusal)
    assert done.returncode == 1 and REFUSED_ALL in done.stdout, done.stdout
    assert " 1 failed, " in done.stdout


@pytest.mark.parametrize("refusal", [NO, ABSENT])
def test_an_executor_that_submits_nothing_fails(sheaf, refusal):
    head = "const struct sheaf_batch *batch)\n{"
    plugin = build_own_executor(sheaf, head, head + refusal)
    assert REFUSED_ALL in sheaf("plugins", "check", plugin, status=1).stdout
    verdicts = sheaf("plugins", "check", plugin, "--submit", status=1).stdout
    assert len(re.findall(r"^FAILED .*: no$", verdicts, re.M)) == 5, verdicts


@pytest.mark.parametrize("kind, operations", [
    ("packer", ["fill", "balance"]),
    ("codec", ["pack", "unpack"]),
    ("serializer", ["write_token", "read_token"]),
    ("locality", ["locate"]),
    ("trace", ["write_timeline"]),
])
def test_other_kinds_may_not_refuse_good_input_at_all(sheaf, kind, operations):
    done = check_refusing(sheaf, kind, operations, NO, *CHECK_FLAGS.get(kind, []))
    assert done.returncode == 1 and re.search(r"^FAILED .*: no$", done.stdout, re.M), done.stdout


def test_a_plugin_that_never_opens_fails(sheaf):
    refuse = f"static int refuse(struct sheaf_ctx *ctx) {{ {NO} }}"
    options = '(struct sheaf_option[]){{"key", SHEAF_TEXT, NULL, "A key"}, {0}}'
    entry = f"{refuse}\nSHEAF_PACKER(ops, .open = refuse, .options = {options},"
    plugin = build_starter(sheaf, "packer", ("SHEAF_PACKER(ops,", entry))
    report = sheaf("plugins", "check", plugin, status=1).stdout
    assert "it needs -s packer.mine.KEY=VALUE" in report and REFUSED_ALL in report


@pytest.mark.parametrize("words", ["gave an invalid result", "failed without saying why"])
def test_a_refusal_is_not_judged_by_its_words(sheaf, words):
    refusal = f'if (sheaf_task_count(flow) == 1) return sheaf_fail(ctx, "the oracle {words}");'
    done = check_refusing(sheaf, "clusterer", ["cluster"], refusal)
    assert f"skipped plans a single task: the oracle {words}" in done.stdout
    assert done.returncode == 0


def test_a_split_that_cannot_be_created_has_refused_nothing(sheaf):
    plugin = build_starter(sheaf, "split", (".create = create,", ""))
    assert sheaf("plugins", "check", plugin).stdout.endswith(" 0 failed, 3 skipped\n")
