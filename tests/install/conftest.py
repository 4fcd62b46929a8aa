"""Two installations that all tests share. Each is built without root, and then loses its source."""

import os
import pwd
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import pytest
from support import BUILD, ROOT

OPTIONAL = "yajl yaml csv zstd lz4 libdeflate curl protobuf-c check".split()


class Account:
    """An ordinary user's home, with sheaf under ~/prefix."""

    def __init__(self, home):
        self.home = home
        self.prefix = home / "prefix"
        self.user = pwd.getpwnam("nobody") if os.getuid() == 0 else None
        self.env = {"HOME": str(home), "LC_ALL": "C", "PATH": f"{self.prefix}/bin:/usr/bin:/bin",
                    "PKG_CONFIG_PATH": str(self.prefix / "lib/pkgconfig")}
        self.own(home)

    def own(self, path):
        if self.user:
            subprocess.run(["chown", "-R", str(self.user.pw_uid), path], check=True)

    def shell(self, script, cwd):
        """Run a script that must succeed, and return its standard output."""
        who = self.user and dict(user=self.user.pw_uid, group=self.user.pw_gid, extra_groups=[])
        done = subprocess.run(["bash", "-ec", script], cwd=cwd, env=self.env, text=True,
                              stdin=subprocess.DEVNULL, capture_output=True, **(who or {}))
        assert done.returncode == 0, f"{script}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
        return done.stdout

    def install(self, source, before="", flags=""):
        self.own(source)
        self.log = self.shell(f"""{before}
            ./configure --prefix="$HOME/prefix" --disable-dependency-tracking CFLAGS=-O0 {flags}
            make -j2 install""", source)
        shutil.rmtree(source)

    def workplace(self):
        return Workplace(self, Path(self.shell("mktemp -d -p ~", self.home).strip()))


class Workplace:
    """An empty directory in an account."""

    def __init__(self, account, directory):
        self.account = account
        self.dir = directory

    def __call__(self, script):
        return self.account.shell(script, self.dir)


@pytest.fixture(scope="session")
def from_tarball():
    with tempfile.TemporaryDirectory() as home:
        subprocess.run(["make", "-s", "-C", BUILD, "dist"], check=True, stdout=subprocess.DEVNULL)
        account = Account(Path(home))
        with tarfile.open(max(BUILD.glob("sheaf-*.tar.gz"), key=os.path.getmtime)) as tarball:
            tarball.extractall(home)
        account.install(*account.home.glob("sheaf-*"))
        yield account


@pytest.fixture(scope="session")
def from_clone():
    """The last commit, with only the required libraries."""
    if not (ROOT / ".git").exists():
        pytest.skip("the source is not a git clone")
    with tempfile.TemporaryDirectory() as home:
        account = Account(Path(home))
        clone = account.home / "clone"
        # A hard link would pass the change of owner on to the repository.
        subprocess.run(["git", "clone", "-q", "--no-hardlinks", ROOT, clone], check=True)
        account.install(clone, "autoreconf -i", " ".join(f"--without-{name}" for name in OPTIONAL))
        yield account


@pytest.fixture
def installed(from_tarball):
    return from_tarball.workplace()
