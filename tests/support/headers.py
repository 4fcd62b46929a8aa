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


def macros(headers):
    """Each macro's parameters and text, in C and in C++."""
    found = {}
    for language in "c", "c++":
        command = ["gcc", f"-I{headers}", f"-x{language}", "-", "-E", "-dM"]
        listing = subprocess.check_output(command, input=includes(headers), text=True)
        for name, text in re.findall(r"^#define (SHEAF_\w+)(.*)", listing, flags=re.M):
            found.setdefault(name, []).append(text.strip())
    return found


def declarations(headers):
    """The headers' text, less comments and the preprocessor's lines."""
    text = "".join(path.read_text() for path in sorted(headers.glob("sheaf/*.h")))
    text = re.sub(r"/\*.*?\*/|\\\n", "", text, flags=re.S)
    return re.sub(r"^(#.*|SHEAF_(BEGIN|END)_DECLS)$", "", text, flags=re.M)


def bodies(headers, keyword):
    return re.findall(rf"{keyword} (\w+) \{{(.*?)\}};", declarations(headers), flags=re.S)


def enumerators(headers):
    return [name for _, body in bodies(headers, "enum")
            for name in re.findall(r"(?:^|,)\s*(\w+)", body)]


def members(headers):
    """The members of each struct."""
    found = {}
    for name, body in bodies(headers, "struct"):
        body = re.sub(r"\(\*(\w+)\)\(.*?\);", r"\1;", body, flags=re.S)
        found[name] = re.findall(r"(\w+)(?:\[\w+\])?\s*[,;]", body)
    return found


def typedefs(headers):
    return re.findall(r"typedef [^;]*?\b(sheaf_\w+)\)?[(;]", declarations(headers))
