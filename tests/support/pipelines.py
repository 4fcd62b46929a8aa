"""What the tests of pipelines share."""

import shutil
import subprocess

from support import ROOT


def reasons(sheaf, *args):
    """Why --dry-run says that each task would run, by id."""
    lines = sheaf("run", *args, "--dry-run").stdout.splitlines()
    return dict(line[2:].split(": ", 1) for line in lines if line.startswith("# ") and ": " in line)


def add_sample(sheaf, name, position):
    """Set up the manual's example, with one more sample."""
    if not (sheaf.dir / "variants.steps").exists():
        shutil.copytree(ROOT / "doc/examples/variants", sheaf.dir, dirs_exist_ok=True)
    subprocess.run(["./add-sample", name, str(position)], cwd=sheaf.dir, check=True)


def variants(sheaf, name="all.vcf"):
    """The positions that were called, by chromosome."""
    found = {}
    for line in sheaf.read(name).splitlines():
        if not line.startswith("#"):
            found.setdefault(line.split()[0], []).append(int(line.split()[1]))
    return found
