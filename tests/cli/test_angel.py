"""Lists of Angel's SplitInfoProto, against the bytes of Hadoop's own classes."""

import json
import struct

import pytest
from support.data import HADOOP, block_map, job_hosts

FILE_SPLIT = "org.apache.hadoop.mapred.FileSplit"
COMBINE_SPLIT = "org.apache.hadoop.mapred.lib.CombineFileSplit"


def field(number, value):
    length, rest = b"", len(value)
    while rest >= 0x80:
        length, rest = length + bytes([rest & 0x7F | 0x80]), rest >> 7
    return bytes([number << 3 | 2]) + length + bytes([rest]) + value


def bare(name, split):
    return field(1, name.encode()) + field(2, split)


def listed(name, split):
    return field(4, bare(name, split))


def file_split(path, start, length):
    return bytes([len(path)]) + path.encode() + struct.pack(">qq", start, length)


def rewrite(sheaf, source, name):
    api = "new" if ".mapreduce." in name else "old"
    return sheaf("plan", source, "--to", f"angel,api={api}", text=False).stdout


@pytest.mark.parametrize("vector", sorted(HADOOP.glob("splits/*.bin")), ids=lambda path: path.stem)
def test_split_bytes_are_hadoops(sheaf, vector):
    facts = json.loads(vector.with_suffix(".json").read_text())
    sheaf.write("list", listed(facts["class"], vector.read_bytes() + bytes(100)))
    assert rewrite(sheaf, "list", facts["class"]) == listed(facts["class"], vector.read_bytes())
    if "Combine" not in facts["class"]:
        (part,) = facts["files"]
        done = sheaf("run", "list", "--from", "angel,feed=no", "--command",
                     "printf '%s\\n' {path} {start} {length}")
        assert done.stdout.splitlines() == [
            part["path"].removeprefix("file:"), str(part["start"]), str(part["length"])]


@pytest.mark.parametrize("vector", sorted(HADOOP.glob("angel/*.pb")), ids=lambda path: path.stem)
def test_angels_padded_messages_are_read(sheaf, vector):
    facts = json.loads(vector.with_suffix(".json").read_text())
    split = vector.read_bytes()[-facts["split_field_bytes"]:][:facts["split_used_bytes"]]
    assert rewrite(sheaf, vector, facts["class"]) == listed(facts["class"], split)


def test_every_part_of_a_combined_split_votes_with_its_own_bytes(sheaf):
    vector = HADOOP / "angel/mapreduce-combine.pb"
    entries = [("/huge", 0, 5_000_000_000, "before")]
    for i, part in enumerate(json.loads(vector.with_suffix(".json").read_text())["files"]):
        entries += [(part["path"], part["start"], part["length"], f"n{i}"),
                    (part["path"], part["start"] + part["length"], 1, "after")]
    sheaf.write("map", block_map(entries))
    assert job_hosts(sheaf, vector, "--locality", "map,file=map") == {"1": ["n0", "n1", "n2"]}


def test_cut_files_go_out_as_a_list_and_run_from_it(sheaf):
    sheaf.write("f", "a\nb\nc\nd\n")
    sheaf("plan", "f", "--from", "splits,size=4", "--to", "angel", "-o", "list")
    assert (sheaf.dir / "list").read_bytes() == (listed(FILE_SPLIT, file_split("f", 0, 4)) +
                                                 listed(FILE_SPLIT, file_split("f", 4, 4)))
    assert sheaf("run", "list", "-k", "--command", "wc -l").stdout.split() == ["3", "1"]


def test_joined_messages_and_a_worker_group_are_lists_too(sheaf):
    one = FILE_SPLIT, file_split("f", 0, 1)
    sheaf.write("joined.pb", bare(*one) * 3)
    sheaf.write("group.pb", field(1, b"\x08\x01") + b"\x18\x01" + listed(*one) * 2)
    assert sheaf.jobs("joined.pb", "--clusterer", "whole") == [["1", "2", "3"]]
    assert sheaf.jobs("group.pb", "--clusterer", "whole") == [["1", "2"]]


@pytest.mark.parametrize("path, cause", [
    ("hdfs://nn/f", "hdfs://nn/f is not a local file"),
    ("gone", "cannot open gone"),
    ("short", "short has 2 bytes, so it ends before its split does"),
])
def test_a_split_that_cannot_be_fed_fails_its_task(sheaf, path, cause):
    sheaf.write("short", "a\n")
    sheaf.write("list", listed(FILE_SPLIT, file_split(path, 0, 3)))
    assert cause in sheaf("run", "list", "--command", "wc -l", status=1).stderr


@pytest.mark.parametrize("content, cause", [
    (listed("org.example.MySplit", b""), 'split 1 has the unknown class "org.example.MySplit"'),
    (listed(FILE_SPLIT, file_split("f", 0, 1))[:-1], "cut short"),
    (listed(FILE_SPLIT, file_split("f", 0, 1)[:-1]), "split 1: "),
    (listed(FILE_SPLIT, file_split("f", -1, 1)), "cannot hold 1 bytes from byte -1"),
    (listed(COMBINE_SPLIT, struct.pack(">qiqii", 1, 1, 1, 0, 0)), "1 lengths, 0 paths"),
    (listed(COMBINE_SPLIT, struct.pack(">qiii", 1, 0, 0, 0)), "do not add up"),
    (listed(COMBINE_SPLIT, struct.pack(">qi", 1, 2**31 - 1)), "split 1: "),
    (field(7, b"other"), "holds no SplitInfoProto"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_bad_lists(sheaf, content, cause):
    sheaf.write("list.pb", content)
    line = sheaf.error("plan", "list.pb")
    assert "list.pb: " in line and cause in line


def test_only_hadoops_splits_can_be_written(sheaf):
    assert "has no split" in sheaf.error("plan", "-", "--to", "angel", input="true\n")
    assert 'type "colocated"' in sheaf.error("plan", "-", "--from", "parfor,dir=d", "--to", "angel",
                                             input="SET.i.{1}\n")
