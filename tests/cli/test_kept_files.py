"""Sheets, lists and data as people really keep them."""

import random
import subprocess

import pytest
from support.reading import read_commands, read_tasks, read_with_warnings

ILLUMINA = ("[Header],,\nFileFormatVersion,2,\nsample,r1,\n,,\n[Reads],,\n151,,\n"
            "[BCLConvert_Data],,\nLane,Sample,Reads\n1,s1,a\n1,s2,b\n,,\n"
            "[Cloud_Data],,\nSample,Reads,Project\nx,y,z\n")


@pytest.mark.parametrize("name, text", [
    ("t.txt", "Sample,Assay Type,Reads\ns1,x,a\ns2,y,b\n"),
    ("t.csv", "Project,X\nsample,reads\ns1,a\ns2,b\n"),
    ("t.csv", "sample,reads,x,y\ns1,a,id,kind\ns2,b,,\n"),
    ("t.tsv", "## made by a tool\n# sample\treads\ns1\ta\ns2\tb\n"),
    ("t.csv", "# sample, reads and so on\nsample,reads\ns1,a\ns2,b\n"),
    ("t.csv", ILLUMINA), ("t.csv", ILLUMINA.replace("\n", "\r\n").replace(",", ";")),
    ("t.csv", '"","sample","reads"\n"1","s1","a"\n"2","s2","b"\n'),
    ("t.csv", ",sample,reads\n0,s1,a\n1,s2,b\n"),
    ("t.txt", '"sample" "reads"\n"1" "s1" "a"\n"2" "s2" "b"\n'),
    ("t.tsv", "sample\treads\n1\ts1\ta\n2\ts2\tb\n")])
def test_the_template_finds_its_header(sheaf, name, text):
    commands = read_commands(sheaf, sheaf.write(name, text), "--command", "f {sample} {reads}")
    assert commands == ["f s1 a", "f s2 b"]


def test_a_header_that_nothing_uses_is_announced(sheaf):
    sheaf.write("t.csv", "a.bam\nb.bam\n")
    assert "header=none" in read_with_warnings(sheaf, "t.csv", "--command", "f {}")[1]
    assert read_commands(sheaf, "t.csv", "--from", "table,header=none",
                         "--command", "f {1}") == ["f a.bam", "f b.bam"]


def test_parents_as_r_and_pandas_write_them(sheaf):
    sheaf.write("t.csv", "id,after,command\n1,NA,x\n2,1.0,x\n3,none,x\nnone,nan,x\n")
    parents = [task.get("after") for task in read_tasks(sheaf, "t.csv")]
    assert parents == [None, ["1"], ["none"], None]


@pytest.mark.parametrize("column, cells", [
    ("id", ["p", "p"]), ("memory", ["4G", "no"]), ("runtime", ["5", "node18"]),
    ("after", ["a.png", "b.png"]), ("after", ["2", "2"]), ("time", ["1", "2"])])
def test_a_column_that_the_template_names_is_the_users_own(sheaf, column, cells):
    sheaf.write("t.csv", f"n,{column},time_point\n1,{cells[0]},\n2,{cells[1]},\n")
    tasks, said = read_with_warnings(sheaf, "t.csv", "--command", f"f {{{column}}}")
    assert [(task["id"], task["command"]) for task in tasks] == [
        (str(n + 1), f"f {cell}") for n, cell in enumerate(cells)]
    assert "did you mean" not in said


@pytest.mark.parametrize("name, text, flags, words", [
    ("t.csv", "s,r\n#a,1\n", ["--command", "f {r}"], "t.csv:2: this row starts with #"),
    ("t.csv", "s,r\nb,2\n# a,1\n", ["--command", "f {r}"], "t.csv:3: this row starts with #"),
    ("t.csv", "s,memory\na,16\n", ["--command", "f {memory}"], "only 16 bytes"),
    ("t.csv", "s,command\na,f {s}\n", [], "t.csv:2: {s} is left as it is"),
    ("t.csv", "s,command\na,f {#}\n", ["--with", "n=1"], "t.csv:2: {#} is left as it is"),
    ("list", "a\n", ["--command", "f {} {1}"], "header=none"),
    ("list", "cd out\nf\n", [], "list:1:"), ("list", "f\nexport N=1\n", [], "setup="),
    ("list", "module load x\nf\n", [], "setup="), ("list", "N=3\nf $N\n", [], "sets nothing"),
    ("list", "#SBATCH -p x\nf\n", [], "partition="), ("list", "#SWARM -t 4\nf\n", [], "--cores"),
    ("list", "f\n#DISBATCH BARRIER\ng\n", [], '"after" column'),
    ("list", "echo it's\necho that's\n", [], "a quote is left open")])
def test_warnings(sheaf, name, text, flags, words):
    assert words in sheaf("plan", sheaf.write(name, text).name, *flags).stderr


WHOLE = ["echo a", "echo 'if' \"(\" \\' # it's", "x=$((1 << 2)); echo ${#x} $x#y", "a=(if for)",
         "echo done; echo case", "cat <<< a", "[[ a < b && c ]]", "echo {a,b} }", "((x++)) || :",
         "cd . && echo $(case a in a) echo;; esac)", "echo a >&2 &", "echo $'\\'' `echo a`",
         "for do in done; do :; done", "f() { :; }; f", "tee >(cat) < /dev/null"]
OPEN = ["echo a \\\n  {}", "echo a |\n\n{}", "true &&\n# note\n{}", "false ||\n{}", "(\n{}\n)",
        "{{\n{}\n}}", "if true; then\n{}\nelse :\nfi", "for i in 1\ndo\n{}\ndone",
        "while false; do\n{}\ndone", "case a in\nif|b) ;;\n(a) {}\n;;\nesac", "echo $(\n{}\n)",
        "cat <<-'E' <<F\n\tit's\n\tE\nfi (\nF", "echo 'a\n b' \"c\n d\"", "g()\n{{\n{}\n}}",
        "function g {{\n{}\n}}", "echo a\\\nb", "a=(\n1\n)", "for ((;0;)); do\n{}\ndone",
        ":; time -p for i in 1; do\n{}\ndone", "function h\n{{\n{}\n}}", "coproc {{\n{}\n}}",
        "[[ a == b\n || (c =~ ^(d|e)$) ]] && echo", "cat <<E\na\\\nE\n{}\nE",
        "cat <<'E'\na\\\nE", "x=(\n a#b # don't\n# (\n b\n)"]


@pytest.mark.parametrize("seed", range(4))
def test_a_command_that_goes_on_is_one_task(sheaf, seed):
    rng = random.Random(seed)

    def command(depth):
        if depth == 0:
            return rng.choice(WHOLE)
        form = rng.choice(OPEN)
        return form.format("b" if "\\" in form else command(rng.randrange(depth)))

    commands = [command(rng.randrange(4)) for _ in range(150)]
    subprocess.run(["bash", "-n", sheaf.write("list", "\n".join(commands) + "\n")], check=True)
    assert read_commands(sheaf, "list") == commands


@pytest.mark.parametrize("text", ["rm -r \\\n", "a |\n", "echo 'a\n", "if a; then\nb\n",
                                  "cat <<E\na\n", "rm -r \\ \n  x\n", "[[ a\n"])
def test_half_a_command_never_runs(sheaf, text):
    assert "list:2:" in sheaf.error("run", sheaf.write("list", "true\n" + text).name)


@pytest.mark.parametrize("gap", ["", "#  --b 2 \\", "  # a\n\n# b"])
def test_a_gap_among_continued_options_is_refused(sheaf, gap):
    sheaf.write("list", f"tool \\\n  --a 1 \\\n{gap}\n  --c 3\n")
    assert "list:3: this line ends the command" in sheaf.error("run", "list")


def test_every_unfilled_placeholder_is_named_once(sheaf):
    sheaf.write("t.csv", "sample,n\na,1\n")
    said = sheaf("plan", "t.csv", "--command", "f {sample} {#} {sampel} {-1} {#}").stderr
    assert [said.count(f"{{{name}}} is left") for name in ("#", "sampel", "-1")] == [1, 1, 1]


def test_lines_for_another_shell_are_left_alone(sheaf):
    sheaf.write("list", "for i in [1]: print(i)\nif 1: print(2)\n")
    assert sheaf("run", "list", "-k", "--shell", "python3").stdout == "1\n2\n"


@pytest.mark.parametrize("name, text", [
    ("Makefile", "X = 1\n"), ("build", "all: a\n\tb\n"),
    ("Snakefile", "x = 1\n"), ("flow", "rule a:\n  shell: 1\n")])
def test_a_build_file_is_refused_unless_the_user_insists(sheaf, name, text):
    assert "--from lines" in sheaf.error("run", sheaf.write(name, text))
    assert read_commands(sheaf, name, "--from", "lines")


@pytest.mark.parametrize("kind", ["fastq", "fasta"])
def test_splits_begin_at_records(sheaf, kind):
    rng = random.Random(1)
    lengths = [rng.randint(1, 150) for _ in range(60)]
    records = [f"@r\n{'A' * n}\n+\n{rng.choice('@+') * n}\n" if kind == "fastq" else
               ">r\n" + "ACGT\n" * n for n in lengths]
    sheaf.write("reads", "".join(records))
    command = ["run", "reads", "-k", "--command", "cat; printf '|'", "--from"]
    assert f"record={kind}" in sheaf(*command, "splits,size=500").stderr
    pieces = sheaf(*command, f"splits,size=500,record={kind}").stdout.split("|")[:-1]
    assert "".join(pieces) == "".join(records) and len(pieces) > 8
    assert all(piece.startswith(records[0][:3]) for piece in pieces)


def test_a_dax_may_share_an_output_where_its_edges_suffice(sheaf):
    jobs = "".join(f'<job id="{name}" name="n"><uses file="f" link="{link}"/></job>'
                   for name, link in zip("abcd", ["output", "output", "none", "input"]))
    edges = '<child ref="c"><parent ref="b"/></child><child ref="d"><parent ref="c"/></child>'
    sheaf.write("w.dax", f'<adag version="2.1" name="w">{jobs}{edges}</adag>')
    tasks, said = read_with_warnings(sheaf, "w.dax")
    assert [task.get("after") for task in tasks] == [None, None, ["b"], ["c"]]
    assert 'several tasks write "f"' in said
