"""The tarball of `./dev package`, unpacked by an ordinary user where it was not built."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from cluster import PATIENCE, UNTIL_GO
from support import BUILD, OLD_TOOLS, ROOT

TARBALL = os.environ.get("SHEAF_PACKAGE")
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}
C_LIBRARY = re.compile(r"(libc|libm|libdl|libpthread|librt|ld-linux-x86-64)\.so\.\d")

pytestmark = pytest.mark.skipif(not TARBALL, reason="SHEAF_PACKAGE names no tarball")


def output(*command, **options):
    done = subprocess.run(command, text=True, capture_output=True, timeout=PATIENCE,
                          stdin=subprocess.DEVNULL, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def home():
    with tempfile.TemporaryDirectory() as directory:
        Path(directory).chmod(0o777)
        yield Path(directory).resolve()


@pytest.fixture
def prefix(home):
    output("tar", "-xzf", TARBALL, cwd=home, **NOBODY)
    [unpacked] = home.iterdir()
    return unpacked.rename(home / "my tools (new)")


def binaries(prefix):
    return [path for path in prefix.rglob("*")
            if path.is_file() and not path.is_symlink() and path.read_bytes()[:4] == b"\x7fELF"]


def test_it_needs_only_glibc_2_28_and_for_webhdfs_libcurl(prefix):
    bundled = {path.name for path in (prefix / "lib/bundled").iterdir()}
    licensed = {path.parent.name for path in prefix.glob("share/doc/sheaf/bundled/*/*")}
    assert "libltdl.so.7" in bundled and bundled == licensed
    for path in binaries(prefix):
        described = output("readelf", "--dynamic", "--version-info", "--program-headers", path)
        needed = set(re.findall(r"Shared library: \[(.*)\]", described)) - bundled
        others = {name for name in needed if not C_LIBRARY.fullmatch(name)}
        assert others == ({"libcurl.so.4"} if path.stem == "webhdfs" else set()), path
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", described)), default=0) <= 28, path
        assert OLD_TOOLS not in described, path


def test_it_finds_its_plugins_helpers_and_settings_through_a_link(home, prefix):
    (home / "sheaf").symlink_to(prefix / "bin/sheaf")
    (prefix / "etc/sheaf").mkdir(parents=True)
    (prefix / "etc/sheaf/sheaf.ini").write_text("[run]\nretries = 7\n")
    user = {"cwd": home, "env": {"HOME": str(home), "PATH": "/nowhere"}, **NOBODY}
    plugins = json.loads(output("./sheaf", "plugins", "--json", **user))["plugins"]
    assert {(plugin["error"], plugin["path"]) for plugin in plugins} == {
        (None, f"{prefix}/lib/sheaf/{path.parent.name}/{path.name}")
        for path in BUILD.glob("built-plugins/*/*.so")}
    assert re.search(r"retries *= 7", output("./sheaf", "config", **user))
    output("./sheaf", "plugins", "check", prefix / "lib/sheaf/codec/zstd.so", **user)


def test_a_program_links_against_it(home, prefix):
    prefix = prefix.rename(home / "plain")  # a shell splits what pkg-config prints
    flags = output("pkg-config", "--cflags", "--libs", prefix / "lib/pkgconfig/sheaf.pc").split()
    output("cc", ROOT / "doc/examples/embed.c", *flags, "-o", home / "embed")
    (home / "tasks.csv").write_text("runtime,command\n1,true\n")
    assert output("./embed", "tasks.csv", "none", cwd=home).split(":")[1] == " 1\n"


def test_it_runs_on_slurm_under_glibc_2_28(site, home, prefix):
    # In place of the system's C library, as if this were RHEL 8.
    libc = Path(OLD_TOOLS, "env/x86_64-conda-linux-gnu/sysroot/lib64")
    for library in libc.glob("*.so.*"):
        if C_LIBRARY.fullmatch(library.name) or library.name.startswith("libnss_files"):
            shutil.copy(library, prefix / "lib/bundled")
    for program in [prefix / "bin/sheaf", *(prefix / "libexec/sheaf").iterdir()]:
        output(f"{OLD_TOOLS}/bin/patchelf", "--set-interpreter", libc / "ld-linux-x86-64.so.2",
               program)
    (home / "tasks.csv").write_text(
        "id,after,command\na,,id -u; echo $SLURM_JOB_PARTITION\n"
        "b,a,grep -o '/.*\\.so.*' /proc/$PPID/maps | sort -u\n")
    env = site.sandbox.env | {"HOME": str(home)}
    user, partition, *libraries = output(prefix / "bin/sheaf", "run", "tasks.csv", "--executor",
                                         "slurm", "-k", cwd=home, env=env, **NOBODY).splitlines()
    assert user != "0" and partition == "short"
    assert f"{prefix}/lib/bundled/libc.so.6" in libraries
    assert all(path.startswith((str(prefix), OLD_TOOLS)) for path in libraries)


@pytest.mark.parametrize("clusterer", ["whole", "none"])
def test_it_may_be_replaced_in_mid_run(slurm, home, prefix, clusterer):
    """The worker that is running then needs a second slot, or others have yet to start."""
    tasks = slurm.graph(("a", "", 1, f"echo a >> ran; {UNTIL_GO}"),
                        *((name, "a", 1, f"echo {name} >> ran") for name in "bcde"))
    command = [prefix / "bin/sheaf", "run", tasks, "--job-cores", "2", "--dispatch", "fixed",
               "--clusterer", clusterer]
    output(*command, "--detach", cwd=slurm.dir, env=slurm.env)
    slurm.await_lines("ran")
    shutil.rmtree(prefix)
    output("tar", "-xzf", TARBALL, cwd=home, **NOBODY)
    next(home.iterdir()).rename(prefix)
    slurm.write("go", "")
    slurm.await_empty_queue()
    assert sorted(slurm.lines("ran")) == list("abcde")
    assert slurm.counts() == {"done": 5}
