"""Check that the core depends one way, that plugins use only the public headers, and that only
the command line prints or exits."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MAY_USE = {
    "base": {"base"},
    "host": {"base", "host"},
    "plan": {"base", "host", "plan"},
    "run": {"base", "host", "plan", "run"},
    "trace": {"base", "host", "trace"},
    "cli": {"base", "host", "plan", "run", "trace", "cli"},
}
INCLUDE = re.compile(r'^#\s*include\s+[<"]([^>"]+)[>"]')
SPEAKS = re.compile(r"(?<![\w.>])(printf|puts|perror|exit|abort|errx|warnx)\(|"
                    r"[(,] ?(stdout|stderr)[,)]")
TEXT = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.S)


def may_include(path: Path, header: str) -> bool:
    top, layer = path.relative_to(ROOT).parts[:2]
    if top == "core":
        parts = header.split("/")
        return ".." not in parts and parts[0] != "plugins" and (
            parts[0] != "core" or parts[1] in MAY_USE[layer])
    beside = (path.parent / header).resolve()
    return not header.startswith("core/") and ROOT / "core" not in beside.parents


def faults(path: Path) -> Iterator[tuple[int, str]]:
    source = path.read_text()
    for number, line in enumerate(source.splitlines(), 1):
        if (found := INCLUDE.match(line)) and not may_include(path, found[1]):
            yield number, f"may not include {found[1]}"
    if ROOT / "core/cli" in path.parents:
        return
    code = TEXT.sub(lambda text: "\n" * text[0].count("\n"), source)
    for number, line in enumerate(code.splitlines(), 1):
        if SPEAKS.search(line):
            yield number, "only core/cli may print or exit"


def main() -> int:
    tops = ("core", "plugins", "include")
    paths = [path for top in tops for path in (ROOT / top).rglob("*.[ch]")]
    found = [f"{path.relative_to(ROOT)}:{line}: {fault}"
             for path in sorted(paths) for line, fault in faults(path)]
    print(*found, sep="\n", end="\n" if found else "")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
