"""Choices made in the system's file, and in a program that uses the library."""

from support import ROOT


def test_the_systems_file_is_heard_of_only_if_it_is_wrong(installed):
    def plan_under(packer):
        return installed(f"""mkdir -p ~/prefix/etc/sheaf; trap 'rm -r ~/prefix/etc/sheaf' EXIT
            printf '[plugins]\\npacker = {packer}\\n' > ~/prefix/etc/sheaf/sheaf.ini
            echo true | sheaf plan - 2>&1 >/dev/null""")

    assert plan_under("bfd") == ""
    assert 'sheaf/sheaf.ini:2: packer "nosuch" was not found' in plan_under("nosuch")


def test_the_library_heeds_from(installed):
    source = (ROOT / "doc/examples/embed.c").read_text()
    (installed.dir / "embed.c").write_text(source.replace('"clusterer"', '"from"'))
    installed("cc embed.c $(pkg-config --cflags --libs sheaf) -o embed")
    jobs = installed("./embed 7:9 range").splitlines()
    assert sum(len(job.split()) - 1 for job in jobs) == 3
