"""sheaf plugins, and sheaf plugins new."""

import pytest
from support import BUILD
from support.plugins import KINDS, build_starter


def test_every_built_plugin_is_listed(sheaf):
    built = {str(path) for path in BUILD.glob("built-plugins/*/*.so")}
    listed = sheaf.json("plugins")["plugins"]
    assert {plugin["path"] for plugin in listed} == built
    assert list(dict.fromkeys(plugin["kind"] for plugin in listed)) == KINDS
    text = sheaf("plugins").stdout
    for plugin in listed:
        assert f"{plugin['kind']}/{plugin['name']} " in text and plugin["summary"] in text
    assert f"Found in {BUILD}/built-plugins\n" in text


def test_options_are_shown(sheaf):
    choice = '{"mode", SHEAF_CHOICE, "slow|fast", "\\"How\\"\\033"}, {"to", SHEAF_TEXT, 0, "Where"}'
    build_starter(sheaf, "clusterer", ("{0}}", choice + ", {0}}"))
    path = {"SHEAF_PLUGIN_PATH": "mine"}
    assert sheaf.json("plugins", "clusterer/mine", env=path)["plugins"] == [{
        "kind": "clusterer", "name": "mine", "summary": "Equal bundles",
        "path": "mine/mine.so", "error": None,
        "options": [
            {"key": "size", "type": "count", "default": "10", "help": "Tasks in a bundle"},
            {"key": "mode", "type": "choice", "choices": ["slow", "fast"], "default": "slow",
             "help": '"How"\x1b'},
            {"key": "to", "type": "text", "default": None, "help": "Where"}]}]
    lines = sheaf("plugins", "clusterer/mine", env=path).stdout.splitlines()
    assert [" ".join(line.split()).lower() for line in lines] == [
        "clusterer/mine equal bundles", "mine/mine.so",
        "size=n tasks in a bundle (default 10)",
        'mode=slow|fast "how"\\x1b (default slow)', "to=text where"]


@pytest.mark.parametrize("words, message", [
    (["packers"], '"packers" is not a kind of plugin; the kinds are format, '),
    (["codec/zlb"], 'did you mean "zlib"?'),
    (["codec", "zlib"], "write KIND/NAME"),
    (["new", "packer"], "needs KIND and NAME"),
    (["new", "packer", "../x"], "cannot name a plugin"),
    (["new", "packer", 'a"b'], "cannot name a plugin"),
    (["check"], "needs one FILE"),
    (["check", "mine/mine.c"], "needs a built plugin, NAME.so"),
    (["check", "codec/zlib"], "needs a built plugin, NAME.so"),
    (["check", "absent.so"], "No such file"),
])
def test_bad_usage(sheaf, words, message):
    assert message in sheaf.error("plugins", *words)
    assert list(sheaf.dir.iterdir()) == []


def test_new_overwrites_nothing(sheaf):
    sheaf.write("mine/mine.c", "precious")
    assert "already there" in sheaf.error("plugins", "new", "codec", "mine")
    assert sheaf.read("mine/mine.c") == "precious"
