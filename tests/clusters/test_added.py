"""Other tools hand their commands to an open run on Slurm."""

import signal
import subprocess

from cluster import PATIENCE, UNTIL_GO, await_scheduler
from support import BUILD, SHEAF

MAKEFILE = """\
parts := $(addsuffix .part,$(shell seq 40))
total: $(parts)
\t$(MAKE) -C sub
\tcat $^ sub/made | sort -u > $@
%.part:
\techo $$SLURM_JOB_ID > $@
"""

SNAKEFILE = """\
rule total:
    input: expand("{n}.part", n=range(4))
    output: "total"
    shell: "cat {input} > {output}"

rule part:
    output: "{n}.part"
    threads: 2
    shell: "echo {wildcards.n} $SHEAF_CORES ${{SLURM_JOB_ID:+slurm}} > {output}"
"""


def start_make(slurm, *args):
    process = subprocess.Popen(["make", f"SHELL={BUILD}/sheaf-sh", *args], cwd=slurm.dir, text=True,
                               env=slurm.env | {"SHEAF_RUN": str(slurm.dir / "q")},
                               stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    slurm.started.append(process)
    return process


def test_make_and_its_submake_share_a_few_jobs(slurm):
    slurm.write("Makefile", MAKEFILE)
    slurm.write("sub/Makefile", "made:\n\techo $$SLURM_JOB_ID > $@\n")
    slurm("open", "-d", "q", "-j", 2, "--linger", 60)
    make = start_make(slurm, "-j", "40")
    printed, _ = make.communicate(timeout=PATIENCE)
    assert make.returncode == 0, printed
    jobs = {job for (job,) in slurm.submitted("JobID")}
    assert slurm.lines("total") and set(slurm.lines("total")) <= jobs and len(jobs) <= 2
    assert slurm.counts("-d", "q") == {"done": 44}


def test_make_hears_of_a_failure_and_its_end_withdraws_its_recipes(slurm):
    slurm.write("Makefile", f"bad:\n\t@echo why >&2; exit 3\nlong:\n\techo x > ran; {UNTIL_GO}\n")
    slurm("open", "-d", "q", "-j", 1, "--linger", 3)
    printed, _ = start_make(slurm, "bad").communicate(timeout=PATIENCE)
    assert printed.startswith("why\n") and "Error 3" in printed
    make = start_make(slurm, "long")
    slurm.await_lines("ran")
    make.send_signal(signal.SIGTERM)
    make.wait(PATIENCE)
    await_scheduler(lambda: slurm.counts("-d", "q") == {"failed": 2})
    slurm.await_empty_queue()


def test_snakemake_runs_its_jobs_as_tasks(slurm):
    slurm.write("Snakefile", SNAKEFILE)
    slurm("open", "-d", "q", "-j", 2, "--linger", 60)
    submit = f"{SHEAF} add -d {slurm.dir}/q --wait --cores {{threads}} --"
    done = subprocess.run(["snakemake", "-j", "200", "--cluster-sync", submit], cwd=slurm.dir,
                          env=slurm.env | {"HOME": str(slurm.dir)}, text=True, capture_output=True,
                          timeout=3 * PATIENCE)
    assert done.returncode == 0, done.stderr
    assert slurm.lines("total") == [f"{n} 2 slurm" for n in range(4)]
    assert len(slurm.submitted("JobID")) <= 2
