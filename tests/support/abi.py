"""Where a set of headers breaks what a release's headers promised."""

import functools
import subprocess
import tempfile

from support.headers import enumerators, functions, includes, macros, members, typedefs

# Plugins allocate these without a size, or pass them by value. Any other may grow at its end.
FIXED_SIZE = ["sheaf_extent", "sheaf_groups", "sheaf_heap", "sheaf_heap_entry", "sheaf_range",
              "sheaf_shown", "sheaf_span", "sheaf_text"]

# C++, because it can name a type: the mangled name spells out every parameter and qualifier.
PROGRAM = """#include <stdio.h>
#include <typeinfo>
#define TYPE(label, type) printf("%s %s\\n", label, typeid(type *).name());
#define NUMBER(label, value) printf("%s %lld\\n", label, (long long)(value));
"""


class Missing(Exception):
    """A name has gone. The text is the compiler's."""


@functools.cache
def probe(release):
    """A program that prints a line for each thing that the release declares."""
    lines = [f'TYPE("{name}", decltype({name}))' for name in functions(release)]
    lines += [f'TYPE("{name}", {name})' for name in typedefs(release)]
    lines += [f'NUMBER("{name}", {name})' for name in enumerators(release)]
    lines += [f'NUMBER("{name}", sizeof(struct {name}))' for name in FIXED_SIZE]
    for struct, names in members(release).items():
        for name in names:
            lines += [f'NUMBER("{struct}.{name}", offsetof(struct {struct}, {name}))',
                      f'TYPE("{struct}.{name}", decltype(((struct {struct} *)0)->{name}))']
    return "\n".join([PROGRAM, includes(release), "int main() {", *lines, "}"])


@functools.cache
def measure(release, headers):
    with tempfile.TemporaryDirectory() as directory:
        command = ["g++", f"-I{headers}", "-xc++", "-", "-o", f"{directory}/probe"]
        built = subprocess.run(command, input=probe(release), text=True, capture_output=True)
        if built.returncode:
            raise Missing(built.stderr)
        return subprocess.check_output(f"{directory}/probe", text=True).splitlines()


def changes(release, headers):
    """The names of all that the release declares and these headers declare otherwise."""
    lines = zip(measure(release, release), measure(release, headers), strict=True)
    changed = {old.split()[0] for old, new in lines if old != new}
    old, new = macros(release), macros(headers)
    if int(new["SHEAF_ABI"][0]) > int(old["SHEAF_ABI"][0]):
        del old["SHEAF_ABI"]
    return changed | {name for name in old if old[name] != new.get(name)}
