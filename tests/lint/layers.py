"""Check that each folder uses only those below it, by its includes and by the symbols of its built
objects; that some commands are clients of the public headers alone; that only the command prints
or exits; and that the core stays small.

Usage: layers.py BUILD-DIRECTORY"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MOST_CORE_LINES = 7500

CORE = {"core/base", "core/host", "core/model", "core/kinds"}
BELOW_ENGINE = CORE | {"engine/kinds", "engine/settings", "engine/resources"}
ENGINE = {f"engine/{name}" for name in "plan rundir exec added report dispatch learn run".split()}
MAY_USE: dict[str, set[str]] = {
    "core/base": set(),
    "core/host": {"core/base"},
    "core/model": {"core/base"},
    "core/kinds": CORE,
    "engine/kinds": CORE,
    "engine/settings": CORE,
    "engine/resources": CORE | {"engine/settings"},
    "engine/plan": BELOW_ENGINE,
    "engine/rundir": BELOW_ENGINE,
    "engine/exec": BELOW_ENGINE | {"engine/rundir"},
    "engine/report": BELOW_ENGINE | {"engine/rundir"},
    "engine/added": BELOW_ENGINE | {"engine/rundir", "engine/exec"},
    "engine/dispatch": BELOW_ENGINE | {"engine/rundir", "engine/exec", "engine/added"},
    "engine/learn": BELOW_ENGINE | {"engine/rundir", "engine/plan"},
    "engine/run": BELOW_ENGINE | ENGINE,
    "cli": BELOW_ENGINE | ENGINE,
    "plugins": CORE,
    "include": set(),
}
# These, and whatever of cli/ they use, may use only what the public headers declare.
PUBLIC_CLIENTS = [f"cli/{name}.c" for name in
                  "run open add shell status logs results wait cancel report".split()]

INCLUDE = re.compile(r'^#\s*include\s+[<"]([^>"]+)[>"]', re.M)
SPEAKS = re.compile(r"(?<![\w.>])(printf|puts|perror|exit|abort|errx|warnx)\(|"
                    r"[(,] ?(stdout|stderr)[,)]")
TEXT = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.S)

# What a file uses: a header's or a symbol's name, and the file that provides it.
Uses = dict[Path, list[tuple[str, Path]]]


def layer_of(path: Path) -> str:
    return "/".join(path.parts[:2]) if path.parts[0] in ("core", "engine") else path.parts[0]


def included(path: Path) -> Iterator[tuple[str, Path]]:
    """Public headers are open to all, so it is symbols that show what they are used for."""
    for name in INCLUDE.findall((ROOT / path).read_text()):
        for header in ROOT / path.parent / name, ROOT / name:
            if header.is_file():
                yield name, header.resolve().relative_to(ROOT)
                break


def symbols(build: Path, source: Path) -> Iterator[tuple[str, bool]]:
    """Each global symbol in the source's newest object, and whether it is defined there."""
    folder = build / source.parent
    objects = [path for place in (folder, folder / ".libs")
               for pattern in (f"{source.stem}.o", f"*-{source.stem}.o")
               for path in place.glob(pattern)]
    if not objects:
        return
    newest = max(objects, key=lambda path: path.stat().st_mtime)
    for line in subprocess.check_output(["nm", "-gP", newest], text=True).splitlines():
        name, kind = line.split()[:2]
        yield name, kind != "U"


def find_uses(build: Path, paths: list[Path]) -> Uses:
    tables = {path: list(symbols(build, path)) for path in paths if path.suffix == ".c"}
    always_built = [path for path in tables
                    if path.parts[0] in ("core", "engine") and path.name != "relocatable.c"]
    if not all(tables[path] for path in always_built):
        sys.exit(f"layers.py: {build} lacks objects of core/ or engine/; build it first")
    home = {name: path for path, table in tables.items() if layer_of(path) != "plugins"
            for name, defined in table if defined}
    uses = {path: list(included(path)) for path in paths}
    for path, table in tables.items():
        uses[path] += [(name, home[name]) for name, defined in table
                       if not defined and name in home]
    return uses


def is_public(name: str) -> bool:
    return name.startswith("sheaf_")


def layer_faults(uses: Uses) -> Iterator[str]:
    for path, used in uses.items():
        layer = layer_of(path)
        for name, provider in used:
            other = layer_of(provider)
            if layer == "plugins" and provider.suffix == ".c" and not is_public(name):
                continue  # a plugin's own function, which only shares a name with a private one
            private = layer == "plugins" and not is_public(name)
            if other != layer and (private or other not in MAY_USE[layer]):
                yield f"{path}: {layer} may not use {name}, of {other}"


def client_faults(uses: Uses) -> Iterator[str]:
    clients = [Path(name) for name in PUBLIC_CLIENTS]
    for path in clients:
        for name, provider in uses[path]:
            if layer_of(provider) != "cli" and not is_public(name):
                yield f"{path}: a client of the public headers may not use {name}"
            elif layer_of(provider) == "cli" and provider not in clients:
                clients.append(provider)


def speech_faults(paths: list[Path]) -> Iterator[str]:
    for path in paths:
        code = TEXT.sub(lambda text: "\n" * text[0].count("\n"), (ROOT / path).read_text())
        for number, line in enumerate(code.splitlines(), 1):
            if layer_of(path) != "cli" and SPEAKS.search(line):
                yield f"{path}:{number}: only cli/ may print or exit"


def size_faults(paths: list[Path]) -> Iterator[str]:
    lines = sum((ROOT / path).read_text().count("\n") for path in paths if path.parts[0] == "core")
    if lines > MOST_CORE_LINES:
        yield f"core/ has {lines} lines, above its limit of {MOST_CORE_LINES}"


def main() -> int:
    paths = sorted(path.relative_to(ROOT) for top in ("core", "engine", "cli", "plugins", "include")
                   for path in (ROOT / top).rglob("*.[ch]"))
    uses = find_uses(Path(sys.argv[1]), paths)
    found = [*layer_faults(uses), *client_faults(uses), *speech_faults(paths), *size_faults(paths)]
    print(*found, sep="\n", end="\n" if found else "")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
