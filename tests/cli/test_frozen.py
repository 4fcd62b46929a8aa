"""The promise that a plugin built against an earlier release keeps working."""

import shutil

import pytest
from support import ROOT
from support.abi import Missing, changes
from support.plugins import CHECK_FLAGS, KINDS, build_plugin

FIRST = ROOT / "tests/frozen/1"
EACH_RELEASE = pytest.mark.parametrize(
    "release", sorted(path for path in FIRST.parent.iterdir() if path.is_dir()),
    ids=lambda path: path.name)


@EACH_RELEASE
@pytest.mark.parametrize("kind", KINDS)
def test_an_old_plugin_loads_and_works(sheaf, release, kind):
    plugin = build_plugin(sheaf, (release / f"starters/{kind}.c").read_text(), include=release)
    verdicts = sheaf("plugins", "check", plugin, *CHECK_FLAGS.get(kind, [])).stdout
    # That format holds neither edges nor odd ids, and is given no sample.
    skips = 3 if kind == "format" else 0
    assert verdicts.endswith(f" 0 failed, {skips} skipped\n"), verdicts


@EACH_RELEASE
def test_nothing_that_was_released_has_changed(release):
    assert changes(release, ROOT / "include") == set()


def edited(directory, edits):
    """A copy of the first release's headers, with each (header, old, new) replaced."""
    (directory / "sheaf").mkdir()
    for header in FIRST.glob("sheaf/*.h"):
        shutil.copyfile(header, directory / "sheaf" / header.name)
    for name, old, new in edits:
        header = directory / f"sheaf/{name}.h"
        assert header.read_text().count(old) == 1, old
        header.write_text(header.read_text().replace(old, new))
    return directory


# What must be named, and the edit that breaks it.
BREAKS = {
    "sheaf_microseconds": ("cost", "(double seconds)", "(float seconds)"),
    "sheaf_job_count": ("plan", "uint32_t sheaf_job_count", "int32_t sheaf_job_count"),
    "sheaf_version": ("host", "const char *sheaf_version", "char *sheaf_version"),
    "sheaf_packer.fill": ("packer", "(*fill)(struct sheaf_ctx *ctx, int64_t",
                          "(*fill)(struct sheaf_ctx *ctx, double"),
    "sheaf_executor.submit": ("executor", "int64_t (*submit)", "int (*submit)"),
    "sheaf_listing.add": ("executor", "(*add)(struct", "(*add)(int more, struct"),
    "sheaf_decode_fn sheaf_packet.decode": ("trace", "int sheaf_decode_fn", "long sheaf_decode_fn"),
    "sheaf_goal.overhead": ("plan", "double overhead;", "int64_t overhead;"),
    "sheaf_prediction.core_seconds": ("plan", "double core_seconds", "double more, core_seconds"),
    "sheaf_worker.reason": ("executor", "reason[256]", "reason[512]"),
    "sheaf_extent": ("split", "int64_t start, length;", "int64_t start, length, more;"),
    "SHEAF_WORKER_ENDED": ("executor", "SHEAF_WORKER_ENDED,", "SHEAF_NEW, SHEAF_WORKER_ENDED,"),
    "SHEAF_EXIT_AGAIN": ("executor", "SHEAF_EXIT_AGAIN 75", "SHEAF_EXIT_AGAIN 76"),
    "SHEAF_RESERVE": ("context", "(count) <= (capacity)", "(count) < (capacity)"),
    "SHEAF_PLUGIN": ("plugin", "= sizeof(operations)", "= 0"),
    "SHEAF_BEGIN_DECLS": ("context", 'extern "C" {', 'extern "C++" {'),
    "SHEAF_IDLE": ("trace", "#define SHEAF_IDLE 0", ""),
    "SHEAF_ABI": ("plugin", "SHEAF_ABI 1", "SHEAF_ABI 0"),
}


def test_each_kind_of_change_is_caught(tmp_path):
    assert changes(FIRST, edited(tmp_path, BREAKS.values())) == set(" ".join(BREAKS).split())


def test_a_name_that_has_gone_is_caught(tmp_path):
    headers = edited(tmp_path, [("host", "sheaf_version(", "sheaf_release("),
                                ("packer", "(*balance)", "(*spread)")])
    with pytest.raises(Missing, match=r"(?s)sheaf_version.*balance"):
        changes(FIRST, headers)


def test_additions_are_allowed(tmp_path):
    headers = edited(tmp_path, [
        ("plugin", "SHEAF_ABI 1", "SHEAF_ABI 2\n#define SHEAF_MORE 1"),
        ("plugin", "SHEAF_KIND_EXECUTOR,", "SHEAF_KIND_EXECUTOR, SHEAF_KIND_MORE,"),
        ("executor", "struct sheaf_names *hosts);", "struct sheaf_names *h); int (*more)(void);"),
        ("host", "sheaf_version(void);", "sheaf_version(void); int sheaf_more(void);")])
    assert changes(FIRST, headers) == set()
