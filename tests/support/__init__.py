"""Running the sheaf under test, which SHEAF_BUILD names."""

import json
import os
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SHEAF_BUILD", ROOT / "build")).resolve()
SHEAF = BUILD / "sheaf"
FIXTURES = ROOT / "tests/fixtures"
SHARED = ROOT.parent / "shared"
PUBLIC = SHARED / "public"
# With a build against an old C library, what it loads must be built against that too.
OLD_TOOLS = os.environ.get("SHEAF_OLD_TOOLS")
COMPILER = f"{OLD_TOOLS}/bin/cc" if OLD_TOOLS else "cc"
SANITIZED = "SHEAF_SANITIZED" in os.environ


def wait_for(condition, seconds=30):
    """Poll until condition() is true, and return what it gave."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value


def compile_plugin(source, target, *flags):
    """Build C text or a C file as a third party would, against the public headers alone."""
    text = source.read_text() if isinstance(source, Path) else source
    target.parent.mkdir(parents=True, exist_ok=True)
    command = [COMPILER, "-shared", "-fPIC", f"-I{ROOT}/include", "-xc", "-", "-o", target, *flags]
    subprocess.run(command, input=text, text=True, check=True)
    return target


class Sheaf:
    def __init__(self, directory):
        self.dir = directory
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("SHEAF_", "OMP_"))}
        self.env["XDG_CONFIG_HOME"] = str(directory / "xdg")
        self.started = []

    def write(self, name, content):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.dir / name).read_text()

    def _options(self, env, options):
        text = {"errors": "surrogateescape"} if options.pop("text", True) else {}
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return {"cwd": self.dir, "env": self.env | (env or {}), **pipes, **text, **options}

    def __call__(self, *args, status=0, env=None, timeout=120, **options):
        """Run to the end, and require this exit status unless it is None."""
        command = [SHEAF, *map(str, args)]
        done = subprocess.run(command, timeout=timeout, **self._options(env, options))
        assert status in (None, done.returncode), f"exit {done.returncode}: {done.stderr}"
        return done

    def error(self, *args, status=2, **options):
        """Require a refusal in one line, and return the line."""
        lines = self(*args, status=status, **options).stderr.splitlines()
        lines = [line for line in lines if not line.startswith("sheaf: warning: ")]
        assert len(lines) == 1 and lines[0].startswith("sheaf: "), lines
        return lines[0]

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)

    def jobs(self, *args, **options):
        """Plan, and return each job's tasks."""
        return [job["tasks"] for job in self.json("plan", *args, **options)["jobs"]]

    def start(self, *args, env=None, **options):
        """Run in the background; whatever is left is killed when the test ends."""
        process = subprocess.Popen([SHEAF, *map(str, args)], **self._options(env, options))
        self.started.append(process)
        return process

    def stop_all(self):
        for process in self.started:
            process.kill()
            process.wait()
