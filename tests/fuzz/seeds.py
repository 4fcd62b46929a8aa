"""Usage: seeds.py TARGET DIRECTORY. Writes sound inputs, each after its parser's letter."""

import os
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import FIXTURES, SHEAF, compile_plugin  # noqa: E402

TABLE = ('Title;\n\nid;command;after;runtime;memory;cores;inputs;label;a\n'
         'x;"echo ""a;b""";;1,5;64M;1;f \'g h\';L;1\n# note\ny;cat <f >g;x;1.234,5;;2;;;2\n')
PLAIN = "id,command,kind\na,/bin/echo 'x y',k\nb,/bin/true,k\n"
WFFORMAT = [
    '{"schemaVersion":"1.3","wms":{"name":"Makeflow"},"workflow":{"tasks":[{"name":"a_ID1",'
    '"runtime":1.5,"memory":3,"cores":1,"children":["b"],"files":[{"name":"f","link":"output"}],'
    '"command":{"program":"p","arguments":["./p",1]}},{"name":"b","category":"c"}]}}',
    '{"name":"w","workflow":{"execution":{"tasks":[{"id":"a","runtimeInSeconds":2}]},'
    '"specification":{"tasks":[{"id":"a","parents":[],"inputFiles":["f"]}]}}}']
TEMPLATES = [
    "a/b.c\ncc {} '{.}' \"{/} $(x {//})\" $'{/.}' `y \\`z {}\\`` ${v:-{}} $(({n})) # {}",
    "E\ncat <<-E <<'F' >&{n}\n\t{} $(a {})\nE\n{}\nF\n[[ {n} -eq 1 ]] && a[{n}]={1..{n}}",
    "x\n$(case a in a) b {};; esac); for ((i={n};;)); do $v{} {nn}; done"]

HPCTRACE = b"HPCRUN-trace______01.01b" + struct.pack(">QQIQI", 0, 5, 1, 9, 2)
TRACEDB = (b"HPCTOOLKITtrce\4\0" + struct.pack("<QQ QIB19x I4xQQ QIQI", 32, 32, 64, 1, 24, 7, 88,
                                               112, 5, 1, 9, 2) + b"trace.db")


def sheaf(*args, text="", **options):
    return subprocess.run([SHEAF, *args], input=text.encode(), stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, check=True, **options).stdout


def fixtures(pattern):
    return [path.read_bytes() for path in sorted(FIXTURES.glob(pattern))
            if path.stat().st_size < 8000]


def words():
    return {
        "u": ["1h30m", "2-12:00:00", "1.5GiB", "-9223372036854775808:9:7", "1e-3", "off", "0x10",
              "008:010", "-0.5:1.25:0.25"],
        "l": ["cd 'a b' && A=1 B=\"c\" ./x y\\ z < in >> out 2>&1", "x &> all 2> e"],
        "a": ["echo {1} {2/.} {#}\n:::\na\nb\n:::+\nc\nd\n:::\ne", "gzip\n:::\na\nb\nc"],
        "w": ["a 'b c' \"d\" e\\ f g=h"], "t": TEMPLATES, "W": ["n=1:9:2", "m=a,b\\,c"],
        "c": ["horizontal,size=3", "runtime,max_runtime=1h", "label,key=a\\,b"],
        "i": ["[plugins]\nclusterer = label+horizontal,num=2\n# c\n[run]\nslots: 4\n"
              "overhead = 1m\n[clusterer.runtime]\nmax_runtime = 1h\n"]}


def workflows():
    def written(form):
        return sheaf("plan", "-", "--clusterer", "none", "--to", form, text=PLAIN)

    return {
        "?": [TABLE, WFFORMAT[0], written("pmc")], "l": ["\ufeffecho a\r\n # b\n\nc 'd e' \n"],
        "t": [TABLE, PLAIN], "T": [TABLE, "By,me\n\na,b,c\n1,2,3\n4,5,6\n"], "w": WFFORMAT,
        "m": [written("pmc"), "TASK a -m 5 -c 2 -t 3 -p 1 -f V=f -F a=b /x 'y z'\nTASK b /y\n"
                              "EDGE a b\n"],
        "s": [written("seqexec")], "d": [written("dax"), *fixtures("pegasus/**/*.dax")],
        "y": [written("pegasus"), *fixtures("pegasus/**/*.yml"),
              "pegasus: '5.0'\nx: &a {type: job, name: n, arguments: [b]}\n"
              "jobs: [{<<: *a, id: j}]\n"],
        "c": ['tr n::t:1 {\n profile env "A" "b"\n site local {\n  pfn "/x"\n  type "INSTALLED"\n'
              ' }\n}\n', *fixtures("pegasus/h12*/*.yml")],
        "S": ["cores = 2\n[one]\noutputs = o/{a}.{n} 'p {a}{n}'\nenv = A={a}\ncommand = cat <<E |\n"
              "  {outputs:-o} \"{n}\"\n  E\n[two]\nafter = one\ninputs = o/{a*}.{n*}\nuses = u\n"
              "command = x {inputs/.} --{a*}={n*}\n"],
        "e": ["a,b\n1,x\n2,y z\n", "Title\n\nA;b\r\n1;2\r\n"],
        "q": ["@r\nACGT\n+\n@III\n" * 8], "f": [">r one\nACGT\nAC\n" * 8],
        "p": ["SET.i.{1,2,5}\nRANGE.i.{01,10,3}\n"], "a": fixtures("data/hadoop/angel/*.pb")}


def blocks():
    return {"m": fixtures("data/locality/*/*.expected.tsv"),
            "f": fixtures("data/locality/*/fsck*.txt")}


def without_checksums(trace):
    """A native trace as traces.c takes it. doc/traces.md gives the layout."""
    trace, at = bytearray(trace), 8
    while at < len(trace):
        trace[at + 52:at + 60] = bytes(8)
        at += 60 + struct.unpack_from("<I", trace, at + 48)[0]
    return bytes(trace)


def traces():
    source = FIXTURES / "hpctoolkit/zlib-extremes.bin"
    native = [sheaf("trace", source, "--from", "packets", "--to", "native", "--codec", codec)
              for codec in ("raw", "zlib")]
    return {"r": fixtures("hpctoolkit/*raw*.bin"), "z": fixtures("hpctoolkit/*zlib*.bin"),
            "n": [without_checksums(trace) for trace in native],
            "h": [HPCTRACE], "d": [TRACEDB]}


def make_run(directory, serializer, codec):
    """Run without checksums, as stored.c reads. The last task copies the run while it is live."""
    stub = compile_plugin("long XXH3_64bits_withSeed() { return 0; }", directory / "stub.so")
    table = ("id,command,after,runtime,label,inputs\na,echo out; echo err >&2,,1,L,f\n"
             "b,seq 200,a,2,,\nc,sleep 1.5; cp -r done live,b,1,,\n")
    sheaf("run", "-", "-d", "done", "--serializer", serializer, "--codec", codec, text=table,
          cwd=directory, env=os.environ | {"LD_PRELOAD": str(stub)})
    return [directory / "done", directory / "live"]


def packed(run):
    files = [path for pattern in ("plan.*", "snapshot.*", "journals/*", "outputs/*")
             for path in run.glob(pattern)]
    return b"".join(f"{path.relative_to(run)}\n".encode() + path.read_bytes() + b"\n@@@@"
                    for path in files)


def stored():
    seeds = {"r": []}
    for serializer, codec in [("binary", "raw"), ("writable", "raw"), ("xml", "raw"),
                              ("binary", "zlib")]:
        with tempfile.TemporaryDirectory() as directory:
            runs = make_run(Path(directory), serializer, codec)
            seeds["r"] += map(packed, runs)
            _, frame, rest = (runs[0] / "plan.1").read_bytes().split(b"\n", 2)
            seeds.setdefault(serializer[0], [rest[:int(frame.split()[0], 16)]])
    return seeds


def added():
    """It leaves its run in the current directory, for added.c to give other records."""
    run, scratch = Path("added-run").absolute(), tempfile.TemporaryDirectory()
    stub = compile_plugin("long XXH3_64bits_withSeed() { return 0; }", Path(scratch.name) / "s.so")
    options = {"env": {"PATH": os.defpath, "LD_PRELOAD": str(stub)}, "cwd": scratch.name}
    shutil.rmtree(run, ignore_errors=True)
    sheaf("run", "-", "-d", run, "--linger", "1", text=PLAIN, **options)
    sheaf("add", "-d", run, "--id", "c", "--after", "a", "--wait", "--command",
          f"{SHEAF} add --wait -- true", **options)
    sheaf("add", "-d", run, "--after", "c", "-",
          text="id,command,after\nx,false,\ny,true,x\n", **options)
    docket = run / "added/docket"
    singles = b"".join(path.read_bytes() for path in
                       sorted(docket.glob("[0-9]*"), key=lambda path: int(path.name)))
    while not (docket / "0-32").exists():
        sheaf("add", "-d", run, "--wait", "--", "true", **options)
    sheaf("cancel", "-d", run, **options)
    pack = (docket / "0-32").read_bytes()
    return {"r": [singles], "p": [pack], "t": [pack[24:24 + struct.unpack_from("<Q", pack)[0]]]}


def schedulers():
    name = "sheaf-0123456789"
    return {
        "s": [f"{name}-0|7_1|RUNNING|1|0|node1|None\n{name}-2|8|PENDING|0|0||Resources\n",
              "MaxArraySize = 1001\nDefMemPerCPU = 100\nMaxJobCount = 10000\n\f" +
              "main*|1:00:00|0/6/0/6\n\f" * 2 + "main*|4|2000|1:2:2|3|gpu:a:2(S:0)\n\f"
              "PartitionName=main OverSubscribe=EXCLUSIVE MaxMemPerNode=900\n\f"
              "NodeName=node1 CPUTot=4 RealMemory=2000 CoreSpecCount=1 MemSpecLimit=9\n"],
        "c": ["128\n\f4 2000 1\n2 1000 undefined\n"],
        "g": ["<job_info>\n<job_list state='pending'><JB_job_number>7</JB_job_number>"
              f"<JB_name>{name}</JB_name><state>hqw</state><tasks>1,3-9:2</tasks></job_list>\n"
              "</job_info>\n",
              "all.q@node1\n\tqf:h_rt=1:00:00:00\n\tqf:h_rt=infinity\n"],
        "p": ["7.head\n\fJob Id: 7.head\n    job_state = Q\n    Variable_List = SHEAF_WORKER=3\n"
              "    comment = Can Never Run\n",
              '{"default_queue":"q"}\f{"resources_max":{"walltime":"01:00:00"}}'],
        "h": ["\nsheaf-host 4 1 2000000\n\f" * 2], "H": ["# lab\na 4\nme@b\r\n\nc\t2 # old\n"]}


def main(target, directory):
    directory.mkdir(parents=True, exist_ok=True)
    for letter, seeds in globals()[target]().items():
        for number, seed in enumerate(seeds):
            content = seed if isinstance(seed, bytes) else seed.encode()
            (directory / f"seed-{ord(letter)}-{number}").write_bytes(letter.encode() + content)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
