"""What is removed from a run directory, and what must stay."""

import random
import shutil
import subprocess

import pytest
from support import wait_for
from support.runs import HOLD, counts, ran, start_until, write_table

RUN = ("run", "t.csv", "-d", "r", "-q")
SIZE = 200000
NOISE = f"head -c {SIZE} /dev/urandom"


def write_tasks(sheaf, **commands):
    write_table(sheaf, *commands.items(), columns="id,command")


def stored(sheaf, folder="r/outputs"):
    return sum(path.stat().st_size for path in (sheaf.dir / folder).iterdir())


def logs(sheaf, *flags):
    done = sheaf("logs", "-d", "r", *flags, text=False)
    assert not done.stderr
    return done.stdout


def kill_when_done(sheaf, done, *flags):
    run = sheaf.start(*RUN, "-j", 2, *flags)
    wait_for(lambda: f" {done} done" in sheaf("status", "-d", "r", status=None).stdout)
    run.kill()
    run.wait()
    sheaf.write("go", "")


def test_an_edited_task_keeps_only_its_latest_earlier_form(sheaf):
    for version in range(8):
        write_tasks(sheaf, big=f"{NOISE} | tee {version}.out", **{f"s{version}": f"echo {version}"})
        sheaf(*RUN)
    assert 2 * SIZE < stored(sheaf) < 2.1 * SIZE
    assert logs(sheaf, "--all", "--task", "big") == b"".join(
        (sheaf.dir / f"{version}.out").read_bytes() for version in (7, 6))
    assert [logs(sheaf, "--all", "--task", f"s{n}") for n in range(8)] == [
        b"%d\n" % n for n in range(8)]


@pytest.mark.parametrize("retries, runs", [(9, 1), (0, 10)])
def test_a_task_keeps_the_output_of_three_attempts(sheaf, retries, runs):
    write_tasks(sheaf, small="echo small", flaky=f"{NOISE} | tee last; false")
    for _ in range(runs):
        sheaf(*RUN, "--retries", retries, status=1)
    assert 3 * SIZE < stored(sheaf) < 3.1 * SIZE
    assert logs(sheaf) == b"small\n" + (sheaf.dir / "last").read_bytes()


def test_interleaved_output_survives_being_compacted_again_and_again(sheaf):
    rng = random.Random(1)
    bursts = "for i in 1 2 3 4; do head -c 9000 /dev/urandom; sleep .01; done"
    versions = dict.fromkeys("abcdefgh", 0)
    for _ in range(14):
        write_tasks(sheaf, **{name: f"{bursts} | tee {name} #{n}" for name, n in versions.items()})
        sheaf(*RUN, "-j", 8)
        assert logs(sheaf) == b"".join((sheaf.dir / name).read_bytes() for name in versions)
        for name in rng.sample(sorted(versions), 2):
            versions[name] += 1
    assert any(path.read_bytes().startswith(b"sheaf output 2 ")
               for path in (sheaf.dir / "r/outputs").iterdir())
    assert stored(sheaf) < 2 * 8 * 36000 * 4 / 3 * 1.05


def test_fresh_removes_all_that_earlier_runs_left(sheaf):
    write_tasks(sheaf, a=f"test -e go || {NOISE}", b=HOLD)
    kill_when_done(sheaf, 1)
    sheaf(*RUN, "--fresh")
    assert stored(sheaf) == stored(sheaf, "r/journals") == 0


def test_a_chatty_task_is_cheap_to_record_and_loses_no_line(sheaf):
    chatter = "for n in $(seq 100); do echo step $n; sleep .01; done; echo x >> ran; sleep 600"
    write_tasks(sheaf, **{name: f"{chatter} #{name}" for name in "abcd"})
    run = sheaf.start(*RUN, "-j", 4)
    expected = "".join(f"step {n + 1}\n" for n in range(100)).encode() * 4
    wait_for(lambda: ran(sheaf)["x"] == 4 and logs(sheaf) == expected)
    run.kill()
    run.wait()
    assert stored(sheaf, "r/journals") < 320 + 4 * 12 * 64
    write_tasks(sheaf, other="true")
    sheaf(*RUN)
    assert logs(sheaf, "--all") == expected


def test_a_journal_that_cannot_be_opened_is_not_taken_for_absent(sheaf):
    write_tasks(sheaf, a="echo a | tee -a ran", b=HOLD)
    kill_when_done(sheaf, 1)
    [journal] = (sheaf.dir / "r/journals").iterdir()
    journal.rename(sheaf.dir / "aside")
    journal.symlink_to("nowhere")
    assert f"cannot read r/journals/{journal.name}" in sheaf.error(*RUN, status=3)
    (sheaf.dir / "aside").rename(journal)
    sheaf(*RUN)
    assert ran(sheaf) == {"a": 1} and logs(sheaf) == b"a\n"


def test_the_files_of_a_runner_that_was_never_read_stay(sheaf):
    write_tasks(sheaf, a="echo a", b=HOLD)
    kill_when_done(sheaf, 1)
    [journal] = (sheaf.dir / "r/journals").iterdir()
    journal.rename(sheaf.dir / "aside")
    sheaf(*RUN)
    (sheaf.dir / "aside").rename(journal)
    sheaf(*RUN, "--rerun", "a")
    assert journal.exists() and (sheaf.dir / "r/outputs" / journal.name).exists()


def snapshots(sheaf):
    return sorted((sheaf.dir / "r").glob("snapshot.*[0-9]"), key=lambda path: int(path.suffix[1:]))


@pytest.mark.parametrize("which", [0, 1])
def test_either_snapshot_of_a_finished_run_is_enough(sheaf, which):
    write_tasks(sheaf, a="echo a | tee -a ran")
    sheaf(*RUN)
    for _ in range(2):
        assert len(snapshots(sheaf)) == 2
        snapshots(sheaf)[which].write_bytes(snapshots(sheaf)[which].read_bytes()[:-9])
        assert "nothing to do" in sheaf(*RUN).stderr and logs(sheaf) == b"a\n"


@pytest.mark.parametrize("executor", ["local", "slurm"])
def test_a_long_run_writes_snapshots_as_it_goes(sheaf, scheduler, executor):
    write_tasks(sheaf, a="echo a | tee -a ran", b=f"{HOLD}; echo b")
    scheduler.open()
    command = ["run", "t.csv", "-d", "r", "-k", "-j", 2, "--executor", executor]
    run = sheaf.start(*command)
    wait_for(lambda: ran(sheaf) and snapshots(sheaf)[-1].name == "snapshot.3")
    run.kill()
    run.wait()
    shutil.copytree(sheaf.dir / "r", sheaf.dir / "copy", ignore=lambda folder, names: [
        name for name in names if name == "dispatch" or folder.endswith("journals")])
    assert counts(sheaf, "-d", "copy")["done"] == 1
    if executor == "slurm":
        run = start_until(sheaf, "attached", *command)
    else:
        run = sheaf.start(*command)
    sheaf.write("go", "")
    assert run.communicate()[0] == ("a\nb\n" if executor == "slurm" else "b\n")
    assert run.returncode == 0 and ran(sheaf) == {"a": 1}


@pytest.fixture
def small_disk(sheaf):
    path = sheaf.dir / "r"
    path.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "none", path],
                      capture_output=True).returncode:
        pytest.skip("cannot mount a tmpfs")
    yield
    subprocess.run(["umount", "--lazy", path], check=True)


@pytest.mark.parametrize("flags", [[], ["--fresh"]])
@pytest.mark.parametrize("slots", [1, 3])
def test_a_run_that_filled_its_disk_goes_on(sheaf, small_disk, slots, flags):
    tasks = {"a": "echo a | tee -a ran", "flood": "head -c 900000 /dev/urandom; sleep .4; " * 3,
             "c": "sleep .6; echo c"}
    write_tasks(sheaf, **tasks)
    assert "No space left" in sheaf(*RUN, "-j", slots, status=3).stderr
    write_tasks(sheaf, **tasks | {"flood": "head -c 1200000 /dev/urandom | tee flood"})
    said = sheaf(*RUN, *flags).stderr
    assert ("dropped the stored output of" in said) == (not flags)
    assert logs(sheaf) == b"a\n" + (sheaf.dir / "flood").read_bytes() + b"c\n"
    assert ran(sheaf) == {"a": 1 + len(flags)}


@pytest.mark.parametrize("size", [50000, 200000])
@pytest.mark.parametrize("status", [0, 1])
def test_so_does_one_that_filled_it_with_many_outputs(sheaf, small_disk, size, status):
    def write(command):
        write_tasks(sheaf, **{f"t{n}": f"{command} # {n}" for n in range(50)})
    write(f"head -c {size} /dev/urandom; exit {status}")
    sheaf(*RUN, status=3)
    write("head -c 20000 /dev/urandom")
    sheaf(*RUN)
    assert len(logs(sheaf)) == 50 * 20000


@pytest.mark.parametrize("flags", [[], ["--fresh"]])
def test_a_disk_that_others_filled_leaves_no_task_done_without_its_output(sheaf, small_disk, flags):
    write_tasks(sheaf, a="echo a")
    sheaf(*RUN)
    subprocess.run("cat /dev/zero > r/big", shell=True, cwd=sheaf.dir, capture_output=True)
    write_tasks(sheaf, a="echo wrong")
    sheaf(*RUN, *flags, status=None)
    (sheaf.dir / "r/big").unlink()
    write_tasks(sheaf, a="echo a")
    assert ("nothing to do" in sheaf(*RUN).stderr) == (not flags)
    assert logs(sheaf) == b"a\n"


def test_earlier_forms_are_known_though_their_lines_have_moved(sheaf):
    for version in range(5):
        sheaf.write("in", "".join(f"{n}\n" for n in range(version)) + f"{SIZE}\n")
        sheaf("run", "in", "-d", "r", "-q", "--command", f"head -c {{}} /dev/urandom # {version}")
    assert 2 * SIZE < stored(sheaf) < 2.1 * SIZE
