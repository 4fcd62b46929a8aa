"""What the stand-in for Slurm answers: as much of five commands as the executor asks for."""

import re

from support.slurm_jobs import Job

COMMANDS = "sbatch squeue scancel sinfo scontrol".split()
CONFIG = """Configuration data
ClusterName             = stand-in
DefMemPerCPU            = 256
MaxArraySize            = 1001
MaxJobCount             = 10000
SlurmctldHost[0]        = controller
SlurmctldPort           = 6817
"""


class Refusal(Exception):
    """What a command says as it fails."""


def parse(arguments):
    """Long options by name, and the other words."""
    options, operands, words = {}, [], iter(arguments)
    for word in words:
        if word.startswith("--"):
            name, _, value = word[2:].partition("=")
            options[name] = next(words) if word == "--name" else value
        else:
            operands.append(word)
    return options, operands


def fill(template, values):
    return re.sub(r"%(\w)", lambda code: str(values[code[1]]), template)


def describe(job, options):
    """A line of squeue."""
    if "format" in options:
        short_state = {"PENDING": "PD", "RUNNING": "R", "COMPLETING": "CG"}.get(job.state, "CD")
        return fill(options["format"], {
            "A": job.number, "F": job.array, "i": job.id, "j": job.options["job-name"],
            "L": f"{job.seconds // 60}:{job.seconds % 60:02}", "t": short_state})
    values = {"Name": job.options["job-name"], "JobArrayID": job.id, "State": job.state,
              "RestartCnt": job.restarts, "exit_code": job.wait_status, "Reason": job.reason,
              "NodeList": "" if job.state == "PENDING" else "node1",
              "PreemptTime": "2025-01-01T00:00:00" if job.fate == "PREEMPTED" else "N/A"}
    columns = [column.split(":") for column in options["Format"].split(",")]
    return "".join(f"{values[name]}{suffix}" for name, suffix in columns)


class Controller:
    def __init__(self):
        self.jobs = []  # all that were ever submitted, in order
        self.down = False  # while true, no command gets an answer
        self.room = 1000  # the most jobs that a user may have
        self.cancelled = []  # running jobs that have yet to be signalled

    def queue(self, *states):
        """The jobs in these states, or else all that have not ended."""
        if states:
            return [job for job in self.jobs if job.state in states]
        return [job for job in self.jobs if not job.ended]

    def may_start(self, job):
        kind, *awaited = job.options.get("dependency", "afterany").split(":")
        assert kind == "afterany"
        if job.state != "PENDING" or job.reason == "JobHeldUser":
            return False
        if any(other.is_named_in(awaited) for other in self.queue()):
            return False
        throttle = job.options.get("array", "").partition("%")[2]
        running = sum(other.array == job.array for other in self.queue("RUNNING", "COMPLETING"))
        return not throttle or running < int(throttle)

    def answer(self, command, arguments, script, environment):
        if self.down:
            raise Refusal("Unable to contact slurm controller (connect failure)")
        options, operands = parse(arguments)
        if command == "sbatch":
            return self.sbatch(options, script, environment)
        return getattr(self, command)(options, operands)

    def sbatch(self, options, script, environment):
        indexes = [None]
        if "array" in options:
            indexes = range(int(re.fullmatch(r"0-(\d+)(%\d+)?", options["array"])[1]) + 1)
        if len(self.queue()) + len(indexes) > self.room:
            raise Refusal("QOSMaxSubmitJobPerUserLimit")
        array = 100 + len(self.jobs)
        for index in indexes:
            # The last element has the array's own number.
            number = array if index == indexes[-1] else array + 1 + index
            job = Job(number, array, index, options, script, environment)
            if "time" in options:
                job.seconds = 60 * int(options["time"])
            if "hold" in options:
                job.reason = "JobHeldUser"
            self.jobs.append(job)
        return f"{array}\n"

    def squeue(self, options, operands):
        jobs = self.jobs if options.get("states") == "all" else self.queue()
        if "jobs" in options:
            jobs = [job for job in jobs if job.is_named_in(options["jobs"].split(","))]
        if "name" in options:
            jobs = [job for job in jobs if job.options["job-name"] == options["name"]]
        if options.get("sort") == "-i":
            jobs = jobs[::-1]
        return "".join(describe(job, options) + "\n" for job in jobs)

    def scancel(self, options, operands):
        for job in self.queue():
            if not job.is_named_in(operands) or options.get("state", job.state) != job.state:
                continue
            if job.state == "PENDING":
                job.end("CANCELLED")
            else:
                self.cancelled.append(job)
        return ""

    def sinfo(self, options, operands):
        values = {"P": "main*", "N": "node1", "l": "infinite", "C": "0/4/0/4", "c": 64,
                  "m": 65536, "z": "1:64:1", "D": 1, "G": "gpu:8"}
        return fill(options["format"], values) + "\n"

    def scontrol(self, options, operands):
        return {"config": CONFIG, "partition": "PartitionName=main OverSubscribe=NO\n",
                "node": "NodeName=node1 CPUTot=64 RealMemory=65536\n"}[operands[1]]
