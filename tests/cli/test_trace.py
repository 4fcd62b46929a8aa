"""sheaf trace on files and pipes."""

import csv
import gzip
import json
import random
import struct
import subprocess
import zlib

import pytest
from support import BUILD, FIXTURES, compile_plugin
from support.traces import hpctrace, packet, packets, parse_packets, tracedb, tsv

VECTORS = FIXTURES / "hpctoolkit"
MANIFEST = list(csv.DictReader((VECTORS / "MANIFEST.tsv").read_text().splitlines(), delimiter="\t"))
NOW = 1714021984008891000
SMALL = [(3, [(NOW, 5), (NOW + 1000, 5), (NOW + 2500, 0), (NOW + 4000, 7), (NOW + 9000, 0)]),
         (1, []), (2, [(NOW - 500, 9), (NOW, 9)])]


def built_codecs(*wanted):
    """Those of these that were built, which the first must have been."""
    built = [name for name in wanted if (BUILD / f"built-plugins/codec/{name}.so").exists()]
    assert wanted[0] in built
    return built


@pytest.mark.parametrize("row", MANIFEST, ids=lambda row: row["file"])
def test_each_vector_gives_its_records_or_its_error(sheaf, row):
    path = VECTORS / row["file"]
    choice = f"packets,compression={row['compression_word']},count={row['packets_announced']}"
    status = 2 if row["result"] == "error" else 0
    from_file = sheaf("trace", path, "--from", choice, "-j1", "--codec", "zlib", status=status)
    from_pipe = sheaf("trace", "-", "--from", choice, "-j3", status=status, text=False,
                      input=path.read_bytes())
    assert from_file.stdout == from_pipe.stdout.decode() == path.with_suffix(".tsv").read_text()
    expected = {"ok": "",
                "error": f"sheaf: {path}: packet {int(row['packets_good']) + 1} of "
                         f"{row['packets_announced']}: ",
                "end-mismatch": f"sheaf: warning: {path}: packet 1: rank 0 should end at"}
    assert from_file.stderr.startswith(expected[row["result"]])
    assert len(from_file.stderr.splitlines()) == (row["result"] != "ok")


@pytest.mark.parametrize("name", ["small.hpctrace", "small.trace.db", "loops-4threads.trace.db"])
def test_hpctoolkit_files(sheaf, public, name):
    path = public / "hpctoolkit" / name
    expected = path.with_name(name + ".tsv").read_text()
    assert sheaf("trace", path).stdout == expected
    piped = sheaf("trace", "-", input=gzip.compress(path.read_bytes()), text=False)
    assert piped.stdout.decode() == expected
    for format in "native", "packets":
        sheaf("trace", path, "--to", format, "-o", "copy")
        assert sheaf("trace", "copy").stdout == expected


def start_on_pipe(sheaf, data, *args):
    process = sheaf.start("trace", "-", *args, stdin=subprocess.PIPE, text=False)
    process.stdin.write(data)
    process.stdin.flush()
    return process


def test_a_timeline_comes_out_while_the_pipe_is_open(sheaf):
    process = start_on_pipe(sheaf, packets(SMALL[:1]))
    expected = tsv(SMALL[:1]).encode()
    assert process.stdout.read(len(expected)) == expected
    rest, _ = process.communicate(packet(*SMALL[2]))
    assert (expected + rest).decode() == tsv(SMALL) and process.returncode == 0


def test_the_last_announced_packet_ends_the_reading(sheaf):
    process = start_on_pipe(sheaf, packets(SMALL), "--from", "packets,count=3,timeout=0")
    assert process.wait(60) == 0
    assert (process.stdout.read().decode(), process.stderr.read()) == (tsv(SMALL), b"")
    sheaf.write("t", packets(SMALL))
    assert "what follows packet 1 " in sheaf("trace", "t", "--from", "packets,count=1").stderr


@pytest.mark.parametrize("cut", [0, 10, 30])
def test_a_stall_keeps_what_was_decoded(sheaf, cut):
    sheaf.write("site.ini", "[trace.packets]\ntimeout = 100ms\n")
    data = packets(SMALL[:2]) + packet(*SMALL[2])[:cut]
    process = start_on_pipe(sheaf, data, "-c", "site.ini", "-o", "kept.json", "--to", "chrome")
    assert process.wait(60) == 2
    assert process.stderr.read() == b"sheaf: stdin: packet 3: nothing arrived for 100 ms\n"
    events = json.loads(sheaf.read("kept.json"))["traceEvents"]
    assert [event["name"] for event in events if event["ph"] == "X"] == ["context 5", "context 7"]


@pytest.mark.parametrize("count, size, cause", [
    (2**31 - 1, 8, "record count of 2,147,483,647 is past the limit of 16,777,216"),
    (1, 2**31 - 1, "size of 2,147,483,647 is past the limit of 536,870,912"),
    (-1, 8, "record count is negative"),
])
def test_sizes_are_checked_first(sheaf, count, size, cause):
    sheaf.write("t", b"HERE" + struct.pack(">iiqqi", 0, count, 0, 0, size))
    sheaf.write("out", "precious")
    assert cause in sheaf.error("trace", "t", "-o", "out")
    assert sheaf.read("out") == "precious"


def test_many_wrong_end_times_make_few_warnings(sheaf):
    wrong = struct.pack(">iiqqiii", 0, 1, 5, 6, 8, 0, 1)
    sheaf.write("t", b"HERE" + wrong * 50)
    warnings = sheaf("trace", "t", "--from", "packets,compression=0").stderr.splitlines()
    assert len(warnings) == 4 and "50 packets in all" in warnings[-1]


def test_nothing_is_read_as_raw_unasked(sheaf):
    sheaf.write("t", packets(SMALL, bytes))
    assert "compression type 7" in sheaf.error("trace", "t", "--from", "packets,compression=7")
    assert "use --from packets,compression=0" in sheaf.error("trace", "t")


CODEC = """
#include <sheaf/codec.h>
static size_t bound(struct sheaf_ctx *ctx, size_t length) { return length; }
static ssize_t flip(struct sheaf_ctx *ctx, const void *from, size_t length, void *to, size_t room)
{
    for (size_t i = 0; i < length && i < room; i++)
        ((char *)to)[i] = ~((const char *)from)[i];
    return length;
}
static const struct sheaf_codec ops = {TYPE, bound, flip, flip};
SHEAF_CODEC(ops, .name = NAME, .summary = "Flips bits");
"""


def flip(data):
    return bytes(255 - byte for byte in data)


def test_a_third_party_claims_a_type(sheaf):
    compile_plugin(CODEC, sheaf.dir / "p/codec/flip.so", "-DTYPE=0x8001", '-DNAME="flip"')
    sheaf.env["SHEAF_PLUGIN_PATH"] = str(sheaf.dir / "p")
    sheaf.write("t", packets(SMALL, flip))
    choice = "packets,compression=0x28001"
    assert sheaf("trace", "t", "--from", choice).stdout == tsv(SMALL)
    sheaf("trace", "t", "--from", choice, "--to", "native", "--codec", "flip", "-o", "n")
    assert sheaf("trace", "n").stdout == tsv(SMALL)
    assert "compression type 32769" in sheaf.error("trace", "n", env={"SHEAF_PLUGIN_PATH": ""})


def test_the_ini_file_picks_among_codecs_of_one_type(sheaf):
    """An impostor for type 1 shows which codec was used."""
    compile_plugin(CODEC, sheaf.dir / "p/codec/zz.so", "-DTYPE=1", '-DNAME="zz"')
    sheaf.env["SHEAF_PLUGIN_PATH"] = str(sheaf.dir / "p")
    for name in *built_codecs("zlib", "libdeflate"), "zz":
        sheaf.write("t", packets(SMALL, flip if name == "zz" else zlib.compress))
        sheaf.write("site.ini", f"[plugins]\ncodec = {name}\n")
        assert sheaf("trace", "t", "-c", "site.ini").stdout == tsv(SMALL)


def test_written_packets_follow_the_protocol(sheaf):
    sheaf.write("t", tracedb(SMALL))
    assert parse_packets(sheaf("trace", "t", "--to", "packets", text=False).stdout) == SMALL
    raw = sheaf("trace", "t", "--to", "packets,compression=0", text=False)
    assert raw.stdout == packets(SMALL, bytes)


def test_a_delta_past_32_bits_is_split_or_refused(sheaf):
    times = [NOW, NOW + 2**31 - 1, NOW - 1, NOW - 1 + 2**31, NOW - 2]
    records = [(time, 1) for time in times]
    sheaf.write("t", hpctrace(records))
    split = sheaf("trace", "t", "--to", "packets", text=False)
    assert parse_packets(split.stdout) == [(0, records[:3]), (0, records[3:4]), (0, records[4:])]
    assert b"making 3 packets" in split.stderr
    assert "32 bits" in sheaf.error("trace", "t", "--to", "packets,gaps=refuse", "-o", "out")
    assert not (sheaf.dir / "out").exists()


def random_trace(seed):
    """Every width of step, jitter and context, and lengths around the decoder's strip."""
    rng, trace = random.Random(seed), []
    for rank in range(60):
        grain, step = rng.choice([1, 1000, 2**33]), rng.getrandbits(rng.randrange(24))
        jitter, width, time, records = rng.randrange(64), rng.randrange(33), NOW, []
        for _ in range(rng.choice([0, 1, 2, 3, 511, 512, 513, 1100])):
            records.append((time, rng.getrandbits(width)))
            time = (time + grain * (step - rng.getrandbits(jitter))) % 2**63
        trace.append((rng.choice([rank, 2**32 - 1]), records))
    return trace


def test_native_keeps_every_record_under_every_codec(sheaf):
    for seed, codec in enumerate(built_codecs("raw", "zlib", "libdeflate", "zstd", "lz4")):
        trace = random_trace(seed)
        sheaf.write("t", tracedb(trace))
        sheaf("trace", "t", "--to", "native", "--codec", codec, "-o", "n")
        assert sheaf("trace", "n", "-j", seed + 1).stdout == tsv(trace)


def test_signs_and_the_ends_of_64_bits_survive(sheaf):
    trace = [(-4, [(-2**63, -1), (-2**63 + 7, -2**31)]), (5, [(2**63 - 1, 2**31 - 1)])]
    sheaf.write("t", packets(trace))
    sheaf("trace", "t", "--to", "native", "-o", "n")
    assert sheaf("trace", "n").stdout == tsv(trace)
    assert json.loads(sheaf("trace", "n", "--to", "chrome").stdout)["traceEvents"]
    assert "context -1" in sheaf("trace", "n", "--to", "html").stdout


def test_native_notices_damage_anywhere(sheaf):
    sheaf.write("t", packets(SMALL))
    whole = sheaf("trace", "t", "--to", "native", "--codec", "raw", text=False).stdout
    flipped = [whole[:at] + flip(whole[at:at + 1]) + whole[at + 1:]
               for at in range(0, len(whole), 11)]
    second = 68 + 60 + struct.unpack_from("<I", whole, 68 + 48)[0]
    for data in *flipped, whole[:-60], whole[:-61], whole[:-1], whole[:68] + whole[second:]:
        sheaf.write("n", data)
        done = sheaf("trace", "n", "--from", "native", status=2)
        assert tsv(SMALL).startswith(done.stdout) and done.stderr.startswith("sheaf: n: ")


@pytest.mark.parametrize("variant", [{}, {"version": b"01.00b"}, {"metric": True}])
def test_hpctrace_variants(sheaf, variant):
    for records in [], [(NOW, 2**32 - 1), (NOW - 5, 3)]:
        sheaf.write("t", hpctrace(records, **variant))
        assert sheaf("trace", "t").stdout == tsv([(0, records)])
    sheaf.write("t", hpctrace(records, **variant)[:-1])
    done = sheaf("trace", "t", "--from", "hpctrace,rank=9", status=2)
    assert done.stdout == tsv([(9, records[:1])])
    assert "t: the input ends inside record 2" in done.stderr


def test_tracedb_steps_by_the_stored_stride(sheaf):
    sheaf.write("t", tracedb(SMALL, stride=40))
    assert sheaf("trace", "t").stdout == tsv(SMALL)


def patched(data, offset, layout, *values):
    data = bytearray(data)
    struct.pack_into(layout, data, offset, *values)
    return bytes(data)


@pytest.mark.parametrize("data, cause", [
    (b"", "is empty"),
    (b"rank\ttime\n", "cannot tell its trace format"),
    (hpctrace([], version=b"02.00b"), 'has version "02.00b"'),
    (hpctrace([])[:28], "ends inside the header"),
    (hpctrace([(2**63, 1)]), "does not fit 63 bits"),
    (tracedb(SMALL)[:-1], "truncated"),
    (patched(tracedb(SMALL), 14, "B", 5), "has version 5"),
    (patched(tracedb(SMALL), 24, "<Q", 2**64 - 8), "outside the file"),
    (patched(tracedb(SMALL), 40, "<I", 2**32 - 1), "table of 4294967295 traces is damaged"),
    (patched(tracedb(SMALL), 44, "B", 8), "table of 3 traces is damaged"),
    (patched(tracedb(SMALL), 72, "<QQ", 148, 136), "samples of profile 3 are damaged"),
    (patched(tracedb(SMALL), 72, "<QQ", 136, 149), "samples of profile 3 are damaged"),
    (patched(tracedb(SMALL), 96, "<QQ", 0, 216), "samples of profile 1 are damaged"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_bad_files(sheaf, data, cause):
    sheaf.write("t", data)
    line = sheaf.error("trace", "t")
    assert line.startswith("sheaf: t: ") and cause in line


@pytest.mark.parametrize("args, cause", [
    (["--from", "tsv"], "can be written but not read"),
    (["--to", "tracedb"], "can be read but not written"),
    (["--from", "native"], "is not a trace in the native format"),
    (["-j", "0"], "from 1 to 256"),
    (["-o", "t"], "is the input, and would be overwritten"),
])
def test_bad_usage(sheaf, args, cause):
    sheaf.write("t", packets(SMALL))
    assert cause in sheaf.error("trace", "t", *args)


def test_a_full_disk_is_a_fault_of_the_system(sheaf):
    sheaf.write("t", packets(SMALL))
    assert "No space left" in sheaf.error("trace", "t", "-o", "/dev/full", status=3)


@pytest.mark.parametrize("scale", [1, 1000])
def test_chrome_gives_microseconds_whatever_the_unit(sheaf, scale):
    """A rank that comes in two packets is one thread, and a span may cross from one to the next."""
    def at(microseconds):
        return (NOW + 1000 * microseconds) // scale
    sheaf.write("t", packets([(8, [(at(0), 5), (at(2), 5)]), (4, [(at(-7), 6), (at(1), 0)]),
                              (8, [(at(3), 0), (at(10), 7), (at(14), 7)])]))
    trace = json.loads(sheaf("trace", "t", "--to", "chrome").stdout)
    first = (at(0) - int(trace["otherData"]["origin"])) * scale // 1000
    events = trace["traceEvents"]
    threads = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    assert sorted((threads[e["tid"]], e["name"], e["ts"] - first, e["dur"])
                  for e in events if e["ph"] == "X" and e["ts"] >= 0) == [
        ("rank 4", "context 6", -7, 8), ("rank 8", "context 5", 0, 3),
        ("rank 8", "context 7", 10, 4)]
