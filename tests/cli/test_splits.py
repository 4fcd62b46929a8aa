"""Cutting files into splits, and feeding them to tasks."""

import errno
import gzip
import itertools
import json
import os
import random
import shutil

import pytest
from support import ROOT, SANITIZED, compile_plugin
from support.data import HADOOP, rows


def ids(sheaf, argument, options=""):
    jobs = sheaf.jobs(argument, "--from", "splits" + options, "--clusterer", "whole")
    return [task for job in jobs for task in job]


def fed(sheaf, argument, options=""):
    """What each task got on its standard input, in task order."""
    out = sheaf("run", argument, "--from", "splits" + options, "-k", "--command",
                r"cat; printf '\0'", text=False).stdout
    return out.split(b"\0")[:-1]


def test_files_are_cut_where_hadoop_cuts_them(sheaf):
    for row in rows((HADOOP / "split-plans.tsv").read_text()):
        os.truncate(sheaf.write("f", ""), int(row["file_size"]))
        if row["api"] == "mapred":
            options = f",size={row['block_size']},num={row['num_splits_hint']}"
        else:
            options = f",size={min(int(row['block_size']), int(row['max_size']))}"
        wanted = ["f:" + part for part in row["splits_start+length"].split(",")]
        assert ids(sheaf, "f", f"{options},min_size={row['min_size']}") == wanted, row


@pytest.mark.parametrize("sample", sorted(HADOOP.glob("lines/*.dat")), ids=lambda path: path.stem)
def test_each_task_gets_the_lines_that_hadoop_gives_it(sheaf, sample):
    data = sample.read_bytes()
    for case in json.loads(sample.with_suffix(".json").read_text()):
        starts = [[offset for offset, _ in split["lines"]] for split in case["splits"]]
        edges = [offset for offsets in starts for offset in offsets] + [len(data)]
        line_at = {start: data[start:end] for start, end in zip(edges, edges[1:])}
        wanted = [b"".join(line_at[offset] for offset in offsets) for offsets in starts]
        assert fed(sheaf, sample, f",size={case['split_size']}") == wanted
        shutil.rmtree(sheaf.dir / ".sheaf")  # or an equal split of the next size would be done


def test_a_large_file_arrives_byte_for_byte(sheaf):
    generator = random.Random(8)
    data = b"".join(b"\xff" * generator.choice([0, 3, 80, 70_000]) +
                    generator.choice([b"\n", b"\r\n", b"\r"]) for _ in range(200))
    sheaf.write("big", data)
    parts = fed(sheaf, "big", ",size=400K")
    assert len(parts) > 5 and b"".join(parts) == data


def test_a_command_can_seek_for_itself_and_ignore_its_input(sheaf):
    name = "it's $(big) {x}"
    sheaf.write(name, "x" * 999_999 + "\n")
    done = sheaf("run", name, "--from", "splits,size=600000", "-k", "--command",
                 "echo {path} {start} {length}")
    assert done.stdout == f"{name} 0 600000\n{name} 600000 400000\n"


def test_feeding_can_be_turned_off(sheaf):
    sheaf.write("f", "a\n")
    assert fed(sheaf, "f", ",feed=no") == [b""]


@pytest.mark.parametrize("size", [1, 7, 100])
def test_every_task_gets_the_header_once(sheaf, size):
    header, body = b"name\r\nunit\r\n", b"a\r\nbb\r\nccc\r\ndddd"
    sheaf.write("f", header + body)
    parts = fed(sheaf, "f", f",size={size},header=2")
    assert all(part.startswith(header) for part in parts)
    assert b"".join(part[len(header):] for part in parts) == body


@pytest.mark.parametrize("name", ["f.gz", "unnamed"])
def test_a_gzip_file_stays_whole_and_is_unpacked(sheaf, name):
    data = b"".join(b"%d\n" % i for i in range(30_000))
    sheaf.write(name, gzip.compress(data[:999]) + gzip.compress(data[999:]))
    assert fed(sheaf, name, ",size=100") == [data]


def test_a_gzip_file_that_is_cut_short_fails_its_task(sheaf):
    sheaf.write("f.gz", gzip.compress(b"line\n" * 1000)[:-9])
    done = sheaf("run", "f.gz", "--from", "splits", "--command", "wc -l", status=1)
    assert "f.gz: the gzip data is damaged or cut short" in done.stderr


def test_other_compressed_files_stay_whole_and_alone(sheaf):
    for name in "a", "b.zst", "c":
        sheaf.write(f"d/{name}", "1\n2\n" if name == "b.zst" else "1")
    assert ids(sheaf, "d", ",size=2,combine=yes") == ["d/a:0+1", "d/b.zst:0+4", "d/c:0+1"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_is_never_cut_inside_a_character(sheaf, encoding):
    sheaf.write("f", "\ufeffa\nb\nc\n".encode(encoding))
    for options in "size=7", "header=1", "combine=yes":
        assert "f is UTF-16" in sheaf.error("plan", "f", "--from", "splits," + options)
    assert ids(sheaf, "f") == ["f:0+14"]
    assert ids(sheaf, "f", ",size=7,feed=no") == ["f:0+7", "f:7+7"]


def test_a_directory_is_sorted_and_its_hidden_names_skipped(sheaf):
    for name in "b", "a", "_SUCCESS", ".a.crc", "_logs/x":
        sheaf.write(f"d/{name}", "1\n")
    assert ids(sheaf, "d") == ids(sheaf, "d/") == ids(sheaf, "d/*") == ["d/a:0+2", "d/b:0+2"]
    assert ids(sheaf, "d/_SUCCESS") == ["d/_SUCCESS:0+2"]
    sheaf.write("d/sub/c", "")
    assert "d/sub is a directory; recursive=yes" in sheaf.error("plan", "d", "--from", "splits")
    assert ids(sheaf, "d", ",recursive=yes") == ["d/a:0+2", "d/b:0+2", "d/sub/c:0+0"]
    (sheaf.dir / "d/sub/loop").symlink_to("..")
    assert "symbolic links" in sheaf.error("plan", "d", "--from", "splits,recursive=yes")


@pytest.mark.parametrize("directory", ["c:", "file:"])
def test_a_directory_may_be_named_like_a_scheme(sheaf, directory):
    sheaf.write(f"{directory}/f", "1\n")
    assert fed(sheaf, directory) == [b"1\n"]
    assert ids(sheaf, "*/f") == [f"./{directory}/f:0+2"]


def test_a_pattern_is_sorted_by_whole_paths(sheaf):
    sheaf.write("1/b", "")
    sheaf.write("2/a", "")
    assert ids(sheaf, "[12]/*") == ["1/b:0+0", "2/a:0+0"]


def test_a_file_uri_is_normalised_as_hadoop_does(sheaf):
    sheaf.write("y", "1\n")
    uri = f"file://{sheaf.dir}//x/../y/"
    assert ids(sheaf, uri) == [f"file:{sheaf.dir}/y:0+2"]
    assert fed(sheaf, uri) == [b"1\n"]


def test_small_files_combine_into_whole_lines_under_one_header(sheaf):
    sheaf.write("d/0", "")
    sheaf.write("d/1", "h\na")
    sheaf.write("d/2.gz", gzip.compress(b"h\r\nb"))
    sheaf.write("d/3", "h\nc\n")
    sheaf.write("d/4", "h\n" + "d" * 30)
    options = ",size=40,combine=yes,header=1"
    assert fed(sheaf, "d", options) == [b"h\na\nb\nc\n", b"h\n" + b"d" * 30]
    for command in "wc {path}", "wc {Path/.}":
        assert "combines 4 files, so it has no one {path}" in sheaf.error(
            "plan", "d", "--from", "splits" + options, "--command", command)


def test_only_a_changed_file_runs_again(sheaf):
    sheaf.write("d/a", "1\n")
    sheaf.write("d/b", "2\n")
    assert fed(sheaf, "d") == [b"1\n", b"2\n"]
    os.utime(sheaf.write("d/b", "3\n"), (1, 1))
    assert fed(sheaf, "d") == [b"3\n"]


def test_a_file_that_changes_during_the_run_fails_the_tasks_that_follow(sheaf):
    sheaf.write("f", "a\nb\nc\nd\n")
    done = sheaf("run", "f", "--from", "splits,size=4", "-j1", "--command", "cat; echo e >> f",
                 status=1)
    assert "f has changed since the plan was made" in done.stderr
    assert done.stdout == "a\nb\nc\n"


@pytest.mark.parametrize("argument, options, cause", [
    ("gone", "", "gone: No such file or directory"),
    ("-", "", "only a real run can cut standard input"),
    ("fifo", "", "fifo is not a regular file"),
    ("hdfs://nn/a", "", "is not a local path"),
    ("huge", ",size=0", "at least 1"),
    ("huge", ",size=1", "more than 50,000,000 tasks"),
])
def test_refusals(sheaf, argument, options, cause):
    os.mkfifo(sheaf.dir / "fifo")
    os.truncate(sheaf.write("huge", ""), 1 << 30)
    assert cause in sheaf.error("plan", argument, "--from", "splits" + options)


@pytest.mark.skipif(SANITIZED, reason="the sanitizer has its own allocator")
def test_running_out_of_memory_never_changes_the_splits(sheaf):
    faults = compile_plugin(ROOT / "tests/support/faults.c", sheaf.dir / "faults.so",
                            "-DFAIL_ALLOCATIONS")
    for name in "cadb":
        sheaf.write(f"d/{name}", "1\n")
    plan = "plan", "d", "--from", "splits,size=4,combine=yes", "--json"
    wanted = sheaf(*plan).stdout
    for number in itertools.count(1):
        fault = f"alloc {number} {errno.ENOMEM} mark{number}"
        done = sheaf(*plan, status=None, env={"LD_PRELOAD": str(faults), "FAULT": fault})
        assert done.returncode in (2, 3) or (done.returncode, done.stdout) == (0, wanted), number
        if not (sheaf.dir / f"mark{number}").exists():
            break
    assert number > 100


WORD_TYPE = r"""
#include <sheaf/serializer.h>
#include <sheaf/split.h>
#include <string.h>
static void *create(struct sheaf_ctx *ctx, const struct sheaf_extent *extents, size_t count,
                    const char *const *arguments)
{ return sheaf_strdup(ctx, arguments[0]); }
static void *load(struct sheaf_ctx *ctx, struct sheaf_reader *reader)
{ return sheaf_strdup(ctx, sheaf_read_string(reader, "word")); }
static int save(struct sheaf_ctx *ctx, const void *word, struct sheaf_writer *writer)
{ sheaf_write_string(writer, "word", word); return 0; }
static int extents(struct sheaf_ctx *ctx, const void *word, sheaf_extent_fn *hear, void *listener)
{ return hear(listener, &(struct sheaf_extent){word, 0, SHEAF_TO_THE_END}); }
static int give(struct sheaf_ctx *ctx, const void *word, struct sheaf_feed *feed)
{ return sheaf_feed_bytes(feed, word, strlen(word)); }
static const struct sheaf_split_type ops = {load, save, free, extents, create, give};
SHEAF_SPLIT(ops, .name = "word", .summary = "A word");
"""
WORD_FORMAT = r"""
#include <sheaf/format.h>
#include <sheaf/split.h>
static int take(struct sheaf_ctx *ctx, const char *word, struct sheaf_workflow *flow)
{
    struct sheaf_split_types *types = sheaf_split_types_new(ctx);
    struct sheaf_split *split = sheaf_split_new(types, "word", 0, 0, (const char *[]){word, 0});
    sheaf_split_types_free(types);
    return sheaf_task_set_split(flow, sheaf_task_add(flow, "w", 0), split);
}
static const struct sheaf_format ops = {.read_argument = take};
SHEAF_FORMAT(ops, .name = "words", .summary = "One word");
"""


def test_a_third_party_can_add_a_type(sheaf):
    sheaf.env["SHEAF_PLUGIN_PATH"] = str(sheaf.dir / "site")
    compile_plugin(WORD_FORMAT, sheaf.dir / "site/format/words.so")
    run = "run", "hello", "--from", "words", "--command", "tr a-z A-Z"
    assert '"word"' in sheaf.error(*run)
    compile_plugin(WORD_TYPE, sheaf.dir / "site/split/word.so")
    assert sheaf(*run).stdout == "HELLO"
    assert sheaf(*run).stdout == ""
