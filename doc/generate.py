"""generate.py SHEAF ROOT: write the files that come from sheaf's own option and flag tables."""

import json
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
TABLES_MARK = "<!-- ./dev docs writes all that follows from the option tables. -->\n"
PLACEHOLDERS = {"text": "TEXT", "bool": "yes|no", "integer": "N", "count": "N", "real": "NUMBER",
                "duration": "TIME", "size": "SIZE", "share": "N|P%"}


@dataclass(frozen=True)
class Option:
    key: str
    takes: str
    default: str | None
    help: str


@dataclass(frozen=True)
class Section:
    name: str
    summary: str
    options: list[Option]


def ask(sheaf: str, *args: str) -> str:
    """With a bare environment, so that no user's settings or plugins show."""
    return subprocess.check_output([sheaf, *args], env={"LC_ALL": "C"}, text=True)


def read_sections(sheaf: str) -> list[Section]:
    sections = [Section(name, "", [Option(key, row["takes"], row["value"], row["help"])
                                   for key, row in rows.items()])
                for name, rows in json.loads(ask(sheaf, "config", "--json")).items()]
    for plugin in json.loads(ask(sheaf, "plugins", "--json"))["plugins"]:
        options = [Option(row["key"], PLACEHOLDERS.get(row["type"]) or "|".join(row["choices"]),
                          row["default"], row["help"]) for row in plugin["options"]]
        sections.append(Section(f"{plugin['kind']}.{plugin['name']}", plugin["summary"], options))
    return sections


def markdown(sections: list[Section]) -> str:
    def row(*cells: str) -> str:
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

    lines = []
    for section in (section for section in sections if section.options):
        lines += ["", f"## [{section.name}]", ""]
        if section.summary:
            lines += [f"{section.summary}.", ""]
        lines += [row("Key", "Takes", "Default", "Meaning"), "|---|---|---|---|"]
        for option in section.options:
            default = f"`{option.default}`" if option.default else ""
            lines.append(row(f"`{option.key}`", option.takes, default, option.help))
    lines += ["", "## Plugins without options", "", row("Plugin", "What it is"), "|---|---|"]
    lines += [row(f"`{plain.name}`", plain.summary) for plain in sections if not plain.options]
    return "\n".join(lines) + "\n"


def ini(sections: list[Section]) -> str:
    lines = ["# sheaf's own settings, commented out at their defaults. Copy this file to",
             "# ~/.config/sheaf/sheaf.ini, or name it with -c. Each plugin has a section too,",
             "# such as [clusterer.runtime]: `sheaf plugins clusterer/runtime` lists its keys."]
    for section in (section for section in sections if not section.summary):
        lines += ["", f"[{section.name}]"]
        for option in section.options:
            lines += textwrap.wrap(f"{option.help}.", 100,
                                   initial_indent="# ", subsequent_indent="# ")
            lines.append(f";{option.key} = {option.default or option.takes}")
    return "\n".join(lines) + "\n"


def roff(text: str) -> str:
    text = text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")
    return re.sub(r"^\.", r"\\&.", text, flags=re.M)


def man_settings(sections: list[Section]) -> str:
    lines = []
    for section in (section for section in sections if section.options):
        lines.append(f".SS [{roff(section.name)}]")
        if section.summary:
            lines.append(f"{roff(section.summary)}.")
        for option in section.options:
            default = f" Default: {option.default}." if option.default else ""
            lines += [".TP", f"\\fB{option.key}\\fR = {roff(option.takes)}",
                      roff(f"{option.help}.{default}")]
    return "\n".join(lines)


def man_commands(sheaf: str) -> str:
    """Each flag is explained under the first command that has it."""
    lines, explained = [], set()
    for command in re.findall(r"^  ([a-z]+)  ", ask(sheaf, "--help"), re.M):
        usage, summary, flags, examples = ask(sheaf, command, "--help").split("\n\n")
        lines += [f".SS {roff(usage.removeprefix('Usage: '))}", roff(summary)]
        shared = []
        for flag, words in re.findall(r"^ {2,6}(-\S+(?: \S+)*)(.*(?:\n {20}.*)*)", flags, re.M):
            meaning = " ".join(words.split())
            if (flag, meaning) in explained:
                shared.append(flag[flag.index("--"):].split()[0])
            else:
                explained.add((flag, meaning))
                lines += [".TP", f"\\fB{roff(flag)}\\fR", roff(meaning + ".")]
        lines += [".PP", roff(f"As above: {', '.join(shared)}.")] * bool(shared)
        lines += [".PP", ".EX", *map(roff, examples.splitlines()[1:]), ".EE"]
    return "\n".join(lines)


def main(sheaf: str, root: str) -> None:
    sections = read_sections(sheaf)
    introduction = (HERE / "configuration.md").read_text().partition(TABLES_MARK)[0]
    files = {
        "doc/configuration.md": introduction + TABLES_MARK + markdown(sections),
        "doc/man/sheaf.1": (HERE / "man/sheaf.1.in").read_text().replace(
            "@COMMANDS@", man_commands(sheaf)),
        "doc/man/sheaf.ini.5": (HERE / "man/sheaf.ini.5.in").read_text().replace(
            "@SETTINGS@", man_settings(sections)),
        "conf/sheaf.ini": ini(sections),
    }
    for name, text in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


if __name__ == "__main__":
    main(*sys.argv[1:])
