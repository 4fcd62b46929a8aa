"""Looking at the added tasks of the run in `q`."""

from pathlib import Path

from support import BUILD


def prepare(sheaf):
    """Lets tasks call sheaf, and keeps idle runners from staying long."""
    sheaf.env["PATH"] = f"{BUILD}:{sheaf.env['PATH']}"
    config = sheaf.dir / "xdg/sheaf/sheaf.ini"
    sheaf.write(config, (config.read_text() if config.exists() else "") + "[run]\nlinger = 0.3\n")


def add(sheaf, command, *args, **options):
    return sheaf("add", "-d", "q", "--command", command, *args, **options).stdout.strip()


def state(sheaf, task):
    return sheaf("status", "-d", "q", "--task", task).stdout.strip()


def runners(sheaf, directory="q"):
    """The pids of the run's detached local runners."""
    wanted = [b"exec", bytes(sheaf.dir / directory / "added"), b"runner"]
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cmdline").read_bytes().split(b"\0")[1:4] == wanted:
                found.append(int(process.name))
        except OSError:
            pass
    return found


def most_at_once(sheaf, name="events"):
    """The peak of a file of + and - lines."""
    running = peak = 0
    for event in sheaf.read(name).split():
        running += 1 if event == "+" else -1
        peak = max(peak, running)
    return peak
