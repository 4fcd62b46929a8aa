"""sheaf plugins check: every shipped plugin passes, and each kind of mistake is caught."""

import re

import pytest
from support import BUILD, FIXTURES, SANITIZED
from support.plugins import CHECK_FLAGS, build_own_executor, build_starter

SHIPPED = sorted(f"{path.parent.name}/{path.stem}" for path in BUILD.glob("built-plugins/*/*.so"))
SHIPPED.remove("executor/ssh")  # it can do nothing without hosts, which tests/clusters gives it

FLAGS = {
    "format/lines": ["--sample", "tasks.txt"],
    "format/range": ["--sample", "1:9"],
    "format/splits": ["--sample", "tasks.txt"],
    "format/steps": ["--sample", "tasks.steps"],
    "format/table": ["--sample", "tasks.csv"],
    "locality/map": ["-s", "locality.map.file=blocks.tsv", "--sample", "a", "--sample", "b"],
    "split/colocated": ["--sample", "SET.i.{1,9}", "--sample", "parts", "--sample", "4"],
}
if SANITIZED:
    FLAGS["packer/tight"] = ["-s", "packer.tight.effort=0.1"]
    FLAGS["clusterer/auto"] = ["-s", "clusterer.auto.effort=0.1"]

NO_SAMPLE = ["reads a sample"]
NO_TRACE = ["reads a sample, alike on one thread and on several"]
NO_PATH = ["locates samples, alike in a batch and alone", "does not locate a missing file"]
NO_SUBMIT = ["starts, lists and cancels two workers"]
NO_COMMANDS = ["writes independent tasks", "writes tasks that have only a command",
               "writes a graph", "writes text that looks like syntax"]

# The checks that each plugin skips. Any other skips none.
SKIPS = {
    "clusterer/runtime": ["plans tasks without runtimes"],
    "executor/gridengine": NO_SUBMIT,
    "executor/htcondor": NO_SUBMIT,
    "executor/pbs": NO_SUBMIT,
    "executor/slurm": NO_SUBMIT,
    "format/angel": NO_COMMANDS + NO_SAMPLE,
    "format/dax": NO_SAMPLE,
    "format/parfor": NO_COMMANDS + NO_SAMPLE,
    "format/pegasus": NO_SAMPLE,
    "format/pmc": NO_SAMPLE,
    "format/seqexec": ["writes a graph"] + NO_SAMPLE,
    "format/wfformat": NO_SAMPLE,
    "locality/command": NO_PATH,
    "locality/hdfs-fsck": NO_PATH,
    "locality/webhdfs": NO_PATH,
    "trace/hpctrace": NO_TRACE,
    "trace/native": NO_TRACE,
    "trace/packets": NO_TRACE,
    "trace/tracedb": NO_TRACE,
}


@pytest.mark.parametrize("plugin", SHIPPED)
def test_a_shipped_plugin_passes(sheaf, plugin):
    sheaf.write("tasks.txt", "echo a\necho b\n")
    sheaf.write("tasks.steps", "each = n=1:3\n[a]\noutputs = {n}\ncommand = touch {outputs}\n")
    sheaf.write("tasks.csv", 'id,command,after\na,"echo 1,2",\nb,true,a\n')
    sheaf.write("blocks.tsv", "path\toffset\tlength\thosts\na\t0\t5\tx,y\nb\t0\t9\tz\n")
    # With no programs to find, an executor cannot reach this machine's scheduler.
    done = sheaf("plugins", "check", BUILD / f"built-plugins/{plugin}.so", *FLAGS.get(plugin, []),
                 status=None, env={"PATH": str(FIXTURES)})
    assert done.returncode == 0, done.stdout + done.stderr
    skips = SKIPS.get(plugin, [])
    assert re.findall(r"^skipped (.*?): ", done.stdout, flags=re.M) == skips, done.stdout
    assert done.stdout.endswith(f" 0 failed, {len(skips)} skipped\n")


PACKER_START = "uint32_t current = 0;"

# The kind, an edit to its starter, and what the checks must say.
MISTAKES = [
    ("packer", "weight[i] > room", "weight[i] > capacity", "over its capacity"),
    ("packer", "(uint32_t)(i % bins)", "(uint32_t)i", "but the last is"),
    ("packer", "(i % bins)", "((size_t)rand() % bins)", "two different ways"),
    ("packer", PACKER_START, PACKER_START + "abort();", "it crashed: Aborted"),
    ("packer", PACKER_START, PACKER_START + "exit(0);", "must not exit"),
    ("packer", PACKER_START, PACKER_START + '__builtin_puts("hi");', "must not print"),
    ("packer", PACKER_START, PACKER_START + "return -1;", "failed without saying why"),
    ("packer", '"Place items in input order"', '""', "needs a summary"),
    ("clusterer", '"10"', '"ten"', '"ten"'),
    ("clusterer", "done < order.count;", "done + 1 < order.count;", "is in no job"),
    ("clusterer", "order.at + done, count", "(uint32_t[]){done, done}, 2", "more than once"),
    ("format", "? SHEAF_MATCH_NAME : SHEAF_MATCH_NONE", "? 0 : SHEAF_MATCH_CONTENT", "it claims"),
    ("format", "task = 0; task <", "task = 1; task <", "gave 59 tasks"),
    ("format", 'sheaf_fail_at(ctx, sheaf_input_name(in), number, "expected ID: COMMAND")', "-1",
     "failed without saying why"),
    ("serializer", "= (int64_t)number", "= (int32_t)number", "another integer came back"),
    ("serializer", "(!bytes)\n        return -1", "(!bytes)\n return sheaf_recover(ctx), 0",
     "FAILED  invents no value"),
    ("codec", "2 * length", "length", "wrote past a buffer"),
    ("codec", "run < UINT8_MAX", "run < 256", "FAILED  gives back what it packed"),
    ("codec", "SHEAF_WIRE_FIRST_PRIVATE", "7", "wire type 7 is reserved"),
    ("codec", "SHEAF_WIRE_FIRST_PRIVATE", "SHEAF_WIRE_ZLIB", "FAILED  agrees with the other"),
    ("split", '"start", piece->start', '"start", 0', "another split came back"),
    ("locality", "< 0)\n            continue", "< 0)\n status.st_size = 1", "exists"),
    ("locality", "file, 0, status", "file, -1, status", "bytes at -1"),
    ("trace", "i < timeline->count", "i < 0", "the same with records as without"),
    ("executor", "site->slots = 2", "site->slots = 0", "offers no slots"),
]

# The same for an executor that has operations of its own, as the first release's starter has.
OWN_EXECUTOR_MISTAKES = [
    ("batch->prologue, batch->epilogue", 'batch->prologue, ""', [], "preview lacks"),
    ("running ? SHEAF_WORKER_RUNNING", "running ? SHEAF_WORKER_ENDED", ["--submit"],
     "it lists 0 of 2 workers"),
]


@pytest.mark.parametrize("kind, old, new, verdict", MISTAKES,
                         ids=[f"{mistake[0]}: {mistake[3]}" for mistake in MISTAKES])
def test_a_mistake_is_caught(sheaf, kind, old, new, verdict):
    plugin = build_starter(sheaf, kind, (old, new))
    flags = [] if verdict == "offers no slots" else CHECK_FLAGS.get(kind, [])
    lines = sheaf("plugins", "check", plugin, *flags, status=1).stdout.splitlines()
    assert any(line.startswith("FAILED") and verdict in line for line in lines), lines


@pytest.mark.parametrize("old, new, flags, verdict", OWN_EXECUTOR_MISTAKES,
                         ids=[mistake[3] for mistake in OWN_EXECUTOR_MISTAKES])
def test_an_executors_mistake_is_caught(sheaf, old, new, flags, verdict):
    lines = sheaf("plugins", "check", build_own_executor(sheaf, old, new), *flags, status=1).stdout
    assert re.search(rf"^FAILED .*{verdict}", lines, flags=re.M), lines


def test_the_file_is_checked_and_not_its_installed_namesake(sheaf):
    build_starter(sheaf, "packer", ('"mine"', '"ffd"'), ("> room", "> capacity"))
    assert "its file must be ffd.so" in sheaf.error("plugins", "check", "mine/mine.so")
    (sheaf.dir / "mine/mine.so").rename(sheaf.dir / "ffd.so")
    assert "over its capacity" in sheaf("plugins", "check", "ffd.so", status=1).stdout


def test_nothing_is_submitted_unasked(sheaf):
    plugin = build_own_executor(sheaf, "pid_t pid;\n    char", "abort(); pid_t pid; char")
    assert "skipped starts, lists and cancels" in sheaf("plugins", "check", plugin).stdout
