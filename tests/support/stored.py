"""Putting a working directory from tests/fixtures/runs back as it was."""

import json
import os
import shlex
import shutil

from support import FIXTURES, SHEAF
from support.slurm_jobs import Job

# Where they were made, and when their data files were last changed.
OLD_DIRECTORY, OLD_PROGRAM = "/tmp/stored/work", "/tmp/stored/sheaf"
DATA_TIME = 1700000000123456789


def restore_run(sheaf, name):
    """Returns the run directory."""
    shutil.copytree(FIXTURES / "runs" / name, sheaf.dir, dirs_exist_ok=True,
                    copy_function=shutil.copyfile)
    # A tree under `make distcheck` is read-only, and copytree keeps the modes of directories.
    for directory, _, _ in os.walk(sheaf.dir):
        os.chmod(directory, 0o700)
    (sheaf.dir / "runs").rename(sheaf.dir / ".sheaf")
    for path in sheaf.dir.glob("data/*"):
        os.utime(path, ns=(DATA_TIME, DATA_TIME))
    run = sheaf.dir / sheaf.read(".sheaf/latest").strip()
    for folder in "journals", "outputs":
        (run / folder).mkdir(exist_ok=True)
    return run


def restore_campaign(sheaf, scheduler, name):
    """As if today's program had been installed over the one that submitted the jobs."""
    [campaign] = restore_run(sheaf, name).glob("dispatch/*")
    for folder in "claims", "logs", "workers":
        (campaign / folder).mkdir(exist_ok=True)
    about = (campaign / "about").read_text().split("\0")
    about[3:6] = map(str, [campaign.stat().st_ino, sheaf.dir, SHEAF])
    (campaign / "about").write_text("\0".join(about))
    for job in json.loads(sheaf.read("queue.json")):
        for old, new in (OLD_DIRECTORY, sheaf.dir), (OLD_PROGRAM, SHEAF):
            job["script"] = job["script"].replace(old, shlex.quote(str(new)))
        scheduler.jobs.append(Job(**job, environment=sheaf.env))
