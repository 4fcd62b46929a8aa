"""What a user has after `make install`."""

import json

import pytest
from support import BUILD


@pytest.mark.parametrize("origin", ["from_tarball", "from_clone"])
def test_it_runs_and_resumes_a_command_list(request, origin):
    shell = request.getfixturevalue(origin).workplace()
    assert shell("id -u") != "0\n"
    shell(r"printf 'echo %s | tee -a ran\n' one two three > tasks.txt")
    assert shell("sheaf run tasks.txt -k") == "one\ntwo\nthree\n"
    shell("sheaf run tasks.txt")
    assert shell("sort ran") == "one\nthree\ntwo\n"
    assert json.loads(shell("sheaf status --json"))["tasks"]["done"] == 3
    assert shell("sheaf logs") == "one\ntwo\nthree\n"


def installed_plugins(account):
    plugins = json.loads(account.shell("sheaf plugins --json", account.home))["plugins"]
    for plugin in plugins:
        assert plugin["error"] is None and plugin["path"].startswith(str(account.prefix))
    return {f"{plugin['kind']}/{plugin['name']}" for plugin in plugins}


def test_the_tarball_has_every_plugin(from_tarball):
    built = {f"{path.parent.name}/{path.stem}" for path in BUILD.glob("built-plugins/*/*.so")}
    assert built <= installed_plugins(from_tarball)


def test_optional_libraries_can_be_left_out(from_clone):
    assert "zstd: no, so skipping codec zstd" in from_clone.log
    assert {name for name in installed_plugins(from_clone) if name.startswith("codec/")} == {
        "codec/raw", "codec/zlib"}
    needed = from_clone.shell("readelf -d bin/sheaf lib/*.so lib/sheaf/*/*.so | grep NEEDED",
                              from_clone.prefix)
    assert "libxml2" in needed
    for library in "yajl yaml csv zstd lz4 deflate curl protobuf".split():
        assert f"[lib{library}" not in needed
