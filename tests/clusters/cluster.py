"""The sheaf under test, set up for a sandbox."""

import contextlib
import getpass
import itertools
import os
import shutil
import time
from xml.etree import ElementTree

from support import Sheaf, wait_for

PATIENCE = 100  # seconds; schedulers are slow, and slower on a busy machine
UNTIL_GO = "until test -e go; do sleep 0.1; done"


def await_scheduler(condition):
    """As wait_for(), for a condition that asks the scheduler, and so should be asked less often."""
    return wait_for(lambda: condition() or time.sleep(0.3), PATIENCE)


class Cluster(Sheaf):
    executor = ""
    options = ""  # lines for its section

    def __init__(self, directory, sandbox, standbys=0):
        """Most tests count jobs, so there are no standbys unless a test asks for them."""
        super().__init__(directory)
        self.sandbox = sandbox
        self.env |= sandbox.env
        self.write("xdg/sheaf/sheaf.ini",
                   f"[plugins]\nexecutor = {self.executor}\n[run]\noverhead = 2s\n"
                   f"[dispatch]\npoll = 1s\nstandbys = {standbys}\n"
                   f"[executor.{self.executor}]\n{self.options}\n")

    def afresh(self, *args, **options):
        """Run as from a new shell, which has none of this run's settings."""
        return self(*args, env={"XDG_CONFIG_HOME": str(self.dir / "nothing")}, **options)

    def tasks(self, *commands, name="tasks.txt"):
        self.write(name, "".join(f"{command}\n" for command in commands))
        return name

    def graph(self, *rows):
        """Write a table of id, parents, runtime and command."""
        lines = ["\t".join(map(str, row)) for row in rows]
        return self.tasks("id\tafter\truntime\tcommand", *lines, name="tasks.tsv")

    def lines(self, name):
        """The lines that tasks have written to a file so far."""
        return self.read(name).splitlines() if (self.dir / name).exists() else []

    def await_lines(self, name, count=1):
        return wait_for(lambda: len(lines := self.lines(name)) >= count and lines, PATIENCE)

    def watch(self, *args):
        """Start a run, whose messages go to the file "said"."""
        with (self.dir / "said").open("w") as said:
            return self.start("run", *args, stderr=said)

    def await_said(self, text):
        wait_for(lambda: text in self.read("said"), PATIENCE)

    def await_empty_queue(self):
        await_scheduler(lambda: not self.queue())

    def counts(self, *args):
        """How many tasks are in each state that has any."""
        counts = self.json("status", *args)["tasks"]
        return {state: count for state, count in counts.items() if count and state != "total"}

    def script(self, name, text):
        self.write(name, f"#!/bin/bash\n{text}\n").chmod(0o755)

    def stand_in(self, tool, script):
        """Put a script in front of one of the scheduler's commands, which is "$real" to it."""
        real = shutil.which(tool, path=self.env["PATH"])
        self.script(f"bin/{tool}", f"real={real}\ncd '{self.dir}'\n{script}")
        self.env["PATH"] = f"{self.dir / 'bin'}{os.pathsep}{self.env['PATH']}"

    def queue(self):
        """The ids of the jobs that have not ended."""
        raise NotImplementedError


class Slurm(Cluster):
    executor = "slurm"

    def __init__(self, directory, sandbox, standbys=0):
        super().__init__(directory, sandbox, standbys)
        self.earlier = set(self.sandbox("squeue", "-h", "-t", "all", "-o", "%F").split())

    def queue(self, states="pending,running,completing,configuring"):
        return self.sandbox("squeue", "-h", "-r", "-t", states, "-o", "%i").split()

    def submitted(self, *fields):
        """These squeue fields of every job since the test began, ended or not."""
        columns = ",".join(f"{field}:|" for field in ("ArrayJobID", *fields))
        listing = self.sandbox("squeue", "-h", "-r", "-t", "all", "-S", "i", "-O", columns)
        rows = [line.split("|")[:-1] for line in listing.splitlines()]
        return [tuple(row[1:]) for row in rows if row[0] not in self.earlier]

    def calls(self):
        """How many times sbatch has been heeded."""
        return len(set(self.submitted("ArrayJobID")))

    def clear(self):
        while jobs := self.queue():
            self.sandbox("scancel", *{job.partition("_")[0] for job in jobs})
            await_scheduler(lambda: not set(jobs) & set(self.queue()))


class Site(Slurm):
    """Tests share the sandbox, so each sets limits only on what it adds."""

    numbers = itertools.count()

    def _add(self, entity, *settings):
        name = f"{entity}{next(self.numbers)}"
        self.sandbox("sacctmgr", "-i", "add", entity, name, *settings)
        return name

    def qos(self, *settings):
        """Changes reach the controller in order, so this also waits for all before it."""
        name = self._add("qos", *settings)
        await_scheduler(lambda: f"QOS={name}(" in self.sandbox("scontrol", "show", "assoc_mgr"))
        return name

    def account(self, *settings, user=(), partition=None):
        """`user` is settings for this user's association in it, or that in a partition."""
        name = self._add("account", *settings)
        join = ["sacctmgr", "-i", "add", "user", getpass.getuser(), f"Account={name}"]
        if partition:
            self.sandbox(*join)
            join.append(f"Partition={partition}")
        self.sandbox(*join, *user)
        self.qos()
        return name

    def partition(self, *settings):
        name = f"partition{next(self.numbers)}"
        self.sandbox("scontrol", "create", f"PartitionName={name}", "Nodes=ALL", *settings)
        return name


class HTCondor(Cluster):
    executor = "htcondor"

    def queue(self):
        return self.sandbox("condor_q", "-allusers", "-af:j", "JobStatus").split()[::2]

    def clear(self):
        self.sandbox("condor_rm", "-all", check=False)
        self.await_empty_queue()


class GridEngine(Cluster):
    executor = "gridengine"

    def queue(self):
        listing = ElementTree.fromstring(self.sandbox("qstat", "-xml", "-g", "d"))
        return [".".join(filter(None, map(job.findtext, ("JB_job_number", "tasks"))))
                for job in listing.iter("job_list")]

    def clear(self):
        while jobs := self.queue():
            self.sandbox("qdel", *jobs, check=False)
            await_scheduler(lambda: not set(jobs) & set(self.queue()))


class PBS(Cluster):
    executor = "pbs"

    def queue(self):
        return [job.partition(".")[0] for job in self.sandbox("qselect").split()]

    def clear(self):
        (self.sandbox.dir / "down").unlink(missing_ok=True)
        while jobs := self.queue():
            for job in jobs:
                self.sandbox("qdel", job, check=False)
            await_scheduler(lambda: not set(jobs) & set(self.queue()))


class Ssh(Cluster):
    executor = "ssh"
    options = "hosts = node1:node2:node3\ncores = 1"

    def queue(self):
        return [grant.stem for grant in self.dir.glob("**/scheduler/*.host")
                if not any(grant.with_suffix(end).exists() for end in (".end", ".lost"))]

    def clear(self):
        for directory in self.dir.glob("**/dispatch/*/scheduler"):
            (directory / "cancelled").touch()
        self.await_empty_queue()


class Local(Cluster):
    executor = "local"

    def queue(self):
        return []

    def clear(self):
        pass


@contextlib.contextmanager
def tidied(cluster):
    try:
        yield cluster
    finally:
        cluster.stop_all()
        cluster.clear()
        logs = "".join(log.read_text() for log in sorted(cluster.dir.glob("**/dispatch/*/logs/*")))
        print(logs, end="")  # pytest shows it if the test failed
    assert "Sanitizer" not in logs and "runtime error" not in logs


def most_at_once(events):
    """The peak of a list of "+" and "-" lines."""
    running = peak = 0
    for event in events:
        running += 1 if event == "+" else -1
        peak = max(peak, running)
    return peak
