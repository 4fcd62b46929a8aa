"""What a directory of public headers declares, as the compiler sees it."""

import re
import subprocess
import tempfile


def includes(headers):
    return "".join(f"#include <sheaf/{path.name}>\n" for path in sorted(headers.glob("sheaf/*.h")))


def functions(headers):
    """The prototype of each function that a library must define, by name."""
    with tempfile.NamedTemporaryFile("r") as listing:
        command = ["gcc", f"-I{headers}", "-xc", "-", "-fsyntax-only", "-aux-info", listing.name]
        subprocess.run(command, input=includes(headers), text=True, check=True)
        ours = rf"^/\* {re.escape(str(headers))}/\S+ \*/ (extern .*)"
        prototypes = re.findall(ours, listing.read(), flags=re.M)
    return {re.search(r"(\w+) \((?!\*)", text)[1]: text for text in prototypes}
