"""The manual: its examples run, its links lead somewhere, and its generated files are current."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from support import ROOT, SHEAF

PAGES = [ROOT / "README.md", *sorted((ROOT / "doc").rglob("*.md"))]


def examples(page):
    """Each `$ command` of a console block, with the stdout shown after it."""
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S):
        for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
            found = re.match(r"[^\n]*<< ?'?(\w+)'?[^\n]*\n.*?^\1\n|(?:[^\n]*\\\n)*[^\n]*\n",
                             example, re.M | re.S)
            yield found[0], example[found.end():]


def pattern(shown):
    """A line of ... stands for any lines, and ... within a line for any text."""
    return "".join(r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) +
                   r" *\n" for line in shown.splitlines())


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))],
                         ids=lambda page: page.name)
def test_examples(sheaf, page):
    env = sheaf.env | {"PATH": f"{SHEAF.parent}:{os.environ['PATH']}"}
    if page.name == "pipelines.md":
        shutil.copytree(ROOT / "doc/examples/variants", sheaf.dir, dirs_exist_ok=True)
    for command, shown in examples(page):
        done = subprocess.run(["bash", "-c", command], cwd=sheaf.dir, env=env, text=True,
                              stdin=subprocess.DEVNULL, capture_output=True)
        assert done.returncode == 0, (command, done.stderr)
        assert re.fullmatch(pattern(shown), done.stdout), (command, done.stdout)


def anchors(page):
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", page.read_text(), re.M)}


def test_links():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            assert not anchor or anchor in anchors(target), (page, path, anchor)


def test_every_page_is_listed_and_installed():
    for page in PAGES[1:]:
        assert f"({page.relative_to(ROOT)})" in PAGES[0].read_text()
        assert str(page.relative_to(ROOT)) in (ROOT / "doc/doc.mk").read_text()


def test_generated_files_are_current(tmp_path):
    subprocess.run([sys.executable, ROOT / "doc/generate.py", SHEAF, tmp_path], check=True)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(files) == 4
    for path in files:
        assert path.read_text() == (ROOT / path.relative_to(tmp_path)).read_text(), "run ./dev docs"


@pytest.mark.parametrize("name, word",
                         [("sheaf.1", "--keep-order"), ("sheaf.ini.5", "max_runtime")])
def test_man_pages_render(name, word):
    done = subprocess.run(["man", "--warnings", "-l", ROOT / "doc/man" / name], capture_output=True,
                          text=True, check=True, env=os.environ | {"MANWIDTH": "100"})
    assert word in done.stdout and done.stderr == ""


@pytest.mark.parametrize("line, expected", [
    ("st", "status"), ("run --ret", "--retries"), ("plan x --clusterer ho", "horizontal"),
    ("trace --to ch", "chrome"), ("run --from l", "lines"), ("plugins packer/l", "packer/lpt")])
def test_completion(line, expected):
    script = """source "$1"; COMP_WORDS=("${@:2}"); COMP_CWORD=$(($# - 2))
                _sheaf "$2" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    command = ["bash", "-c", script, "bash", ROOT / "doc/sheaf.bash", SHEAF, *line.split()]
    assert subprocess.check_output(command, text=True) == expected + "\n"
