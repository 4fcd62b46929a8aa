"""Block maps from tables, fsck and scripts, and the vote that places jobs."""

import random
from collections import Counter

import pytest
from support import compile_plugin
from support.data import HEADER, LOCALITY, block_map, blocks, job_hosts, paths_of

MAP = "--locality", "map,file=map"
HEALTHY = LOCALITY / "hdfs-2.7.3/fsck-healthy.txt"


def locate(sheaf, *args):
    out = sheaf("locate", *args).stdout
    assert out.startswith(HEADER)
    return blocks(out)


def table(sheaf, inputs):
    sheaf.write("t.csv", "id,command,runtime,inputs\n" +
                "".join(f"{task},true,10,{files}\n" for task, files in inputs.items()))
    return "t.csv"


@pytest.mark.parametrize("weigh", ["blocks", "bytes"])
def test_jobs_get_the_hosts_tied_for_most_votes(sheaf, weigh):
    generator = random.Random(8)
    nodes = [f"n{i}" for i in range(12)]
    files = {f"f{i}": [(generator.choice([1, 5]), generator.sample(nodes, generator.randrange(4)))
                       for _ in range(generator.choice([1, 2, 20]))] for i in range(30)}
    entries = [(name, 10 * i, size, ",".join(hosts))
               for name, parts in files.items() for i, (size, hosts) in enumerate(parts)]
    generator.shuffle(entries)
    sheaf.write("map", block_map(entries))
    inputs = {f"t{i}": generator.sample(sorted(files), generator.randrange(3)) for i in range(90)}
    tasks = table(sheaf, {task: " ".join(names) for task, names in inputs.items()})
    plan = sheaf.json("plan", tasks, *MAP, "--clusterer", "horizontal,size=2",
                      "-s", f"placement.weigh={weigh}")
    assert len(plan["jobs"]) == 45
    for job in plan["jobs"]:
        votes = Counter()
        for size, hosts in (part for task in job["tasks"] for name in inputs[task]
                            for part in files[name]):
            votes.update({host: size if weigh == "bytes" else 1 for host in hosts})
        assert job["hosts"] == sorted(host for host in votes if votes[host] == max(votes.values()))


def test_a_split_votes_with_the_blocks_that_it_touches(sheaf):
    sheaf.write("f", "x" * 300)
    sheaf.write("map", block_map([("f", 0, 100, "a"), ("f", 100, 10, "b"), ("f", 110, 190, "c")]))
    args = "f", "--from", "splits,size=100", *MAP
    assert list(job_hosts(sheaf, *args).values()) == [["a"], ["b", "c"], ["c"]]
    assert job_hosts(sheaf, *args, "-s", "placement.weigh=bytes")["f:100+100"] == ["c"]


def test_the_plan_reports_the_share_of_local_bytes(sheaf):
    sheaf.write("map", block_map([("a", 0, 30, "x"), ("b", 0, 30, "x"), ("c", 0, 20, "y")]))
    assert "75.0% of bytes" in sheaf("plan", table(sheaf, {"t": "a b c"}), *MAP).stdout


def test_bytes_of_a_split_that_no_block_covers_are_not_local(sheaf):
    sheaf.write("f", "x" * 400)
    sheaf.write("map", block_map([("f", 0, 100, "a")]))
    assert " 25.0% of bytes" in sheaf("plan", "f", "--from", "splits,size=200", *MAP).stdout


def test_auto_bundles_tasks_that_share_hosts(sheaf):
    sheaf.write("map", block_map((f"f{i}", 0, 1, f"n{i % 4}") for i in range(40)))
    jobs = sheaf.json("plan", table(sheaf, {i: f"f{i}" for i in range(40)}), *MAP, "-j4",
                      "--overhead", 60)["jobs"]
    assert sorted(job["hosts"] for job in jobs) == [["n0"], ["n1"], ["n2"], ["n3"]]


def test_a_missing_file_is_named_unless_it_is_to_be_ignored(sheaf):
    sheaf.write("map", block_map([("a", 0, 1, "x")]))
    args = table(sheaf, {"t": "a lost"}), *MAP
    assert 'lost: locality "map" knows no such file' in sheaf.error("plan", *args)
    assert job_hosts(sheaf, *args, "-s", "placement.if_missing=ignore") == {"t": ["x"]}


def test_files_that_the_workflow_writes_are_not_asked_about(sheaf):
    sheaf.write("map", block_map([("raw", 0, 1, "x")]))
    sheaf.write("w.dax", """<adag name="w" version="3.6">
        <job id="a" name="p"><uses name="raw" link="input"/><uses name="mid" link="output"/></job>
        <job id="b" name="p"><uses name="mid" link="input"/></job>
        <child ref="b"><parent ref="a"/></child></adag>""")
    assert job_hosts(sheaf, "w.dax", *MAP) == {"a": ["x"], "b": []}


def test_any_spelling_of_a_path_is_found(sheaf):
    sheaf.write("map", block_map([(f"{sheaf.dir}/d/a", 0, 1, "x"), ("./b", 0, 2, "y")]))
    spellings = ["d/a", "./d//a", f"file://{sheaf.dir}/d/a", f"../{sheaf.dir.name}/d/a"]
    assert locate(sheaf, *spellings, "d/a", f"{sheaf.dir}/b", *MAP) == [
        *((path, 0, 1, "x") for path in spellings), (f"{sheaf.dir}/b", 0, 2, "y")]


@pytest.mark.parametrize("text", [
    "\ufeffBlocks of May\r\n\r\nHosts\tnote\t PATH \tLength\tOffset\r\n"
    "\t\t\r\ny, x\t-\ta b\t1K\t0\r\n",
    'path,offset,length,hosts\n"a b",0,1024,"x,y"\n',
    "path;offset;length;hosts\n# a remark\na b;0;1024;x,y",
    "a b\t0\t1024\tx,y\n",
    HEADER + "a b\t0\t1024\ty\n" + HEADER + "a b\t0\t1024\tx,y\n",
], ids=["spreadsheet", "commas", "semicolons", "no header", "joined"])
def test_a_map_as_people_save_it(sheaf, text):
    sheaf.write("map", text)
    assert locate(sheaf, "a b", *MAP) == [("a b", 0, 1024, "x,y")]


@pytest.mark.parametrize("text, cause", [
    ("file offset length hosts\n", "map: expected a header"),
    (HEADER + "a\t0\t1,024\tx\n", 'map:2: the length is "1,024"'),
    (HEADER + "a\t0\t1.000\tx\n", 'map:2: the length is "1.000"'),
    (HEADER + "a\t-1\t1\tx\n", 'map:2: the offset is "-1"'),
    (HEADER + "a\t0\t1\tx\ty\n", "map:2: 5 fields, in a table of 4 columns"),
    (HEADER + f"a\t{2**63 - 1}\t1\tx\n", "cannot have a block"),
    (HEADER + "a\t0\t9\tx\na\t8\t9\tx\n", 'two blocks of "a" overlap at byte 8'),
    (HEADER + "a\t0\t1\tn[1-3]\n", 'map:2: "n[1-3]" looks like a range of hosts'),
    (HEADER + "a\t0\t1\tn[1,3]\n", 'map:2: "n[1" looks like a range of hosts'),
    (HEADER + "a\t0\t1\tx\x1b[2J\n", r'map:2: "x\x1b[2J" is not the name of one host'),
])
def test_bad_maps(sheaf, text, cause):
    sheaf.write("map", text)
    assert cause.lower() in sheaf.error("locate", "a", *MAP).lower()


def test_what_locate_prints_is_a_map(sheaf):
    names = [' a "b" ', '"c"', "#d"]
    sheaf.write("map", HEADER + '" a ""b"" "\t0\t1\tx\n"""c"""\t0\t1\t\n#d\t0\t1\tx\n')
    assert sheaf("locate", *names, *MAP).stdout == sheaf.read("map")


def test_a_saved_map_keeps_empty_files_and_leaves_out_missing_ones(sheaf):
    sheaf.write("map", block_map([("empty", 0, 0, ""), ("a", 0, 0, ""), ("a", 0, 1, "x")]))
    found = locate(sheaf, "empty", "lost", "a", *MAP, "-s", "placement.if_missing=ignore")
    assert found == [("empty", 0, 0, ""), ("a", 0, 1, "x")]
    sheaf.write("map", block_map(found))
    assert job_hosts(sheaf, table(sheaf, {"t": "empty a"}), *MAP) == {"t": ["x"]}


def test_locate_needs_a_plugin_that_knows_hosts(sheaf):
    assert "--locality" in sheaf.error("locate", "a")
    for plugin in "map", "hdfs-fsck", "command":
        assert f"--locality {plugin}," in sheaf.error("locate", "a", "--locality", plugin)


def test_hosts_are_mapped_to_node_names(sheaf):
    hosts = ["192.0.2.1:9866", "192.0.2.2:1", "192.0.2.2:2", "192.0.2.3:9866", "DN4.example",
             "dn5.example:9866", "[2001:db8::1]:9866"]
    sheaf.write("map", block_map(("a", i, 1, host) for i, host in enumerate(hosts)))
    sheaf.write("names", "# nodes\n192.0.2.1 dn1.example n1\n192.0.2.2:2\tn2b # second\n"
                         "192.0.2.2,n2\ndn4.example n4\n2001:db8::1 n6\n")

    def nodes(*settings):
        found = locate(sheaf, "a", *MAP, "-s", "placement.names=names", *settings)
        return [block[3] for block in found]
    assert nodes() == ["n1", "n2", "n2b", "192.0.2.3:9866", "n4", "dn5.example:9866", "n6"]
    assert nodes("-s", "placement.short_names=yes") == [
        "n1", "n2", "n2b", "192.0.2.3", "n4", "dn5", "n6"]
    sheaf.write("names", "\nlonely\n")
    assert "names:2: expected" in sheaf.error("locate", "a", *MAP, "-s", "placement.names=names")


@pytest.mark.parametrize("saved, expected, only", [
    ("hdfs-2.7.3/fsck-healthy", "hdfs-2.7.3/healthy", None),
    ("hdfs-2.7.3/fsck-racks", "hdfs-2.7.3/healthy", "/data/big.bin"),
    ("hdfs-2.7.3/fsck-node-down", "hdfs-2.7.3/node-down", None),
    ("composed/fsck-hadoop3", "composed/fsck-hadoop3", None),
    ("composed/fsck-live-repl", "composed/fsck-live-repl", None),
])
def test_fsck_agrees_with_hadoops_client(sheaf, saved, expected, only):
    wanted = blocks((LOCALITY / f"{expected}.expected.tsv").read_text(), "addresses")
    wanted = [block for block in wanted if only in (None, block[0])]
    choice = "--locality", "hdfs-fsck", "-s", f"locality.hdfs-fsck.file={LOCALITY}/{saved}.txt"
    assert locate(sheaf, *paths_of(wanted), *choice) == wanted


def test_fsck_takes_uris_mounted_paths_and_empty_files(sheaf):
    sheaf.write("saved", HEALTHY.read_bytes())
    paths = ["hdfs://nn:8020/data/under.bin", "mnt/data/under.bin"]
    found = locate(sheaf, *paths, "/data/empty", "--locality", "hdfs-fsck,file=saved,mount=mnt")
    assert [block[:3] for block in found] == [*((path, 0, 10) for path in paths),
                                              ("/data/empty", 0, 0)]
    choice = "--locality", "hdfs-fsck,file=saved"
    assert "needs an absolute path" in sheaf.error("locate", paths[1], *choice)
    assert "/data: " in sheaf.error("locate", "/data", *choice)


@pytest.mark.parametrize("spoil, cause", [
    (lambda line: "" if line.startswith("Status") else line, 'ends before the line "Status:"'),
    (lambda line: "" if line[:1].isdigit() else line, "the file above lacks blocks"),
    (lambda line: line.split(" [")[0], "saved:4: the block has no list of locations"),
])
def test_incomplete_fsck_output_is_refused(sheaf, spoil, cause):
    sheaf.write("saved", "\n".join(map(spoil, HEALTHY.read_text().splitlines())))
    assert cause in sheaf.error("locate", "/data/empty", "--locality", "hdfs-fsck,file=saved")


SCRIPT = r"""echo $# >> calls
printf 'path\toffset\tlength\thosts\n'
for path; do [ "$path" = gone ] || printf '%s\t0\t1\tnode\n' "$path"; done
"""


def test_a_script_is_asked_once_about_each_file_in_batches(sheaf):
    sheaf.write("blocks.sh", SCRIPT)
    hosts = job_hosts(sheaf, table(sheaf, {i: f"f{i % 25} f0" for i in range(100)}),
                      "--locality", "command,run=sh blocks.sh,batch=10")
    assert list(hosts.values()) == [["node"]] * 100
    assert sheaf.read("calls").split() == ["10", "10", "5"]


def test_a_script_gets_paths_as_text(sheaf):
    sheaf.write("blocks.sh", SCRIPT)
    paths = ["$(touch x) 'a' *;", "-n"]
    choice = "--locality", "command,run=sh blocks.sh"
    assert locate(sheaf, *choice, "--", *paths) == [(path, 0, 1, "node") for path in paths]
    assert "gone: " in sheaf.error("locate", "gone", *choice)


@pytest.mark.parametrize("script, status, cause", [
    ("echo starting >&2; echo no route >&2; exit 4", 3, "exited with status 4: no route"),
    ("sleep 600", 3, "gave no answer in"),
    ("./absent", 2, "absent"),
    ("echo nonsense", 2, "the locality script's output: expected a header"),
])
def test_a_script_that_fails(sheaf, script, status, cause):
    sheaf.write("blocks.sh", script)
    timeout = ",timeout=0.2" if "sleep" in script else ""
    args = table(sheaf, {"t": "a"}), "--locality", "command,run=sh blocks.sh" + timeout
    assert cause in sheaf.error("plan", *args, status=status)
    done = sheaf("plan", *args, "-s", "placement.if_down=ignore", status=0 if status == 3 else 2)
    assert ("planning without placement" in done.stderr) == (status == 3)


@pytest.mark.parametrize("call, cause", [
    ("sheaf_block_add(blocks, count, 0, 1)", "a block of file 1, when asked about 1"),
    ('sheaf_block_add_host(blocks, "x", 1)', "a host before any block"),
])
def test_a_plugins_answer_is_checked(sheaf, call, cause):
    compile_plugin("""#include <sheaf/locality.h>
        static int locate(struct sheaf_ctx *ctx, const char *const *paths, uint32_t count,
                          struct sheaf_blocks *blocks) { return %s; }
        static const struct sheaf_locality ops = {locate};
        SHEAF_LOCALITY(ops, .name = "bad", .summary = "Wrong");""" % call,
                   sheaf.dir / "site/bad.so")
    done = sheaf("locate", "a", "--locality", "bad", "-s", "plugins.path=site", status=None)
    assert done.returncode in (2, 3) and cause in done.stderr and '"bad"' in done.stderr
