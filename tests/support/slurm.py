"""A stand-in for Slurm, so that campaigns can be tested quickly and step by step.

The real slurm executor calls its commands, and its jobs are real workers. They stay queued until
the test calls start(), run(), open() or drain(). The `scheduler` fixture gives one.
"""

import contextlib
import marshal
import select
import shutil
import signal
import socket
import sys
import tempfile
import threading
import traceback
from pathlib import Path

from support import wait_for
from support.slurm_controller import COMMANDS, Controller, Refusal


class StandInSlurm(Controller):
    def __init__(self, environment):
        """Puts its commands first on the PATH of `environment`, and takes any real job out."""
        super().__init__()
        # Private, and short enough for a socket's name.
        self.dir = Path(tempfile.mkdtemp(prefix="slurm-"))
        client = Path(__file__).with_name("slurm_command.py").read_text()
        for command in COMMANDS:
            (self.dir / command).write_text(f"#!{sys.executable} -IS\n{client}")
            (self.dir / command).chmod(0o700)
        for name in [name for name in environment if name.startswith(("SLURM", "SBATCH_"))]:
            del environment[name]
        environment["PATH"] = f"{self.dir}:{environment['PATH']}"
        # Whatever a job was submitted with, it must never find a real Slurm.
        self.node_environment = {"PATH": environment["PATH"]}

        self.is_open = self.is_closed = False
        self.faults = []
        self.lock = threading.Lock()
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(str(self.dir / "socket"))
        self.listener.listen()
        self.thread = threading.Thread(target=self._serve)
        self.thread.start()

    def start(self, job=None):
        """Start this queued job, whatever it waits for, or else the first that may start."""
        job = job or wait_for(lambda: next(filter(self.may_start, self.jobs), None))
        with self.lock:
            assert job.state == "PENDING"
            job.start(self.dir, self.node_environment)
        return job

    def wait(self, job):
        """Until its processes have gone."""
        wait_for(lambda: job.state not in ("RUNNING", "COMPLETING"))
        return job

    def run(self, job=None):
        return self.wait(self.start(job))

    def open(self):
        """From now on, start each job as soon as its dependencies and its throttle allow."""
        self.is_open = True

    def drain(self):
        """Start jobs until none is left, and then hold new ones again."""
        def is_empty():
            with self.lock:
                return not self.queue()

        self.open()
        wait_for(is_empty, 60)
        self.is_open = False

    def kill(self, job):
        """SIGKILL the worker, and wait until it is listed as ended."""
        with self.lock:
            job.process.kill()
        return self.wait(job)

    def end(self, job, fate):
        """End it as TIMEOUT, PREEMPTED or CANCELLED, and wait until it has gone."""
        with self.lock:
            job.end(fate, "TimeLimit" if fate == "TIMEOUT" else "None")
        return self.wait(job)

    def requeue(self, job):
        """As when its node fails: it dies unwarned, and is queued again under its id."""
        with self.lock:
            job.process.kill()
            job.process.wait()
            job.reap()
            job.state = "PENDING"
            job.restarts += 1

    def restart(self, job):
        """As `scontrol requeue`: it is told to end, and is queued again under its id."""
        with self.lock:
            job.end("PENDING")
            job.restarts += 1
        return self.wait(job)

    def lose(self, job):
        """As when its node stops answering: it is listed as ended, but its processes go on."""
        with self.lock:
            job.state = job.fate = "NODE_FAIL"

    def close(self):
        self.is_closed = True
        self.thread.join()
        self.listener.close()
        for job in [job for job in self.jobs if job.process]:
            job.send(signal.SIGKILL)
            job.process.wait()
            job.reap()
        shutil.rmtree(self.dir)
        assert not self.faults, "the stand-in could not answer:\n" + self.faults[0]

    def _serve(self):
        while not self.is_closed:
            if select.select([self.listener], [], [], 0.01)[0]:
                # The caller may be killed at any point.
                with self.listener.accept()[0] as caller, contextlib.suppress(OSError, EOFError):
                    caller.sendall(marshal.dumps(self._reply(marshal.load(caller.makefile("rb")))))
                    # A worker that cancels its own job sees scancel end before it is signalled.
                    caller.recv(1)
            with self.lock:
                self._schedule()

    def _reply(self, call):
        try:
            with self.lock:
                return self.answer(*call), ""
        except Refusal as refusal:
            return "", f"{call[0]}: error: {refusal}\n"
        except Exception:
            self.faults.append(f"{call[:2]}\n{traceback.format_exc()}")
            return "", self.faults[-1]

    def _schedule(self):
        while self.cancelled:
            self.cancelled.pop().end("CANCELLED")
        for job in self.jobs:
            job.reap()
            if self.is_open and self.may_start(job):
                job.start(self.dir, self.node_environment)
