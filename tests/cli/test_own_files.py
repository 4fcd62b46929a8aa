"""Values that name sheaf's own files, as `find .` gives."""

import subprocess


def find(sheaf):
    return subprocess.run(["find", ".", "-type", "f"], cwd=sheaf.dir, text=True, check=True,
                          capture_output=True).stdout


def test_they_are_skipped_with_a_note_but_the_users_are_not(sheaf):
    sheaf.write("a.txt", "a\n")
    sheaf("run", "-", "--command", "cat {}", input="a.txt\n")
    [run] = sheaf.dir.glob(".sheaf/stdin-*")
    mine = ["./a.txt", "./.sheaf/notes", f"./.sheaf/{run.name}/outputs/mine"]
    for name in mine:
        sheaf.write(name, "a\n")
    found = find(sheaf)
    done = sheaf("run", "-", "--command", "echo {}", input=found)
    assert sorted(done.stdout.split()) == sorted(mine)
    skipped = len(found.split()) - len(mine)
    assert skipped >= 5 and f"skipped {skipped} values that name files of sheaf's" in done.stderr


def test_a_stored_list_means_the_same_once_they_have_been_replaced(sheaf):
    sheaf.write("list", "list\n")
    sheaf("run", "list", "--command", "echo {}")
    sheaf.write("list", find(sheaf).replace("./.sheaf/", f"{sheaf.dir}/.sheaf/"))
    assert sheaf("run", "list", "--command", "echo {}").stdout == "./list\n"
    assert "nothing to do" in sheaf("run", "list", "--command", "echo {}").stderr


def test_a_table_keeps_its_other_rows_and_their_edges(sheaf):
    sheaf.write("t.csv", "id,after,file\nx,,.sheaf/latest\nc,b,two\nb,,one\n")
    done = sheaf("run", "t.csv", "--command", "echo {file} {n}", "--with", "n=1", "-j", 2)
    assert done.stdout == "one 1\ntwo 1\n" and "skipped 1 value that names a file" in done.stderr
