"""doc/examples/checkpoint.c, built against an installed copy, killed and restored."""

import re

from support import ROOT

# The limit is out of reach, so the kill always finds it at work. It is stopped between looks, so
# that it cannot get far ahead.
KILL_ONCE_SAVED = """
    ./checkpoint state 1000000000000 {ini} 2>>killed & pid=$!
    trap "kill -KILL $pid 2>/dev/null || true" EXIT
    for _ in $(seq 6000); do
        kill -CONT $pid; sleep 0.005; kill -STOP $pid
        if ls state | awk -F. 'NF == 2 && $2 >= {epoch}' | grep -q .; then break; fi
    done
    kill -KILL $pid; wait $pid || test $? = 137"""


def newest(shell):
    return max(map(int, re.findall(r"^search\.(\d+)$", shell("ls state"), flags=re.M)))


def test_it_goes_on_from_the_newest_whole_checkpoint(installed):
    (installed.dir / "checkpoint.c").write_text((ROOT / "doc/examples/checkpoint.c").read_text())
    (installed.dir / "xml.ini").write_text("[plugins]\nserializer = xml\ncodec = raw\n")
    installed("cc -O2 -Wall -Wextra -Wconversion -Wshadow -Werror checkpoint.c "
              "$(pkg-config --cflags --libs sheaf) -o checkpoint; mkdir state whole")
    installed(KILL_ONCE_SAVED.format(ini="", epoch=2))
    first = newest(installed)
    installed(KILL_ONCE_SAVED.format(ini="xml.ini", epoch=first + 2))
    assert installed("cat killed") == f"epoch {first} had tried {first * 10000}\n"

    last = newest(installed)
    assert f'name="tried">{last * 10000}<' in installed(f"cat state/search.{last}")
    installed(f"sed -i 's/\"tried\">/&9/' state/search.{last}")
    limit = (last + 2) * 10000
    warning, note, answer = installed(f"./checkpoint state {limit} 2>&1").splitlines()
    assert warning.startswith(f"warning: state/search.{last}: damaged at byte ")
    assert note == f"epoch {last - 1} had tried {(last - 1) * 10000}"
    assert answer + "\n" == installed(f"./checkpoint whole {limit}")
    assert set(installed("find state -type f -size +0").split()) == {
        f"state/search.{last + 2}", f"state/search.{last + 3}"}
    assert installed("mkdir known; ./checkpoint known 100000") == "77031 takes 350 steps\n"
