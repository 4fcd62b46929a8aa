"""A stand-in for OpenPBS's qsub, qselect, qstat, qdel and qrls, with one node of 8 cores.

It follows tests/fixtures/pbs/transcript.txt, the record of a real one, and refuses what it does
not imitate. Jobs are real processes. The server's state is files in the directory above the
commands; a test may make these there:

    down        the server does not answer
    history     job_history_enable is true
    slow        jobs stay in the state E, as while their output is copied
    restarted   the server gives running jobs as queued

Usage: pbs_stand_in.py DIRECTORY COMMAND ARGUMENT..."""

import contextlib
import getopt
import json
import os
import pwd
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

CORES, KILL_DELAY, WALLTIME_LAG = 8, 9, 5
QUEUES = {"workq": {}, "short": {"resources_max": {"ncpus": 4, "walltime": "01:00:00"},
                                 "resources_default": {"walltime": "00:10:00"}}}
SHORT_MAX_QUEUED = 3
HOME = Path(sys.argv[1])
SERVER = (HOME / "server").read_text()


def refuse(status, text):
    print(text, file=sys.stderr)
    sys.exit(status)


def load(number):
    with contextlib.suppress(FileNotFoundError):
        return json.loads((HOME / f"jobs/{number}/job").read_text())


def state_of(job):
    folder = HOME / f"jobs/{job['number']}"
    if (folder / "ended").exists():
        return "F"
    if (folder / "exiting").exists():
        return "E"
    if (folder / "started").exists():
        return "Q" if (HOME / "restarted").exists() else "R"
    return "H" if (folder / "held").exists() else "Q"


def live_jobs():
    jobs = filter(None, map(load, sorted(map(int, os.listdir(HOME / "jobs")))))
    return [job for job in jobs if state_of(job) != "F"]


def look_up(name):
    """The job or None, and the status with which a command would refuse it."""
    job = load(name.partition(".")[0])
    if job and state_of(job) != "F":
        return job, 0
    return None, 35 if job and (HOME / "history").exists() else 153


def read_resources(lists):
    resources = {}
    for item in lists:
        key, _, value = item.partition("=")
        resources.setdefault(key, value)
    count, *chunk = resources.pop("select", "1").split(":")
    chunk = dict(item.split("=") for item in chunk)
    if "mem" in resources:
        refuse(5, 'qsub: "-lresource=" cannot be used with "select" or "place", resource is: mem')
    if unknown := chunk.keys() - {"ncpus", "mem", "host"}:
        refuse(187, f"qsub: Unknown resource: {unknown.pop()}")
    if not re.fullmatch(r"\d+[kmg]?b", chunk.get("mem", "0b")):
        refuse(166, "qsub: Illegal attribute or resource value select.mem")
    if not re.fullmatch(r"\d+(:\d\d:\d\d)?", resources.get("walltime", "0")):
        refuse(166, "qsub: Illegal attribute or resource value Resource_List.walltime")
    fields = resources.pop("walltime", "0").split(":")
    assert count == "1" and not resources
    return int(chunk.get("ncpus", 1)), sum(int(n) * 60 ** i for i, n in enumerate(fields[::-1]))


def qsub(arguments):
    pairs, operands = getopt.getopt(arguments, "A:fhj:l:N:o:q:r:S:v:")
    options = dict(pairs)
    queue = options.get("-q", "workq")
    if queue not in QUEUES:
        refuse(170, "qsub: Unknown queue")
    cores, walltime = read_resources(value for key, value in pairs if key == "-l")
    if queue == "short" and (cores > 4 or walltime > 3600):
        refuse(188, "qsub: Job violates queue and/or server resource limits")
    if queue == "short" and sum(job["queue"] == queue for job in live_jobs()) >= SHORT_MAX_QUEUED:
        refuse(38, "qsub: would exceed queue generic's per-user limit")
    for number in range(len(os.listdir(HOME / "jobs")) + 1, 10 ** 7):
        with contextlib.suppress(FileExistsError):
            (folder := HOME / f"jobs/{number}").mkdir()
            break
    (folder / "script").write_text(Path(operands[0]).read_text() if operands else sys.stdin.read())
    if "-h" in options:
        (folder / "held").touch()
    job = {"number": number, "name": options.get("-N", "STDIN"), "queue": queue, "cores": cores,
           "walltime": walltime, "arguments": arguments, "user": pwd.getpwuid(os.getuid()).pw_name,
           "variables": [f"PBS_O_WORKDIR={os.getcwd()}", *options.get("-v", "").split(",")]}
    (folder / "new").write_text(json.dumps(job))
    (folder / "new").rename(folder / "job")
    subprocess.Popen([sys.executable, "-IS", __file__, HOME, "mom", str(number)], cwd="/", env={},
                     stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                     start_new_session=True)
    print(f"{number}.{SERVER}")


def signal_session(session, number):
    """Gives whether any process was there to get it."""
    found = False
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, _, _, its_session = stat.read_bytes().rpartition(b")")[2].split()[:4]
            if int(its_session) == session and state != b"Z":
                os.kill(int(stat.parent.name), number)
                found = True
    return found


def see_job_out(job, folder):
    """A job starts in $HOME under umask 077, with none of the submitter's variables. Its script is
    the child of a shell, which SIGTERM ends at once."""
    name = f"{job['number']}.{SERVER}"
    (folder / "tmp").mkdir()
    environment = dict(item.split("=", 1) for item in job["variables"] if item) | {
        "HOME": str(folder), "PATH": "/usr/local/bin:/usr/bin:/bin", "PBS_JOBID": name,
        "NCPUS": str(job["cores"]), "OMP_NUM_THREADS": str(job["cores"]),
        "TMPDIR": str(folder / "tmp")}
    (folder / "started").touch()
    shell = subprocess.Popen(["/bin/bash", "-c", "/bin/bash script; exit"], cwd=folder,
                             env=environment, umask=0o077, start_new_session=True)
    limit = time.monotonic() + (job["walltime"] + WALLTIME_LAG if job["walltime"] else 10 ** 9)
    while shell.poll() is None and time.monotonic() < limit and not (folder / "deleted").exists():
        time.sleep(0.1)
    signal_session(shell.pid, signal.SIGTERM)
    limit = time.monotonic() + KILL_DELAY
    while signal_session(shell.pid, 0) and time.monotonic() < limit:
        time.sleep(0.1)
    signal_session(shell.pid, signal.SIGKILL)
    shell.wait()
    shutil.rmtree(folder / "tmp")
    (folder / "exiting").touch()
    while (HOME / "slow").exists():
        time.sleep(0.1)


def mom(arguments):
    job, folder = load(arguments[0]), HOME / f"jobs/{arguments[0]}"
    while folder.exists() and not (folder / "deleted").exists():
        if not (folder / "held").exists() and job["cores"] <= CORES:
            see_job_out(job, folder)
            break
        time.sleep(0.1)
    (folder / "ended").touch()


def qselect(arguments):
    options = dict(getopt.getopt(arguments, "N:u:")[0])
    for job in live_jobs():
        if options.get("-N", job["name"]) == job["name"] and (
                options.get("-u", job["user"]) == job["user"]):
            print(f"{job['number']}.{SERVER}")


def show(job):
    state, comment = state_of(job), None
    if state in "RE":
        comment = f"Job run at Fri Dec 25 at 17:16 on (node1:ncpus={job['cores']})"
        if (HOME / f"jobs/{job['number']}/deleted").exists():
            comment += f" and terminated by {job['user']}@node1"
    elif state == "Q" and job["cores"] > CORES:
        comment = ("Can Never Run: Insufficient amount of resource: ncpus "
                   f"(R: {job['cores']} A: {CORES} T: {CORES})")
    attributes = {"Job_Name": job["name"], "Job_Owner": f"{job['user']}@node1", "job_state": state,
                  "queue": job["queue"], "Resource_List.ncpus": job["cores"],
                  "Variable_List": ",".join(job["variables"]), "comment": comment,
                  "Submit_arguments": " ".join(job["arguments"])}
    print(f"Job Id: {job['number']}.{SERVER}")
    print(*(f"    {key} = {value}\n" for key, value in attributes.items() if value), sep="")


def show_json(**members):
    text = json.dumps({"pbs_version": "23.06.06", "pbs_server": SERVER} | members, indent="\t")
    print(text.replace('": ', '":\t'))


def qstat(arguments):
    if arguments == ["-B", "-f", "-F", "json"]:
        return show_json(Server={SERVER: {"server_state": "Active", "default_queue": "workq"}})
    if arguments[:4] == ["-Q", "-f", "-F", "json"]:
        if arguments[4] not in QUEUES:
            show_json()
            refuse(170, f"qstat: Unknown queue {arguments[4]}")
        return show_json(Queue={arguments[4]: QUEUES[arguments[4]]})
    assert arguments[:2] == ["-f", "-w"] and arguments[2:]
    status = 0
    for name in arguments[2:]:
        job, error = look_up(name)
        if job:
            show(job)
            continue
        status = error
        print(f"qstat: Unknown Job Id {name}" if error == 153 else f"qstat: {name} Job has "
              "finished, use -x or -H to obtain historical job information", file=sys.stderr)
    sys.exit(status)


def qdel(names):
    status = 0
    for name in names:
        job, error = look_up(name)
        if job and state_of(job) == "E":
            status = 168
            print(f"qdel: Request invalid for state of job {name}", file=sys.stderr)
        elif job:
            (HOME / f"jobs/{job['number']}/deleted").touch()
        elif error == 153 and name == names[-1] and len(names) > 1 and not status:
            (HOME / "down").write_text("crashed")
        else:
            status = error
            what = "Unknown Job Id" if error == 153 else "Job has finished"
            print(f"qdel: {what} {name}", file=sys.stderr)
    sys.exit(status)


def qrls(names):
    for name in names:
        (HOME / f"jobs/{look_up(name)[0]['number']}/held").unlink()


def main():
    command = sys.argv[2]
    if command != "mom" and (HOME / "down").exists():
        refuse(255 if command == "qstat" else 162, "Connection refused\n" + (
            f"Couldn't connect to cluster: {SERVER}" if command == "qdel" else
            f"{command}: cannot connect to server {SERVER} (errno=15010)"))
    commands = {function.__name__: function for function in (qsub, qselect, qstat, qdel, qrls, mom)}
    commands[command](sys.argv[3:])


if __name__ == "__main__":
    main()
