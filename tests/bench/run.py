"""Run the named benchmarks, or all: each bench_NAME.py beside this file has run(bench)."""

import importlib
import sys
import tempfile
from pathlib import Path

from harness import Bench, Benchmark


def main(names: list[str]) -> int:
    files = sorted(Path(__file__).parent.glob("bench_*.py"))
    known = [path.stem.removeprefix("bench_") for path in files]
    if unknown := [name for name in names if name not in known]:
        print(f"no benchmark {unknown[0]}; there are: {' '.join(known)}", file=sys.stderr)
        return 2
    missed: list[str] = []
    for name in names or known:
        module = importlib.import_module(f"bench_{name}")
        print(f"{name}: {module.__doc__}", flush=True)
        run: Benchmark = module.run
        with tempfile.TemporaryDirectory(prefix="sheaf-bench-") as directory:
            bench = Bench(Path(directory))
            run(bench)
        missed += bench.missed
    print(f"targets missed: {'; '.join(missed) or 'none'}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
