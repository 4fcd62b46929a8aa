"""Traces built and read without sheaf. A trace is a list of (rank, [(time, context), ...])."""

import struct
import zlib


def packet(rank, records, compress=zlib.compress):
    times = [time for time, _ in records] or [0]
    pairs = [struct.pack(">ii", time - before, context)
             for before, (time, context) in zip(times[:1] + times, records)]
    body = compress(b"".join(pairs))
    return struct.pack(">iiqqi", rank, len(records), times[0], times[-1], len(body)) + body


def packets(trace, compress=zlib.compress):
    return b"HERE" + b"".join(packet(rank, records, compress) for rank, records in trace)


def parse_packets(data):
    assert data[:4] == b"HERE"
    trace, at = [], 4
    while at < len(data):
        rank, count, time, end, size = struct.unpack_from(">iiqqi", data, at)
        pairs = struct.iter_unpack(">ii", zlib.decompress(data[at + 28:at + 28 + size]))
        trace.append((rank, [(time := time + delta, context) for delta, context in pairs]))
        assert (len(trace[-1][1]), time) == (count, end)
        at += 28 + size
    return trace


def hpctrace(records, version=b"01.01b", metric=False):
    flags = struct.pack(">Q", metric) if version == b"01.01b" else b""
    body = (struct.pack(">QI", *record) + b"\xff" * 4 * metric for record in records)
    return b"HPCRUN-trace______" + version + flags + b"".join(body)


def tracedb(trace, stride=24):
    """The section is at 32 and the traces' headers at 64; their samples follow, last first."""
    start, samples, headers = 64 + stride * len(trace), b"", b""
    for rank, records in reversed(trace):
        first = start + len(samples)
        samples += b"".join(struct.pack("<QI", *record) for record in records)
        headers = struct.pack("<I4xQQ", rank, first, start + len(samples)).ljust(stride) + headers
    head = struct.pack("<14sBBQQQIB3xQQ", b"HPCTOOLKITtrce", 4, 0, 32, 32, 64, len(trace), stride,
                       0, 0)
    return head + headers + samples + b"trace.db"


def tsv(trace):
    rows = (f"{rank}\t{time}\t{context}\n" for rank, records in trace for time, context in records)
    return "rank\ttime\tcpid\n" + "".join(rows)
